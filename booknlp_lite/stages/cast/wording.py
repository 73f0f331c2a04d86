"""How two characters' names are built: their given names, surnames and titles, and who else has those."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from booknlp_lite.book.english import RANKS, word_set
from booknlp_lite.book.text import Bools, Floats, Ints, places_in_runs
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import WIDTH, Beliefs
from booknlp_lite.stages.state.names import EPITHETS, Name, fuller_forms, is_given_name, title_of
from booknlp_lite.stages.state.pairs import PairTable, Votes
from booknlp_lite.stages.state.ranker import Features

_TITLE_KINDS = {
    "none": {""},
    "mr": word_set("mr monsieur herr signor senor señor"),
    "mrs": word_set("mrs madame frau signora widow"),
    "miss": word_set("miss mademoiselle fraulein fräulein signorina"),
    "sir": {"sir"},
    "lady": {"lady"},
    "lord": word_set("lord earl duke count baron marquis viscount prince king"),
    "rank": RANKS - {"cousin"},
    "kin": word_set("aunt uncle cousin granny grandma grandpa mother father"),
    "epithet": EPITHETS | {"master"},
}
_BEFORE_SURNAMES = _TITLE_KINDS["mr"] | _TITLE_KINDS["mrs"] | _TITLE_KINDS["rank"] | {"lord"}
_BEFORE_GIVEN_NAMES = word_set("sir master aunt cousin don")
_PET_ENDINGS = ("y", "ie")
_MOST_BEARERS = 12  # Compared for each word, the most mentioned first.


class Bags(NamedTuple):
    """Each character's commonest words of some kinds, with their numbers of uses."""

    given: Beliefs
    surname: Beliefs
    word: Beliefs  # In either role.
    alone: Beliefs  # As a whole name, but for a title.
    in_full: Beliefs  # The surname of a name that has a given name too.
    title: Beliefs  # "The doctor" has one too.
    title_in_full: Beliefs  # The "Mr." of "Mr. Tom Vane", who is so called because Mr. Vane is someone else.
    husband: Beliefs  # The "Tom" of "Mrs. Tom Vane".
    generation: Beliefs
    miss: Beliefs  # The last word of a name with such a title.
    mrs: Beliefs


class Wording:
    def __init__(self, book: Analysis) -> None:
        named = (book.names.of_node >= 0) & (book.anchor >= 0)
        uses = Counter(zip(book.anchor[named].tolist(), book.names.of_node[named].tolist(), strict=True))
        names = [(character, book.names.names[name], n) for (character, name), n in uses.items()]
        self._ids: dict[str, int] = {}
        self._votes: dict[str, list[tuple[int, int, float]]] = {name: [] for name in Bags._fields}
        self.styles = np.zeros((len(book.cast), len(_TITLE_KINDS) + 3), np.float32)
        is_surname, is_she = _surname_chances(names), book.of_cast("is_she")
        hers = {
            name.words[0] for c, name, _ in names if name.words and name.title != "mrs" and is_she[c] > 0.5
        }
        for character, name, n in names:
            for bag, word, share in _parts(name, is_surname, hers):
                self._add(bag, character, word, share * n)
            kinds = [name.title in kind for kind in _TITLE_KINDS.values()]
            self.styles[character] += n * np.array(
                [*kinds, *(min(len(name.words), 2) == i for i in range(3))]
            )
        described = np.flatnonzero((book.anchor >= 0) & ~named & ~book.discourse.is_pronoun())
        for node in described.tolist():
            self._add(
                "title",
                book.anchor[node],
                title_of(book.discourse.tokens.word(book.discourse.head_token[node])),
                1,
            )
        words = {word: self._ids[word] for _, name, _ in names for word in name.words if word in self._ids}
        self._variants = PairTable.summed(_variants(words))
        self._tables = {bag: np.array(votes, float).reshape(-1, 3).T for bag, votes in self._votes.items()}

    def _add(self, bag: str, character: int, word: str, weight: float) -> None:
        self._votes[bag].append((character, self._ids.setdefault(word, len(self._ids)), weight))

    def bags(self, group: Ints, n: int) -> Bags:
        return Bags(
            *(
                Beliefs.summed(n, group[who.astype(int)], word.astype(int), uses)
                for who, word, uses in self._tables.values()
            )
        )

    def namesakes(self, bags: Bags, count: Floats) -> dict[str, Votes]:
        """Pairs who share a word, a form of one, or a title."""
        bearers = _bearers(bags.word, count, len(self._ids))
        rare = _bearers(bags.title, count, len(self._ids))
        rare[rare[:, -1] >= 0] = -1  # Not "Mr."
        one, other = self._variants.one, self._variants.other
        is_close = self._variants["pet_form"] < self._variants.totals.sum(1)
        return {
            "word": (bearers[:, :, None], bearers[:, None], np.ones(1)),
            "form": (bearers[one, :4, None], bearers[other, None, :4], 0.3 + 0.7 * is_close[:, None, None]),
            "title": (rare[:, :, None], rare[:, None], np.ones(1)),
        }

    def features(self, bags: Bags, one: Ints, other: Ints, count: Floats, is_she: Floats) -> Features:
        """`one` is (n, 1), and `other` (n, n_candidates). `count` and `is_she` are for each group."""
        features: Features = {}
        for name in ("given", "surname", "word", "title", "generation"):
            bag = getattr(bags, name)
            ones, others = shared(bag, one, bag, other), shared(bag, other, bag, one)
            has_both = np.minimum(_has(bag, count)[one], _has(bag, count)[other])
            features |= {
                f"{name}.one_shares": ones,
                f"{name}.other_shares": others,
                f"{name}.both_have": has_both,
            }
            features[f"{name}.differs"] = has_both * (1 - np.maximum(ones, others))
        words = bags.word.character[one][..., None], bags.word.character[other][..., None, :]
        is_given = [_is_given(bags, side) for side in (one, other)]
        variants = self._variants.of(*np.broadcast_arrays(*words))
        as_given = is_given[0][..., None] * is_given[1][..., None, :]
        features |= {f"variant.{name}": found.max((-1, -2)) for name, found in variants.items()}
        is_variant = (
            ((sum(variants.values()) - variants["pet_form"] / 2) * as_given).max((-1, -2)).clip(max=1)
        )
        features["given.variant"] = is_variant
        features["both_parts_differ"] = features["given.differs"] * features["surname.differs"]
        n_in_full = bags.in_full.weight[:-1].sum(1)
        features["both_in_full"] = 1 - 1 / (1 + np.minimum(n_in_full[one], n_in_full[other]))
        features["given.unrelated"] = features["given.differs"] * (1 - is_variant)
        for side, own, rival in (("one", one, other), ("other", other, one)):
            features |= {
                f"{side}.words_within": shared(bags.word, own, bags.word, rival)
                * _is_within(bags, own, rival),
                f"{side}.has_given": _has(bags.given, count)[own],
                f"{side}.has_surname": _has(bags.surname, count)[own],
                f"{side}.alone_is_given": shared(bags.alone, own, bags.given, rival),
                f"{side}.alone_is_surname": shared(bags.alone, own, bags.surname, rival),
                f"{side}.title_in_full": shared(bags.title, own, bags.title_in_full, rival),
                f"{side}.title_in_full.uses": np.log1p(bags.title_in_full.weight[own, 0]),
                f"{side}.husband_is_namesake": shared(bags.husband, own, bags.word, rival),
                **{f"{side}.{k}": v for k, v in self._claims(bags, own, rival, count, is_she).items()},
            }
        return features

    def _claims(self, bags: Bags, own: Ints, claimant: Ints, count: Floats, is_she: Floats) -> Features:
        """How one's chief word is shared out among those of that sex who have more of a name than that."""
        own, claimant = np.broadcast_arrays(own, claimant)
        word, is_fuller = bags.word.character[own, 0], bags.word.weight[:-1, 1] > 0
        cells = (bags.word.character[:-1] + 1) * 2 + (is_she > 0.5)[:, None]
        cell, n_cells = (word + 1) * 2 + (is_she[claimant] > 0.5), 2 * len(self._ids) + 2
        has_it = (bags.word.character[claimant] == word[..., None]).any(-1) & (word >= 0)
        is_of_a_sex = (is_she[own] > 0.5) == (is_she[claimant] > 0.5)
        features = {}
        for name, weight in {
            "fame": count * is_fuller,
            "heads": 1.0 * is_fuller,
            "bare_fame": count * ~is_fuller,
        }.items():
            total = np.bincount(cells.ravel(), np.repeat(weight, cells.shape[1]), n_cells)[cell]
            others = (total - weight[own] * is_of_a_sex - weight[claimant] * has_it).clip(min=0) * (word >= 0)
            features[f"rivals.{name}"] = np.log1p(others)
            if name == "fame":
                features["claim"] = has_it * count[claimant] / (count[claimant] + others + 0.5)
        return features

    def style_features(self, styles: Floats, count: Floats) -> Features:
        names = [*(f"title.{kind}" for kind in _TITLE_KINDS), "no_words", "one_word", "full_name"]
        return dict(zip(names, np.sqrt(styles / count[:, None].clip(min=1)).T, strict=True))


def shared(bag: Beliefs, rows: Ints, other_bag: Beliefs, other_rows: Ints) -> Floats:
    """The share of what each row holds in one bag that the other row holds in the other."""
    own, theirs, surely = bag.character[rows], other_bag.character[other_rows], other_bag.weight[other_rows]
    share, surely = (
        bag.weight[rows] / (bag.weight[rows].sum(-1, keepdims=True) + 1e-3),
        (2 * surely).clip(max=1),
    )
    return sum(  # type: ignore[return-value]
        (own[..., i] == theirs[..., j]) * surely[..., j] * share[..., i]
        for i, j in product(range(WIDTH), repeat=2)
    )


def are_miss_and_mrs(bags: Bags, one: Ints, other: Ints) -> Bools:
    """Whether one is only ever Miss, and the other only ever Mrs., with the same surname."""
    is_miss, is_mrs = bags.miss.weight[:, 0] > 0, bags.mrs.weight[:, 0] > 0
    daughter, mother = np.where(is_miss[one], one, other), np.where(is_miss[one], other, one)
    return (shared(bags.miss, daughter, bags.mrs, mother) > 0.8) & ~is_mrs[daughter] & ~is_miss[mother]


def _has(bag: Beliefs, count: Floats) -> Floats:
    """From 0 to 1. One "Ann Vane" among a hundred Anns gives her a surname, but less surely than ten do."""
    total = bag.weight[:-1].sum(1)
    return (total / np.minimum(count, 1 + total / 2).clip(min=1)).clip(max=1)


def _is_within(bags: Bags, own: Ints, rival: Ints) -> Bools:
    """Whether every word of one's names is in the other's."""
    words, theirs = bags.word.character[own], bags.word.character[rival]
    return ((words[..., None] == theirs[..., None, :]).any(-1) | (words < 0)).all(-1)


def _is_given(bags: Bags, rows: Ints) -> Floats:
    words = bags.word.character[rows]
    as_given = (
        (words[..., None] == bags.given.character[rows][..., None, :]) * bags.given.weight[rows][..., None, :]
    ).sum(-1)
    return as_given / (bags.word.weight[rows] + 1e-3)


def _bearers(bag: Beliefs, count: Floats, n_words: int) -> Ints:
    """(n_words, _MOST_BEARERS) who has each word, the most mentioned first."""
    who, rank = np.nonzero(bag.character[:-1] >= 0)
    word = bag.character[who, rank]
    order = np.lexsort((-count[who], word))
    place = places_in_runs(word[order])
    bearers = np.full((n_words, _MOST_BEARERS), -1)
    bearers[word[order][place < _MOST_BEARERS], place[place < _MOST_BEARERS]] = who[order][
        place < _MOST_BEARERS
    ]
    return bearers


def _surname_chances(names: list[tuple[int, Name, int]]) -> dict[str, float]:
    """For a word that stands alone, going by where it stands in full names and by the titles before it."""
    first: dict[str, float] = defaultdict(float)
    last: dict[str, float] = defaultdict(float)
    for _, (title, words, *_), n in names:
        if len(words) > 1:
            first[words[0]] += n
            last[words[-1]] += n
        elif words:
            first[words[0]] += n * (title in _BEFORE_GIVEN_NAMES)
            last[words[0]] += n * (title in _BEFORE_SURNAMES) / 4
    chances = {}
    for word in first.keys() | last.keys():
        is_known = is_given_name(word)
        as_given, as_surname = first[word] ** 0.5 + 0.1 + 0.6 * is_known, last[word] ** 0.5 + 0.1
        chances[word] = as_surname**2 / (as_surname**2 + as_given**2)
    return chances


def _parts(name: Name, is_surname: dict[str, float], hers: set[str]) -> Iterator[tuple[str, str, float]]:
    """A bag, a word, and how much of each use goes there."""
    words = name.words
    if (
        name.title == "mrs"
        and words
        and words[0] not in hers
        and (len(words) > 1 or is_surname[words[0]] < 0.3)
    ):
        yield "husband", words[0], 1
        words = words[1:]
    if name.title:
        yield "title", name.title, 1
    if name.generation:
        yield "generation", name.generation, 1
    yield from (
        (kind, words[-1], 1) for kind in ("miss", "mrs") if words and name.title in _TITLE_KINDS[kind]
    )
    yield from (("word", word, 1) for word in words)
    if len(words) == 1:
        chance = is_surname.get(words[0], 1)
        yield "alone", words[0], 1
        # A word of which the book says neither, such as "Texan", is no given name and no surname.
        yield "surname" if chance > 0.5 else "given", words[0], max(0, abs(2 * chance - 1) - 0.2) / 0.8
    elif words:
        yield from (("given", words[0], 1), ("surname", words[-1], 1), ("in_full", words[-1], 1))
        yield from (("given", word, 0.3) for word in words[1:-1])
    if name.title and words and (len(words) > 1 or is_surname.get(words[0], 1) < 0.5):
        yield "title_in_full", name.title, 1


def _variants(ids: dict[str, int]) -> dict[str, Votes]:
    """Tom and Thomas, Bess and Bessie, J. and John, and a name that a scan or a dialect has bent."""
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for word in ids:
        for key in (
            ("start", word[:2]),
            ("end", word[-3:]),
            *(("for", f) for f in {word, *fuller_forms(word)}),
        ):
            alike[key].append(word)
    kinds = ("nickname", "same_root", "cut_short", "spelling", "pet_form")
    found: dict[str, set[tuple[int, int]]] = {kind: set() for kind in kinds}
    for (how, root), words in alike.items():
        for one, other in permutations(words[:40], 2):
            short, long = sorted((one, other), key=len)
            stem = short.rstrip("aeiouy") if len(short) > 3 else short
            stem = stem[:-1] if stem[-2:] == stem[-1:] * 2 else stem
            if how == "for":
                found["nickname" if root in (one, other) else "same_root"].add((ids[one], ids[other]))
            elif long.startswith(stem) or long.endswith(short):
                found["cut_short"].add((ids[one], ids[other]))
            elif len(short) > 3 and Levenshtein.distance(one, other, score_cutoff=2) <= len(long) // 4:
                found["spelling"].add((ids[one], ids[other]))
            elif how == "start" and one.endswith(_PET_ENDINGS) != other.endswith(_PET_ENDINGS):
                found["pet_form"].add((ids[one], ids[other]))
    for initial in (word for word in ids if len(word) == 1):
        for word in (word for word in ids if word[0] == initial):
            found["same_root"] |= {(ids[initial], ids[word]), (ids[word], ids[initial])}
    tables = {kind: np.array(sorted(pairs), int).reshape(-1, 2) for kind, pairs in found.items()}
    return {kind: (pairs[:, 0], pairs[:, 1], np.ones(1)) for kind, pairs in tables.items()}

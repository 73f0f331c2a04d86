"""Which names are one person's.

A ranker weighs each likely pair: how the two are built, who else could bear them, and what the linker
made of them wherever they stood near each other.
"""

from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import combinations, product

import numpy as np
from nicknames import NickNamer
from rapidfuzz.distance import Prefix

from booknlp_lite.book.english import RANKS
from booknlp_lite.book.text import Ints
from booknlp_lite.stages.cast.encounters import Encounters
from booknlp_lite.stages.cast.names import Name, Names
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.ranker import Questions

_MOST_NAMESAKES = 24  # Names compared for each word, the most frequent first.
_OF_WIVES = {"mrs", "lady"}
_WITH_SURNAMES = {"mr", "mrs", "miss", "madame", "monsieur"}
_TITLE_KINDS = (
    {""},
    {"mr", "monsieur", "herr", "signor"},
    {"mrs", "madame", "lady", "frau", "signora"},
    {"miss", "mademoiselle"},
    RANKS,
)


@cache
def _nick_namer() -> NickNamer:
    return NickNamer()


def _fuller_forms(word: str) -> set[str]:
    return {word, *_nick_namer().canonicals_of(word)}


def _is_given_name(word: str) -> bool:
    return bool(_nick_namer().canonicals_of(word) or _nick_namer().nicknames_of(word))


def _are_variants(one: str, other: str) -> bool:
    """Tom and Thomas, Bess and Bessie, J. and John."""
    short, long = sorted((one, other), key=len)
    stem = short.removesuffix("ey").removesuffix("y").removesuffix("ie")
    return (
        (len(stem) != 2 and long.startswith(stem))
        or one in _fuller_forms(other)
        or other in _fuller_forms(one)
    )


class NamePairs:
    def __init__(self, names: Names, discourse: Discourse) -> None:
        self.names, self._encounters = names, Encounters(discourse, names.of_node, len(names.names))
        self._sex = np.where(names.gender[:, 0] > 0.5, 0, 1).tolist()
        self._gender = names.gender.tolist()
        self._count = names.count.tolist()
        self._index = {name: i for i, name in enumerate(names.names)}
        self._as_surname: Counter[str] = Counter()
        self._as_given: Counter[str] = Counter()
        # For each surname and sex, how often each given name stands before it.
        self._family: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
        self._surnames: dict[str, Counter[str]] = defaultdict(Counter)
        self._alone: Counter[str] = Counter()
        self._titled: Counter[str] = Counter()
        for name, count, sex in zip(names.names, self._count, self._sex, strict=True):
            self._titled[name.title] += count * bool(name.words)
            if len(name.words) > 1:
                self._as_given[name.words[0]] += count
                self._as_surname[name.words[-1]] += count
                self._family[name.words[-1], sex][name.words[0]] += count
                self._surnames[name.words[0]][name.words[-1]] += count
            elif name.words:
                self._as_surname[name.words[0]] += count * (name.title in ("mr", "mrs", "dr", "captain"))
                self._alone[name.words[0]] += count * (not name.title)

    @cached_property
    def pairs(self) -> Ints:
        """(n_pairs, 2) names worth comparing, the shorter first."""
        bearers: dict[str, list[int]] = defaultdict(list)
        for i, name in enumerate(self.names.names):
            keys = {*name.words, *(_fuller_forms(name.words[0]) if name.words else ())}
            if len(name.words) == 1:  # A given name meets the surnames that it is seen with.
                keys |= {surname for surname, _ in self._surnames[name.words[0]].most_common(2)}
            keys |= {f"{word[:3]}-" for word in name.words[:1]} | ({name.title} - {"", "mr", "mrs", "miss"})
            for key in keys:
                bearers[key].append(i)
        found = {pair for group in bearers.values() for pair in combinations(group[:_MOST_NAMESAKES], 2)}
        found |= self._encounters.suggestive()
        size = [(len(name.words), bool(name.title)) for name in self.names.names]
        pairs = [sorted(pair, key=size.__getitem__) for pair in sorted(found) if not self.conflict(*pair)]
        return np.array(pairs, int).reshape(-1, 2)

    def conflict(self, one: int, other: int) -> bool:
        """Whether two names cannot be one person's: a man's and a woman's, say, or two brothers'."""
        a, b = self.names.names[one], self.names.names[other]
        if a.titled_gender and b.titled_gender and a.titled_gender != b.titled_gender:
            return True
        if "miss" in (a.title, b.title) and {a.title, b.title} & _OF_WIVES and a.words[-1:] == b.words[-1:]:
            return not self.has_given_name(one)  # Miss Ann can become Lady Ann, but not Miss Vane Mrs. Vane.
        sure = min(self._count[one], self._count[other]) >= 3 or bool(a.titled_gender or b.titled_gender)
        if abs(self._gender[one][0] - self._gender[other][0]) > (0.8 if sure else 0.95):
            return True
        if (surname := self.surname(one)) and (other_surname := self.surname(other)):
            keeps_surname = self._sex[one] == 1 or a.title == b.title != ""
            if surname not in b.words and other_surname not in a.words and keeps_surname:
                return not _are_variants(surname, other_surname)
        full_a, full_b = self._in_full(one), self._in_full(other)
        if len(full_a) < 2 or len(full_b) < 2 or (a.title == "mrs") != (b.title == "mrs"):
            return False  # Mrs. John Vane has a given name of her own.
        given_names = list(product(full_a[:-1], full_b[:-1]))
        if full_a[-1] == full_b[-1]:
            return not any(_are_variants(*pair) for pair in given_names)
        return not set(full_a) & set(full_b)  # Mary Vane is not Maria Finch, though Mary could be Maria.

    def are_alike(self, one: int, other: int) -> bool:
        """Whether two names can be joined on their own evidence. "Ann" and "Miss Vane" need all of Ann's."""
        a, b = self.names.names[one], self.names.names[other]
        if not (a.words and b.words) or self.is_surname(one) != self.is_surname(other):
            return False
        if self.is_surname(one) and a.title and b.title and a.title != b.title:
            return False  # Dr. Vane may be Mr. Vane's brother.
        return bool({*a.words} & {*b.words}) or _are_variants(a.words[0], b.words[0])

    def is_surname(self, i: int) -> bool:
        return len(self.names.names[i].words) == 1 and bool(self.surname(i))

    def share_of_family(self, by_surname: int, by_given: list[int]) -> float:
        """Of the full names with that surname, the share that is one person's. Only that sex counts."""
        family = self._family.get((self.surname(by_surname), self._sex[by_surname]), Counter())
        own = {word for i in by_given for word in self.names.names[i].words[:1]}
        return sum(family[word] for word in own) / (family.total() + 0.5)

    def _in_full(self, i: int) -> tuple[str, ...]:
        """A lone given name takes the surname that it is mostly seen with."""
        words = self.names.names[i].words
        if len(words) == 1 and self.has_given_name(i) and (surnames := self._surnames[words[0]]):
            surname, n = surnames.most_common(1)[0]
            return (*words, surname) if n >= 2 and n >= 0.7 * surnames.total() else words
        return words

    def surname(self, i: int) -> str:
        """ "" where the name has none, or may be a given name."""
        title, words = self.names.names[i]
        if len(words) == 1:
            is_formal = title in RANKS - {"cousin"} or title in _WITH_SURNAMES
            is_formal |= self._as_surname[words[0]] > 0
            is_given = self._as_given[words[0]] or (
                title in ("mr", "miss", "monsieur") and _is_given_name(words[0])
            )
            return words[0] if is_formal and not is_given else ""
        return words[-1] if words else ""

    def has_given_name(self, i: int) -> bool:
        title, words = self.names.names[i]
        if len(words) == 1:
            return not self.surname(i) and self._as_surname[words[0]] <= self._as_given[words[0]]
        return bool(words) and title != "mrs"

    def questions(self) -> Questions:
        features = np.array([self._features(*pair) for pair in self.pairs.tolist()], np.float32)
        return Questions(
            np.arange(len(self.pairs)), self.pairs[:, 1:], features.reshape(len(self.pairs), 1, -1)
        )

    def _features(self, short: int, long: int) -> list[float]:
        a, b = self.names.names[short], self.names.names[long]
        within = bool(a.words) and set(a.words) <= set(b.words)
        first_a, first_b = (name.words[0] if name.words else "?" for name in (a, b))
        return [
            a.words == b.words,
            within,
            within and len(b.words) > 1 and a.words[0] == b.words[0],
            within and len(b.words) > 1 and a.words[-1] == b.words[-1],
            bool(set(a.words) & set(b.words)) and not within,
            first_a != first_b and _are_variants(first_a, first_b),
            a.title == b.title != "",
            (not a.words and a.title == b.title) * self._count[long] / (self._titled[a.title] + 1),
            bool(a.title and b.title) and a.title != b.title,
            *np.maximum(self._kinship(short, long), self._kinship(long, short)),
            self._surnames[first_a][b.words[-1]] / (self._surnames[first_a].total() + 0.5) if b.words else 0,
            float(np.dot(self._gender[short], self._gender[long])),
            first_a[:2] == first_b[:2] and first_a.endswith(("ie", "y")) != first_b.endswith(("ie", "y")),
            min(Prefix.similarity(first_a, first_b), 5) / 5 * (first_a != first_b),
            *self._encounters.features(short, long),
            *self._own_features(short),
            *self._own_features(long),
        ]

    def _kinship(self, by_surname: int, by_given: int) -> list[float]:
        """How well one name's given name accounts for the other, if that is a bare or titled surname."""
        a, b = self.names.names[by_surname], self.names.names[by_given]
        if len(a.words) != 1 or not b.words or a.words == b.words:
            return [0] * 5
        family = self._family.get((a.words[0], self._sex[by_given]), Counter())
        given = b.words[0]
        if given not in family:
            return [0] * 5
        fame = {name: n + self._alone[name] for name, n in family.items()}
        # A book that keeps saying "Mr. John Vane" does so because "Mr. Vane" is someone else.
        spelled_out = self._index.get(Name(a.title, (given, a.words[0]))) if a.title else None
        n_spelled_out = 0 if spelled_out is None else self._count[spelled_out]
        return [
            1,
            fame[given] / sum(fame.values()),
            1 / len(family),
            np.log1p(n_spelled_out),
            n_spelled_out / (n_spelled_out + self._count[by_surname]),
        ]

    def _own_features(self, i: int) -> list[float]:
        name = self.names.names[i]
        return [
            *(name.title in kind for kind in _TITLE_KINDS),
            not name.words,
            len(name.words) > 1,
            self._gender[i][0],
            bool(self.surname(i)),
            self.has_given_name(i),
        ]

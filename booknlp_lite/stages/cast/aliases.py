"""Which names are one person's.

A ranker weighs each likely pair: how the two are built, who else could bear them, and what the linker
made of them wherever they stood near each other. That last is what joins a maiden name to a married one.
"""

from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import combinations, product

import numpy as np
from nicknames import NickNamer

from booknlp_lite.book.english import RANKS
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.stages.cast.names import Name, Names
from booknlp_lite.stages.discourse import Discourse
from booknlp_lite.stages.graph import REACH, probability_of
from booknlp_lite.stages.ranker import Questions, Ranker

_MOST_NAMESAKES = 24  # Names compared for each word, the most frequent first.
_N_SECTIONS = 12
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


def _are_variants(one: str, other: str) -> bool:
    """Tom and Thomas, Bess and Bessie, J. and John."""
    short, long = sorted((one, other), key=len)
    stem = short.removesuffix("y").removesuffix("ie")
    return (
        (len(stem) != 2 and long.startswith(stem))
        or one in _fuller_forms(other)
        or other in _fuller_forms(one)
    )


class NamePairs:
    def __init__(self, names: Names, discourse: Discourse) -> None:
        self.names, self._discourse = names, discourse
        self._nodes = np.flatnonzero(names.of_node >= 0)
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
        for name, count, sex in zip(names.names, self._count, self._sex, strict=True):
            if len(name.words) > 1:
                self._as_given[name.words[0]] += count
                self._as_surname[name.words[-1]] += count
                self._family[name.words[-1], sex][name.words[0]] += count
                self._surnames[name.words[0]][name.words[-1]] += count
            elif name.words:
                self._as_surname[name.words[0]] += count * (name.title in ("mr", "mrs", "dr", "captain"))
                self._alone[name.words[0]] += count * (not name.title)

    @cached_property
    def _links(self) -> dict[tuple[int, int], list[float]]:
        """For names that stand near each other: weight, weighted probability, sure links, shared sentences."""
        graph, nodes, n = self._discourse.graph, self._nodes, len(self.names.names)
        later = np.concatenate([nodes[step:] for step in range(1, 13)])
        earlier = np.concatenate([nodes[:-step] for step in range(1, 13)])
        near = (later - earlier <= REACH) & (self.names.of_node[later] != self.names.of_node[earlier])
        later, earlier = later[near], earlier[near]
        steps = graph.same[later, REACH - (later - earlier)]
        weight, same = (steps > 0) / (1 + (later - earlier) / 16), probability_of(steps)
        sentence = self._discourse.segments.sentence_id[graph.start_token]
        one, other = self.names.of_node[later], self.names.of_node[earlier]
        keys, pair = np.unique(np.minimum(one, other) * n + np.maximum(one, other), return_inverse=True)
        votes = (weight, weight * same, same > 0.7, sentence[later] == sentence[earlier])
        totals = np.column_stack([np.bincount(pair, vote, len(keys)) for vote in votes])
        return {divmod(key, n): row for key, row in zip(keys.tolist(), totals.tolist(), strict=True)}

    def _linked(self, pair: tuple[int, int]) -> float:
        weight, same, _, _ = self._links.get(pair, (0, 0, 0, 0))
        return (same + 0.05) / (weight + 0.5)

    @cached_property
    def _best_link(self) -> list[float]:
        best = [0.0] * len(self._count)
        for pair in self._links:
            for name in pair:
                best[name] = max(best[name], self._linked(pair))
        return best

    @cached_property
    def _spread(self) -> Floats:
        """Each name's share of its mentions in each twelfth of the book, and then in speech."""
        nodes, discourse = self._nodes, self._discourse
        counts = np.zeros((len(self._count), _N_SECTIONS + 1))
        np.add.at(counts, (self.names.of_node[nodes], nodes * _N_SECTIONS // len(discourse.graph)), 1)
        np.add.at(counts, (self.names.of_node[nodes], -1), discourse.is_in_marks[nodes])
        return counts / self.names.count[:, None]

    @cached_property
    def pairs(self) -> Ints:
        """(n_pairs, 2) names worth comparing, the shorter first."""
        bearers: dict[str, list[int]] = defaultdict(list)
        for i, name in enumerate(self.names.names):
            keys = {*name.words, *(_fuller_forms(name.words[0]) if name.words else ())}
            if len(name.words) == 1:  # A given name meets the surnames that it is seen with.
                keys |= {surname for surname, _ in self._surnames[name.words[0]].most_common(2)}
            keys |= {f"{word[:4]}-" for word in name.words[:1]} | ({name.title} - {"", "mr", "mrs", "miss"})
            for key in keys:
                bearers[key].append(i)
        found = {pair for group in bearers.values() for pair in combinations(group[:_MOST_NAMESAKES], 2)}
        found |= {pair for pair in self._links if self._linked(pair) > 0.25}
        size = [(len(name.words), bool(name.title)) for name in self.names.names]
        pairs = [sorted(pair, key=size.__getitem__) for pair in sorted(found) if not self.conflict(*pair)]
        return np.array(pairs, int).reshape(-1, 2)

    def conflict(self, one: int, other: int) -> bool:
        """Whether two names cannot be one person's: a man's and a woman's, or a brother's and a brother's."""
        a, b = self.names.names[one], self.names.names[other]
        if a.titled_gender and b.titled_gender and a.titled_gender != b.titled_gender:
            return True
        sure = min(self._count[one], self._count[other]) >= 3 or bool(a.titled_gender or b.titled_gender)
        if abs(self._gender[one][0] - self._gender[other][0]) > (0.8 if sure else 0.95):
            return True
        if len(a.words) < 2 or len(b.words) < 2 or "mrs" in (a.title, b.title):
            return False
        return a.words[-1] == b.words[-1] and not any(
            _are_variants(*p) for p in product(a.words[:-1], b.words[:-1])
        )

    def questions(self) -> Questions:
        features = np.array([self._features(*pair) for pair in self.pairs.tolist()], np.float32)
        return Questions(np.arange(len(self.pairs)), self.pairs[:, 1:], features[:, None])

    def _features(self, short: int, long: int) -> list[float]:
        a, b = self.names.names[short], self.names.names[long]
        key = (min(short, long), max(short, long))
        weight, _, n_sure, n_together = self._links.get(key, (0, 0, 0, 0))
        linked, fewer = self._linked(key), min(self._count[short], self._count[long])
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
            bool(a.title and b.title) and a.title != b.title,
            *np.maximum(self._kinship(short, long), self._kinship(long, short)),
            self._surnames[first_a][b.words[-1]] / (self._surnames[first_a].total() + 0.5) if b.words else 0,
            float(np.dot(self._gender[short], self._gender[long])),
            np.log(linked / (1 - linked)),
            linked,
            np.log1p(weight),
            np.log1p(n_sure),
            n_sure / (fewer + 1),
            min(1, n_together / (fewer + 1)),
            float(np.sqrt(self._spread[short, :-1] * self._spread[long, :-1]).sum()),
            *self._own_features(short, linked),
            *self._own_features(long, linked),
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

    def _own_features(self, i: int, linked: float) -> list[float]:
        name = self.names.names[i]
        word = name.words[0] if len(name.words) == 1 else ""
        return [
            *(name.title in kind for kind in _TITLE_KINDS),
            not name.words,
            len(name.words) > 1,
            np.log(self._count[i]),
            self._spread[i, -1],
            self._gender[i][0],
            linked - self._best_link[i],
            self._as_surname[word] > self._as_given[word],
            self._as_given[word] > self._as_surname[word],
        ]


def cluster_names(pairs: NamePairs, ranker: Ranker, given: list[list[int]]) -> tuple[list[list[int]], Floats]:
    """Groups of names, beginning with the `given` ones, which never merge; and each pair's log-odds.

    The likeliest pairs join first, if the pairs between their two groups agree on average.
    """
    n, count = len(pairs.names.names), pairs.names.count
    groups = [list(names) for names in given]
    group_of = {name: g for g, names in reversed(list(enumerate(groups))) for name in names}
    for name in range(n):
        if name not in group_of:
            group_of[name] = len(groups)
            groups.append([name])
    if not len(pairs.pairs):
        return groups, np.zeros(0)
    logits = pairs.questions()
    scores = ranker.logits(logits)
    odds = (scores[:, 0] - scores[:, 1]).clip(-5, 5)
    odds_of = {
        frozenset(pair): value for pair, value in zip(pairs.pairs.tolist(), odds.tolist(), strict=True)
    }
    for one, other in pairs.pairs[np.argsort(-odds, kind="stable")[: (odds > 0).sum()]].tolist():
        kept, merged = sorted((group_of[one], group_of[other]))
        if kept == merged or merged < len(given):
            continue
        across = list(product(groups[kept][:_MOST_NAMESAKES], groups[merged][:_MOST_NAMESAKES]))
        agreement = sum(
            np.sqrt(count[a] * count[b])
            * (-5 if pairs.conflict(a, b) else odds_of.get(frozenset((a, b)), _UNSCORED))
            for a, b in across
        )
        if agreement > 0:
            group_of.update(dict.fromkeys(groups[merged], kept))
            groups[kept], groups[merged] = sorted(groups[kept] + groups[merged]), []
    return groups[: len(given)] + [names for names in groups[len(given) :] if names], odds


_UNSCORED = -0.5

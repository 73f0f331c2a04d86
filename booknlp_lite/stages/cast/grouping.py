"""From pairs of names to people, in two rounds.

The first joins names. The second compares the groups that this makes, and the described people too:
"Aunt Jo" and "Mrs. Vane" share no word, but with all their mentions pooled, one answers to the other.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.stages.cast.aliases import NamePairs
from booknlp_lite.stages.cast.encounters import Encounters
from booknlp_lite.stages.discourse import Discourse
from booknlp_lite.stages.ranker import Questions, Ranker

_MOST_MEMBERS = 24  # Compared between two groups, the most frequent first.
_UNSCORED = -0.5  # The log-odds of a pair that nothing suggested.
SURE = 5.0


def odds_of(pairs: "NamePairs | PersonPairs", ranker: Ranker) -> dict[tuple[int, int], float]:
    """The log-odds that each pair, lower first, is one person."""
    if not len(pairs.pairs):
        return {}
    logits = ranker.logits(pairs.questions())
    odds = (logits[:, 0] - logits[:, 1]).clip(-SURE, SURE).tolist()
    return {(min(pair), max(pair)): value for pair, value in zip(pairs.pairs.tolist(), odds, strict=True)}


def gather(
    odds: dict[tuple[int, int], float],
    count: Ints,
    conflict: Callable[[int, int], bool],
    given: list[list[int]],
) -> list[list[int]]:
    """Groups, beginning with the `given` ones, which never merge.

    The likeliest pairs join first, if the pairs between their two groups agree on average.
    """
    groups = [list(members) for members in given]
    group_of = {member: g for g, members in reversed(list(enumerate(groups))) for member in members}
    for member in range(len(count)):
        if member not in group_of:
            group_of[member] = len(groups)
            groups.append([member])
    for one, other in sorted((pair for pair in odds if odds[pair] > 0), key=odds.__getitem__, reverse=True):
        kept, merged = sorted((group_of[one], group_of[other]))
        if kept == merged or merged < len(given) or clash(groups[kept], groups[merged], count, conflict):
            continue
        across = product(groups[kept][:_MOST_MEMBERS], groups[merged][:_MOST_MEMBERS])
        if (
            sum(np.sqrt(count[a] * count[b]) * odds.get((min(a, b), max(a, b)), _UNSCORED) for a, b in across)
            > 0
        ):
            group_of.update(dict.fromkeys(groups[merged], kept))
            groups[kept], groups[merged] = sorted(groups[kept] + groups[merged]), []
    return groups[: len(given)] + [members for members in groups[len(given) :] if members]


def clash(ones: list[int], others: list[int], count: Ints, conflict: Callable[[int, int], bool]) -> bool:
    """A stray misread name is no bar, so a conflict counts only if its names are used enough."""
    least = 0.1 * min(count[ones].sum(), count[others].sum())
    pairs = product(ones[:_MOST_MEMBERS], others[:_MOST_MEMBERS])
    return any(min(count[a], count[b]) >= least and conflict(a, b) for a, b in pairs)


class PersonPairs:
    """Pairs of the first round's people. Those with names come first, as `groups` of them."""

    def __init__(
        self,
        discourse: Discourse,
        anchor: Ints,
        groups: list[list[int]],
        names: NamePairs,
        name_odds: dict[tuple[int, int], float],
    ) -> None:
        n = max(len(groups), int(anchor.max(initial=-1)) + 1)
        self._groups, self._names, self._name_odds = (
            groups + [[] for _ in range(n - len(groups))],
            names,
            name_odds,
        )
        self._encounters = Encounters(discourse, anchor, n)
        self.count = self._encounters.count
        nodes = np.flatnonzero(anchor >= 0)
        she, he = (np.bincount(anchor[nodes], discourse.gender[nodes, i], n) + 0.1 for i in range(2))
        self._is_she: Floats = she / (she + he)
        self._n_tags = np.bincount(anchor[nodes], discourse.tagged_quote[nodes] >= 0, n)
        group_of = {name: g for g, group in enumerate(groups) for name in group}
        alike = {tuple(sorted((group_of[a], group_of[b]))) for (a, b), odds in name_odds.items() if odds > -3}
        found = [
            p for p in sorted(alike | self._encounters.suggestive()) if p[0] != p[1] and not self.conflict(*p)
        ]
        self.pairs = np.array([sorted(pair, key=self.count.__getitem__) for pair in found], int).reshape(
            -1, 2
        )

    def conflict(self, one: int, other: int) -> bool:
        if abs(self._is_she[one] - self._is_she[other]) > 0.7:
            return True
        return clash(self._groups[one], self._groups[other], self._names.names.count, self._names.conflict)

    def share_a_word(self, one: int, other: int) -> bool:
        names = self._names.names.names
        words = [{word for i in self._groups[person] for word in names[i].words} for person in (one, other)]
        return bool(words[0] & words[1])

    def questions(self) -> Questions:
        features = np.array([self._features(*pair) for pair in self.pairs.tolist()], np.float32)
        return Questions(np.arange(len(self.pairs)), self.pairs[:, 1:], features[:, None])

    def _features(self, lesser: int, greater: int) -> list[float]:
        names, count = self._names, self._names.names.count
        ones, others = self._groups[lesser][:_MOST_MEMBERS], self._groups[greater][:_MOST_MEMBERS]
        across = [(min(pair), max(pair)) for pair in product(ones, others)]
        odds = [self._name_odds.get(pair, -4.0) for pair in across] or [-4.0]
        share_a_word = self.share_a_word(lesser, greater)
        has_given = [any(map(names.has_given_name, group)) for group in (ones, others)]
        has_formal = [
            any(names.surname(i) and len(names.names.names[i].words) == 1 for i in group)
            for group in (ones, others)
        ]
        # One has no "Ann" and the other no "Miss Vane", so each may be what the other lacks.
        completes = (
            has_given[0] != has_given[1] and has_formal[0] != has_formal[1] and has_given[0] != has_formal[0]
        )
        return [
            completes,
            completes and share_a_word,
            max(odds),
            float(np.average(odds, weights=[np.sqrt(count[a] * count[b]) for a, b in across] or None)),
            share_a_word,
            all(has_given),
            all(has_formal),
            not ones,
            not others,
            not any(names.names.names[i].words for i in ones),
            abs(self._is_she[lesser] - self._is_she[greater]),
            self._is_she[greater],
            *(self._n_tags[i] / (self.count[i] + 2) for i in (lesser, greater)),
            *self._encounters.features(lesser, greater),
        ]

"""The second round of grouping, which compares whole people: groups of names, and the described.

"Aunt Jo" and "Mrs. Vane" share no word, but with all their mentions pooled, one answers to the other.
"""

from collections import defaultdict
from functools import cached_property
from itertools import combinations, product

import numpy as np

from booknlp_lite.book.english import CHILD, PARENT, RANKS, SIBLING, SPOUSE
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.stages.cast.aliases import NamePairs
from booknlp_lite.stages.cast.encounters import Encounters
from booknlp_lite.stages.cast.grouping import MOST_MEMBERS, clash
from booknlp_lite.stages.cast.kinship import Kin
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.ranker import Questions

_DESCRIBED, _BY_TITLE, _BY_SURNAME, _BY_NAME = range(4)  # In a pair, the vaguer comes first.
_MOST_RIVALS = 8  # People compared for each word.
_EVERYDAY_TITLES = {"", "mr", "mrs", "miss"}
_TITLE_KINDS = ({"mr"}, {"mrs"}, {"miss"}, {"sir", "lord", "lady"}, RANKS)


class PersonPairs:
    """Pairs of the first round's people. Those with names come first, as `groups` of them."""

    def __init__(
        self,
        discourse: Discourse,
        anchor: Ints,
        groups: list[list[int]],
        names: NamePairs,
        name_odds: dict[tuple[int, int], float],
        narrator: Ints,
    ) -> None:
        """`narrator` is `anchor` with a named narrator's "I" filled in."""
        n = max(len(groups), int(anchor.max(initial=-1)) + 1)
        self._groups = groups + [[] for _ in range(n - len(groups))]
        self._names, self._name_odds = names, name_odds
        self._encounters = Encounters(discourse, anchor, n)
        self._kin = Kin(discourse, names.names, anchor, n, narrator)
        self.count = self._encounters.count
        nodes = np.flatnonzero(anchor >= 0)
        she, he = (np.bincount(anchor[nodes], discourse.gender[nodes, i], n) + 0.1 for i in range(2))
        self._is_she: Floats = she / (she + he)
        self._n_tags = np.bincount(anchor[nodes], discourse.tagged_quote[nodes] >= 0, n)
        self._n_narrated = np.bincount(anchor[nodes], ~discourse.is_in_marks[nodes], n)
        # A narrator's name is called out and never answered to by name.
        self._narrates = np.isin(np.arange(n), narrator[anchor < 0])
        self._kinds = [self._kind_of(group) for group in self._groups]
        self._words = [self._words_of(group) for group in self._groups]
        self._bearers: dict[str, list[int]] = defaultdict(list)
        for person in np.argsort(-self.count, kind="stable").tolist():
            for word in self._words[person]:
                self._bearers[word].append(person)
        self._conflicts: dict[tuple[int, int], bool] = {}

    @cached_property
    def pairs(self) -> Ints:
        """(n_pairs, 2) people worth comparing."""
        group_of = {name: g for g, group in enumerate(self._groups) for name in group}
        suggested = {(group_of[a], group_of[b]) for (a, b), odds in self._name_odds.items() if odds > -3}
        for people in self._bearers.values():
            suggested.update(combinations(people[:_MOST_RIVALS], 2))
        suggested |= self._kin.suggestive() | self._encounters.suggestive()
        order = list(zip(self._kinds, self.count.tolist(), range(len(self.count)), strict=True))
        found = {(a, b) if order[a] < order[b] else (b, a) for a, b in suggested if a != b}
        return np.array([pair for pair in sorted(found) if not self.conflict(*pair)], int).reshape(-1, 2)

    def _kind_of(self, group: list[int]) -> int:
        if any(self._names.names.names[i].words for i in group):
            return _BY_SURNAME if all(map(self._names.is_surname, group)) else _BY_NAME
        return _BY_TITLE if group else _DESCRIBED

    def _words_of(self, group: list[int]) -> set[str]:
        """The words of a person's names, with any title that few have."""
        names = [self._names.names.names[i] for i in group[:MOST_MEMBERS]]
        return {word for name in names for word in (*name.words, name.title)} - _EVERYDAY_TITLES

    def conflict(self, one: int, other: int) -> bool:
        if (known := self._conflicts.get(pair := (min(one, other), max(one, other)))) is None:
            known = self._conflicts[pair] = abs(self._is_she[one] - self._is_she[other]) > 0.7 or clash(
                self._groups[one], self._groups[other], self._names.names.count, self._names.conflict
            )
        return known

    def share_a_word(self, one: int, other: int) -> bool:
        return bool(self._words[one] & self._words[other])

    def both_have_given_names(self, one: int, other: int) -> bool:
        return self._kinds[one] == self._kinds[other] == _BY_NAME

    def _claim(self, person: int, claimant: int) -> float:
        """The claimant's share of the mentions of all who have a word of the person's and could be them."""
        shares = [0.0]
        for word in self._words[person] & self._words[claimant]:
            others = [p for p in self._bearers[word][:_MOST_RIVALS] if p not in (person, claimant)]
            rivals = sum(self.count[p] for p in others if not self.conflict(person, p))
            shares.append(self.count[claimant] / (self.count[claimant] + 2 * rivals + 0.1))
        return max(shares)

    def questions(self) -> Questions:
        features = np.array([self._features(*pair) for pair in self.pairs.tolist()], np.float32)
        return Questions(np.arange(len(self.pairs)), self.pairs[:, 1:], features[:, None])

    def _features(self, vague: int, exact: int) -> list[float]:
        names, count = self._names, self._names.names.count
        ones, others = self._groups[vague][:MOST_MEMBERS], self._groups[exact][:MOST_MEMBERS]
        across = [(min(pair), max(pair)) for pair in product(ones, others)]
        odds = [self._name_odds.get(pair, -4.0) for pair in across] or [-4.0]
        words = [{word for i in group for word in names.names.names[i].words} for group in (ones, others)]
        share_a_word = bool(words[0] & words[1])
        titles = [{names.names.names[i].title for i in group} for group in (ones, others)]
        kinds = self._kinds[vague], self._kinds[exact]
        of_family = names.share_of_family(ones[0], others) if kinds == (_BY_SURNAME, _BY_NAME) else 0
        # "Mr. Vane" is not Tom Vane if Tom has a father, and "Miss Vane" may be Ann's sister.
        sex, has = int(self._is_she[exact] > 0.5), self._kin.has
        rivalry = has[exact, SIBLING if "miss" in titles[0] else PARENT, sex] * (kinds[0] == _BY_SURNAME)
        # A narrator mostly keeps to one name for each person, whatever others call them.
        n_narrated = np.log1p(self._n_narrated[[vague, exact]])
        return [
            *(kinds[0] == kind for kind in range(4)),
            kinds[0] == kinds[1],
            kinds[1] == _BY_NAME,
            of_family,
            rivalry,
            of_family * (1 - rivalry),
            of_family * self._claim(vague, exact) > 0.4 + rivalry,
            has[vague, CHILD, sex],
            has[exact, SPOUSE, 1 - sex] * (("mrs" in titles[0]) - ("miss" in titles[0])),
            of_family * self._claim(vague, exact),
            *n_narrated,
            min(n_narrated),
            any(names.are_alike(*pair) for pair in across),
            max(odds),
            float(np.average(odds, weights=[np.sqrt(count[a] * count[b]) for a, b in across] or None)),
            share_a_word,
            self._claim(vague, exact),
            self._claim(exact, vague),
            bool(words[0]) and words[0] <= words[1],
            bool(words[1]) and words[1] <= words[0],
            bool(titles[0] & titles[1] - {""}),
            *(bool(own & kind) for own in titles for kind in _TITLE_KINDS),
            *(own == {""} for own in titles),
            *np.maximum(self._kin.features(vague, exact), self._kin.features(exact, vague)),
            self._narrates[vague] or self._narrates[exact],
            abs(self._is_she[vague] - self._is_she[exact]),
            self._is_she[exact],
            *(self._n_tags[i] / (self.count[i] + 2) for i in (vague, exact)),
            *self._encounters.features(vague, exact),
        ]

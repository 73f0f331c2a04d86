"""Which characters are one person. A ranker scores pairs of groups, and the surest join, until none do.

Names, a narrator and a recurring description are all groups alike.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.book.cast import Character
from booknlp_lite.book.text import Bools, Floats, Ints, starts_run
from booknlp_lite.nn.decode import sigmoid
from booknlp_lite.stages.cast.groups import N_CANDIDATES, Groups, summed
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.pairs import PairTable
from booknlp_lite.stages.state.ranker import Questions

_MOST_ROUNDS = 24
_SURE = 2.0  # Log-odds. Less sure pairs wait, since each join tells more about the rest.
# Two people made one spoil both, and one made two can be added up again. So a join must be well over an even
# chance, unless one side is a mere few uses.
_CAUTION, _FEW_USES = 0.5, 10
_A_GOOD_PART = 0.1  # Of a character's names.


class Gathering:
    """The rounds of grouping one book."""

    def __init__(self, groups: Groups) -> None:
        self._groups, self.group = groups, np.arange(len(groups.count))
        self._changed: Ints | None = None
        self._candidates = np.full((len(self.group), N_CANDIDATES), -1)
        self._odds = np.zeros(self._candidates.shape, np.float32)
        self.risks = np.zeros((2, len(self.group)))  # For each character; see `_risks`.

    def run(self, judge: Callable[[Questions], Floats]) -> None:
        """`judge` gives the log-odds that each group is one person with each of its candidates."""
        for _ in range(_MOST_ROUNDS):
            if len((questions := self._groups.questions(self.group, self._changed)).rows):
                self._candidates[questions.rows], self._odds[questions.rows] = (
                    questions.candidates,
                    judge(questions),
                )
            one, other, odds = self._pairs()
            caution = _CAUTION * np.minimum(1, np.minimum(self.count[one], self.count[other]) / _FEW_USES)
            if not (joins := _next_joins(one, other, odds - caution)).any():
                break
            self.risks += _risks(one[joins], other[joins], sigmoid(-odds[joins]), self.count)[:, self.group]
            self._join(one[joins], other[joins])
        one, other, odds = self._pairs()  # What stays apart may be one person.
        self.risks += _risks(one, other, sigmoid(odds), self.count)[:, self.group]

    @property
    def count(self) -> Floats:
        return summed(self._groups.count, self.group)

    def _pairs(self) -> tuple[Ints, Ints, Floats]:
        """Each pair once, the likeliest first, with the mean of its log-odds as seen from its two sides."""
        one, other = np.arange(len(self._candidates))[:, None], self._candidates
        lower, higher, above_0 = np.minimum(one, other), np.maximum(one, other), self._odds.clip(-20, 20) + 21
        table = PairTable.summed({"sides": (lower, higher, np.ones(1)), "odds": (lower, higher, above_0)})
        mean = table["odds"] / table["sides"] - 21
        order = np.argsort(-mean, kind="stable")
        return table.one[order], table.other[order], mean[order]

    def _join(self, lower: Ints, higher: Ints) -> None:
        """Groups keep their order, so that a cast file's rows stay first."""
        new_id = np.arange(len(self._candidates))
        new_id[higher] = lower
        kept, new_id = np.unique(new_id, return_inverse=True)
        self.group, self._changed = new_id[self.group], new_id[lower]
        candidates = np.append(new_id, -1)[self._candidates[kept]]
        candidates[np.isin(candidates, self._changed)] = candidates[self._changed] = -1
        self._candidates, self._odds = candidates, self._odds[kept]


def _next_joins(one: Ints, other: Ints, odds: Floats) -> Bools:
    """The pairs that are each other's best, if sure, or else nearly as sure as the surest."""
    is_ready = odds > max(0, min(_SURE, odds.max(initial=0) - 2))
    is_first = np.zeros(2 * is_ready.sum(), bool)
    is_first[np.unique(np.column_stack([one, other])[is_ready], return_index=True)[1]] = True
    is_ready[is_ready] = is_first.reshape(-1, 2).all(1)
    return is_ready


class GroupCast(LearnedStage):
    requires = frozenset({Layer.CAST})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        """Those of the first round."""
        if book.cast:
            yield Groups(book).questions(np.arange(len(book.cast)))

    def run(self, book: Analysis) -> Analysis:
        if len(book.cast) < 2:
            return book
        gathering = Gathering(groups := Groups(book))
        gathering.run(self.ranker.odds)
        order = np.argsort(group := gathering.group, kind="stable")
        cast = [
            _as_one([book.cast[i] for i in own], groups.count[own], gathering.risks[:, own])
            for own in np.split(order, np.flatnonzero(starts_run(group[order]))[1:])
        ]
        return book.renumbered(group, cast)


def _risks(one: Ints, other: Ints, chance: Floats, count: Floats) -> Floats:
    """(2, n_groups): what each stands to lose if the choice about these pairs is wrong, at these chances.

    First as the chance of being wrong in a good part, then as a share of mentions.
    """
    own, rival, chance = np.append(one, other), np.append(other, one), np.tile(chance, 2)
    share = count[rival] / (count[own] + count[rival] + 1e-3)
    losses = chance * (share > _A_GOOD_PART), chance * (share > 0.5)
    return np.array([np.bincount(own, loss, len(count)) for loss in losses])


def _as_one(members: list[Character], count: Floats, risks: Floats) -> Character:
    weight = (count + 1e-3) / (count + 1e-3).sum()
    doubt, misplaced = 1 - np.exp(-risks @ weight)
    is_she, old_doubt, old_misplaced = weight @ [(c.is_she, c.doubt, c.misplaced) for c in members]
    if members[0].is_given:
        return replace(members[0], is_narrator=any(c.is_narrator for c in members))
    return Character(
        is_she=is_she,
        doubt=max(doubt, old_doubt),
        misplaced=max(misplaced, old_misplaced),
        is_named=any(c.is_named for c in members),
        is_narrator=any(c.is_narrator for c in members),
    )

"""From odds on pairs to groups: first of names, and then of people."""

from collections.abc import Callable
from itertools import product
from typing import Protocol

import numpy as np

from booknlp_lite.book.text import Ints
from booknlp_lite.stages.state.ranker import Questions, Ranker

MOST_MEMBERS = 24  # Compared between two groups, the most frequent first.
_UNSCORED = -1.0  # The log-odds of a pair that nothing suggested.
SURE = 5.0


class Pairs(Protocol):
    @property
    def pairs(self) -> Ints: ...

    def questions(self) -> Questions: ...


def odds_of(pairs: Pairs, ranker: Ranker) -> dict[tuple[int, int], float]:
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
        across = product(groups[kept][:MOST_MEMBERS], groups[merged][:MOST_MEMBERS])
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
    pairs = product(ones[:MOST_MEMBERS], others[:MOST_MEMBERS])
    return any(min(count[a], count[b]) >= least and conflict(a, b) for a, b in pairs)

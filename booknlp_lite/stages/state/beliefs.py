"""Sparse probabilities over the cast, so that work does not grow with its size."""

from dataclasses import dataclass

import numpy as np

from booknlp_lite.book.text import Floats, Ints, starts_run

WIDTH = 3


@dataclass(frozen=True)
class Beliefs:
    """Each row's likeliest characters, likeliest first. One more row, of nobody, answers the index -1."""

    character: Ints  # (n + 1, WIDTH), -1 at padding.
    weight: Floats  # (n + 1, WIDTH), 0 at padding.

    @staticmethod
    def none(n: int) -> "Beliefs":
        return Beliefs(np.full((n + 1, WIDTH), -1, np.int32), np.zeros((n + 1, WIDTH), np.float32))

    @staticmethod
    def summed(n: int, rows: Ints, characters: Ints, weights: Floats) -> "Beliefs":
        """Add up votes, given as three arrays of one shape. A row or character of -1 is no vote."""
        real = (rows >= 0) & (characters >= 0) & (weights > 0)
        pairs, pair = np.unique(rows[real].astype(np.int64) << 32 | characters[real], return_inverse=True)
        totals = np.bincount(pair, weights[real], len(pairs))
        order = np.lexsort((-totals, pairs >> 32))
        row, place = pairs[order] >> 32, np.arange(len(order))
        rank = place - np.maximum.accumulate(place * starts_run(row))
        kept = rank < WIDTH
        beliefs = Beliefs.none(n)
        beliefs.character[row[kept], rank[kept]] = pairs[order][kept] & 0xFFFFFFFF
        beliefs.weight[row[kept], rank[kept]] = totals[order][kept]
        return beliefs

    @property
    def best(self) -> Ints:
        return self.character[:-1, 0]

    @property
    def confidence(self) -> Floats:
        return self.weight[:-1, 0]

    def of(self, rows: Ints, candidates: Ints) -> Floats:
        """(n_rows, n_candidates): each row's belief in each of its candidates."""
        character, weight = self.character[rows], self.weight[rows]
        total = (candidates == character[:, :1]) * weight[:, :1]
        for rank in range(1, WIDTH):
            total += (candidates == character[:, rank, None]) * weight[:, rank, None]
        return total

    def pooled(self, rows: Ints, groups: Ints, n_groups: int, weights: Floats | float = 1.0) -> "Beliefs":
        """For each group, the sum of its rows' beliefs."""
        votes = self.weight[rows] * np.reshape(weights, (-1, 1))
        return Beliefs.summed(n_groups, np.repeat(groups[:, None], WIDTH, 1), self.character[rows], votes)

    def with_rows(self, rows: Ints, candidates: Ints, weights: Floats) -> "Beliefs":
        """A copy in which some rows hold the best of their candidates, of which there are at least WIDTH."""
        best = np.argsort(-weights, axis=1, kind="stable")[:, :WIDTH]
        changed = Beliefs(self.character.copy(), self.weight.copy())
        changed.weight[rows] = np.take_along_axis(weights, best, 1)
        changed.character[rows] = np.where(
            changed.weight[rows] > 0, np.take_along_axis(candidates, best, 1), -1
        )
        return changed

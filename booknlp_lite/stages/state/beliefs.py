"""Sparse probabilities over the cast, so that work does not grow with its size."""

from dataclasses import dataclass

import numpy as np

from booknlp_lite.book.text import Floats, Ints, places_in_runs, starts_run
from booknlp_lite.stages.state.pairs import pair_keys

WIDTH = 3


@dataclass(frozen=True)
class Beliefs:
    """Each row's likeliest characters, likeliest first. One more row, of nobody, answers the index -1."""

    character: Ints  # (n + 1, WIDTH), -1 at padding.
    weight: Floats  # (n + 1, WIDTH), 0 at padding.

    @staticmethod
    def none(n: int, width: int = WIDTH) -> "Beliefs":
        return Beliefs(np.full((n + 1, width), -1, np.int32), np.zeros((n + 1, width), np.float32))

    @staticmethod
    def summed(n: int, rows: Ints, characters: Ints, weights: Floats, width: int = WIDTH) -> "Beliefs":
        """Add up votes, given as three arrays of one shape. A row or character of -1 is no vote."""
        beliefs = Beliefs.none(n, width)
        real = ((rows >= 0) & (characters >= 0) & (weights > 0)).ravel().nonzero()[0]
        if not len(real):
            return beliefs
        keys = pair_keys(rows.take(real), characters.take(real))
        order = keys.argsort(kind="stable")
        firsts, real = starts_run(keys[order]).nonzero()[0], real[order]
        totals = np.add.reduceat(weights.take(real), firsts, dtype=np.float32)
        row, character = rows.take(real[firsts]), characters.take(real[firsts])
        # Positive floats sort as their bits do, and one key sorts far faster than two.
        order = pair_keys(row, -totals.view(np.int32)).argsort(kind="stable")
        rank = places_in_runs(row)
        kept = (rank < width).nonzero()[0]
        cells, order = row[kept].astype(np.intp) * width + rank[kept], order[kept]
        beliefs.character.ravel()[cells], beliefs.weight.ravel()[cells] = character[order], totals[order]
        return beliefs

    @property
    def best(self) -> Ints:
        return self.character[:-1, 0]

    @property
    def confidence(self) -> Floats:
        return self.weight[:-1, 0]

    def of(self, rows: Ints, candidates: Ints) -> Floats:
        """(n_rows, n_candidates): each row's belief in each of its candidates."""
        # With the rows last, each step is one long vector operation.
        character = self.character.take(rows, 0).T[:WIDTH, None].copy()
        weight = self.weight.take(rows, 0).T[:WIDTH, None].copy()
        return ((candidates.T.copy() == character) * weight).sum(0).T

    def pooled(self, rows: Ints, groups: Ints, n_groups: int, weights: Floats | float = 1.0) -> "Beliefs":
        """For each group, the sum of its rows' beliefs."""
        votes = self.weight[rows] * np.reshape(weights, (-1, 1))
        return Beliefs.summed(n_groups, np.repeat(groups[:, None], WIDTH, 1), self.character[rows], votes)

    def renumbered(self, new_id: Ints) -> "Beliefs":
        """`new_id` ends in an entry of -1. Beliefs in characters who join are added up."""
        rows = np.repeat(np.arange(len(self.character))[:, None], WIDTH, 1)
        return Beliefs.summed(len(self.best), rows, new_id[self.character], self.weight)

    def with_rows(self, rows: Ints, candidates: Ints, weights: Floats) -> "Beliefs":
        """A copy in which some rows hold the best of their candidates, of which there are at least WIDTH."""
        best = np.argsort(-weights, axis=1, kind="stable")[:, :WIDTH]
        changed = Beliefs(self.character.copy(), self.weight.copy())
        changed.weight[rows] = np.take_along_axis(weights, best, 1)
        changed.character[rows] = np.where(
            changed.weight[rows] > 0, np.take_along_axis(candidates, best, 1), -1
        )
        return changed

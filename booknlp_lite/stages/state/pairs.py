"""Sums over pairs of characters, in space that grows with the pairs that meet, not the cast squared."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from booknlp_lite.book.text import Floats, Ints, starts_run

Votes = tuple[Ints, Ints, Floats]  # One, the other and a weight, in arrays that broadcast. -1 is no vote.


def pair_keys(one: Ints, other: Ints) -> Ints:
    """A number for each pair, which sorts as the pairs do."""
    return (one.astype(np.int64) << 32) + other


@dataclass(frozen=True)
class PairTable:
    """A row for each ordered pair of two different characters, in order."""

    one: Ints
    other: Ints
    names: tuple[str, ...]
    totals: Floats  # (n_pairs, n_names)

    @staticmethod
    def summed(votes: Mapping[str, Votes]) -> "PairTable":
        parts = [[array.ravel() for array in np.broadcast_arrays(*arrays)] for arrays in votes.values()]
        column = np.repeat(np.arange(len(parts)), [len(one) for one, _, _ in parts])
        one, other, weight = map(np.concatenate, zip(*parts, strict=True))
        real = (one >= 0) & (other >= 0) & (one != other) & (weight > 0)
        _, first, row = np.unique(pair_keys(one[real], other[real]), return_index=True, return_inverse=True)
        totals = np.bincount(row * len(parts) + column[real], weight[real], len(first) * len(parts))
        by_pair = totals.reshape(-1, len(parts)).astype(np.float32)
        return PairTable(one[real][first], other[real][first], tuple(votes), by_pair)

    def __getitem__(self, name: str) -> Floats:
        return self.totals[:, self.names.index(name)]

    def renumbered(self, new_id: Ints) -> "PairTable":
        one, other = new_id[self.one], new_id[self.other]
        rows = np.flatnonzero(one != other)
        rows = rows[np.argsort(pair_keys(one[rows], other[rows]), kind="stable")]
        firsts = np.flatnonzero(starts_run(pair_keys(one[rows], other[rows])))
        totals = np.add.reduceat(self.totals[rows], firsts) if len(rows) else self.totals[:0]
        return PairTable(one[rows[firsts]], other[rows[firsts]], self.names, totals)

    def of(self, one: Ints, other: Ints) -> dict[str, Floats]:
        """Each total for these pairs; 0 where they never meet."""
        keys, wanted = np.append(pair_keys(self.one, self.other), 1 << 62), pair_keys(one, other)
        row = np.searchsorted(keys, wanted)
        found = np.vstack([self.totals, np.zeros(len(self.names), np.float32)])[
            np.where(keys[row] == wanted, row, -1)
        ]
        return dict(zip(self.names, np.moveaxis(found, -1, 0), strict=True))

"""Ratios of sums for groups of works, with percentile-bootstrap intervals.

Every measure is such a ratio. A pooled share divides one count by another; a mean over works
divides the works' values by a column of ones.
"""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

Ratios = Mapping[str, tuple[str, str]]  # A measure's name: its numerator and denominator columns.
ESTIMATE = ["measure", "value", "low", "high", "n_books"]
ALL_PAIRS_UP_TO = 12  # With more groups than this, each is compared with the next only.
_PICKS_AT_ONCE = 250_000  # Small enough to stay in the processor's cache.


def mean_of(values: pd.DataFrame) -> tuple[pd.DataFrame, Ratios]:
    """Parts and ratios that give each column's unweighted mean, over the rows that have a value."""
    values = values.astype(float)
    parts = values.fillna(0).join(values.notna().astype(float).add_prefix("has_"))
    return parts, {name: (name, f"has_{name}") for name in values.columns}


class Bootstrap:
    """Estimates for each group.

    groups: the grouping columns, in order; row i describes group i
    works:  a row per work, with its `group` and the `unit` (work or author) that is resampled
    parts:  the columns that `ratios` names, a row per row of `works`
    """

    def __init__(
        self,
        groups: pd.DataFrame,
        works: pd.DataFrame,
        parts: pd.DataFrame,
        ratios: Ratios,
        *,
        n_draws: int,
        seed: int,
    ) -> None:
        self._groups, self._measures = groups, list(ratios)
        self._n_draws, self._seed = n_draws, seed
        self._labels = [repr([str(value) for value in row]) for row in groups.to_numpy(object)]
        self._top, self._bottom = (
            parts.columns.get_indexer([pair[side] for pair in ratios.values()]) for side in (0, 1)
        )
        values = parts.to_numpy(float)
        has_data = pd.DataFrame(values[:, self._bottom] > 0)
        self._n_works = has_data.groupby(works["group"].to_numpy()).sum().to_numpy()
        by_unit = pd.DataFrame(values).groupby([works["group"].to_numpy(), works["unit"].to_numpy()]).sum()
        self._sums = np.ascontiguousarray(by_unit.to_numpy())
        self._units = by_unit.index.get_level_values(1).to_numpy()
        self._starts = by_unit.index.get_level_values(0).searchsorted(np.arange(len(groups) + 1))
        self._draws = lru_cache(ALL_PAIRS_UP_TO)(self._draw)

    def table(self) -> pd.DataFrame:
        """A row per group and measure. No data gives no value, and a single unit no interval."""
        shape = (len(self._groups), len(self._measures))
        value = self._ratios(np.add.reduceat(self._sums, self._starts[:-1]))
        bounds = np.full((2, *shape), np.nan)
        for group in np.flatnonzero(np.diff(self._starts) > 1).tolist():
            bounds[:, group] = np.where(self._can_vary(group), _interval(self._draws(group)), np.nan)
        return self._tidy(self._groups, value, bounds, self._n_works)

    def differences(self) -> pd.DataFrame:
        """A row per pair of groups and measure: the group's value less that of the `versus_` group."""
        order = range(len(self._groups))
        pairs = list(combinations(order, 2) if len(order) <= ALL_PAIRS_UP_TO else pairwise(order))
        earlier, later = np.array(pairs, int).reshape(-1, 2).T
        value = self._ratios(np.add.reduceat(self._sums, self._starts[:-1]))
        bounds = np.full((2, len(pairs), len(self._measures)), np.nan)
        for row, (second, first) in enumerate(pairs):
            if (can_vary := self._can_vary(first) & self._can_vary(second)).any():
                bounds[:, row] = np.where(can_vary, _interval(self._draw_gap(first, second)), np.nan)
        labels = self._groups.iloc[later].reset_index(drop=True)
        labels = labels.join(self._groups.iloc[earlier].reset_index(drop=True).add_prefix("versus_"))
        n_works = self._n_works[later] + self._n_works[earlier]
        return self._tidy(labels, value[later] - value[earlier], bounds, n_works)

    def _rows(self, group: int) -> slice:
        return slice(self._starts[group], self._starts[group + 1])

    def _can_vary(self, group: int) -> np.ndarray:
        return (self._sums[self._rows(group)][:, self._bottom] > 0).sum(axis=0) > 1

    def _ratios(self, sums: np.ndarray) -> np.ndarray:
        top, bottom = sums[:, self._top], sums[:, self._bottom]
        return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)

    def _draw(self, group: int) -> np.ndarray:
        return self._ratios(self._resample(self._sums[self._rows(group)], [group]))

    def _draw_gap(self, first: int, second: int) -> np.ndarray:
        a, b = (
            pd.DataFrame(self._sums[rows], self._units[rows]) for rows in map(self._rows, (first, second))
        )
        if a.index.intersection(b.index).empty:
            return self._draws(first) - self._draws(second)
        # An author with works in both groups must be drawn for both or for neither.
        together = pd.concat([a, b], axis=1).fillna(0).to_numpy()
        sums_a, sums_b = np.hsplit(self._resample(together, [first, second]), 2)
        return self._ratios(sums_a) - self._ratios(sums_b)

    def _resample(self, sums: np.ndarray, groups: Sequence[int]) -> np.ndarray:
        """(n_units, n_parts) -> (n_draws, n_parts): the totals of each draw of units with replacement."""
        # Seeded by the group's label, so that its interval is the same whatever other groups there are.
        label = "".join(self._labels[group] for group in groups)
        rng = np.random.default_rng([self._seed, *hashlib.sha256(label.encode()).digest()[:8]])
        n_units = len(sums)
        step = max(1, _PICKS_AT_ONCE // n_units)
        totals = []
        for done in range(0, self._n_draws, step):
            n_rows = min(step, self._n_draws - done)
            picks = rng.integers(n_units, size=(n_rows, n_units))
            picks += np.arange(n_rows)[:, None] * n_units
            times_drawn = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
            totals.append(times_drawn.astype(float) @ sums)
        return np.concatenate(totals)

    def _tidy(
        self, labels: pd.DataFrame, value: np.ndarray, bounds: np.ndarray, n_works: np.ndarray
    ) -> pd.DataFrame:
        table = labels.loc[labels.index.repeat(len(self._measures))].reset_index(drop=True)
        columns = (np.tile(self._measures, len(labels)), value, *bounds, n_works)
        return table.assign(**{name: np.ravel(c) for name, c in zip(ESTIMATE, columns, strict=True)})


def _interval(draws: np.ndarray) -> np.ndarray:
    """(n_draws, n_measures) -> (2, n_measures). Draws that left a measure without data are skipped."""
    ranked = np.sort(draws.T)  # NaN sorts last. Several times faster than nanquantile.
    last = np.maximum(np.isfinite(ranked).sum(axis=1) - 1, 0)
    ranks = np.rint(np.outer([0.025, 0.975], last)).astype(int)
    return ranked[np.arange(len(ranked)), ranks]

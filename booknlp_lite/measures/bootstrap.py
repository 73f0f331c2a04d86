"""Ratios of sums for groups of works, with bootstrap intervals.

Every measure is such a ratio. A pooled share divides one count by another; a mean over works
divides the works' values by a column of ones.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from booknlp_lite.measures.intervals import allowance_for_bursts, effective_size, interval, resample

Ratios = Mapping[str, tuple[str, str]]  # A measure's name: its numerator and denominator columns.
ESTIMATE = ["measure", "value", "low", "high", "n_books"]
ALL_PAIRS_UP_TO = 12  # With more groups than this, each is compared with the next only.


def mean_of(values: pd.DataFrame) -> tuple[pd.DataFrame, Ratios]:
    """Parts and ratios that give each column's unweighted mean, over the rows that have a value."""
    values = values.astype(float)
    parts = values.fillna(0).join(values.notna().astype(float).add_prefix("has_"))
    return parts, {name: (name, f"has_{name}") for name in values.columns}


class Bootstrap:
    """Estimates for each group.

    groups: the grouping columns, in order; row i describes group i
    works:  a row per work, with its `group`, its `year` and the `unit` (work or author) that is resampled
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
        self.groups, self.works, self.parts, self.ratios = groups, works, parts, ratios
        self.n_draws, self.seed, self._measures = n_draws, seed, list(ratios)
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
        """A row per group and measure. No data gives no value, and too few units no interval."""
        shape = (len(self.groups), len(self._measures))
        value = self._ratios(np.add.reduceat(self._sums, self._starts[:-1]))
        bounds = np.full((2, *shape), np.nan)
        for group in np.flatnonzero(np.diff(self._starts) > 1).tolist():
            if np.isfinite(size := self._size(group)).any():
                bounds[:, group] = self._interval(group, size)
        return self._tidy(self.groups, value, bounds, self._n_works)

    def differences(self) -> pd.DataFrame:
        """A row per pair of groups and measure: the group's value less that of the `versus_` group."""
        order = range(len(self.groups))
        pairs = list(combinations(order, 2) if len(order) <= ALL_PAIRS_UP_TO else pairwise(order))
        earlier, later = np.array(pairs, int).reshape(-1, 2).T
        value = self._ratios(np.add.reduceat(self._sums, self._starts[:-1]))
        bounds = np.full((2, len(pairs), len(self._measures)), np.nan)
        for row, (second, first) in enumerate(pairs):
            if np.isfinite(size := np.minimum(self._size(first), self._size(second))).any():
                bounds[:, row] = interval(self._draw_gap(first, second), size)
        labels = self.groups.iloc[later].reset_index(drop=True)
        labels = labels.join(self.groups.iloc[earlier].reset_index(drop=True).add_prefix("versus_"))
        n_works = self._n_works[later] + self._n_works[earlier]
        return self._tidy(labels, value[later] - value[earlier], bounds, n_works)

    def _rows(self, group: int) -> slice:
        return slice(self._starts[group], self._starts[group + 1])

    def _size(self, group: int) -> np.ndarray:
        sums = self._sums[self._rows(group)]
        return effective_size(sums[:, self._top], sums[:, self._bottom])

    def _interval(self, group: int, size: np.ndarray) -> np.ndarray:
        """It never passes the highest of the units' own values, so no share's passes 1."""
        sums, draws = self._sums[self._rows(group)], self._draws(group)
        with np.errstate(invalid="ignore", divide="ignore"):  # Something out of nothing sets no bound.
            highest = np.fmax.reduce(sums[:, self._top] / sums[:, self._bottom])
        low, high = interval(draws, size)
        return np.array([low, np.minimum(high + allowance_for_bursts(draws, size), highest)])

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
        label = "".join(self._labels[group] for group in groups)
        return resample(sums, n_draws=self.n_draws, seed=self.seed, label=label)

    def _tidy(
        self, labels: pd.DataFrame, value: np.ndarray, bounds: np.ndarray, n_works: np.ndarray
    ) -> pd.DataFrame:
        table = labels.loc[labels.index.repeat(len(self._measures))].reset_index(drop=True)
        columns = (np.tile(self._measures, len(labels)), value, *bounds, n_works)
        return table.assign(**{name: np.ravel(c) for name, c in zip(ESTIMATE, columns, strict=True)})

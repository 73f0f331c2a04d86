"""A measure's course over the years, as a straight line through the works' values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from booknlp_lite.measures.bootstrap import Bootstrap
from booknlp_lite.measures.intervals import effective_size, interval, resample

_POINTS = 25  # Enough for a band's edges to look curved.
_FEWEST_WORKS = 3  # A line through two says nothing.


class Trend(NamedTuple):
    """Each table starts with the grouping columns that are not of time, and `measure`."""

    table: (
        pd.DataFrame
    )  # The change per decade: `value`, `low`, `high`, `n_books`, `first_year`, `last_year`.
    lines: pd.DataFrame  # The line's `value`, `low`, `high` and `n_books` at each of some `year`s.
    works: pd.DataFrame  # Each dated work's `year` and `value`.
    by: list[str]


def time_columns(groups: pd.DataFrame) -> list[str]:
    """A sheet's own `period` may be of words, such as "Victorian"."""
    named = (column for column in groups if column.casefold() in ("year", "decade", "period"))
    return [column for column in named if groups[column].dtype.kind in "if"]


def fit_trend(bootstrap: Bootstrap, measures: Sequence[str]) -> Trend | None:
    """Least squares, each work weighing as it does in its group's value. None if too few are dated."""
    groups = bootstrap.groups.drop(columns=time_columns(bootstrap.groups))
    by, works = list(groups), bootstrap.works.dropna(subset="year")
    series = groups.groupby(by, dropna=False).ngroup().to_numpy() if by else np.zeros(len(groups), int)
    tables: tuple[list[pd.DataFrame], ...] = ([], [], [])
    for _, rows in works.groupby(series[works["group"]]):
        label = groups.iloc[[rows["group"].iloc[0]]]
        for measure in measures:
            top, bottom = (bootstrap.parts[part].loc[rows.index] for part in bootstrap.ratios[measure])
            found = rows.assign(top=top, bottom=bottom).astype(float).query("bottom > 0")
            if len(found) >= _FEWEST_WORKS and found["year"].nunique() > 1:
                fitted = _fit(found, bootstrap, repr(label.to_numpy(str).tolist()))
                for table, part in zip(tables, fitted, strict=True):
                    table.append(label.assign(measure=measure).merge(part, how="cross"))
    if not tables[0]:
        return None
    slopes, lines, values = (pd.concat(table, ignore_index=True) for table in tables)
    return Trend(slopes, lines, values, by)


def _fit(works: pd.DataFrame, bootstrap: Bootstrap, label: str) -> tuple[pd.DataFrame, ...]:
    year, top, bottom = works["year"], works["top"], works["bottom"]
    centre = np.average(year, weights=bottom)
    x, years = (year - centre) / 10, np.linspace(year.min(), year.max(), _POINTS)
    parts = [bottom, top, bottom * x, bottom * x * x, top * x, bottom * abs(x), abs(top * x)]
    sums = pd.concat(parts, axis=1).groupby(works["unit"]).sum().to_numpy()

    def slope_and_line(totals: np.ndarray) -> np.ndarray:
        """(n, 5) -> (n, 1 + _POINTS)"""
        mean, mean_x, mean_xx, mean_xy = (totals[:, 1:] / totals[:, :1]).T
        spread = mean_xx - mean_x**2
        slope = (mean_xy - mean * mean_x) / np.where(spread > 1e-9, spread, np.nan)
        return np.c_[slope, mean[:, None] + slope[:, None] * ((years - centre) / 10 - mean_x[:, None])]

    [value] = slope_and_line(sums[:, :5].sum(axis=0, keepdims=True))
    bounds = np.full((2, len(value)), np.nan)
    # A work sways the slope by its distance in years, so two early novels can outweigh fifty late ones.
    size = effective_size(sums[:, [1, 6]], sums[:, [0, 5]]).min()
    if np.isfinite(size):
        totals = resample(sums[:, :5], n_draws=bootstrap.n_draws, seed=bootstrap.seed, label=label)
        bounds = interval(slope_and_line(totals), np.full(len(value), size))
    rows = pd.DataFrame({"value": value, "low": bounds[0], "high": bounds[1], "n_books": len(works)})
    return (
        rows[:1].assign(first_year=int(year.min()), last_year=int(year.max())),
        rows[1:].assign(year=years),
        pd.DataFrame({"year": year, "value": top / bottom}),
    )

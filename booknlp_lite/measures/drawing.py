"""A result's figures: a panel for each measure, and beneath them what a reader must know."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from booknlp_lite.figures import (
    COLOURS,
    DASHES,
    add_caption,
    draw_band,
    draw_dots,
    label,
    new_figure,
    series_style,
    styled,
    year_axis,
)
from booknlp_lite.measures.names import WITH_NARRATOR, is_percentage, name_of
from booknlp_lite.measures.trend import Trend, time_columns

_ROWS, _LINES = 30, 4  # The most groups in a panel of rows, and of lines.


@styled()
def draw_groups(table: pd.DataFrame, by: list[str], measures: Sequence[str], caption: str) -> Figure:
    """Lines over time if the groups are of time, and else a row for each group."""
    times = [column for column in time_columns(table[by]) if table[column].nunique() > 1][:1]
    others = [column for column in by if column not in times]
    table, omitted = _largest(table.dropna(subset=times), others, _LINES if times else _ROWS)
    names = list(dict.fromkeys(table["series"]))
    figure, panels = _panels(measures, (2.2 if times else 0.6) + 0.2 * len(names), "y" if times else "x")
    for measure, axes in panels.items():
        rows = table[table["measure"] == measure]
        if times:
            for index, line in _each_series(rows, names):
                draw_band(axes, line, times[0], names[index], index)
            axes.set_xlabel(label(times[0].capitalize()))
            year_axis(axes)
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.24), fontsize="small")
        else:
            _draw_rows(axes, rows)
        _format(axes.yaxis if times else axes.xaxis, measure)
    marks = "Numbers count the works at a point." if times else "n counts works."
    add_caption(figure, f"{caption} {marks} A hollow mark has too few for an interval. {omitted}")
    return figure


def _draw_rows(axes: Axes, rows: pd.DataFrame) -> None:
    at, (value, low, high) = np.arange(len(rows)), rows[["value", "low", "high"]].to_numpy(float).T
    axes.hlines(at, low, high, color=COLOURS[0])
    faces = np.where(np.isnan(low), "white", COLOURS[0]).tolist()
    axes.scatter(value, at, 20, faces, edgecolors=COLOURS[0], zorder=3)
    axes.set_yticks(at, [f"{label(name)} (n = {n:,})" for name, n in rows[["series", "n_books"]].to_numpy()])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.margins(x=0.1)
    axes.locator_params("x", nbins=4)
    axes.tick_params(left=False)


@styled()
def draw_trend(trend: Trend, caption: str) -> Figure:
    slopes, omitted = _largest(trend.table, trend.by, _LINES)
    names = list(dict.fromkeys(slopes["series"]))
    figure, panels = _panels(list(dict.fromkeys(slopes["measure"])), 2.3 + 0.2 * len(names), "y")
    for measure, axes in panels.items():
        slope, lines, works = (
            dict(_each_series(_named(rows[rows["measure"] == measure], trend.by), names))
            for rows in (trend.table, trend.lines, trend.works)
        )
        for index, line in lines.items():
            style = series_style(index)
            draw_dots(axes, works[index]["year"], works[index]["value"], **style)
            year, value, low, high = line[["year", "value", "low", "high"]].to_numpy(float).T
            axes.fill_between(year, low, high, color=style["color"], alpha=0.15, linewidth=0)
            [change] = slope[index].to_dict("records")
            text = f"{label(names[index], 20)} (n = {change['n_books']:,}): {_change(change)}"
            axes.plot(year, value, linestyle=DASHES[index], markevery=[0], label=text, **style)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), fontsize="small")
        year_axis(axes)
        _format(axes.yaxis, measure)
    add_caption(
        figure,
        f"{caption} Each small mark is a work. The key gives a line’s change per decade, in percentage "
        f"points for a percentage. A line with no band has too few works for an interval. {omitted}",
    )
    return figure


def _change(slope: Mapping[str, Any]) -> str:
    scale = 100 if is_percentage(slope["measure"]) else 1
    value, low, high = (f"{scale * slope[name]:+.2g}".replace("-", "−") for name in ("value", "low", "high"))
    return value if pd.isna(slope["low"]) else f"{value} [{low}, {high}]"


def _panels(measures: Sequence[str], height_in: float, values_on: str) -> tuple[Figure, dict[str, Axes]]:
    """A measure with narrators shares the scale of the same without, and men's that of women's."""
    n_columns = min(2, len(measures))
    n_rows = math.ceil(len(measures) / n_columns)
    figure = new_figure(0.7 + n_rows * height_in)
    panels: dict[str, Axes] = {}
    for place, measure in enumerate(measures, 1):
        twin = measure.removesuffix(WITH_NARRATOR).replace("_men", "_women")
        same_scale = {f"share{values_on}": panels.get(twin)}
        title = name_of(measure).replace(", ", ",\n")
        panels[measure] = figure.add_subplot(n_rows, n_columns, place, title=title, **same_scale)
    return figure, panels


def _format(axis: Axis, measure: str) -> None:
    if is_percentage(measure):
        axis.set_major_formatter(PercentFormatter(1))


def _named(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """In place of the grouping columns, whose names are the user's, a `series` that names the group."""
    cells = rows[by].astype("string").fillna("unknown").to_numpy()
    return rows.drop(columns=by).assign(series=[", ".join(row) or "All works" for row in cells])


def _largest(rows: pd.DataFrame, by: list[str], at_most: int) -> tuple[pd.DataFrame, str]:
    """The named rows of the largest groups, and a sentence about any others."""
    rows = _named(rows, by)
    sizes = rows.groupby("series")["n_books"].sum()
    omitted = f"Only the {at_most} largest of {len(sizes):,} groups are drawn." * (len(sizes) > at_most)
    return rows[rows["series"].isin(sizes.nlargest(at_most).index)], omitted


def _each_series(rows: pd.DataFrame, names: list[str]) -> Iterator[tuple[int, pd.DataFrame]]:
    """A series has the same number, and so the same look, in every panel."""
    for index, name in enumerate(names):
        if len(line := rows[rows["series"] == name]):
            yield index, line

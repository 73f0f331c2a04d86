"""The page about the collection. Every number on it comes from `measures`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from booknlp_lite.figures import draw_band, new_figure, publish, styled
from booknlp_lite.measures import Result, measure_events, measure_gender
from booknlp_lite.report.pages import FIGURES_FOLDER, PAGE, book_folder, records, write_page
from booknlp_lite.store import Snapshot

FIGURES = {
    "attention": ("attention", "Women’s share of characterization"),
    "events": ("event_ratio", "Events per token"),
}
_AUTHORS = {"woman": "Books by women", "man": "Books by men", "other": "Books by authors of other genders"}
_EVERYONE = "All books"
_PERIODS, _WORKS_PER_PERIOD = (1, 5, 10, 20, 50), 15
_DRAWS = 2_000  # Enough for a band that is only looked at.


@dataclass(frozen=True, slots=True, kw_only=True)
class Overview:
    books: pd.DataFrame  # Each text once, with its `attention` and `event_ratio`.
    overall: pd.DataFrame | None = None  # Tidy rows of `measures`, with `authors` naming the group.
    by_period: pd.DataFrame | None = None  # The same, with `period`.
    period: int = 1
    where: str | None = None
    models: list[dict[str, Any]] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    is_mixed: bool = False  # Whether pooled figures are withheld, as the books' models differ.


def measure_overview(
    snapshot: Snapshot, *, where: str | None, period: int | None, pool_models: bool
) -> Overview:
    if not len(snapshot.books):
        return Overview(books=pd.DataFrame(columns=["book_id", "work_id"]))

    def measured(*by: str, years: int = 1) -> tuple[Result, Result]:
        scope: dict[str, Any] = {"by": by, "where": where, "period": years, "n_draws": _DRAWS}
        return (
            measure_gender(snapshot.out, pool_models=True, **scope),
            measure_events(snapshot.out, pool_models=True, **scope),
        )

    gender, events = measured()
    books = gender.books.join(events.books[["n_tokens", "n_events", "event_ratio"]])
    models = gender.provenance["models"]
    is_mixed = len({model["model_hash"] for model in models}) > 1 or len(gender.provenance["code_hashes"]) > 1
    if is_mixed and not pool_models:
        return Overview(books=books, where=where, models=models, is_mixed=True)

    def with_authors(everyone: tuple[Result, Result], *by: str, years: int = 1) -> pd.DataFrame:
        tables = [result.table.assign(authors=_EVERYONE) for result in everyone]
        if books["author_gender"].notna().any():
            for result in measured("author_gender", *by, years=years):
                known = result.table.dropna(subset="author_gender")
                tables.append(known.assign(authors=known["author_gender"].map(_AUTHORS)))
        return pd.concat(tables, ignore_index=True)

    years = books.drop_duplicates("work_id")["year"].dropna()
    enough = (n for n in _PERIODS if len(years) >= _WORKS_PER_PERIOD * (years // n).nunique())
    period = next(enough, 20) if period is None else period
    by_period = None
    if len(years):
        # A sheet may have a `period` of its own ("Victorian"), which `measures` then groups by.
        has_own = "period" in map(str.casefold, snapshot.books.column_names)
        unit, period = ("year", 1) if has_own else ("period", period)
        by_period = with_authors(measured(unit, years=period), unit, years=period)
        by_period = by_period.rename(columns={unit: "period"}).dropna(subset="period")
    return Overview(
        books=books,
        overall=with_authors((gender, events)),
        by_period=by_period,
        period=period,
        where=where,
        models=models,
        notes=tuple(dict.fromkeys(gender.notes + events.notes)),
    )


@styled()
def over_years(overview: Overview, measure: str, title: str) -> Figure | None:
    if overview.by_period is None:
        return None
    rows = overview.by_period[overview.by_period["measure"] == measure].dropna(subset="value")
    if rows.empty:
        return None
    # A point stands at its books' mean year: the last period may hold books from its first year only.
    years = overview.books["year"].dropna()
    rows = rows.assign(
        middle=rows["period"].map(years.groupby(years // overview.period * overview.period).mean())
    )
    if overview.books["author_gender"].notna().all():
        rows = rows[rows["authors"] != _EVERYONE]  # The other lines then show every book.
    figure = new_figure(2.9)
    axes = figure.subplots()
    # Rasterized, or a large collection's dots would make an SVG of many megabytes.
    dots = overview.books[["year", measure]].dropna().to_numpy(float).T
    alpha = float(np.clip(30 / np.sqrt(dots.shape[1] + 1), 0.03, 0.6))
    axes.scatter(
        dots[0],
        dots[1],
        s=5,
        c="0.6",
        alpha=alpha,
        linewidths=0,
        label="One book",
        rasterized=dots.shape[1] > 2_000,
    )
    for index, authors in (
        (1, _AUTHORS["woman"]),
        (0, _AUTHORS["man"]),
        (2, _AUTHORS["other"]),
        (3, _EVERYONE),
    ):
        if len(line := rows[rows["authors"] == authors]):
            draw_band(axes, line, "middle", authors, index)
    axes.set(xlabel="Year", ylabel=title, ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if np.ptp(axes.get_xlim()) < 10 or np.ptp(dots[0]) == 0:
        axes.set_xlim(rows["middle"].mean() - 15, rows["middle"].mean() + 15)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def write_overview(snapshot: Snapshot, overview: Overview, with_pages: list[str], folder: Path) -> None:
    drawn = {name: over_years(overview, *about) for name, about in FIGURES.items()}
    books = snapshot.books.select(["book_id", "work_id", "title", "is_duplicate"]).to_pandas()
    of_these = books["work_id"].isin(overview.books["work_id"]) & books["is_duplicate"]
    warnings, shown = (
        snapshot.books.select(["book_id", "warnings"]).to_pylist(),
        set(overview.books["book_id"]),
    )
    write_page(
        folder / PAGE,
        "collection.html",
        ["lists.js"],
        name=snapshot.out.name,
        overview=overview,
        overall=[] if overview.overall is None else records(overview.overall),
        books=records(overview.books),
        copies=records(books[of_these & ~books["book_id"].isin(overview.books["book_id"])]),
        warned=[row for row in warnings if row["warnings"] and row["book_id"] in shown],
        failures=snapshot.table("failures").to_pylist(),
        pages={book_id: f"{book_folder(book_id)}/{PAGE}" for book_id in with_pages},
        has_text=not snapshot.is_text_free,
        figures={name: publish(f, folder / FIGURES_FOLDER, name) for name, f in drawn.items() if f},
    )

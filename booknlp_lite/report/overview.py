"""The page about the collection. Every number on it comes from `measures`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from booknlp_lite.collection.summary import DOUBTFUL_CAST_ABOVE
from booknlp_lite.figures import (
    BAND_KEY,
    add_caption,
    draw_band,
    draw_dots,
    new_figure,
    publish,
    styled,
    year_axis,
)
from booknlp_lite.measures import Result, measure_events, measure_gender
from booknlp_lite.measures.names import WITH_NARRATOR, name_of
from booknlp_lite.measures.selection import ScopeOptions
from booknlp_lite.report.pages import FIGURES_FOLDER, PAGE, book_folder, records, write_page
from booknlp_lite.store import Snapshot

FIGURES = {"attention": "attention", "events": "event_ratio"}  # The measure that each draws.
_AUTHORS = {"woman": "Books by women", "man": "Books by men", "other": "Books by authors of other genders"}
_EVERYONE = "All books"
_STYLES = {_AUTHORS["woman"]: 1, _AUTHORS["man"]: 0, _AUTHORS["other"]: 2, _EVERYONE: 3}
_PERIODS, _WORKS_PER_PERIOD = (1, 5, 10, 20, 50), 15
_WORST_CASTS = 5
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
    captions: dict[str, str] = field(default_factory=dict)  # By measure.
    narrators_matter: bool = False
    is_mixed: bool = False  # Whether pooled figures are withheld, as the books' models differ.


def measure_overview(
    snapshot: Snapshot, *, where: str | None, period: int | None, pool_models: bool, alluded: bool
) -> Overview:
    if not len(snapshot.books):
        return Overview(books=pd.DataFrame(columns=["book_id", "work_id", "point_of_view", "cast_doubt"]))

    def measured(*by: str, years: int = 1) -> tuple[Result, Result]:
        scope: ScopeOptions = {"by": by, "where": where, "period": years, "n_draws": _DRAWS}
        scope |= {"pool_models": True, "alluded": alluded}
        return measure_gender(snapshot.out, **scope), measure_events(snapshot.out, **scope)

    gender, events = measured()
    books = gender.books.join(events.books[["n_tokens", "n_events", "event_ratio"]])
    about = snapshot.books.select(["book_id", "volume", "point_of_view", "cast_doubt"]).to_pandas()
    books = books.merge(about, "left", "book_id")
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
        captions={"attention": gender.recipe.caption, "event_ratio": events.recipe.caption},
        narrators_matter=f"attention{WITH_NARRATOR}" in gender.recipe.shown,
    )


@styled()
def over_years(overview: Overview, measure: str) -> Figure | None:
    if overview.by_period is None:
        return None
    rows = overview.by_period.dropna(subset="value")
    if not (rows["measure"] == measure).any():
        return None
    # A point stands at its books' mean year: the last period may hold books from its first year only.
    years = overview.books["year"].dropna()
    rows = rows.assign(
        middle=rows["period"].map(years.groupby(years // overview.period * overview.period).mean())
    )
    if overview.books["author_gender"].notna().all():
        rows = rows[rows["authors"] != _EVERYONE]  # The other lines then show every book.
    shown = [measure] + [measure + WITH_NARRATOR] * (measure == "attention" and overview.narrators_matter)
    figure = new_figure(3.4)
    panels = figure.subplots(1, len(shown), sharex=True, sharey=True, squeeze=False)[0]
    for name, axes in zip(shown, panels, strict=True):
        dots = overview.books[["year", name]].dropna()
        draw_dots(axes, dots["year"], dots[name], color="0.5", marker="o", name="One book")
        for authors, index in _STYLES.items():
            if len(line := rows[(rows["authors"] == authors) & (rows["measure"] == name)]):
                draw_band(axes, line, "middle", authors, index)
        axes.set(xlabel="Year", title=name_of(name))
        year_axis(axes)
    axes = panels[0]
    axes.set_ylim(0, None)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if years.max() - years.min() < 10:
        axes.set_xlim(years.mean() - 15, years.mean() + 15)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    points = "is one year" if overview.period == 1 else f"pools {overview.period} years"
    add_caption(figure, f"{overview.captions[measure]} Each point {points}. {BAND_KEY}")
    return figure


def write_overview(snapshot: Snapshot, overview: Overview, with_pages: list[str], folder: Path) -> None:
    drawn = {name: over_years(overview, measure) for name, measure in FIGURES.items()}
    books = snapshot.books.select(["book_id", "work_id", "title", "is_duplicate"]).to_pandas()
    of_these = books["work_id"].isin(overview.books["work_id"]) & books["is_duplicate"]
    doubts = overview.books.dropna(subset="cast_doubt").sort_values(
        "cast_doubt", ascending=False, kind="stable"
    )
    warnings = snapshot.books.select(["book_id", "warnings"]).to_pylist()
    shown = set(overview.books["book_id"])
    values = {
        "name": snapshot.out.name,
        "overview": overview,
        "overall": [] if overview.overall is None else records(overview.overall),
        "books": records(overview.books),
        "told": overview.books["point_of_view"].value_counts().to_dict(),
        "worst_casts": records(doubts.head(_WORST_CASTS)),
        "n_rated_casts": len(doubts),
        "n_doubtful_casts": int((doubts["cast_doubt"] > DOUBTFUL_CAST_ABOVE).sum()),
        "doubtful_above": DOUBTFUL_CAST_ABOVE,
        "copies": records(books[of_these & ~books["book_id"].isin(overview.books["book_id"])]),
        "warned": [row for row in warnings if row["warnings"] and row["book_id"] in shown],
        "failures": snapshot.table("failures").to_pylist(),
        "pages": {book_id: f"{book_folder(book_id)}/{PAGE}" for book_id in with_pages},
        "has_text": not snapshot.is_text_free,
        "figures": {name: publish(f, folder / FIGURES_FOLDER, name) for name, f in drawn.items() if f},
    }
    write_page(folder / PAGE, "collection.html", [], values)

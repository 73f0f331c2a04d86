"""Topics, by non-negative matrix factorization."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.exploration import Exploration, conclude, require_positive
from booknlp_lite.explore.matrix import count_terms
from booknlp_lite.explore.words import CONTENT, choose
from booknlp_lite.figures import draw_band, label, new_figure, styled
from booknlp_lite.measures import Selection

_TERMS, _STRETCHES, _PANELS = 5_000, 10, 24


def topics(
    out: str | Path,
    *,
    n_topics: int = 20,
    n_words: int = 12,
    unit: str = "block",
    block_words: int = 1_000,
    **options: Any,
) -> Exploration:
    """Each topic's top words. Details: its share of each unit (`units`), by decade (`years`) and through
    a book (`narrative`)."""
    require_positive(n_topics=n_topics, n_words=n_words)
    selection, words = choose(out, options)
    # Nouns say what a passage is about; with verbs, topics sort passages by manner (Jockers 2013).
    is_roles = words.source not in (None, "all", "narration", "speech")
    min_words = min(block_words // 4, 50)
    matrix = count_terms(
        selection,
        words,
        unit=unit,
        block_words=block_words,
        min_words=min_words,
        lemmas=True,
        parts_of_speech=CONTENT if is_roles else ["NOUN"],
    ).common(_TERMS)
    if n_topics >= min(matrix.counts.shape):
        raise BadInput(
            f"{n_topics} topics need more {unit}s and words, and these books have {len(matrix.units):,} "
            f"and {len(matrix.terms):,}. Ask for fewer with --n-topics, take a smaller --unit, or add books."
        )
    model = NMF(n_topics, init="nndsvd", max_iter=1_000, tol=1e-3, random_state=selection.scope.seed)
    weights = model.fit_transform(TfidfTransformer(sublinear_tf=True).fit_transform(matrix.counts))
    # NMF leaves the scale of each topic free. Fix it, so that topics can be compared within a unit.
    sizes = model.components_.sum(axis=1)
    order = np.argsort(-weights.sum(axis=0) * sizes, kind="stable")
    order = order[sizes[order] > 0]
    in_topic = model.components_[order] / sizes[order, None]
    shares = pd.DataFrame(
        weights[:, order] * sizes[order], columns=pd.RangeIndex(1, len(order) + 1, name="topic")
    )
    shares = shares.div(shares.sum(axis=1), axis=0).dropna()

    table = pd.DataFrame(
        [
            (topic, rank, matrix.terms[term], row[term])
            for topic, row in enumerate(in_topic, 1)
            for rank, term in enumerate(np.argsort(-row, kind="stable")[:n_words], 1)
            if row[term] > 0
        ],
        columns=["topic", "rank", "word", "weight"],
    )
    per_unit = shares.stack().rename("weight").reset_index("topic")
    details = {"units": matrix.labels().join(per_unit, how="inner").reset_index(drop=True)}
    units = matrix.units.loc[shares.index]
    if selection.books["year"].notna().any():
        by_decade, _ = choose(out, options, by="decade")
        details["years"] = _course(by_decade, shares, units).dropna(subset=by_decade.by)
    if unit in ("block", "chapter"):
        stretch = (units["position"] * _STRETCHES).astype(int)
        courses = (
            _course(selection, rows, units.loc[rows.index]).assign(position=(at + 0.5) / _STRETCHES)
            for at, rows in shares.groupby(stretch)
        )
        details["narrative"] = pd.concat(courses).sort_values(["topic", "position"], ignore_index=True)
    settings = {"n_topics": n_topics, "unit": unit, "block_words": block_words}
    return conclude(
        "topics", selection, words, settings, table, details=details, figure=_draw(table, details)
    )


def _course(selection: Selection, shares: pd.DataFrame, units: pd.DataFrame) -> pd.DataFrame:
    """Each topic's share of a work's words, averaged over works."""
    work, n_words = selection.work_of_book[units["i_book"]], units["n_words"]
    by_work = shares.mul(n_words, axis=0).groupby(work).sum().div(n_words.groupby(work).sum(), axis=0)
    table = selection.averaged(by_work.reindex(selection.works.index).rename(columns=str)).table()
    return table.rename(columns={"measure": "topic"}).astype({"topic": int})


@styled()
def _draw(table: pd.DataFrame, details: dict[str, pd.DataFrame]) -> Figure | None:
    if "years" in details and details["years"].iloc[:, 0].nunique() > 1:
        course, x, title = details["years"], details["years"].columns[0], "Decade"
    elif "narrative" in details:
        course, x, title = details["narrative"], "position", "Narrative time"
    else:
        return None
    names = table.groupby("topic")["word"].agg(lambda words: " ".join(words[:3])).head(_PANELS)
    n_rows = math.ceil(len(names) / 4)
    figure = new_figure(0.5 + 1.15 * n_rows)
    for panel, (topic, name) in enumerate(names.items(), 1):
        axes = figure.add_subplot(n_rows, min(4, len(names)), panel)
        draw_band(axes, course[course["topic"] == topic], x, name, 0)
        axes.set(title=label(f"{topic}. {name}", 22), ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    figure.supxlabel(title, size="medium")
    figure.supylabel("Share of a work", size="medium")
    return figure

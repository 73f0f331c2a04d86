"""Topics, by non-negative matrix factorization."""

import math
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.exploration import Exploration, conclude, require_positive
from booknlp_lite.explore.matrix import add_up, count_terms
from booknlp_lite.explore.words import CONTENT, Options, choose
from booknlp_lite.figures import BAND_KEY, add_caption, count_range, draw_band, label, new_figure, styled
from booknlp_lite.measures import Selection

_TERMS, _STRETCHES, _PANELS = 5_000, 10, 24
# Of 20 topics in 30 novels, 14 had their strongest blocks mostly in one novel. With this cap, none did.
_MOST_ABOVE_OTHERS = 4
_ONE_SOURCES_ABOVE = 0.5


def topics(
    out: str | Path,
    *,
    n_topics: int = 20,
    n_words: int = 12,
    unit: str = "block",
    block_words: int = 1_000,
    **options: Unpack[Options],
) -> Exploration:
    """Each topic's top words. Details: its share of each unit (`units`), by decade (`years`) and through
    a book (`narrative`), and how widely it is spread over works (`spread`)."""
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
    tf_idf = sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(matrix.counts))
    sources = selection.works["source"].to_numpy()[matrix.works()]
    if not (shared := _capped(tf_idf, sources)).count_nonzero():
        raise BadInput("These books have no words of the kind asked for in common. Add books.")
    weights = model.fit(shared).transform(tf_idf)
    # NMF leaves the scale of each topic free. Fix it, so that topics can be compared within a unit.
    sizes = model.components_.sum(axis=1)
    order = np.argsort(-weights.sum(axis=0) * sizes, kind="stable")
    order = order[sizes[order] > 0]
    in_topic = model.components_[order] / sizes[order, None]
    shares = pd.DataFrame(
        weights[:, order] * sizes[order], columns=pd.RangeIndex(1, len(order) + 1, name="topic")
    )
    shares = shares.div(shares.sum(axis=1), axis=0).dropna()

    n_works = matrix.n_works_using()
    table = pd.DataFrame(
        [
            (topic, rank, matrix.terms[term], row[term], n_works[term])
            for topic, row in enumerate(in_topic, 1)
            for rank, term in enumerate(np.argsort(-row, kind="stable")[:n_words], 1)
            if row[term] > 0
        ],
        columns=["topic", "rank", "word", "weight", "n_works"],
    )
    per_unit = shares.stack().rename("weight").reset_index("topic")
    details = {"units": matrix.labels().join(per_unit, how="inner").reset_index(drop=True)}
    units = matrix.units.loc[shares.index]
    details["spread"] = spread = _spread(selection, shares, units)
    notes = []
    if len(narrow := spread[spread["is_one_source"]]):
        listed = "; ".join(f"{row.topic} ({row.top_source})" for row in narrow.itertuples())
        notes.append(
            f"Topics that are mostly one author's or work's, and so are not drawn by decade: {listed}."
        )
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
        "topics",
        selection,
        words,
        settings,
        table,
        details=details,
        notes=notes,
        figure=_draw(table, details),
    )


def _capped(tf_idf: sparse.csr_array, sources: np.ndarray) -> sparse.csr_array:
    """Scale down the words that one author or work uses far more than the others do on average.

    Left alone, one novel's rifles or one author's cowboys are the easiest thing for a topic to explain.
    """
    _, source, n_units = np.unique(sources, return_inverse=True, return_counts=True)
    if len(n_units) < 2:
        return tf_idf
    rates = sparse.csr_array(sparse.diags_array(1 / n_units) @ add_up(tf_idf, source))
    capped = tf_idf.tocoo(copy=True)
    own = rates[source[capped.row], capped.col]
    others = (rates.sum(axis=0)[capped.col] - own) / (len(n_units) - 1)
    capped.data *= np.clip(_MOST_ABOVE_OTHERS * others / own, 0, 1)
    return capped.tocsr()


def _spread(selection: Selection, shares: pd.DataFrame, units: pd.DataFrame) -> pd.DataFrame:
    """For each topic, the works that have a unit led by it, and the source with the most of its words."""
    work = selection.work_of_book[units["i_book"]]
    source = selection.works["source"].to_numpy()[work]
    by_source = shares.mul(units["n_words"], axis=0).groupby(source).sum()
    books = selection.books.iloc[units["i_book"]]
    names = books["title"].fillna(books["book_id"])
    if selection.works["author"].nunique() > 1:
        names = books["author"].fillna(names)
    top_share = by_source.max() / by_source.sum()
    n_led = pd.Series(work).groupby(shares.idxmax(axis=1).to_numpy()).nunique()
    columns = {
        "n_works": n_led.reindex(shares.columns, fill_value=0),
        "top_source": by_source.idxmax().map(names.groupby(source).first()),
        "top_share": top_share,
        "is_one_source": (top_share > _ONE_SOURCES_ABOVE) & (len(by_source) > 1),
    }
    return pd.DataFrame(columns).reset_index()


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
    spread = details["spread"].set_index("topic")
    n_rows = math.ceil(len(names) / 4)
    figure = new_figure(0.5 + 1.15 * n_rows)
    for panel, (topic, name) in enumerate(names.items(), 1):
        axes = figure.add_subplot(n_rows, min(4, len(names)), panel)
        axes.set_title(label(f"{topic}. {name}", 22))
        if x != "position" and spread.at[topic, "is_one_source"]:
            whose = f"Mostly from\n{label(spread.at[topic, 'top_source'], 22)}"
            axes.text(0.5, 0.5, whose, ha="center", va="center")
            axes.set_axis_off()
            continue
        draw_band(axes, course[course["topic"] == topic], x, name, 0)
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    add_caption(
        figure, f"Across: {title.lower()}. Works at a point: {count_range(course['n_books'])}. {BAND_KEY}"
    )
    figure.supylabel("Share of a work", size="medium")
    return figure

"""Style as the rates of function words: principal components, and nearest authors by Delta."""

from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.exploration import Exploration, conclude, require_positive
from booknlp_lite.explore.matrix import count_terms
from booknlp_lite.explore.words import Options, choose
from booknlp_lite.figures import label, new_figure, series_style, styled
from booknlp_lite.measures import Selection

_FUNCTION_TAGS = ("ADP", "ADV", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")
# These tell who narrates and about whom, which changes between one author's books (Hoover 2004).
_PERSONAL = """i me my mine myself we us our ours ourselves you your yours yourself he him his himself
    she her hers herself they them their theirs themselves"""
_METRICS = {"cosine": "cosine", "burrows": "cityblock"}
_SERIES = 10


def style(
    out: str | Path,
    *,
    unit: str = "block",
    block_words: int = 5_000,
    min_words: int = 1_000,
    n_words: int = 350,
    delta: str = "cosine",
    **options: Unpack[Options],
) -> Exploration:
    """A row per unit with `pc1`, `pc2` and its `nearest_author`, judged without the unit's own work.

    Only whole blocks count, and other units need `min_words`. Characters also get the `nearest_voice` in
    their book. Details: each word's weight in the components (`loadings`).
    """
    require_positive(n_words=n_words)
    if delta not in _METRICS:
        raise BadInput(f"There is no {delta!r} Delta. Choose from: {', '.join(_METRICS)}.")
    selection, words = choose(out, options)
    matrix = count_terms(
        selection,
        words,
        unit=unit,
        block_words=block_words,
        min_words=block_words if unit == "block" else min_words,
        parts_of_speech=_FUNCTION_TAGS,
    ).common(n_words, without=() if unit == "character" else _PERSONAL.split())
    if len(matrix.units) < 3:
        raise BadInput(
            f"Style needs three {unit}s or more to compare, and these books have {len(matrix.units)}. "
            "Add books, or lower --block-words or --min-words."
        )
    rates = matrix.per_word().toarray()  # A few hundred words that nearly every unit uses.
    # The square root evens out the noise of counts, so that a burst of one rare word weighs less.
    profiles = scale(np.sqrt(rates) if delta == "cosine" else rates)
    components = PCA(2, svd_solver="covariance_eigh").fit(profiles)
    table = matrix.labels()
    table[["pc1", "pc2"]] = components.transform(profiles)
    i_book = matrix.units["i_book"].to_numpy()
    table = table.join(_nearest_authors(selection, i_book, profiles, delta))
    if unit == "character":
        for _, cast in table.groupby("book_id"):
            if len(cast) > 1:
                apart = _delta(profiles[cast.index], profiles[cast.index], delta)
                np.fill_diagonal(apart, np.inf)
                table.loc[cast.index, "nearest_voice"] = cast["name"].to_numpy()[apart.argmin(axis=1)]

    judged = table["is_own_author"].dropna()
    note = "No author has two works here, so the nearest authors cannot be checked."
    if len(judged):
        note = f"Nearest to their own author's other works: {judged.mean():.1%} of {len(judged):,} {unit}s."
    loadings = pd.DataFrame(
        {"word": matrix.terms, "pc1": components.components_[0], "pc2": components.components_[1]}
    )
    settings = {
        "unit": unit,
        "block_words": block_words,
        "min_words": min_words,
        "n_words": n_words,
        "delta": delta,
    }
    figure = _draw(table, components.explained_variance_ratio_)
    return conclude(
        "style",
        selection,
        words,
        settings,
        table,
        details={"loadings": loadings},
        notes=[note],
        figure=figure,
    )


def _delta(profiles: np.ndarray, others: np.ndarray, delta: str) -> np.ndarray:
    return cdist(profiles, others, _METRICS[delta]) / (profiles.shape[1] if delta == "burrows" else 1)


def _nearest_authors(
    selection: Selection, i_book: np.ndarray, profiles: np.ndarray, delta: str
) -> pd.DataFrame:
    """`is_own_author` is null where the unit's author is unknown or has no other work."""
    work = selection.work_of_book[i_book]
    author, names = selection.works["author"].to_numpy()[work], selection.books["author"].to_numpy()[i_book]
    is_known = pd.notna(names)
    by_author = pd.DataFrame(profiles[is_known]).groupby(author[is_known])
    sums, sizes = by_author.sum(), by_author.size().to_numpy()
    spelled = pd.Series(names[is_known]).groupby(author[is_known]).first().to_numpy()
    nearest, distance, is_own = np.full(len(work), None), np.full(len(work), np.nan), np.full(len(work), None)
    for rows in pd.Series(work).groupby(work).indices.values():
        is_theirs = sums.index.to_numpy() == author[rows[0]]
        n_others = sizes - is_theirs * len(rows)
        if (has_others := n_others > 0).any():
            totals = sums.to_numpy() - np.outer(is_theirs, profiles[rows].sum(axis=0))
            apart = _delta(profiles[rows], totals[has_others] / n_others[has_others, None], delta)
            best = np.flatnonzero(has_others)[apart.argmin(axis=1)]
            nearest[rows], distance[rows] = spelled[best], apart.min(axis=1)
            if (is_theirs & has_others).any() and has_others.sum() > 1:
                is_own[rows] = is_theirs[best]
    found = pd.DataFrame({"nearest_author": nearest, "delta": distance, "is_own_author": is_own})
    return found.astype({"nearest_author": "string", "is_own_author": "boolean"})


@styled()
def _draw(table: pd.DataFrame, explained: np.ndarray) -> Figure:
    series = table["author"].fillna(table["book_id"])
    if series.nunique() == 1:
        series = table["name"] if "name" in table else table["title"].fillna(table["book_id"])
    chief = series.value_counts().index[:_SERIES]
    figure = new_figure(4.4)
    axes = figure.subplots()
    size = float(np.clip(3_000 / len(table), 9, 36))
    if len(rest := table[~series.isin(chief)]):
        axes.scatter(rest["pc1"], rest["pc2"], 4, "0.8", linewidths=0, label="Others", rasterized=True)
    for index, name in enumerate(chief):
        rows = table[series == name]
        axes.scatter(rows["pc1"], rows["pc2"], size, linewidths=0, label=label(name), **series_style(index))
    axes.set(xlabel=f"PC1 ({explained[0]:.1%} of variance)", ylabel=f"PC2 ({explained[1]:.1%})")
    figure.legend(loc="outside right upper", markerscale=6 / size**0.5)
    return figure

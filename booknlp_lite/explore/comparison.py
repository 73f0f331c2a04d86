"""The words that set groups of books apart, or that rise and fall with a number."""

from itertools import permutations
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import sparse

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.exploration import Exploration, conclude, one_column, require_positive
from booknlp_lite.explore.matrix import DocumentTerms, add_up, count_terms
from booknlp_lite.explore.words import Options, choose
from booknlp_lite.figures import COLOURS, add_caption, label, new_figure, styled

_TERMS, _MIN_BOOKS, _BARS, _PANELS = 10_000, 5, 15, 6
_ALL_PAIRS_UP_TO = 6  # With more groups, each is set against the rest.
_PRIOR = 0.5  # Added to every count, as one word that a group lacks would make the divergence infinite.


def compare(
    out: str | Path, column: str, *, n_words: int = 30, as_groups: bool = False, **options: Unpack[Options]
) -> Exploration:
    """For groups, the words that add most `bits` to KL(group ‖ versus), whose totals are in `divergence`.

    For a numeric column, unless `as_groups`, the words whose rates correlate most with it, either way.
    A word's `bits` or `r` is the weakest that it has without any one author who uses it.
    """
    require_positive(n_words=n_words)
    selection, words = choose(out, options, by=[column])
    values = one_column(selection)
    if values.nunique() < 2:
        raise BadInput(f"These books all have one `{column}`, so there is nothing to compare. Add books.")
    is_numeric = values.dtype.kind in "if" and values.nunique() > 2 and not as_groups
    if is_numeric and values.count() < _MIN_BOOKS:
        raise BadInput(
            f"Too few books: a correlation with `{column}` needs {_MIN_BOOKS}. Add some, or pass --as-groups."
        )
    matrix = count_terms(selection, words).common(_TERMS)
    values = values[matrix.counts.sum(axis=1) > 0].dropna()
    if values.nunique() < 2:
        raise BadInput(f"Only one `{column}` has words of the kind asked for. Widen --source, or add books.")
    details = {}
    if is_numeric:
        table = _predictors(matrix, values, n_words)
        figure = _draw(table, "with " + column + ": " + table["direction"], "r", "Correlation")
    else:
        table, details["divergence"] = _keywords(matrix, values, n_words)
        figure = _draw(table, table["group"] + " against " + table["versus"], "bits", "Bits of divergence")
    notes = [
        f"KL({row.group} ‖ {row.versus}) is {row.bits:.4f} bits."
        for table in details.values()
        for row in table.head(_PANELS).itertuples()
    ]
    settings = {"n_words": n_words, "as_groups": as_groups}
    return conclude("compare", selection, words, settings, table, details=details, notes=notes, figure=figure)


def _keywords(matrix: DocumentTerms, values: pd.Series, n_words: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    groups = {str(name): rows.index for name, rows in values.groupby(values)}
    total = matrix.counts[values.index].sum(axis=0)
    pairs = permutations(groups, 2) if len(groups) <= _ALL_PAIRS_UP_TO else ((name, None) for name in groups)
    keywords, divergence = [], []
    for group, other in pairs:
        ours = matrix.counts[groups[group]].sum(axis=0)
        theirs = total - ours if other is None else matrix.counts[groups[other]].sum(axis=0)
        p, q = ((counts + _PRIOR) / (counts + _PRIOR).sum() for counts in (ours, theirs))
        books = groups[group].to_numpy()
        least = _least_rates(matrix, books, p)
        bits = _bits(least, q)
        pair = {"group": group, "versus": "the rest" if other is None else other}
        top = [
            term for term in np.argsort(-bits * (least > q), kind="stable")[:n_words] if least[term] > q[term]
        ]
        found = {
            "word": matrix.terms[top],
            "bits": bits[top],
            "count": ours[top],
            "versus_count": theirs[top],
            "n_works": matrix.n_works_using(books)[top],
        }
        keywords.append(pd.DataFrame(pair | {"rank": np.arange(1, len(top) + 1)} | found))
        divergence.append(pair | {"bits": _bits(p, q).sum(), "n_books": len(groups[group])})
    return pd.concat(keywords, ignore_index=True), pd.DataFrame(divergence)


def _bits(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    # Less (p - q), which sums to zero, or a slight excess of "the" would outrank every telling word.
    return (p * np.log(p / q) - (p - q)) / np.log(2)


def _least_rates(matrix: DocumentTerms, books: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Each term's rate in one group's books, at its lowest when one of their sources is left out."""
    by_source = add_up(
        matrix.counts[books], matrix.selection.works["source"].to_numpy()[matrix.works()[books]]
    )
    least = rates.copy()
    if by_source.shape[0] > 1:
        counts, own = by_source.sum(axis=0) + _PRIOR, by_source.tocoo()
        without = (counts[own.col] - own.data) / (counts.sum() - by_source.sum(axis=1)[own.row])
        np.minimum.at(least, own.col, without)
    return least


def _least_correlations(x: sparse.csr_array, y: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Pearson's r of each column with `y`, at its weakest when a source that has the column is left out."""

    def pearson(
        n: np.ndarray, y: np.ndarray, yy: np.ndarray, x: np.ndarray, xx: np.ndarray, xy: np.ndarray
    ) -> np.ndarray:
        """From sums. What does not vary has no correlation."""
        spread_x, spread_y = n * xx - x * x, n * yy - y * y
        varies = (spread_x > 1e-9) & (spread_y > 1e-9)
        return (n * xy - x * y) / np.sqrt(np.where(varies, spread_x * spread_y, np.inf))

    y = (y - y.mean()) / y.std()
    of_y = pd.DataFrame({"n": 1, "y": y, "yy": y * y}).groupby(sources).sum().to_numpy().T
    of_x = [add_up(sparse.csr_array(part), sources) for part in (x, x * x, x * y[:, None])]
    source, term = of_x[0].nonzero()
    whole = pearson(*of_y.sum(axis=1), *(part.sum(axis=0) for part in of_x))
    without = pearson(
        *(part.sum() - part[source] for part in of_y),
        *(part.sum(axis=0)[term] - part[source, term] for part in of_x),
    )
    strength = abs(whole)
    np.minimum.at(strength, term, without * np.sign(whole[term]))
    return np.sign(whole) * strength.clip(0)


def _predictors(matrix: DocumentTerms, values: pd.Series, n_words: int) -> pd.DataFrame:
    books = values.index.to_numpy()
    authors = matrix.selection.works["author"].to_numpy()[matrix.works()[books]]
    sources = authors if len(set(authors)) > 1 else matrix.selection.books["work_id"].factorize()[0][books]
    # Square roots even out the noise of counts.
    r = _least_correlations(matrix.per_word()[books].sqrt(), values.to_numpy(float), sources)
    words = pd.DataFrame(
        {
            "word": matrix.terms,
            "r": r,
            "n_books": matrix.n_books_using,
            "n_works": matrix.n_works_using(books),
        }
    )
    rising, falling = words[r > 0].nlargest(n_words, "r"), words[r < 0].nsmallest(n_words, "r")
    table = pd.concat({"rises": rising, "falls": falling}, names=["direction"]).reset_index("direction")
    table.insert(1, "rank", table.groupby("direction").cumcount().to_numpy() + 1)
    return table.reset_index(drop=True)


@styled()
def _draw(table: pd.DataFrame, titles: pd.Series, column: str, meaning: str) -> Figure | None:
    panels = list(table.groupby(titles, sort=False))[:_PANELS]
    if not panels:
        return None
    n_rows = (len(panels) + 1) // 2
    figure = new_figure(0.3 + 2.5 * n_rows)
    for place, (title, rows) in enumerate(panels, 1):
        axes, rows = figure.add_subplot(n_rows, 2, place), rows.head(_BARS)
        words = [f"{label(word)} ({n:,})" for word, n in rows[["word", "n_works"]].to_numpy()]
        axes.barh(rows["rank"], rows[column], tick_label=words, color=COLOURS[0])
        axes.set(title=label(title, 50), xlabel=meaning, ylim=(len(rows) + 0.6, 0.4))
        axes.locator_params("x", nbins=4)
    add_caption(
        figure,
        "In brackets, the works that use a word. Its bar is its least without any one author who does.",
    )
    return figure

"""The words that set groups of books apart, or that rise and fall with a number."""

from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.feature_selection import r_regression

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.exploration import Exploration, conclude, one_column, require_positive
from booknlp_lite.explore.matrix import DocumentTerms, count_terms
from booknlp_lite.explore.words import choose
from booknlp_lite.figures import COLOURS, label, new_figure, styled

_TERMS, _MIN_BOOKS, _BARS, _PANELS = 10_000, 5, 15, 6
_ALL_PAIRS_UP_TO = 6  # With more groups, each is set against the rest.
_PRIOR = 0.5  # Added to every count, as one word that a group lacks would make the divergence infinite.


def compare(
    out: str | Path, column: str, *, n_words: int = 30, as_groups: bool = False, **options: Any
) -> Exploration:
    """For groups, the words that add most `bits` to KL(group ‖ versus), whose totals are in `divergence`.

    For a numeric column, unless `as_groups`, the words whose rates correlate most with it, either way.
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
        # Less (p - q), which sums to zero, or a slight excess of "the" would outrank every telling word.
        bits = (p * np.log(p / q) - (p - q)) / np.log(2)
        pair = {"group": group, "versus": "the rest" if other is None else other}
        top = [term for term in np.argsort(-bits * (p > q), kind="stable")[:n_words] if p[term] > q[term]]
        found = {
            "word": matrix.terms[top],
            "bits": bits[top],
            "count": ours[top],
            "versus_count": theirs[top],
        }
        keywords.append(pd.DataFrame(pair | {"rank": np.arange(1, len(top) + 1)} | found))
        divergence.append(pair | {"bits": bits.sum(), "n_books": len(groups[group])})
    return pd.concat(keywords, ignore_index=True), pd.DataFrame(divergence)


def _predictors(matrix: DocumentTerms, values: pd.Series, n_words: int) -> pd.DataFrame:
    # Square roots, so that one book's favourite word does not pass for a trend.
    r = r_regression(matrix.per_word()[values.index].sqrt(), values.to_numpy(float))
    words = pd.DataFrame({"word": matrix.terms, "r": r, "n_books": matrix.n_books_using})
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
        axes.barh(rows["rank"], rows[column], tick_label=rows["word"].map(label), color=COLOURS[0])
        axes.set(title=label(title, 50), xlabel=meaning, ylim=(len(rows) + 0.6, 0.4))
        axes.locator_params("x", nbins=4)
    return figure

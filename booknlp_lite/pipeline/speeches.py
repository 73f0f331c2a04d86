"""The rows of `quotes`: speech, and a tale's own words between the speeches within it."""

from dataclasses import dataclass

import numpy as np

from booknlp_lite.book.text import Bools, Floats, Ints, covering
from booknlp_lite.stages.state.analysis import Analysis


@dataclass(frozen=True, kw_only=True)
class Speeches:
    """In reading order. No two overlap, so no word counts twice."""

    spans: Ints  # (n, 2) token ranges.
    node: Ints  # A tale's rows have the quote that opens it.
    speaker: Ints
    confidence: Floats
    is_corrected: Bools

    @staticmethod
    def of(book: Analysis) -> "Speeches":
        discourse, quotes = book.discourse, book.discourse.quotes
        spoken = discourse.spans[quotes]
        pieces, row = _between(discourse.segments.told, spoken)
        has_words = np.diff(discourse.tokens.words_before[pieces])[:, 0] > 0
        pieces, row = pieces[has_words], row[has_words]
        order = np.argsort(np.append(spoken[:, 0], pieces[:, 0]))
        return Speeches(
            spans=np.concatenate([spoken, pieces])[order],
            node=np.append(quotes, discourse.openers[row])[order],
            speaker=np.append(book.who.best[quotes], book.tellers.best[row])[order],
            confidence=np.append(book.who.confidence[quotes], book.tellers.confidence[row])[order],
            is_corrected=np.append(book.pins.is_corrected(quotes), book.pins.is_told_anew(row))[order],
        )


def _between(told: Ints, spoken: Ints) -> tuple[Ints, Ints]:
    """The parts of the told paragraphs that are not spoken within them, and each one's paragraph."""
    edges = np.unique(np.append(told, spoken[covering(told, spoken[:, 0]) >= 0]))
    row = covering(told, edges[:-1])
    is_own = (row >= 0) & (covering(spoken, edges[:-1]) < 0)
    return np.column_stack([edges[:-1], edges[1:]])[is_own].astype(spoken.dtype), row[is_own]

"""What a reader has said of who tells a tale."""

import numpy as np

from booknlp_lite.book.text import Ints
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.pins import pinned, ruled_out


def given_tellers(book: Analysis, tellers: Beliefs, tale: Ints) -> Beliefs:
    """`tellers` and `tale` have a row for each told paragraph.

    A correction holds for its whole tale, or, where a tale has several, until the next.
    """
    for row, who in book.pins.not_tellers.tolist():
        rows = np.flatnonzero(tale == tale[row])
        tellers = ruled_out(tellers, np.column_stack([rows, np.full(len(rows), who)]))
    pins = book.pins.tellers[np.argsort(book.pins.tellers[:, 0])]
    for nth, (row, who) in enumerate(pins.tolist()):
        rows = np.flatnonzero(tale == tale[row])
        rows = rows[rows >= row] if nth and tale[pins[nth - 1, 0]] == tale[row] else rows
        tellers = pinned(tellers, np.column_stack([rows, np.full(len(rows), who)]))
    return tellers

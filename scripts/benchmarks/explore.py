"""Time each `explore` function on a small generated collection and on one ten times the size."""

import time
from collections.abc import Iterator
from pathlib import Path

from booknlp_lite import explore
from scripts.benchmarks.report import write_collection

_BOOK_WORDS = 10_000
_ARGUMENTS = {
    "topics": (),
    "style": (),
    "classify": ("author_gender",),
    "compare": ("author_gender",),
    "trends": ("good",),
    "neighbours": ("good",),
    "overlap": (),
    "sentiment": (),
}


def timings(scratch: Path) -> Iterator[tuple[str, float]]:
    for n_books in (12, 120):
        out = scratch / f"explore-{n_books}"
        write_collection(out, n_books, _BOOK_WORDS)
        for name, arguments in _ARGUMENTS.items():
            began = time.perf_counter()
            getattr(explore, name)(out, *arguments)
            yield f"explore {name}, {n_books} books of {_BOOK_WORDS:,} words", time.perf_counter() - began
    for n_books in (2, 20):
        out = scratch / f"imitate-{n_books}"
        write_collection(out, n_books, _BOOK_WORDS)
        began = time.perf_counter()
        explore.imitate(out, epochs=1, folds=0)
        yield (
            f"explore imitate, one pass, {n_books} books of {_BOOK_WORDS:,} words",
            time.perf_counter() - began,
        )

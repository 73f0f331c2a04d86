"""Time the conversions around the model, on the sample story repeated."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from booknlp_lite import store
from booknlp_lite.api import annotate
from booknlp_lite.interop.importer import import_booknlp
from booknlp_lite.interop.writer import export_booknlp
from booknlp_lite.readers import SAMPLE, Reading


def timings(scratch: Path) -> Iterator[tuple[str, float]]:
    for n_copies in (7, 70):
        for what, step in _steps(scratch / f"interop-{n_copies}", n_copies):
            started = time.perf_counter()
            step()
            yield what, time.perf_counter() - started


def _steps(folder: Path, n_copies: int) -> Iterator[tuple[str, Callable[[], object]]]:
    book = annotate(text="\n\n".join([SAMPLE.read_text(encoding="utf-8")] * n_copies))
    out, files = folder / "out", folder / "booknlp"
    reading = Reading(document=book.document)
    n_words = store.write_book(out, reading, book.tables.items(), model="", model_hash="", fingerprint="")
    yield f"export booknlp, {n_words:,} words", lambda: export_booknlp(out, files)
    yield f"import booknlp, {n_words:,} words", lambda: import_booknlp(files, folder / "imported")
    yield f"Book.passages, {n_words:,} words", book.passages
    yield f"Book.to_spacy, {n_words:,} words", book.to_spacy

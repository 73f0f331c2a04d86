"""Put one book into `OUT`."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from booknlp_lite.book.counts import count_words
from booknlp_lite.book.findings import findings_of
from booknlp_lite.book.warnings import warnings_of
from booknlp_lite.store import ledger
from booknlp_lite.store.entries import Volumes
from booknlp_lite.store.formats import FORMAT_VERSION
from booknlp_lite.store.layout import create
from booknlp_lite.store.parts import new_part
from booknlp_lite.store.schema import ABOUT, TEXTS
from booknlp_lite.store.sketch import sketch
from booknlp_lite.store.text_free import WITHHELD_TABLES, withhold_text
from booknlp_lite.version import __version__

if TYPE_CHECKING:
    from booknlp_lite.readers import Reading

Batches = Iterable[tuple[str, pa.Table]]


def write_book(
    out: str | Path,
    reading: "Reading",
    batches: Batches,
    *,
    model: str,
    model_hash: str,
    fingerprint: str,
    path: str | None = None,
    digest: str | None = None,
    code_hash: str | None = None,
    first_path: str | None = None,
    volumes: Volumes | None = None,
    n_cast_rows: int = 0,
    n_corrections: int = 0,
) -> int:
    """Add a book, or replace the one with its id, and return its number of words.

    `batches` is what `Pipeline.stream` yields; a table that it leaves out is written empty. If it raises,
    or the process dies, `out` shows what it showed before. `path` and `digest` are the input's.
    A book that has both moved and changed replaces its earlier version only if it has that `first_path`.
    """
    layout, document = create(out), reading.document
    counts = Counter(n_tokens=0, n_words=0, n_events=0)
    findings: dict[str, Any] = {"warnings": list(reading.warnings), "unapplied": []}
    batches = _counted(_noting_findings(batches, findings), counts)
    batches = _without_text(batches) if layout.is_text_free else _with_text(batches, reading)
    n_shingles, hashes = sketch(reading.work_text())
    with new_part(layout, document.book_id, batches) as draft:
        entry = {
            "book_id": document.book_id,
            **{column.name: getattr(reading.about, column.name) for column in ABOUT},
            **counts,
            **findings,
            "is_text_free": layout.is_text_free,
            "path": path,
            "model": model,
            "model_hash": model_hash,
            "product_version": __version__,
            "format_version": FORMAT_VERSION,
            "fingerprint": fingerprint,
            "digest": digest,
            "code_hash": code_hash,
            "first_path": first_path or path,
            "volumes": json.dumps(volumes) if volumes else None,
            "has_cast": n_cast_rows > 0,
            "n_cast_rows": n_cast_rows,
            "n_corrections": n_corrections,
            "part": draft.name,
            "n_part_books": 1,
            "written_ns": time.time_ns(),
            "n_shingles": n_shingles,
            "sketch": hashes,
        }
        ledger.enter(layout, draft.name, [entry], draft)
    return counts["n_words"]


def _noting_findings(batches: Batches, findings: dict[str, Any]) -> Iterator[tuple[str, pa.Table]]:
    """What the pipeline finds of the book as a whole comes as the schema metadata of `characters`."""
    for name, rows in batches:
        if name == "characters":
            findings |= findings_of(rows)
        elif name == "quotes":
            findings["warnings"] += warnings_of(rows)
        elif name == "mentions":
            findings["unapplied"] = warnings_of(rows)
        yield name, rows


def _counted(batches: Batches, counts: Counter[str]) -> Iterator[tuple[str, pa.Table]]:
    for name, rows in batches:
        if name == "tokens":
            counts.update(n_tokens=len(rows), n_words=count_words(rows))
        elif name == "events":
            counts.update(n_events=len(rows))
        yield name, rows


def _with_text(batches: Batches, reading: "Reading") -> Iterator[tuple[str, pa.Table]]:
    yield from batches
    values = {
        "text": [reading.document.text],
        "left_out": [[span._asdict() for span in reading.document.left_out]],
        "omissions": [[omission._asdict() for omission in reading.omissions]],
    }
    yield TEXTS.name, TEXTS.rows(reading.document.book_id, values)


def _without_text(batches: Batches) -> Iterator[tuple[str, pa.Table]]:
    kept = defaultdict(list)
    for name, rows in batches:
        if name not in WITHHELD_TABLES:
            kept[name].append(rows)
    for name, tables in kept.items():
        yield name, withhold_text(name, pa.concat_tables(tables))

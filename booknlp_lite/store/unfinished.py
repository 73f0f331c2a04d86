"""The books that runs were given and did not finish: those that failed, and those never reached."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from booknlp_lite.files.atomic import replacing
from booknlp_lite.store import remembered
from booknlp_lite.store.layout import Layout, for_writing
from booknlp_lite.store.parquet import Damaged, read_whole, write_whole
from booknlp_lite.store.schema import FAILURES

_KIND = "awaited"
_SCHEMA = pa.schema([("book_id", pa.string()), ("path", pa.string()), ("fingerprint", pa.string())])


class Failure(NamedTuple):
    book_id: str
    path: str
    cause: str


class Awaited(NamedTuple):
    book_id: str
    path: str
    fingerprint: str | None  # Of the version that is to be replaced.


class Unfinished(NamedTuple):
    missing: list[str]  # Not in the tables.
    outdated: list[str]  # There in an earlier version.


def await_books(out: str | Path, books: Iterable[Awaited]) -> None:
    """Call this before the work begins, so that a kill cannot hide what is left of it."""
    layout = for_writing(out)
    with layout.changing():
        _write_awaited(layout, [*_awaited(layout), *books])


def unfinished(layout: Layout, books: pa.Table) -> Unfinished:
    prints = _fingerprints(books)
    ids = {book.book_id for book in _awaited(layout) if prints.get(book.book_id) in (None, book.fingerprint)}
    ids.update(failures(layout)["book_id"].to_pylist())
    return Unfinished(sorted(ids - prints.keys()), sorted(ids & prints.keys()))


def failures(layout: Layout) -> pa.Table:
    path = layout.whole_file(FAILURES.name)
    return read_whole(path) if path.exists() else FAILURES.arrow_schema().empty_table()


def update(
    layout: Layout, books: pa.Table, failed: Iterable[Failure], mended: set[str], dropped: Collection[str]
) -> None:
    """A book is no longer awaited once it is done, `dropped` or gone. Call this while `changing`."""

    def stands(book: Failure | Awaited) -> bool:
        return book.path not in mended and book.book_id not in dropped and os.path.exists(book.path)

    prints, awaited = _fingerprints(books), _awaited(layout)
    left = [book for book in awaited if prints.get(book.book_id) in (None, book.fingerprint) and stands(book)]
    if left != awaited:
        _write_awaited(layout, left)
    try:
        earlier = [Failure(**row) for row in failures(layout).to_pylist()]
    except Damaged:
        earlier = []  # They are awaited too, and the next run finds their causes again.
    standing = {failure.path: failure._asdict() for failure in (*filter(stands, earlier), *failed)}
    rows = pa.Table.from_pylist(list(standing.values()), FAILURES.arrow_schema()).sort_by("book_id")
    with replacing(layout.whole_file(FAILURES.name), layout.work) as draft:
        write_whole(draft, rows)


def _fingerprints(books: pa.Table) -> dict[str, str]:
    return dict(zip(books["book_id"].to_pylist(), books["fingerprint"].to_pylist(), strict=True))


def _awaited(layout: Layout) -> list[Awaited]:
    tables = remembered.read_tables(layout, _KIND, _SCHEMA)
    return [book for rows in tables for book in map(Awaited, *(cells.to_pylist() for cells in rows.columns))]


def _write_awaited(layout: Layout, books: Iterable[Awaited]) -> None:
    latest = {book.path: book._asdict() for book in books}
    remembered.replace_tables(layout, _KIND, pa.Table.from_pylist(list(latest.values()), _SCHEMA))

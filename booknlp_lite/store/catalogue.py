"""The `books` table: the ledger, overruled by the metadata sheet, with works marked.

It is derived afresh from those two, so that a corrected sheet needs no annotating. What writes here is
called under the `settle` lock.
"""

import json
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from booknlp_lite.store import ledger
from booknlp_lite.store.layout import Layout
from booknlp_lite.store.parquet import read_columns, read_whole, write_whole
from booknlp_lite.store.schema import ABOUT, BOOKS_SCHEMA
from booknlp_lite.store.works import find_works

Metadata = Mapping[str, Mapping[str, Any]]  # By `book_id`: values by column name.

_SHEET, _OUTDATED = "sheet.parquet", "outdated"
_SHEET_SCHEMA = pa.schema([("book_id", pa.string()), ("cells", pa.string())])


class PackedRows(MutableMapping[str, dict[str, Any]]):
    """Rows of a sheet by `book_id`, held as JSON: a fifth of the memory of as many dicts."""

    def __init__(self, rows: Metadata | None = None) -> None:
        self.cells: dict[str, str] = {}
        if isinstance(rows, PackedRows):
            self.cells.update(rows.cells)
        elif rows:
            self.update((book_id, dict(row)) for book_id, row in rows.items())

    def __getitem__(self, book_id: str) -> dict[str, Any]:
        return json.loads(self.cells[book_id])

    def __setitem__(self, book_id: str, row: dict[str, Any]) -> None:
        self.cells[book_id] = json.dumps(row)

    def __delitem__(self, book_id: str) -> None:
        del self.cells[book_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)


def books_table(layout: Layout, rows: pa.Table) -> pa.Table:
    """`rows` is the ledger, with sketches."""
    sheet = _sheet_columns(layout, rows["book_id"])
    for column in ABOUT:
        if column.name in sheet:
            cells = pc.coalesce(sheet.pop(column.name).cast(column.type), rows[column.name])
            rows = rows.set_column(rows.schema.get_field_index(column.name), column.name, cells)

    work_ids, is_duplicate = find_works(rows)
    rows = rows.append_column("work_id", pa.array(work_ids, pa.string()))
    rows = rows.append_column("is_duplicate", pa.array(is_duplicate, pa.bool_()))
    books = rows.select(BOOKS_SCHEMA.names).cast(BOOKS_SCHEMA)
    for name, cells in sheet.items():
        while name.casefold() in map(str.casefold, books.column_names):  # SQL ignores case.
            name = f"sheet_{name}"
        books = books.append_column(name, _typed(cells))
    return books


def _sheet_columns(layout: Layout, book_ids: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    """The sheet's columns as text, with a cell for each of these books."""
    stored = _stored_sheet(layout)
    if not len(stored) or not len(book_ids):
        return {}
    packed, pieces = stored["cells"].take(pc.index_in(book_ids, stored["book_id"])), []
    for start in range(0, len(packed), 2_000):
        rows = [json.loads(cells or "{}") for cells in packed[start : start + 2_000].to_pylist()]
        piece = {"": pa.nulls(len(rows))}  # Keeps the count of rows where none has any column.
        for name in dict.fromkeys(name for row in rows for name in row):
            piece[name] = pa.array([None if r.get(name) is None else str(r[name]) for r in rows], pa.string())
        pieces.append(pa.table(piece))
    sheet = pa.concat_tables(pieces, promote_options="default")
    return {name: sheet[name] for name in sheet.column_names if name}


def _typed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers where every cell is one and nothing is lost by it, as the zeros of `007` would be."""
    if not pc.all(pc.match_substring_regex(cells, r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?$")).as_py():
        return cells
    numbers = cells.cast(pa.float64())
    return numbers.cast(pa.int64()) if pc.all(pc.equal(numbers, pc.floor(numbers))).as_py() else numbers


def store_metadata(layout: Layout, metadata: Metadata) -> None:
    """Replace these books' rows of the sheet, and keep other books'."""
    stored, cells = _stored_sheet(layout), PackedRows(metadata).cells
    new = pa.table([list(cells), list(cells.values())], schema=_SHEET_SCHEMA)
    kept = stored.filter(pc.invert(pc.is_in(stored["book_id"], new["book_id"])))
    rows = pa.concat_tables([kept, new]).sort_by("book_id")
    if rows != stored:
        mark_outdated(layout)
        with layout.replacing(layout.ledger / _SHEET) as file:
            write_whole(file, rows)


def _stored_sheet(layout: Layout) -> pa.Table:
    path = layout.ledger / _SHEET
    return read_whole(path) if path.exists() else _SHEET_SCHEMA.empty_table()


def mark_outdated(layout: Layout) -> None:
    """Call this before changing what `books` is derived from, so that a kill cannot hide the change."""
    (layout.ledger / _OUTDATED).touch()


def is_published(layout: Layout) -> bool:
    """Whether the `books` file says what `books_table` would."""
    is_outdated = ledger.loose_entries(layout) or (layout.ledger / _OUTDATED).exists()
    path, names = layout.whole_file("books"), BOOKS_SCHEMA.names
    return not is_outdated and path.exists() and read_columns(path)[: len(names)] == names


def publish(layout: Layout, rows: pa.Table) -> None:
    with layout.replacing(layout.whole_file("books")) as file:
        write_whole(file, books_table(layout, rows))
    (layout.ledger / _OUTDATED).unlink(missing_ok=True)

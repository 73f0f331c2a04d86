"""The `books` table: the ledger, overruled by the metadata sheet, with works marked.

It is derived afresh from those two, so that a corrected sheet needs no annotating.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from booknlp_lite.store import ledger
from booknlp_lite.store.layout import Layout
from booknlp_lite.store.parquet import read_whole, write_whole
from booknlp_lite.store.schema import ABOUT, BOOKS
from booknlp_lite.store.works import find_works

Metadata = Mapping[str, Mapping[str, Any]]  # By `book_id`: values by column name.
_SHEET = "sheet.parquet"


def books_table(layout: Layout, rows: pa.Table) -> pa.Table:
    """`rows` is the ledger, with sketches."""
    sheet: dict[str, dict[str, Any]] = {}
    for book_id, cells in _stored_sheet(layout).items():
        for name, value in json.loads(cells).items():
            values = sheet.setdefault(name, {})
            if value is not None:
                values[book_id] = value
    for column in ABOUT:
        rows = ledger.amended(rows, column.name, sheet.pop(column.name, {}))

    work_ids, is_duplicate = find_works(rows)
    rows = rows.append_column("work_id", pa.array(work_ids, pa.string()))
    rows = rows.append_column("is_duplicate", pa.array(is_duplicate, pa.bool_()))
    schema = BOOKS.arrow_schema()
    books, ids = rows.select(schema.names).cast(schema), rows["book_id"].to_pylist()
    for name, values in sheet.items():
        while name.casefold() in map(str.casefold, books.column_names):  # SQL ignores case.
            name = f"sheet_{name}"
        books = books.append_column(name, _typed([values.get(book_id) for book_id in ids]))
    return books


def _typed(cells: list[Any]) -> pa.Array:
    """Numbers where every cell is one and nothing is lost by it, as the zeros of `007` would be."""
    texts = [None if cell is None else str(cell) for cell in cells]
    filled = [text for text in texts if text is not None]
    if filled and all(re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?", text) for text in filled):
        numbers = pa.array(texts, pa.string()).cast(pa.float64())
        return numbers.cast(pa.int64()) if all(float(text).is_integer() for text in filled) else numbers
    return pa.array(texts, pa.string())


def store_metadata(layout: Layout, metadata: Metadata) -> None:
    """Replace these books' rows of the sheet, and keep other books'. The caller holds the `settle` lock."""
    sheet = _stored_sheet(layout) | {book_id: json.dumps(dict(row)) for book_id, row in metadata.items()}
    ids = sorted(sheet)
    rows = pa.table([ids, [sheet[book_id] for book_id in ids]], schema=_SHEET_SCHEMA)
    with layout.replacing(layout.ledger / _SHEET) as file:
        write_whole(file, rows)


_SHEET_SCHEMA = pa.schema([("book_id", pa.string()), ("cells", pa.large_string())])


def _stored_sheet(layout: Layout) -> dict[str, str]:
    if not (layout.ledger / _SHEET).exists():
        return {}
    rows = read_whole(layout.ledger / _SHEET)
    return dict(zip(rows["book_id"].to_pylist(), rows["cells"].to_pylist(), strict=True))

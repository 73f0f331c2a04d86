"""What the metadata sheets have said of each book."""

import json
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from booknlp_lite.store import remembered
from booknlp_lite.store.layout import Layout

Metadata = Mapping[str, Mapping[str, Any]]  # By `book_id`: values by column name.

KIND = "rows"
_FORMAT_1_FILE = "sheet.parquet"
_SCHEMA = pa.schema([("book_id", pa.string()), ("cells", pa.string())])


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


def overlaid(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """A blank cell says nothing."""
    return {**earlier, **{k: v for k, v in later.items() if v is not None or k not in earlier}}


def stored_rows(out: str | Path) -> PackedRows:
    layout, tables = Layout.of(out), []
    with suppress(FileNotFoundError):
        tables.append(remembered.read_table(layout.ledger / _FORMAT_1_FILE, _SCHEMA))
    rows = PackedRows()
    for table in (*tables, *remembered.read_tables(layout, KIND, _SCHEMA)):  # Several, after a merger.
        for book_id, cells in zip(table["book_id"].to_pylist(), table["cells"].to_pylist(), strict=True):
            if rows.cells.setdefault(book_id, cells) != cells:
                rows[book_id] = overlaid(rows[book_id], json.loads(cells))
    return rows


def store_rows(layout: Layout, metadata: Metadata) -> None:
    """Replace these books' rows, and keep other books'. Call this while `changing`."""
    in_format_1 = layout.ledger / _FORMAT_1_FILE
    if not metadata and not in_format_1.exists():
        return
    stored = stored_rows(layout.root).cells
    cells = {i: row for i, row in sorted((stored | PackedRows(metadata).cells).items()) if row != "{}"}
    if cells != stored or in_format_1.exists():
        remembered.replace_tables(layout, KIND, pa.table([list(cells), list(cells.values())], schema=_SCHEMA))
        in_format_1.unlink(missing_ok=True)

"""Which books are finished, and in which part each lies.

A writer finishes a book by renaming one small JSON entry into `_ledger/`, which takes no lock. `settle`
folds the entries into one Parquet file. Of two entries for a book, the later stands.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from booknlp_lite.errors import BadOutput
from booknlp_lite.store.formats import filled, has
from booknlp_lite.store.layout import Layout, durable
from booknlp_lite.store.parquet import read_whole, write_whole
from booknlp_lite.store.schema import BOOKS_SCHEMA

SCHEMA = pa.schema(
    [
        *(field for field in BOOKS_SCHEMA if field.name not in ("work_id", "is_duplicate")),
        ("digest", pa.string()),  # Of the input alone, to know it again when it has moved.
        ("part", pa.string()),
        ("n_part_books", pa.int32()),  # Books written to the part, including those since redone.
        ("written_ns", pa.int64()),
        ("n_shingles", pa.int32()),
        ("sketch", pa.binary()),
    ]
)
_WITHOUT_SKETCH = [name for name in SCHEMA.names if name != "sketch"]
WHERE = ["book_id", "part", "n_tokens", "n_part_books", "format_version"]  # What `parts` needs.
_FOLDED = "ledger.parquet"


class Ledger(NamedTuple):
    rows: pa.Table  # One for each finished book, by `book_id`.
    loose: list[str]  # The names of the entries that are not folded in yet.


class Entry(NamedTuple):
    """What a run needs, to know whether an input is this finished book."""

    path: str | None
    source_id: str | None
    digest: str | None
    fingerprint: str


def finished(out: str | Path) -> dict[str, Entry]:
    """By `book_id`."""
    rows = read(Layout.of(out), sketches=False).rows
    entries = map(Entry, *(rows[name].to_pylist() for name in Entry._fields))
    return dict(zip(rows["book_id"].to_pylist(), entries, strict=True))


def enter(layout: Layout, draft: Path, entry: Mapping[str, Any]) -> None:
    pa.Table.from_pylist([entry], SCHEMA)  # A value of the wrong type must fail here, not in every reader.
    with durable(draft / "entry") as file:
        file.write(json.dumps({**entry, "sketch": entry["sketch"].hex()}).encode())
    (draft / "entry").replace(layout.ledger / f"{draft.name}.json")


def read(layout: Layout, *, sketches: bool = True) -> Ledger:
    """Sketches are most of its size, and only the search for duplicates needs them."""
    columns = SCHEMA.names if sketches else _WITHOUT_SKETCH
    # Entries first: one that is folded in and deleted meanwhile is then found in the folded file.
    loose = loose_entries(layout)
    entries = [batch.select(columns) for batch in _read_entries(layout, loose)]
    path = layout.ledger / _FOLDED
    empty = SCHEMA.empty_table().select(columns)
    folded = filled(read_whole(path, columns), empty.schema) if path.exists() else empty
    if not loose:
        pa.default_memory_pool().release_unused()
        return Ledger(folded, loose)
    rows = pa.concat_tables([folded, *entries])
    del folded, entries
    # The sort is stable, so the folded row wins a tie: it knows where compaction has put the book.
    order = pc.sort_indices(rows, [("book_id", "ascending"), ("written_ns", "descending")]).to_numpy()
    ids = rows["book_id"].take(order).to_numpy()
    order = order[np.r_[True, ids[1:] != ids[:-1]]]
    rows = pa.table([_taken(column, order) for column in rows.columns], schema=rows.schema)
    pa.default_memory_pool().release_unused()
    return Ledger(rows, loose)


def _taken(column: pa.ChunkedArray, order: np.ndarray) -> pa.ChunkedArray:
    if column.type != pa.binary():
        return column.take(order)
    # `take` first joins the chunks, which for 100,000 sketches would be a third copy of 50 MB.
    pieces = np.array_split(order, len(order) // 2_000 + 1)
    return pa.chunked_array([pa.array([column[int(i)].as_py() for i in p], column.type) for p in pieces])


def loose_entries(layout: Layout) -> list[str]:
    return [name for name in os.listdir(layout.ledger) if name.endswith(".json") and name[0] != "."]


def _read_entries(layout: Layout, names: list[str]) -> Iterator[pa.Table]:
    for start in range(0, len(names), 2_000):
        entries = []
        for name in names[start : start + 2_000]:
            with suppress(FileNotFoundError):
                entries.append(_read_entry(layout.ledger / name))
        yield pa.Table.from_pylist(entries, SCHEMA)


def _read_entry(path: Path) -> dict[str, Any]:
    try:
        entry = json.loads(path.read_bytes())
        return {**entry, "sketch": bytes.fromhex(entry["sketch"])}
    except (ValueError, KeyError, TypeError) as error:
        raise BadOutput(f"{path}: this file is damaged. Delete it and run its book again.") from error


def fold(layout: Layout, rows: pa.Table) -> None:
    """The caller holds the `settle` lock."""
    with layout.replacing(layout.ledger / _FOLDED) as file:
        write_whole(file, rows)


def amended(rows: pa.Table, column: str, values: Mapping[str, Any]) -> pa.Table:
    """`rows` with new values in one column, given by `book_id`."""
    if not values:
        return rows
    field = rows.field(column)
    pairs = zip(rows["book_id"].to_pylist(), rows[column].to_pylist(), strict=True)
    cells = pa.array([values.get(book_id, old) for book_id, old in pairs], field.type)
    return rows.set_column(rows.schema.get_field_index(column), field, cells)


class Part(NamedTuple):
    name: str
    book_ids: list[str]  # Sorted.
    n_tokens: int
    is_stale: bool  # Whether its files also hold other books, such as those redone since.
    version: int  # The latest format among its books.

    def has(self, table: str) -> bool:
        return has(self.version, table)


def parts(rows: pa.Table) -> list[Part]:
    """The parts that hold these books, in the order of their first books."""
    found: dict[str, Part] = {}
    columns = (rows[name].to_pylist() for name in WHERE)
    for book_id, name, n_tokens, n_part_books, version in zip(*columns, strict=True):
        part = found.get(name) or Part(name, [], 0, False, version)
        part.book_ids.append(book_id)
        is_stale = len(part.book_ids) < n_part_books
        found[name] = Part(
            name, part.book_ids, part.n_tokens + n_tokens, is_stale, max(part.version, version)
        )
    return list(found.values())

"""Which books are finished, and in which part each lies.

A writer finishes a part by renaming its list, a line of JSON for each book, into place. That takes no lock.
`settle` folds the lists into one Parquet file, which only saves reading them all: a list that it does not
cover is read as well. So that file can be lost, or be another folder's. Of two entries for a book, the later
stands.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from booknlp_lite.errors import BadOutput
from booknlp_lite.files.atomic import replacing
from booknlp_lite.store.formats import filled, has
from booknlp_lite.store.layout import LEDGER, LISTS, Layout
from booknlp_lite.store.parquet import Damaged, read_whole, write_whole
from booknlp_lite.store.parts import parts_in
from booknlp_lite.store.schema import BOOKS_SCHEMA

SCHEMA = pa.schema(
    [
        *(field for field in BOOKS_SCHEMA if field.name not in ("work_id", "is_duplicate")),
        ("digest", pa.string()),  # Of the input alone, to know it again when it has moved.
        ("first_path", pa.string()),  # Tells a book's next version from a namesake, however both have moved.
        ("volumes", pa.string()),  # If it joins several: JSON of each one's path and digest, by its own id.
        ("has_cast", pa.bool_()),  # Whether a cast file corrected it.
        ("part", pa.string()),
        ("n_part_books", pa.int32()),  # Books written to the part, including those since redone.
        ("written_ns", pa.int64()),
        ("n_shingles", pa.int32()),
        ("sketch", pa.binary()),
    ]
)
_WITHOUT_SKETCH = [name for name in SCHEMA.names if name != "sketch"]
WHERE = ["book_id", "part", "n_tokens", "n_part_books", "format_version"]  # What `parts` needs.
FOLDED = "ledger.parquet"


class Ledger(NamedTuple):
    rows: pa.Table  # One for each finished book, by `book_id`.
    outranked: pa.Table  # The entries that these displace.
    is_folded: bool  # Whether the one file says it all.
    listed: set[str]  # The parts that have a list.
    loose: list[str]  # Format 1 had no lists, and kept a book's entry in `_ledger` until it was folded.

    def named_parts(self) -> set[str]:
        return {*self.rows["part"].to_pylist(), *self.outranked["part"].to_pylist()}


def enter(layout: Layout, part: str, entries: list[dict[str, Any]], drafts: Path) -> None:
    pa.Table.from_pylist(entries, SCHEMA)  # A value of the wrong type must fail here, not in every reader.
    with replacing(layout.list_file(part), drafts) as draft, draft.open("w", encoding="ascii") as file:
        file.writelines(json.dumps({**entry, "sketch": entry["sketch"].hex()}) + "\n" for entry in entries)


def read(layout: Layout, *, sketches: bool = True) -> Ledger:
    """Sketches are most of its size, and only the search for duplicates needs them."""
    for _ in range(10):
        with suppress(FileNotFoundError):  # A list was folded in and deleted meanwhile.
            found = _read(layout, SCHEMA.names if sketches else _WITHOUT_SKETCH)
            break
    else:
        raise BadOutput(f"{layout.root / LISTS}: a file here cannot be opened. Try again, or restore it.")
    pa.default_memory_pool().release_unused()
    if pc.any(pc.not_equal(found.rows["is_text_free"], layout.is_text_free)).as_py():
        raise BadOutput(
            f"{layout.root}: text-free and full tables were copied into one folder, and cannot be merged. "
            f"Take out the copied files, and put back this folder's own booknlp-lite.json."
        )
    return found


def _read(layout: Layout, columns: list[str]) -> Ledger:
    listed = parts_in(layout, LISTS)
    loose = [name for name in layout.names_in(LEDGER) if name.endswith(".json") and name[0] != "."]
    empty = SCHEMA.empty_table().select(columns)
    try:
        folded, is_readable = read_folded(layout, columns), True
    except Damaged:
        folded, is_readable = empty, False
    unfolded = sorted(listed - set(folded["part"].to_pylist()))
    paths = [*map(layout.list_file, unfolded), *(layout.ledger / name for name in loose)]
    rows = pa.concat_tables([folded, *(batch.select(columns) for batch in _read_lists(paths))])
    del folded
    first_paths = pc.coalesce(rows["first_path"], rows["path"])
    rows = rows.set_column(columns.index("first_path"), "first_path", first_paths)
    if not paths or not len(rows):
        return Ledger(rows, empty, is_readable and not paths, listed, loose)

    # Entries of one time are copies made by compaction. The sort is stable, so the folded one wins, unless
    # the folded file is from before that compaction and its part has gone.
    is_listed = pc.is_in(rows["part"], pa.array(listed, pa.string()))
    keys = rows.select(["book_id", "written_ns"]).append_column("is_listed", is_listed)
    ranks = [("book_id", "ascending"), ("written_ns", "descending"), ("is_listed", "descending")]
    order = pc.sort_indices(keys, ranks).to_numpy()
    ids = rows["book_id"].take(order).to_numpy()
    stands = np.r_[True, ids[1:] != ids[:-1]]
    stands &= ~np.isin(order, _joined_since(rows, order[stands]))
    return Ledger(_taken(rows, order[stands]), _taken(rows, order[~stands]), False, listed, loose)


def read_folded(layout: Layout, columns: list[str] = SCHEMA.names) -> pa.Table:
    return filled(read_whole(layout.ledger / FOLDED, columns), pa.schema(map(SCHEMA.field, columns)))


def _joined_since(rows: pa.Table, standing: np.ndarray) -> list[int]:
    """The books that have since become later volumes of another."""
    if rows["volumes"].null_count == len(rows):
        return []
    books = rows.select(["book_id", "path", "volumes", "written_ns"]).take(standing).to_pylist()
    joined_ns = {
        (book_id, os.path.basename(path)): book["written_ns"]
        for book in books
        for book_id, (path, _) in json.loads(book["volumes"] or "{}").items()
    }
    return [
        index
        for index, book in zip(standing, books, strict=True)
        if book["written_ns"] < joined_ns.get((book["book_id"], os.path.basename(book["path"] or "")), 0)
    ]


def _taken(rows: pa.Table, order: np.ndarray) -> pa.Table:
    def taken(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if column.type != pa.binary():
            return column.take(order)
        # `take` first joins the chunks, which for 100,000 sketches would be a third copy of 50 MB.
        pieces = np.array_split(order, len(order) // 2_000 + 1)
        return pa.chunked_array([pa.array([column[int(i)].as_py() for i in p], column.type) for p in pieces])

    return pa.table(list(map(taken, rows.columns)), schema=rows.schema)


def _read_lists(paths: Iterable[Path]) -> Iterator[pa.Table]:
    entries = chain.from_iterable(map(_read_list, paths))
    while batch := list(islice(entries, 2_000)):
        yield pa.Table.from_pylist(batch, SCHEMA)


def _read_list(path: Path) -> list[dict[str, Any]]:
    """Nothing if it is damaged. Its part is then a stray, whose books `recovery` finds."""
    try:
        entries = list(map(json.loads, path.read_bytes().splitlines()))
        if entries and len(entries) != entries[0]["n_part_books"]:
            return []  # Cut short between two lines.
        return [{**entry, "sketch": bytes.fromhex(entry["sketch"])} for entry in entries]
    except (ValueError, KeyError, TypeError):
        return []


def drop_damaged_lists(layout: Layout) -> None:
    """So that they are written again while the folded file still has them. Call this while `changing`."""
    for path in map(layout.list_file, parts_in(layout, LISTS)):
        if not _read_list(path):
            path.unlink()


def fold(layout: Layout, rows: pa.Table) -> None:
    """Call this while `changing`."""
    with replacing(layout.ledger / FOLDED, layout.work) as draft:
        write_whole(draft, rows)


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

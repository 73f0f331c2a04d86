"""The `books` table: the ledger, overruled by the metadata sheet, with works marked.

It is derived afresh from those two, so that a corrected sheet needs no annotating.
"""

import hashlib
import json
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from booknlp_lite.files.atomic import replacing
from booknlp_lite.store import remembered, sheet_rows
from booknlp_lite.store.layout import Layout
from booknlp_lite.store.parquet import write_whole
from booknlp_lite.store.schema import ABOUT, BOOKS_SCHEMA
from booknlp_lite.store.works import find_works

_STAMP = "published"
_NUMBER = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?$"
_GROUPED = r"^-?[1-9][0-9]{0,2}([, \x{a0}\x{202f}][0-9]{3})+(\.[0-9]+)?$"  # 1,200


def books_table(layout: Layout, rows: pa.Table) -> pa.Table:
    """`rows` is the ledger, with sketches."""
    sheet = _sheet_columns(layout, rows["book_id"])
    for column in ABOUT:
        if column.name in sheet:
            cells = pc.coalesce(sheet.pop(column.name).cast(column.type), rows[column.name])
            rows = rows.set_column(rows.schema.get_field_index(column.name), column.name, cells)
    volumes = pc.if_else(rows["volumes"].is_valid(), None, rows["volume"])  # A joined book is all of them.
    rows = rows.set_column(rows.schema.get_field_index("volume"), "volume", volumes)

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
    stored, pieces = sheet_rows.stored_rows(layout.root), []
    if not stored or not len(book_ids):
        return {}
    for start in range(0, len(book_ids), 2_000):
        rows = [stored.get(book_id, {}) for book_id in book_ids[start : start + 2_000].to_pylist()]
        piece = {"": pa.nulls(len(rows))}  # Keeps the count of rows where none has any column.
        for name in dict.fromkeys(name for row in rows for name in row):
            piece[name] = pa.array([None if r.get(name) is None else str(r[name]) for r in rows], pa.string())
        pieces.append(pa.table(piece))
    sheet = pa.concat_tables(pieces, promote_options="default")
    return {name: sheet[name] for name in sheet.column_names if name}


def _typed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers where every cell is one and nothing is lost by it, as the zeros of `007` would be."""
    ungrouped = pc.replace_substring_regex(cells, r"[^-.0-9]", "")
    plain = pc.if_else(pc.match_substring_regex(cells, _GROUPED), ungrouped, cells)
    if not pc.all(pc.match_substring_regex(plain, _NUMBER)).as_py():
        return cells
    numbers = plain.cast(pa.float64())
    return numbers.cast(pa.int64()) if pc.all(pc.equal(numbers, pc.floor(numbers))).as_py() else numbers


def published(layout: Layout, rows: pa.Table) -> pa.Table | None:
    """The `books` file, if it is whole and says what `books_table` would of the ledger's `rows`."""
    with suppress(FileNotFoundError):
        content = layout.whole_file("books").read_bytes()
        if (layout.ledger / _STAMP).read_bytes() == _stamp(layout, rows, content):
            return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    return None


def publish(layout: Layout, rows: pa.Table) -> None:
    """Call this while `changing`."""
    path = layout.whole_file("books")
    with replacing(path, layout.work) as draft:
        write_whole(draft, books_table(layout, rows))
    layout.save(layout.ledger / _STAMP, _stamp(layout, rows, path.read_bytes()))


def _stamp(layout: Layout, rows: pa.Table, content: bytes) -> bytes:
    """A digest of the file and of all that it was derived from."""
    digest = hashlib.sha256(content)
    sheets = [path.name for path in remembered.paths(layout, sheet_rows.KIND)]
    for names in (
        BOOKS_SCHEMA.names,
        sheets,
        *(rows[n].to_pylist() for n in ("book_id", "path", "written_ns")),
    ):
        digest.update(json.dumps(names).encode())
    return digest.hexdigest().encode()

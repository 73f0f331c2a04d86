"""Read the finished books of `OUT`, even while a run is adding to it or after one was killed."""

import glob
import os
import secrets
import warnings
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from booknlp_lite.book.document import Document, Span
from booknlp_lite.errors import BadOutput
from booknlp_lite.store import bundles, catalogue, ledger, recovery
from booknlp_lite.store.formats import FORMAT_VERSION, filled, has
from booknlp_lite.store.layout import Layout
from booknlp_lite.store.parquet import read_columns, read_groups
from booknlp_lite.store.parts import is_whole
from booknlp_lite.store.schema import ALL_TABLES, FAILURES, PART_TABLES
from booknlp_lite.store.text_free import stored_schema
from booknlp_lite.store.unfinished import Unfinished, failures, unfinished

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pandas import DataFrame


class Snapshot:
    """The books that are finished now. Opening one reads the ledger, so keep it for book after book."""

    def __init__(self, out: str | Path) -> None:
        self._layout = layout = Layout.of(out)
        self.out, self.is_text_free = layout.root, layout.is_text_free
        self.books, self._ledger = _current_books(layout)
        self._versions = sorted(self._ledger["format_version"].unique().to_pylist())

    def table(
        self, name: str, *, book_ids: Iterable[str] | None = None, columns: Sequence[str] | None = None
    ) -> pa.Table:
        """Rows by `book_id`, and within a book in the table's own order."""
        schema = self._schema(name)
        columns = schema.names if columns is None else list(columns)
        if unknown := [column for column in columns if column not in schema.names]:
            raise BadOutput(
                f"{self.out}: `{name}` has no column `{unknown[0]}`. It has: {', '.join(schema.names)}."
            )
        wanted = [book_ids] if isinstance(book_ids, str) else None if book_ids is None else list(book_ids)
        if name == FAILURES.name:
            rows = failures(self._layout)
            if wanted is not None:
                rows = rows.filter(pc.is_in(rows["book_id"], pa.array(wanted, pa.string())))
        elif name in PART_TABLES:
            needed = list(dict.fromkeys(["book_id", *columns]))
            empty = schema.empty_table().select(needed)
            rows = pa.concat_tables(
                [empty, *(filled(g, empty.schema) for g in self._groups(name, wanted, needed))]
            )
            ids = rows["book_id"]
            if pc.any(pc.less(ids[1:], ids[:-1])).as_py():
                rows = rows.sort_by("book_id")  # Stable.
        else:
            rows = self._chosen(self.books, wanted)
        return rows.select(columns)

    def document(self, book_id: str) -> Document:
        """The book's text and what was left out of it. Chapters and pages are in `tokens`."""
        [row] = self.table("texts", book_ids=[book_id]).to_pylist()
        left_out = tuple(Span(**span) for span in row["left_out"])
        return Document(book_id=book_id, text=row["text"], left_out=left_out)

    def require_text(self, purpose: str) -> None:
        if self.is_text_free:
            raise BadOutput(
                f"{self.out}: {purpose} needs the books' wording, and these tables are text-free. "
                "Run the books into another folder without --text-free."
            )

    def unfinished(self) -> Unfinished:
        """The books that runs were given, and that failed or were not reached."""
        return unfinished(self._layout, self.books)

    def lacking(
        self, name: str, column: str = "book_id", *, book_ids: Iterable[str] | None = None
    ) -> list[str]:
        """The books, of these or of all, that were annotated before this table or column existed."""
        rows = self._chosen(self._ledger, None if book_ids is None else list(book_ids))
        versions = pa.array([v for v in self._versions if not has(v, name, column)], pa.int32())
        return rows["book_id"].filter(pc.is_in(rows["format_version"], versions)).to_pylist()

    def require(self, name: str, column: str = "book_id", *, book_ids: Iterable[str] | None = None) -> None:
        """For a command that cannot do without this table or column."""
        if lacking := self.lacking(name, column, book_ids=book_ids):
            what = name if column == "book_id" else f"{name}.{column}"
            raise BadOutput(
                f"{self.out}: {len(lacking):,} of these books, such as {lacking[0]}, have no `{what}`, as an "
                "earlier release wrote them. Annotate them again with `booknlp-lite run`."
            )

    def connect(self, tables: Container[str] = PART_TABLES) -> "DuckDBPyConnection":
        """With `books`, `failures` and these tables. Each costs a look at every one of its files."""
        import duckdb

        wanted = [name for name in self._layout.part_tables if name in tables]
        for part in ledger.parts(self._ledger):  # DuckDB would fail later, with no word of a remedy.
            if not is_whole(self._layout, part.name, part.version, wanted):
                for name in filter(part.has, wanted):
                    read_columns(self._layout.part_file(name, part.name))
        spills = os.path.join(_spill_folder().name, secrets.token_hex(8))
        connection = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": spills})
        in_memory = {"books": self.books, FAILURES.name: failures(self._layout)}
        parts = {
            v: ledger.parts(self._ledger.filter(pc.equal(self._ledger["format_version"], v)))
            for v in self._versions
        }
        for name in wanted:
            empty = self._schema(name).empty_table()
            types = dict(zip(empty.column_names, connection.from_arrow(empty).types, strict=True))
            selects = []
            for version in (version for version in parts if has(version, name)):
                cells = (
                    f'"{c}"' if has(version, name, c) else f'NULL::{t} AS "{c}"' for c, t in types.items()
                )
                selects.append(self._select(name, ", ".join(cells), parts[version]))
            if selects:
                connection.execute(f"CREATE VIEW {name} AS {' UNION ALL '.join(selects)}")
            else:
                in_memory[name] = empty
        for name, rows in in_memory.items():
            connection.from_arrow(rows).create(name)
        return connection

    def _select(self, name: str, columns: str, parts: Sequence[ledger.Part]) -> str:
        folder = glob.escape(self.out.as_posix())

        def scan(parts: Iterable[ledger.Part]) -> str:
            paths = bundles.table_files(self._layout, name, (part.name for part in parts))
            files = _literals(f"{folder}/{path}" for path in paths)
            return f"SELECT {columns} FROM read_parquet([{files}], hive_partitioning = false)"

        scans = [f"{scan([p])} WHERE book_id IN ({_literals(p.book_ids)})" for p in parts if p.is_stale]
        if whole := [part for part in parts if not part.is_stale]:
            scans.insert(0, scan(whole))
        return " UNION ALL ".join(scans)

    def _schema(self, name: str) -> pa.Schema:
        if name not in ALL_TABLES:
            raise BadOutput(
                f"{self.out}: there is no table `{name}`. The tables are: {', '.join(ALL_TABLES)}."
            )
        if name not in PART_TABLES:
            return FAILURES.arrow_schema() if name == FAILURES.name else self.books.schema
        if name not in self._layout.part_tables:
            self.require_text(f"the table `{name}`")
        has_earlier_books = any(version < FORMAT_VERSION for version in self._versions)
        return stored_schema(name, is_text_free=self.is_text_free, has_earlier_books=has_earlier_books)

    def _groups(self, name: str, book_ids: list[str] | None, columns: list[str]) -> Iterator[pa.Table]:
        for part in ledger.parts(self._chosen(self._ledger, book_ids)):
            if part.has(name):
                path = self._layout.part_file(name, part.name)
                yield from read_groups(path, part.book_ids if part.is_stale else None, columns)

    def _chosen(self, rows: pa.Table, book_ids: list[str] | None) -> pa.Table:
        if book_ids is None:
            return rows
        if unknown := [book_id for book_id in book_ids if book_id not in self._positions]:
            raise BadOutput(f"{self.out}: there is no book `{unknown[0]}`. The `books` table lists the ids.")
        return rows.take(pa.array(sorted({self._positions[book_id] for book_id in book_ids}), pa.int64()))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {book_id: index for index, book_id in enumerate(self.books["book_id"].to_pylist())}


def _current_books(layout: Layout) -> tuple[pa.Table, pa.Table]:
    """The `books` table and the ledger's rows that say where those books lie, in one order."""
    found = ledger.read(layout, sketches=False)
    recovery.refuse_strays(layout, found)
    books = catalogue.published(layout, found.rows)
    if books is None:
        del found
        found = ledger.read(layout)
        books = catalogue.books_table(layout, found.rows)
    return books.combine_chunks(), found.rows.select(ledger.WHERE).combine_chunks()


@cache
def _spill_folder() -> TemporaryDirectory[str]:
    """DuckDB would spill into the current folder, which may be read-only, small or shared."""
    return TemporaryDirectory(prefix="booknlp-lite-", ignore_cleanup_errors=True)


def _literals(texts: Iterable[str]) -> str:
    """A view cannot take parameters."""
    return ", ".join("'" + text.replace("'", "''") + "'" for text in texts)


def read_table(
    out: str | Path, name: str, *, book_ids: Iterable[str] | None = None, columns: Sequence[str] | None = None
) -> "DataFrame":
    """A table's rows for finished books, by `book_id`.

    Integer and boolean columns that can hold nulls have pandas' nullable types, so ids never turn to floats.
    """
    import pandas as pd

    tables = Snapshot(out)
    wanted = [book_ids] if isinstance(book_ids, str) else None if book_ids is None else list(book_ids)
    rows = tables.table(name, book_ids=wanted, columns=columns)
    if name in PART_TABLES:
        try:
            tables.require(name, book_ids=wanted)
        except BadOutput as lack:
            warnings.warn(str(lack), stacklevel=2)
    frame = rows.to_pandas()
    nullable = {pa.int32(): pd.Int32Dtype(), pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    for field in rows.schema:
        if field.nullable and field.type in nullable:
            frame[field.name] = rows[field.name].to_pandas(types_mapper=nullable.get)
    return frame


def read_text(out: str | Path, book_id: str) -> str:
    """The text that the book's offsets index."""
    return Snapshot(out).document(book_id).text


def connect(out: str | Path) -> "DuckDBPyConnection":
    """An in-memory DuckDB database with every table by name. Text-free tables have no `tokens` or `texts`."""
    return Snapshot(out).connect()

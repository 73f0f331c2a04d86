"""Parquet files: small on the disk, and written and read a piece at a time."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from booknlp_lite.errors import BadOutput
from booknlp_lite.store.formats import filled

_GROUP_BYTES = 16 << 20  # Of rows in memory: about 200,000 tokens.
_MOST_BATCHES = 200  # A tiny batch costs far more to hold than its bytes say, so these are joined up.
# These rise through a book, so their differences take a few bits each.
_RISING = re.compile(r"\w+_(char|token)|head|(token|(speaker_)?mention|quote|sentence|paragraph)_id")
_MEASURED = frozenset({"confidence", "position"})  # Floats that rarely repeat.


class Damaged(BadOutput):
    """A file that is missing or cannot be read."""


class RowWriter:
    """Gathers batches into row groups, and holds no more than one group."""

    def __init__(self, file: BinaryIO, schema: pa.Schema) -> None:
        encodings = {f.name: "DELTA_BINARY_PACKED" for f in schema if _RISING.fullmatch(f.name)}
        encodings |= {f.name: "BYTE_STREAM_SPLIT" for f in schema if f.name in _MEASURED}
        self._schema = schema
        self._waiting: list[pa.Table] = []
        self._n_bytes = 0
        self._writer = pq.ParquetWriter(
            file,
            schema,
            compression="zstd",
            compression_level=6,
            use_dictionary=[name for name in schema.names if name not in encodings],
            column_encoding=encodings or None,
            write_statistics=["book_id"],
            store_schema=False,
        )

    def __enter__(self) -> "RowWriter":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._writer:
            if failure is None:
                self._flush()

    def write(self, rows: pa.Table) -> None:
        rows = filled(rows, self._schema)
        self._waiting.append(rows)
        self._n_bytes += rows.get_total_buffer_size()
        if self._n_bytes >= _GROUP_BYTES:
            self._flush()
        elif len(self._waiting) >= _MOST_BATCHES:
            self._waiting = [pa.concat_tables(self._waiting).combine_chunks()]

    def _flush(self) -> None:
        if any(len(rows) for rows in self._waiting):
            self._writer.write_table(pa.concat_tables(self._waiting))
        self._waiting, self._n_bytes = [], 0


def write_whole(path: Path, rows: pa.Table) -> None:
    with path.open("wb") as file:
        pq.write_table(rows, file, compression="zstd", row_group_size=10_000)


def read_whole(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    """A row group at a time: read at once, a column grows by doubling and takes twice its size."""
    return pa.concat_tables(read_groups(path, columns=columns))


def read_groups(
    path: Path, book_ids: Sequence[str] | None = None, columns: Sequence[str] | None = None
) -> Iterator[pa.Table]:
    """A file's row groups in order; only the rows of `book_ids`, which are sorted, if given.

    Those of `columns` that the file lacks are left out.
    """
    with _opened(path) as file:
        if columns is not None:
            present = file.schema_arrow.names
            columns = [name for name in columns if name in present]
        for group in range(file.num_row_groups):
            if book_ids is None:
                yield file.read_row_group(group, columns, use_threads=False)
            elif _may_hold(file.metadata.row_group(group).column(0).statistics, book_ids):
                rows = file.read_row_group(group, columns, use_threads=False)
                yield rows.filter(pc.is_in(rows["book_id"], pa.array(book_ids, pa.string())))


def _may_hold(ids: pq.Statistics | None, book_ids: Sequence[str]) -> bool:
    if ids is None or not ids.has_min_max:
        return True
    first = bisect_left(book_ids, ids.min)
    return first < len(book_ids) and book_ids[first] <= ids.max


def read_columns(path: Path) -> list[str]:
    with _opened(path) as file:
        return file.schema_arrow.names


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except (OSError, pa.ArrowInvalid) as error:
        raise Damaged(
            f"{path}: this file is missing or damaged ({error}). If a run or a compaction has just "
            "ended, try again. Otherwise restore it, or delete it and let `booknlp-lite run` make it again."
        ) from error

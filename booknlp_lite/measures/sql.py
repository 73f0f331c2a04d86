"""SQL over the finished books' tables."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from booknlp_lite import store
from booknlp_lite.errors import BadInput
from booknlp_lite.files.tables import check_table_path, write_table

Parameters = Sequence[Any] | Mapping[str, Any] | None
_BATCH_ROWS = 20_000


def query(out: str | Path, sql: str, parameters: Parameters = None) -> pd.DataFrame:
    """The rows of a DuckDB query. Pass text as `parameters`, for `?` or `$name`, never pasted into `sql`."""
    with _running(out, sql, parameters) as rows:
        return rows.df()


def query_head(out: str | Path, sql: str, n_rows: int, parameters: Parameters = None) -> pa.Table:
    """The first rows of a query, without fetching the rest."""
    with _running(out, sql, parameters) as rows:
        return rows.limit(n_rows).to_arrow_table()


def save_query(out: str | Path, sql: str, path: str | Path, parameters: Parameters = None) -> int:
    """Stream a query's rows to a .csv, .tsv or .parquet file, and return their number."""
    check_table_path(path)
    with _running(out, sql, parameters) as rows:
        reader = rows.to_arrow_reader(_BATCH_ROWS)
        return write_table(pa.RecordBatchReader.from_batches(reader.schema, _batches(reader)), path)


def _batches(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    try:
        yield from reader
    except OSError as error:  # How Arrow reports a query that fails midway; the disk is not at fault.
        raise duckdb.Error(str(error)) from error


def list_columns(out: str | Path) -> pd.DataFrame:
    """A row per column: `table`, `column`, `type` and `meaning`."""
    with store.connect(out) as connection:
        present = {name for (name,) in connection.sql("SHOW TABLES").fetchall()}
        rows = []
        for name in (name for name in store.ALL_TABLES if name in present):
            meanings = {column.name: column.meaning for column in store.ALL_TABLES[name].columns}
            for column, kind, *_ in connection.sql(f"DESCRIBE {name}").fetchall():
                rows.append((name, column, kind, meanings.get(column, "From the metadata sheet.")))
    return pd.DataFrame(rows, columns=["table", "column", "type", "meaning"])


def quoting_hint(sql: str, columns: Iterable[str]) -> str:
    """Advice if `sql` has, without quotes, a column that needs them, as `time-slot` does."""
    bare = re.sub(r"'[^']*'|\"[^\"]*\"", "''", sql)
    for name in columns:
        if re.search(r"\w\W+\w", name) and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", bare, re.IGNORECASE):
            return f'Put the column in double quotes, "{name}", which in a shell is \\"{name}\\".'
    return ""


@contextmanager
def _running(out: str | Path, sql: str, parameters: Parameters) -> Iterator[duckdb.DuckDBPyRelation]:
    snapshot = store.Snapshot(out)
    with snapshot.connect() as connection:
        try:
            connection.execute("SET python_enable_replacements = false")  # Or our variables pass for tables.
            rows = connection.sql(sql, params=parameters)
            if rows is None:
                raise BadInput("This SQL gives no table. End it with a SELECT.")
            yield rows
        except (duckdb.Error, pa.ArrowException) as error:
            hint = " Text-free tables have no `tokens` or `texts`." if snapshot.is_text_free else ""
            hint = f"{hint} {quoting_hint(sql, snapshot.books.column_names)}".rstrip()
            raise BadInput(
                f"{str(error).strip()}\n`booknlp-lite query {out}` lists the tables and columns.{hint}"
            ) from error

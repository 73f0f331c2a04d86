"""Tables as files: exact in Parquet, and safe to open in a spreadsheet as CSV or TSV."""

import csv
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from booknlp_lite.errors import BadInput
from booknlp_lite.files.atomic import replacing
from booknlp_lite.files.own import check_replaceable, own_file

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_FORMULA_STARTS = ("=", "+", "-", "@")


def check_table_path(path: str | Path) -> Path:
    """Refuse a name that `write_table` would refuse, before any long work."""
    path = Path(path)
    if path.suffix.lower() not in (*_DELIMITERS, ".parquet"):
        raise BadInput(f"{path}: cannot tell the format. End the name in .csv, .tsv or .parquet.")
    check_replaceable(path)
    return path


def write_table(
    rows: pd.DataFrame | pa.RecordBatchReader,
    path: str | Path,
    *,
    provenance: Mapping[str, Any] | None = None,
    encoding: str = "utf-8",
) -> int:
    """Write in the format that the suffix names, with `provenance` in `path`.json. Returns the row count.

    In CSV and TSV, a list becomes JSON, and text that a spreadsheet would run as a formula gains
    a leading apostrophe.
    """
    path = check_table_path(path)
    if isinstance(rows, pd.DataFrame):
        rows = pa.Table.from_pandas(rows, preserve_index=False).to_reader(max_chunksize=50_000)
    n_rows = 0
    with own_file(path), replacing(path) as draft:
        if delimiter := _DELIMITERS.get(path.suffix.lower()):
            with draft.open("w", encoding=encoding, newline="") as file:
                sheet = csv.writer(file, delimiter=delimiter)
                sheet.writerow(map(_cell, rows.schema.names))
                for batch in rows:
                    sheet.writerows(zip(*(map(_cell, c.to_pylist()) for c in batch.columns), strict=True))
                    n_rows += len(batch)
        else:
            with pq.ParquetWriter(draft, rows.schema, compression="zstd") as writer:
                for batch in rows:
                    writer.write_batch(batch)
                    n_rows += len(batch)
    if provenance is not None:
        with replacing(path.with_name(f"{path.name}.json")) as draft:
            draft.write_text(json.dumps(provenance, indent=2, default=str) + "\n", encoding="utf-8")
    return n_rows


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value

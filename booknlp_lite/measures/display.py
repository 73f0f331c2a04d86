"""A table as text for a terminal."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd
import pyarrow as pa
from rich.cells import cell_len

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # A book's text must not drive the terminal.


def table_text(rows: pd.DataFrame | pa.Table, *, widest: int = 60) -> str:
    """Aligned columns, a line to a row. Null is blank, and longer cells than `widest` are cut."""
    if isinstance(rows, pd.DataFrame):
        rows = pa.Table.from_pandas(rows, preserve_index=False)
    columns = [
        _aligned([_cell(value, widest) for value in (name, *column.to_pylist())], _is_number(column.type))
        for name, column in zip(rows.column_names, rows.columns, strict=True)
    ]
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _cell(value: object, widest: int) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2g}"
    text = "" if value is None else _CONTROLS.sub("\ufffd", " ".join(str(value).split()))
    return text if len(text) <= widest else f"{text[: widest - 1]}…"


def _aligned(cells: Sequence[str], to_right: bool) -> Iterable[str]:
    width = max(map(cell_len, cells))
    for cell in (cells[0], "-" * width, *cells[1:]):
        padding = " " * (width - cell_len(cell))
        yield padding + cell if to_right else cell + padding

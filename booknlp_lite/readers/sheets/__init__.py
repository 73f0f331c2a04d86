"""Metadata sheets: CSV, TSV and xlsx as people save them, and hathifiles."""

from collections.abc import Iterator
from pathlib import Path

from booknlp_lite.errors import BadInput
from booknlp_lite.readers.files import naming, open_unpacked
from booknlp_lite.readers.sheets.columns import SheetRow, rows_under_header
from booknlp_lite.readers.sheets.grids import read_grids
from booknlp_lite.readers.sheets.hathifile import is_hathifile, read_hathifile

__all__ = ["SheetRow", "read_sheet"]


def read_sheet(
    path: str | Path,
    *,
    id_column: str | None = None,
    year_column: str | None = None,
    gender_column: str | None = None,
) -> Iterator[SheetRow]:
    """The sheet's rows in order. A hathifile is streamed, so keep only the rows that you need.

    Columns are found by their usual names unless named here. Raises `BadInput` as the rows are read.
    """
    path = Path(path)
    with naming(path, BadInput):
        with open_unpacked(path) as file:
            streamed = is_hathifile(file.read(2**14))
        if streamed:
            yield from read_hathifile(path)
        else:
            chosen = {"id": id_column, "year": year_column, "author_gender": gender_column}
            yield from rows_under_header(read_grids(path), {k: name for k, name in chosen.items() if name})

"""Metadata sheets: CSV, TSV and xlsx as people save them, and hathifiles."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from booknlp_lite.errors import BadInput
from booknlp_lite.readers.files import Refusal, naming, open_unpacked
from booknlp_lite.readers.sheets.columns import FIELDS, is_header, rows_under_header
from booknlp_lite.readers.sheets.grids import is_workbook, read_grids
from booknlp_lite.readers.sheets.hathifile import hathifile_rows, is_hathifile, stream_cells
from booknlp_lite.readers.sheets.numbers import with_clear_numbers
from booknlp_lite.readers.sheets.row import OnColumns, SheetRow

__all__ = ["SheetRow", "read_sheet"]

_HEADER_WITHIN_ROWS = 20  # People put a title and notes above it.


def read_sheet(
    path: str | Path,
    *,
    id_column: str | None = None,
    year_column: str | None = None,
    gender_column: str | None = None,
    on_columns: OnColumns = lambda _: None,
) -> Iterator[SheetRow]:
    """The sheet's rows in order. A hathifile is streamed, so keep only the rows that you need.

    Columns are found by their usual names unless named here. Raises `BadInput` as the rows are read.
    """
    path = Path(path)
    named = {"id": id_column, "year": year_column, "author_gender": gender_column}
    with naming(path, BadInput):
        with open_unpacked(path) as file:
            start = file.read(2**14)
        if is_hathifile(start):
            yield from hathifile_rows(stream_cells(path))
        else:
            yield from _find_rows(path, {field: name for field, name in named.items() if name}, on_columns)


def _find_rows(path: Path, chosen: Mapping[str, str], on_columns: OnColumns) -> Iterator[SheetRow]:
    """Those of the first grid that has an id column, or is a hathifile saved from a spreadsheet."""
    widest: list[str] = []
    for grid in read_grids(path):
        try:
            for line, cells in islice(grid, _HEADER_WITHIN_ROWS):
                if len(cells) > 1 and "\t" not in cells[0] and is_hathifile("\t".join(cells).encode()):
                    return hathifile_rows(chain([(line, cells)], grid))
                if is_header(cells, chosen):
                    rows = rows_under_header([cell.strip() for cell in cells], grid, chosen, on_columns)
                    # A workbook stores a number's value, and not how it was typed.
                    return rows if is_workbook(path) else with_clear_numbers(rows, FIELDS)
                widest = max(widest, cells, key=len)
        except Refusal:
            continue  # Quoted cells make no sense under the wrong separator.
    if not any(widest):
        raise Refusal("this sheet is empty. Give it a header, and a row for each book.")
    wanted = f"is called {chosen['id']!r}" if "id" in chosen else "says which book a row is for"
    raise Refusal(
        f"no column {wanted}. The columns are: {', '.join(widest)[:300]}. "
        "Call the one with the books' ids or file names `book_id`, or name it as the id column."
    )

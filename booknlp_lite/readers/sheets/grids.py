"""The cells of a spreadsheet file, all as text."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from booknlp_lite.readers.files import Refusal, decode, open_archive, read_bytes, starts_with
from booknlp_lite.readers.sheets.row import Grid

MAX_SHEET_BYTES = 256 * 2**20


def is_workbook(path: Path) -> bool:
    return starts_with(path, b"PK")


def read_grids(path: Path) -> Iterator[Grid]:
    """Each way to read the file: its worksheets, or its text under each separator. The header decides."""
    if starts_with(path, b"\xd0\xcf\x11\xe0"):
        raise Refusal("this is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if is_workbook(path):
        yield from _worksheets(path)
        return
    text = decode(read_bytes(path, MAX_SHEET_BYTES))
    yield _tab_separated(text)
    for separator in ",;|":
        yield _separated(text, separator)


def _lines(text: str) -> Iterator[str]:
    # Unlike StringIO, this does not hold the text at four bytes a character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")


def _separated(text: str, separator: str) -> Grid:
    rows = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in rows:
            yield line, cells
            line = rows.line_num + 1
    except csv.Error as error:
        raise Refusal(
            f"line {line} has a stray or unclosed quotation mark ({error}). "
            'Put the whole cell in quotation marks, and write each one inside it as "".'
        ) from None


def _tab_separated(text: str) -> Grid:
    """Spreadsheets quote cells and scripts do not, so a title may open with a quotation mark of its own."""
    has_even_lines = len({line.count("\t") for line in _lines(text) if line.strip()}) == 1
    if has_even_lines and not _has_even_rows(_separated(text, "\t")):
        return enumerate((line.rstrip("\r\n").split("\t") for line in _lines(text)), 1)
    return _separated(text, "\t")


def _has_even_rows(grid: Grid) -> bool:
    try:
        return len({len(cells) for _, cells in grid if any(cells)}) == 1
    except Refusal:
        return False


def _worksheets(path: Path) -> Iterator[Grid]:
    from openpyxl import load_workbook

    with open_archive(path) as archive:
        if "xl/workbook.xml" not in archive.sizes:
            raise Refusal("this is not an .xlsx workbook. Save it as .xlsx or CSV.")
        if sum(archive.sizes.values()) > MAX_SHEET_BYTES:
            raise Refusal(f"this unpacks to over {MAX_SHEET_BYTES // 2**20} MB. Keep only the rows you need.")
    try:
        with path.open("rb") as file:  # Given a name, openpyxl would go by its suffix.
            grids = []
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
                grids.append([["" if c is None else str(c) for c in row] for row in sheet.values])
                with (
                    sheet._get_source() as xml
                ):  # Only a workbook held whole in memory lists its merged cells.
                    _fill_merged(grids[-1], xml)
    except (LookupError, ValueError, TypeError, SyntaxError, RuntimeError) as error:
        raise Refusal(f"this workbook is damaged ({error}). Save it again as .xlsx or CSV.") from None
    yield from (enumerate(grid, 1) for grid in grids)


def _fill_merged(grid: list[list[str]], xml: IO[bytes]) -> None:
    """A cell merged over several rows holds for each. One merged across columns is a heading, and is left."""
    from openpyxl.utils import range_boundaries
    from openpyxl.xml.functions import iterparse

    for _, element in iterparse(xml):
        if element.tag.endswith("}mergeCell"):
            column, top, _, bottom = range_boundaries(element.get("ref"))
            rows = grid[top - 1 : bottom]
            if rows and column <= len(rows[0]):
                for row in filter(any, rows[1:]):
                    row += [""] * (column - len(row))
                    row[column - 1] = rows[0][column - 1]
        element.clear()

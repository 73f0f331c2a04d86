"""What cast files and corrections files share: a header anywhere near the top, and mistakes by line."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from unicodedata import normalize

from booknlp_lite.readers.files import Refusal
from booknlp_lite.readers.sheets.grids import Grid, read_grids

FORMAT_VERSION = "1"  # Also that of a file without the column.
Values = dict[str, str]
_GUARD = re.compile(r"^'(?=\s*[=+\-@])")  # What keeps a spreadsheet from running a cell as a formula.


def read_rows(
    path: Path,
    columns: Collection[str],
    needed: Collection[str],
    problems_of: Callable[[Values], Iterable[str]],
    remedy: str,
) -> list[tuple[int, Values]]:
    """Each row's line, and its cells by column. Every mistake in the file is refused at once."""
    for grid in read_grids(path):
        if header := _header(grid, columns, needed):
            return _checked(_rows(grid, header, columns), problems_of)
    raise Refusal(f"no line has the column names {' and '.join(needed)}. {remedy}")


def sheet_of(columns: Sequence[str], rows: Mapping[int, Sequence[str]]) -> bytes:
    """A CSV file with each row on the line that it is keyed by, so that messages fit the original."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [columns, *(rows.get(line, ()) for line in range(2, max(rows, default=0) + 1))]
    )
    return text.getvalue().encode("utf-8-sig")


def _header(grid: Grid, columns: Collection[str], needed: Collection[str]) -> list[str] | None:
    try:
        rows = ((line, [re.sub(r"[\s-]+", "_", c.strip().lower()) for c in cells]) for line, cells in grid)
        line, names = next((line, names) for line, names in rows if set(needed) <= set(names))
    except (Refusal, StopIteration):  # Read with the wrong separator.
        return None
    for name in filter(None, names):
        # Other columns are the editor's own, but a misspelt one of ours would be lost without a word.
        meant = get_close_matches(name, {*columns} - {*names}, 1, 0.8)
        if meant and name not in columns:
            raise Refusal(f"line {line}: there is no column {name!r}. Did you mean {meant[0]!r}?")
        if name in columns and names.count(name) > 1:
            raise Refusal(f"line {line}: the column {name!r} is there twice. Keep one.")
    return names


def _rows(grid: Grid, header: list[str], columns: Collection[str]) -> Iterator[tuple[int, Values, bool]]:
    for line, cells in grid:
        cells = [_GUARD.sub("", " ".join(normalize("NFC", cell).split())) for cell in cells]
        if any(cells):
            values = dict.fromkeys(columns, "") | dict(zip(header, cells, strict=False))
            yield line, values, any(cells[len(header) :])


def _checked(
    rows: Iterable[tuple[int, Values, bool]], problems_of: Callable[[Values], Iterable[str]]
) -> list[tuple[int, Values]]:
    kept, problems = [], []
    for line, values, is_too_long in rows:
        found = list(problems_of(values))
        if values["format_version"].removesuffix(".0") not in ("", FORMAT_VERSION):
            found.append(f"its format_version is not {FORMAT_VERSION}. Mend it, or upgrade booknlp-lite")
        if is_too_long:
            found.append(
                "it has more cells than the header. Put a cell that holds a comma in quotation marks"
            )
        problems += [f"line {line}: {problem}." for problem in found]
        kept.append((line, values))
    if problems:
        raise Refusal("\n  ".join(problems))
    return kept

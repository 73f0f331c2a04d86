"""Cast files: a sheet with one row for each character that a user wants a say in."""

import re
from collections import defaultdict
from difflib import get_close_matches
from pathlib import Path
from unicodedata import normalize

from booknlp_lite.book.cast import BookCast, CastRow
from booknlp_lite.errors import BadInput
from booknlp_lite.readers.files import Refusal, naming
from booknlp_lite.readers.sheets.grids import Grid, read_grids

FORMAT_VERSION = "1"  # Also that of a file without the column.
COLUMNS = ("book_id", "name", "aliases", "gender", "narrator", "drop", "format_version")
_GENDERS = {
    **dict.fromkeys(("she", "she/her", "f", "female", "woman"), "she"),
    **dict.fromkeys(("he", "he/him", "m", "male", "man"), "he"),
    **dict.fromkeys(("they", "they/them"), "they"),
    "unknown": "unknown",
}
_FLAGS = dict.fromkeys(("yes", "y", "true", "x", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


def read_cast_file(path: str | Path) -> dict[str, BookCast]:
    """By book id. Every mistake in the file is reported at once, each with its line."""
    path = Path(path)
    with naming(path, BadInput):
        for grid in read_grids(path):
            if header := _header(grid):
                return _casts(path, header, grid)
        raise Refusal("no line has the column names book_id and name. Begin with: booknlp-lite export cast")


def _header(grid: Grid) -> list[str] | None:
    try:
        rows = ((line, [re.sub(r"[\s-]+", "_", c.strip().lower()) for c in cells]) for line, cells in grid)
        line, names = next((line, names) for line, names in rows if "book_id" in names and "name" in names)
    except (Refusal, StopIteration):  # Read with the wrong separator.
        return None
    for name in filter(None, names):
        # Other columns are the editor's own, but a misspelt one of ours would be lost without a word.
        meant = get_close_matches(name, {*COLUMNS} - {*names}, 1, 0.8)
        if meant:
            raise Refusal(f"line {line}: there is no column {name!r}. Did you mean {meant[0]!r}?")
        if name in COLUMNS and names.count(name) > 1:
            raise Refusal(f"line {line}: the column {name!r} is there twice. Keep one.")
    return names


def _casts(path: Path, header: list[str], grid: Grid) -> dict[str, BookCast]:
    rows: dict[str, list[CastRow]] = defaultdict(list)
    problems = []
    for line, cells in grid:
        cells = [" ".join(normalize("NFC", cell).split()) for cell in cells]
        if not any(cells):
            continue
        values = dict.fromkeys(COLUMNS, "") | dict(zip(header, cells, strict=False))
        found = list(_problems(values))
        if any(cells[len(header) :]):
            found.append(
                "it has more cells than the header. Put a cell that holds a comma in quotation marks"
            )
        problems += [f"line {line}: {problem}." for problem in found]
        if not found:
            rows[values["book_id"]].append(
                CastRow(
                    place=f"{path}: line {line}",
                    name=values["name"],
                    aliases=tuple(filter(None, map(str.strip, values["aliases"].split(";")))),
                    gender=_GENDERS.get(values["gender"].lower()),
                    is_narrator=_FLAGS.get(values["narrator"].lower()),
                    is_dropped=_FLAGS.get(values["drop"].lower(), False),
                )
            )
    if problems:
        raise Refusal("\n  ".join(problems))
    return {book_id: BookCast(tuple(found)) for book_id, found in rows.items()}


def _problems(values: dict[str, str]) -> list[str]:
    problems = [f"its {column} is empty" for column in ("book_id", "name") if not values[column]]
    if values["gender"] and values["gender"].lower() not in _GENDERS:
        problems.append(f"the gender {values['gender']!r} is not she, he, they or unknown")
    for column in ("narrator", "drop"):
        if values[column] and values[column].lower() not in _FLAGS:
            problems.append(f"{column} is {values[column]!r}, not yes, no or empty")
    if values["format_version"].removesuffix(".0") not in ("", FORMAT_VERSION):
        problems.append(f"its format_version is not {FORMAT_VERSION}. Mend it, or upgrade booknlp-lite")
    if "," in values["aliases"]:
        problems.append("its aliases hold a comma. Separate them with semicolons")
    return problems

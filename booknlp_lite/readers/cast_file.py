"""Cast files: a sheet with a row for each character that a user wants a say in."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from booknlp_lite.book.cast import LAST_CHAPTER, BookCast, CastRow, Chapters
from booknlp_lite.errors import BadInput
from booknlp_lite.readers.edit_sheets import Values, read_rows, sheet_of
from booknlp_lite.readers.files import naming

COLUMNS = ("book_id", "name", "aliases", "gender", "narrator", "drop", "chapters", "format_version")
# What `export cast` adds, to judge a row by.
FOR_THE_EYE = ("found_gender", "n_mentions", "n_quotes", "uses", "likely_merges", "passage")
_GENDERS = {
    **dict.fromkeys(("she", "she/her", "f", "female", "woman"), "she"),
    **dict.fromkeys(("he", "he/him", "m", "male", "man"), "he"),
    **dict.fromkeys(("they", "they/them"), "they"),
    "unknown": "unknown",
}
_FLAGS = dict.fromkeys(("yes", "y", "true", "x", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_RANGE = re.compile(r"([0-9]{1,6})(?:\.0)?(?: ?([-–—]|to) ?([0-9]{1,6}|end|))?")
_log = logging.getLogger(__name__)


def read_cast_file(path: str | Path, *, shown_as: str | None = None) -> dict[str, BookCast]:
    """By book id. Every mistake in the file is reported at once, each with its line.

    A copy is `shown_as` the file that was given, since a mistake is mended there.
    """
    path, rows = Path(path), defaultdict(list)
    with naming(path, BadInput):
        lines = read_rows(
            path, COLUMNS, ("book_id", "name"), _problems, "Begin with: booknlp-lite export cast"
        )
    for line, values in lines:
        rows[values["book_id"]].append(_row(f"{shown_as or path}: line {line}", values))
    filled = {column for _, values in lines for column, cell in values.items() if cell}
    if shown_as is None and (unread := sorted(filled - {*COLUMNS, *FOR_THE_EYE, ""})):
        _log.warning(f"{path}: these columns are not read, and have no effect: {', '.join(unread)}.")
    return {book_id: BookCast(tuple(_characters(found))) for book_id, found in rows.items()}


def without_wording(path: Path) -> bytes:
    """Only the columns that are read: an exported file also has a passage for each character."""
    with naming(path, BadInput):
        lines, kept = read_rows(path, COLUMNS, ("book_id", "name"), _problems, ""), (*COLUMNS, "found_gender")
    return sheet_of(kept, {line: [values.get(column, "") for column in kept] for line, values in lines})


def _row(place: str, values: Values) -> CastRow:
    return CastRow(
        place=place,
        name=values["name"],
        aliases=tuple(filter(None, map(str.strip, values["aliases"].split(";")))),
        gender=_GENDERS.get(values["gender"].lower()),
        is_narrator=_FLAGS.get(values["narrator"].lower()),
        is_dropped=_FLAGS.get(values["drop"].lower(), False),
        chapters=_chapters(values["chapters"]) or None,
        found_gender=_GENDERS.get(values.get("found_gender", "").lower()),
    )


def _chapters(cell: str) -> Chapters:
    """Empty, unless all of the cell can be read."""
    ranges = []
    for part in filter(None, map(str.strip, re.split("[;,]", cell.lower()))):
        if not (found := _RANGE.fullmatch(part)):
            return ()
        first, to, last = found.groups()
        ranges.append((int(first), int(first) if not to else int(last) if last.isdigit() else LAST_CHAPTER))
    return tuple(ranges) if all(first <= last for first, last in ranges) else ()


def chapters_cell(chapters: Chapters) -> str:
    """With "to", since a spreadsheet takes 1-3 for a date."""
    return "; ".join(f"{a}" if a == b else f"{a} to {'end' if b == LAST_CHAPTER else b}" for a, b in chapters)


def _characters(rows: Sequence[CastRow]) -> Iterator[CastRow]:
    """A row with chapters belongs to the last row of its name without, or else to the next."""
    people: list[list[CastRow]] = []
    latest: dict[str, list[CastRow]] = {}
    for row in rows:
        own = latest.get(row.name.casefold())
        if own is None or (row.chapters is None and any(other.chapters is None for other in own)):
            people.append(own := [])
        own.append(row)
        latest[row.name.casefold()] = own
    for own in people:
        if len(genders := {row.gender for row in own if row.gender}) > 1:
            raise BadInput(
                f"{own[-1].place}: the rows of {own[0].name!r} are one character, with two genders."
            )
        nowhere = CastRow(place=own[0].place, name=own[0].name, chapters=())
        yield replace(
            next((row for row in own if row.chapters is None), nowhere),
            gender=min(genders, default=None),
            is_dropped=any(row.is_dropped for row in own),
            limited=tuple(row for row in own if row.chapters),
        )


def _problems(values: Values) -> Iterator[str]:
    yield from (f"its {column} is empty" for column in ("book_id", "name") if not values[column])
    if values["gender"] and values["gender"].lower() not in _GENDERS:
        yield f"the gender {values['gender']!r} is not she, he, they or unknown"
    for column in ("narrator", "drop"):
        if values[column] and values[column].lower() not in _FLAGS:
            yield f"{column} is {values[column]!r}, not yes, no or empty"
    if "," in values["aliases"]:
        yield "its aliases hold a comma. Separate them with semicolons"
    if values["chapters"] and not _chapters(values["chapters"]):
        yield (
            f"chapters is {values['chapters']!r}, not numbers and ranges such as 1-3; 32-34. "
            "If a spreadsheet made a date of 1-3, write 1 to 3"
        )

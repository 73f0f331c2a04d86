"""Cast files: a sheet with one row for each character that a user wants a say in."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from booknlp_lite.book.cast import BookCast, CastRow
from booknlp_lite.errors import BadInput
from booknlp_lite.readers.edit_sheets import Values, read_rows
from booknlp_lite.readers.files import naming

COLUMNS = ("book_id", "name", "aliases", "gender", "narrator", "drop", "format_version")
_GENDERS = {
    **dict.fromkeys(("she", "she/her", "f", "female", "woman"), "she"),
    **dict.fromkeys(("he", "he/him", "m", "male", "man"), "he"),
    **dict.fromkeys(("they", "they/them"), "they"),
    "unknown": "unknown",
}
_FLAGS = dict.fromkeys(("yes", "y", "true", "x", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


def read_cast_file(path: str | Path, *, shown_as: str | None = None) -> dict[str, BookCast]:
    """By book id. Every mistake in the file is reported at once, each with its line."""
    path, rows = Path(path), defaultdict(list)
    with naming(path, BadInput):
        remedy = "Begin with: booknlp-lite export cast"
        for line, values in read_rows(path, COLUMNS, ("book_id", "name"), _problems, remedy):
            rows[values["book_id"]].append(_row(f"{shown_as or path}: line {line}", values))
    return {book_id: BookCast(tuple(found)) for book_id, found in rows.items()}


def _row(place: str, values: Values) -> CastRow:
    return CastRow(
        place=place,
        name=values["name"],
        aliases=tuple(filter(None, map(str.strip, values["aliases"].split(";")))),
        gender=_GENDERS.get(values["gender"].lower()),
        is_narrator=_FLAGS.get(values["narrator"].lower()),
        is_dropped=_FLAGS.get(values["drop"].lower(), False),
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

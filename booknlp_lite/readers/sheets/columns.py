"""What a sheet's columns mean, and the values in them."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from booknlp_lite.readers import catalogue
from booknlp_lite.readers.files import Refusal
from booknlp_lite.readers.sheets.row import Grid, OnColumns, SheetRow

# Without case or punctuation, and the best first. Names in one string are as good as each other.
_FIRST_EDITION = (
    "yearoffirstpublication firstpublication firstpub firstedition firstpublished yearfirstpublished "
    "firstpublicationyear firstpublicationdate dateoffirstpublication firstpubyear firstpubdate "
    "firsteditionyear originalpublicationyear originalpublicationdate originalyear"
)
_PUBLICATION = (
    "publicationyear yearofpublication yearpublished pubyear yearpub publishedyear published publishedin "
    "publicationdate dateofpublication datepublished pubdate"
)
_RANKED_NAMES = {
    "id": (
        *("bookid", "htid", "docid", "filename", "file", "id", "xmlid", "volumeid", "hathitrustid"),
        *("gutenbergid", "textid", "identifier", "path"),
    ),
    "title": ("title", "booktitle", "titleofbook", "noveltitle", "shorttitle"),
    "author": ("author", "authorname", "authorsname", "nameofauthor", "creator", "authors"),
    # A first edition's year outranks a printing's. A bare `year` may be either, or neither.
    "year": (f"{_FIRST_EDITION} year", "referenceyear", "inferreddate", f"{_PUBLICATION} year", "date"),
    "author_gender": (
        "authorgender authgender authorsgender genderofauthor genderoftheauthor genderauthor writergender "
        "authorsex authorssex sexofauthor sexoftheauthor",
        "gender sex",
    ),
    "record_id": ("recordid", "htbibkey"),
    "volume": ("volume", "volnum", "volumenumber", "enumcron", "vol"),
    "is_fiction": ("isfiction",),
}
_USUAL_NAMES = {
    field: tuple(dict.fromkeys(" ".join(ranks).split())) for field, ranks in _RANKED_NAMES.items()
}
FIELDS = tuple(_RANKED_NAMES)
_OPTIONS = {"year": "--year-column", "author_gender": "--gender-column"}
_DAY_OF_ENTRY = re.compile(r"(199\d|20\d\d)([-/.]\d\d?){2}\b.*|(\d\d?[-/.]){2}(199\d|20\d\d)\b.*")
_ESTIMATED_YEARS = ("referenceyear", "inferreddate")
_MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n", "-", "–", "—", "?"))
_UNKNOWN = frozenset(("", "u", "unk", "unknown", "none", "anon", "anonymous", "nd", "sd", "undated", "us"))
_UNKNOWN_YEAR = re.compile(r"0+|9999|-1|\W*c?[12]\d\d?[-?ux_]+\W*")


def is_header(cells: list[str], chosen: Mapping[str, str]) -> bool:
    id_names = (_key(chosen["id"]),) if "id" in chosen else _USUAL_NAMES["id"]
    # Under the wrong separator, "book,id" would pass for one column.
    return any(_key(cell) in id_names and not re.search("[,;|\t]", cell) for cell in cells)


def rows_under_header(
    header: list[str], grid: Grid, chosen: Mapping[str, str], on_columns: OnColumns
) -> Iterator[SheetRow]:
    """`chosen` holds the columns that the user named, by field."""
    names = _USUAL_NAMES | {field: (_key(name),) for field, name in chosen.items()}
    keys = [_key(name) for name in header]
    id_places = [keys.index(name) for name in names["id"] if name in keys]
    columns = _columns(header, names, chosen, id_places[0])
    on_columns(
        {"id": header[id_places[0]]} | {name: header[at] for name, at in columns.items() if name in names}
    )
    guessed = {
        field: _rivals(field, keys, columns[field]) for field in _OPTIONS if field in columns.keys() - chosen
    }
    # Some corpora give an estimate where the first edition's date is not known.
    estimate_places = [
        keys.index(name) for name in _ESTIMATED_YEARS if name in keys and name in names["year"]
    ]
    for line, raw_cells in grid:
        cells = [cell.replace("\u00a0", " ").strip() for cell in raw_cells] + [""] * (
            len(header) - len(raw_cells)
        )
        if not any(cells) or cells[id_places[0]] == header[id_places[0]]:
            continue
        if any(cells[len(header) :]):
            raise Refusal(
                f"line {line} has more cells than the header has names. "
                "Put quotation marks around any cell that holds the separator."
            )
        try:
            ids = tuple(filter(None, (_value("id", cells[place]) for place in id_places)))
            values = {name: _value(name, cells[place]) for name, place in columns.items()}
            for field, rivals in guessed.items():
                _check_guess(field, header, cells, columns[field], rivals)
            for place in estimate_places:
                values["year"] = values["year"] or catalogue.year_in(cells[place])
            yield SheetRow(ids, line, values)
        except ValueError as error:
            raise Refusal(f"line {line}: {error}") from None


def _rivals(field: str, keys: list[str], place: int) -> list[int]:
    """The places of other columns whose names fit the field as well as that of the one at `place`."""
    ranks = [rank.split() for rank in _RANKED_NAMES[field]]
    equals = {name for rank in ranks if keys[place] in rank for name in rank}
    return [other for other, key in enumerate(keys) if key in equals and other != place]


def _check_guess(field: str, header: list[str], cells: list[str], place: int, rivals: list[int]) -> None:
    """A wrong column would give every book a wrong value, and nothing would look amiss."""
    read = catalogue.year_in if field == "year" else catalogue.gender_in
    remedy = f"Say which column holds the {field.replace('_', ' ')}, with {_OPTIONS[field]}."
    for rival in rivals:
        if read(cells[rival]) not in (None, read(cells[place])):
            raise ValueError(f"{header[place]!r} and {header[rival]!r} differ. {remedy}")
    if _key(header[place]) == "date" and _DAY_OF_ENTRY.fullmatch(cells[place]):
        raise ValueError(
            f"{header[place]!r} is {cells[place]}, which may be the day that the row was made. {remedy}"
        )


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _columns(
    header: list[str], names: Mapping[str, tuple[str, ...]], chosen: Mapping[str, str], id_place: int
) -> dict[str, int]:
    """Each value's name and its place in a row."""
    keys = [_key(name) for name in header]
    columns = {}
    for field, usual in names.items():
        name = next((name for name in usual if name in keys), None)
        if name is None and field in chosen:
            raise Refusal(f"no column is called {chosen[field]!r}. Choose from: {', '.join(header)}.")
        if name and keys.count(name) > 1:
            raise Refusal(f"two columns are called {header[keys.index(name)]!r}. Rename one.")
        if name and field != "id":
            columns[field] = keys.index(name)
    taken = {id_place, *columns.values()}
    for place, name in enumerate(header):
        is_pandas_index = not name or name.startswith("Unnamed: ")
        if place not in taken and not is_pandas_index:
            while name in columns or name in names:
                name = f"sheet_{name}"
            columns[name] = place
    return columns


def _value(name: str, cell: str) -> Any:
    if cell.lower() in _MISSING:
        return None
    # pandas writes 1865.0 for every number in a column that has a gap.
    return _PARSERS[name](re.sub(r"^(\d+)[.,]00?$", r"\1", cell)) if name in _PARSERS else cell


def _id(cell: str) -> str:
    if re.fullmatch(r"\d[.,]\d+[Ee]\+\d+", cell):
        raise ValueError(
            f"a spreadsheet has rounded the id to {cell}, and its digits are lost. "
            "Format the column as text and paste the ids in again."
        )
    return cell


def _year(cell: str) -> int | None:
    year = catalogue.year_in(cell)
    if year is None and _key(cell) not in _UNKNOWN and not _UNKNOWN_YEAR.fullmatch(cell):
        raise ValueError(f"{cell!r} is not a year. Write it in four digits, or leave the cell blank.")
    return year


def _gender(cell: str) -> str | None:
    gender = catalogue.gender_in(cell)
    if gender is None and _key(cell) not in _UNKNOWN:
        raise ValueError(f"{cell!r} is not a gender that we know. Write F, M or other, or leave it blank.")
    return gender


def _flag(cell: str) -> bool:
    if _key(cell) not in ("true", "yes", "y", "t", "1", "false", "no", "n", "f", "0"):
        raise ValueError(f"is_fiction is {cell!r}. Write true or false, or leave the cell blank.")
    return _key(cell)[0] in "ty1"


_PARSERS: dict[str, Callable[[str], Any]] = {
    "id": _id,
    "year": _year,
    "author_gender": _gender,
    "record_id": catalogue.record_id_in,
    "volume": str,
    "is_fiction": _flag,
}

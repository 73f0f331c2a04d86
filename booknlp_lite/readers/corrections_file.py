"""Corrections files: a sheet with a row for each quote or mention that a reader has put right."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from booknlp_lite.book.corrections import KINDS, NOT, Correction, Locator
from booknlp_lite.errors import BadInput
from booknlp_lite.readers.edit_sheets import FORMAT_VERSION, Values, read_rows, sheet_of
from booknlp_lite.readers.files import naming

COLUMNS = ("book_id", "passage", "kind", "name", "value", "format_version")
VERDICTS = {
    **dict.fromkeys(("y", "yes", "right", "correct", "true", "1"), "right"),
    **dict.fromkeys(("n", "no", "wrong", "incorrect", "false", "0"), "wrong"),
    **dict.fromkeys(("?", "unsure"), "unsure"),
    "": "blank",
}
# The kinds of a `check` sheet that can be corrected, and how each one's claim begins.
CLAIMS = {"speakers": "is spoken by ", "mentions": "refers to "}
_ONLY_CHECKED = ("attributes", "events", "places", "whereabouts")
# Claims about people and not about a passage, and what one that is marked wrong comes to.
_DENIALS = {
    "relations": (re.compile(r"(?P<name>.+) is the \w+ of (?P<value>.+)"), {"kind": "unrelated"}),
    "occupations": (re.compile(r"(?P<name>.+) works as: .+"), {"kind": "occupation", "value": "none"}),
}
_log = logging.getLogger(__name__)


def read_corrections_file(path: str | Path, *, shown_as: str | None = None) -> dict[str, list[Correction]]:
    """By book id. Of a `check` sheet, the rows that are marked wrong or have a name are read."""
    path, corrections, unusable = Path(path), defaultdict(list), []
    with naming(path, BadInput):
        remedy = "A corrections file has book_id, passage, kind and name."
        rows = read_rows(path, COLUMNS, ("book_id", "kind"), _problems, remedy)
    for line, values in ((line, _as_denial(values)) for line, values in rows):
        if values["kind"].lower() in _ONLY_CHECKED:
            unusable += [str(line)] * (values["name"] != "" or _verdict(values) == "wrong")
        elif name := _name(values):
            kind = _kind(values)
            corrections[values["book_id"]].append(
                Correction(
                    file=shown_as or str(path),
                    line=line,
                    kind=kind,
                    name=name,
                    passage=Locator.parse(values["passage"]) if KINDS[kind].has_passage else None,
                    value=values["value"] if KINDS[kind].has_value else "",
                )
            )
    if unusable:
        _log.warning(f"{path}: claims of these kinds cannot be corrected: lines {', '.join(unusable)}.")
    return dict(corrections)


def _as_denial(values: Values) -> Values:
    """A `check` sheet's row about a tie or an occupation, as a row of corrections. Others are unchanged."""
    claim, meaning = _DENIALS.get(values["kind"].lower(), (None, {}))
    if not (claim and (found := claim.fullmatch(values.get("claim", "")))):
        return values
    better = {"value": values["value"]} if values["value"] and "value" in meaning else {}
    return values | (found.groupdict() | meaning | better if _verdict(values) == "wrong" else {"name": ""})


def _kind(values: Values) -> str:
    kind = values["kind"].lower()
    return kind if kind in KINDS else kind.removesuffix("s")


def _verdict(values: Values) -> str | None:
    return VERDICTS.get(values.get("verdict", "").lower())


def _name(values: Values) -> str:
    """A claim that is marked wrong, with no better name, rules out the one claimed."""
    claim, opening = values.get("claim", ""), CLAIMS.get(values["kind"].lower())
    if not values["name"] and _verdict(values) == "wrong" and opening and claim.startswith(opening):
        return NOT + claim.removeprefix(opening)
    return values["name"]


def _problems(values: Values) -> Iterator[str]:
    values = _as_denial(values)
    verdict, name = _verdict(values), _name(values)
    if verdict is None:
        yield f"{values['verdict'][:40]!r} is not a verdict. Write y, n or ? (unsure)"
    if values["kind"].lower() in _ONLY_CHECKED or ("verdict" in values and verdict != "wrong" and not name):
        return
    if not values["book_id"]:
        yield "its book_id is empty"
    if not name:
        yield "its name is empty. Write who it is, or `nobody`"
    if (kind := KINDS.get(_kind(values))) is None:
        yield f"the kind {values['kind'][:40]!r} is none of {', '.join(KINDS)}"
    elif kind.has_passage and Locator.parse(values["passage"]) is None:
        yield "its passage needs some of the book's words, with one pair of [[ ]] round the quote or phrase"
    elif kind.has_value and not values["value"]:
        yield "its value is empty"


def corrections_sheet(corrections: Mapping[str, Sequence[Correction]], *, is_sealed: bool) -> bytes:
    """What was read from one file."""
    rows = {}
    for book_id, own in corrections.items():
        for row in own:
            passage = "" if row.passage is None else row.passage.sealed() if is_sealed else row.passage.text
            rows[row.line] = book_id, passage, row.kind, row.name, row.value, FORMAT_VERSION
    return sheet_of(COLUMNS, rows)

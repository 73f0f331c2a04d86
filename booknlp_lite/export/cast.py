"""The cast that a run found, as a sheet to correct and give back with `--cast`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import pandas as pd

from booknlp_lite.book.cast import BookCast, CastRow
from booknlp_lite.collection.casts import remembered_casts
from booknlp_lite.collection.settings import recall
from booknlp_lite.errors import BadInput
from booknlp_lite.export.cast_evidence import CastEvidence, Person, ranges_of
from booknlp_lite.files.tables import check_table_path, write_table
from booknlp_lite.readers.cast_file import COLUMNS, FOR_THE_EYE, chapters_cell
from booknlp_lite.readers.edit_sheets import FORMAT_VERSION
from booknlp_lite.store import Snapshot

_FLAGS = {True: "yes", False: "no", None: ""}


def export_cast(out: str | Path, path: str | Path, *, book_ids: Sequence[str] | None = None) -> int:
    """Write the named characters and the narrators of each book. Returns how many rows that is.

    What a cast file in force says comes first, as it was given. For the others `gender` is left empty, so
    that it goes on following the pronouns until someone fills it in.
    """
    if Path(path).exists():
        raise BadInput(f"{path}: this file exists, and may hold your corrections. Choose another name.")
    check_table_path(path)
    tables = Snapshot(out)
    casts, rows = remembered_casts(tables.out, recall(tables.out).casts), []
    for book_id in tables.table("books", book_ids=book_ids, columns=["book_id"])["book_id"].to_pylist():
        evidence = CastEvidence(tables, book_id)
        for row, person in _cast(evidence, casts.get(book_id, BookCast(()))):
            first, *further = (_cells(book_id, row, line) for line in row.lines)
            rows += [first | (evidence.about(person) if person else {}), *further]
    sheet = pd.DataFrame(rows, columns=[*COLUMNS[:-1], *FOR_THE_EYE, COLUMNS[-1]])
    sheet = sheet.astype({"n_mentions": "Int64", "n_quotes": "Int64"})
    return write_table(sheet, path, encoding="utf-8-sig")  # Without the mark, Excel misreads accents.


def _cells(book_id: str, row: CastRow, line: CastRow) -> dict[str, Any]:
    return {
        "book_id": book_id,
        "name": row.name,
        # An imported name can hold either mark.
        "aliases": "; ".join(" ".join(a.replace(",", " ").replace(";", " ").split()) for a in line.aliases),
        "gender": row.gender or "",
        "narrator": _FLAGS[line.is_narrator],
        "drop": "yes" * row.is_dropped,
        "chapters": chapters_cell(line.chapters or ()),
        "format_version": FORMAT_VERSION,
    }


def _cast(evidence: CastEvidence, given: BookCast) -> Iterator[tuple[CastRow, Person | None]]:
    people, taken = list(evidence.people), {row.name.casefold() for row in given.rows}
    listed = {evidence.key(alias) for row in given.rows for alias in _listed(row)}
    for row in given.rows:
        own = (p for p in people if p["is_corrected"] and p["name"] == row.name)
        person = max(own, key=lambda p: len({*p["aliases"]} & {*row.aliases}), default=None)
        if person:
            people.remove(person)
        more = [alias for alias in (person["aliases"] if person else ()) if evidence.key(alias) not in listed]
        yield _with_aliases(row, more), person
    n_bearers = Counter(key for person in people for key in set(map(evidence.key, person["aliases"])))
    says_who_narrates = any(line.is_narrator for row in given.rows for line in row.lines)
    for person in people:
        aliases = [alias for alias in person["aliases"] if evidence.key(alias) not in listed]
        narrates = person["is_narrator"] and not says_who_narrates
        if aliases or narrates or (person["is_named"] and not person["aliases"]):
            # Rows of one name would be read as one person.
            names = chain([person["name"]], (f"{person['name']} ({n})" for n in count(2)))
            taken.add((name := next(name for name in names if name.casefold() not in taken)).casefold())
            shared = [alias for alias in aliases if n_bearers[evidence.key(alias)] > 1]
            yield _found_row(evidence, person, name, aliases, shared, narrates), person


def _listed(row: CastRow) -> Iterable[str]:
    """A name that stands alone is an alias too."""
    return [alias for line in row.lines for alias in line.aliases] or [row.name]


def _with_aliases(row: CastRow, more: list[str]) -> CastRow:
    if not more:
        return row
    has_any = any(line.aliases for line in row.lines)
    limited = row.limited if has_any else tuple(replace(line, aliases=(row.name,)) for line in row.limited)
    own = row.aliases if has_any or row.chapters == () else (row.name,) * (not row.is_narrator)
    return replace(row, aliases=(*own, *more), chapters=None, limited=limited)


def _found_row(
    evidence: CastEvidence, person: Person, name: str, aliases: list[str], shared: list[str], narrates: bool
) -> CastRow:
    """In a collection, a name that another story has too holds only in this person's."""
    story, told = evidence.story_of(person), evidence.chapters_told_by(person)
    limited = []
    if shared and story:
        limited.append(CastRow(place="", name=name, aliases=tuple(shared), chapters=ranges_of(story)))
        aliases = [alias for alias in aliases if alias not in shared]
    if narrates and told:
        limited.append(CastRow(place="", name=name, is_narrator=True, chapters=ranges_of(told)))
    is_narrator = (narrates and not told) or None
    chapters = None if aliases or is_narrator or not limited else ()
    return CastRow(
        place="",
        name=name,
        aliases=tuple(aliases),
        is_narrator=is_narrator,
        chapters=chapters,
        limited=tuple(limited),
    )

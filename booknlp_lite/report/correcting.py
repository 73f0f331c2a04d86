"""What a book's page needs so that a reader can correct it. draft.js reads it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from booknlp_lite.book.cast import BookCast, CastRow
from booknlp_lite.book.corrections import NOBODY
from booknlp_lite.collection.casts import remembered_casts
from booknlp_lite.collection.corrections import Corrections, remembered_corrections
from booknlp_lite.collection.settings import recall
from booknlp_lite.report.review import Item, Tables, review_items

_N_QUESTIONS = 100
_FLAGS = {True: "yes", False: "no", None: ""}


@dataclass(frozen=True, slots=True)
class InForce:
    """What readers have already said of the books in `out`."""

    out: Path
    casts: dict[str, BookCast]
    corrections: Corrections

    @classmethod
    def of(cls, out: Path) -> "InForce":
        settings = recall(out)
        return cls(
            out, remembered_casts(out, settings.casts), remembered_corrections(out, settings.corrections)
        )


def why_not_corrigible(book: Mapping[str, Any]) -> str | None:
    if book["is_text_free"]:
        return (
            "This page cannot correct the book: a correction quotes its passage, and text-free tables hold "
            "none of the wording. Make a report from tables that keep the text, and give its sheets to both "
            "folders."
        )
    if book["source_format"] == "booknlp":
        return (
            "This page cannot correct the book: its tables were imported from BookNLP, and corrections are "
            "applied as a book is annotated. Annotate its text with booknlp-lite run."
        )
    return None if book["n_tokens"] else "This book has no words to correct."


def editing_data(book: Mapping[str, Any], tables: Tables, in_force: InForce, folder: Path) -> dict[str, Any]:
    """`folder` is the page's."""
    book_id = book["book_id"]
    rows = in_force.casts.get(book_id, BookCast(())).rows
    given = list(zip(rows, _ids(rows, tables.characters), strict=True))
    ids = {row.name: who for row, who in reversed(given)}
    n_chapters = int(tables.sections["chapter_id"].to_numpy().max(initial=0)) + 1
    return {
        "book_id": book_id,
        "fingerprint": book["fingerprint"],
        "file_stem": folder.name.rpartition("-")[0].lower(),
        "out": _way(folder, in_force.out),
        "people": _people(tables, [who for _, who in given]),
        "narrators": tables.narrators(),
        "cast_in_force": [
            {
                "who": who,
                "aliases": line.aliases,
                "gender": row.gender,
                "narrator": _FLAGS[line.is_narrator],
                "drop": row.is_dropped,
                "chapters": line.chapters and list(filter(line.holds_in, range(n_chapters))),
            }
            for row, who in given
            for line in row.lines
        ],
        "corrections_in_force": [
            {"passage": row.passage.text, "kind": row.kind, "name": row.name, "who": ids.get(row.name)}
            for row in in_force.corrections.get(book_id, ())
            if row.passage
        ],
        "review": [_question(item) for item in islice(review_items(tables), _N_QUESTIONS)],
    }


def _way(page_folder: Path, out: Path) -> str | None:
    """As a relative address. On Windows there is none to another drive."""
    try:
        return "./" + quote(Path(os.path.relpath(out, page_folder)).as_posix(), errors="surrogateescape")
    except ValueError:
        return None


def _ids(rows: Sequence[CastRow], characters: pd.DataFrame) -> Iterator[int | str]:
    """Each row's `character_id`, or its name if the tables lack it, as they do the dropped."""
    called = defaultdict(list)
    for person in characters.to_dict("records"):
        called[person["name"]].append(person)
    for row in rows:
        # Of namesakes, it is the one whom a cast file made, and who has most of the row's aliases.
        fits = [(p["is_corrected"] is True, len({*p["aliases"]} & {*row.aliases})) for p in called[row.name]]
        if row.is_dropped or not fits:
            yield row.name
        else:
            yield called[row.name].pop(fits.index(max(fits)))["character_id"]


def _labels(names: list[str], given: list[int | str]) -> list[str]:
    """In a cast file, rows of one name are one person, so namesakes are numbered. The given come first."""
    taken = {NOBODY, *(who.casefold() for who in given if isinstance(who, str))}
    labels = {}
    for who in dict.fromkeys([*(who for who in given if isinstance(who, int)), *range(len(names))]):
        numbered = (f"{names[who]} ({n})" for n in count(2))
        labels[who] = next(label for label in chain([names[who]], numbered) if label.casefold() not in taken)
        taken.add(labels[who].casefold())
    return [labels[who] for who in range(len(names))]


def _aliases(tables: Tables) -> dict[int, list[str]]:
    """With another's name, such as a family's, where it is theirs more than once.

    A cast file that listed it for the other alone would take those uses from them.
    """
    aliases = {p["character_id"]: list(p["aliases"]) for p in tables.characters.to_dict("records")}
    mentions = tables.mentions[tables.mentions["is_corrected"].ne(True)].dropna(subset="character_id")
    uses = mentions[mentions["text"].isin({alias for own in aliases.values() for alias in own})]
    for (who, alias), n in Counter(zip(uses["character_id"].astype(int), uses["text"], strict=True)).items():
        if n > 1 and alias not in aliases[who]:
            aliases[who].append(alias)
    return aliases


def _people(tables: Tables, given: list[int | str]) -> list[dict[str, Any]]:
    story_of = tables.sections.groupby("chapter_id")["story_id"].first()
    stories = tables.of_section("story_id", tables.mentions["start_token"])
    # In a collection, a name holds only in the stories that its bearer is in.
    chapters = {
        who: story_of.index[story_of.isin(own)].tolist()
        for who, own in stories.groupby(tables.mentions["character_id"]).unique().items()
        if len(own) < story_of.nunique()
    }
    totals = Counter(tables.characters["name"].str.casefold())
    aliases = _aliases(tables)
    labels, people = _labels(tables.characters["name"].tolist(), given), []
    for person in tables.characters.to_dict("records"):
        name, who = person["name"], person["character_id"]
        is_described = not person["is_named"] and not person["is_narrator"] and who not in given
        people.append(
            {
                "label": labels[who],
                "is_namesake": totals[name.casefold()] > 1 or labels[who] != name,
                "aliases": aliases[who] or [name] * is_described,
                "gender": person["gender"],
                "is_named": person["is_named"],
                "is_narrator": person["is_narrator"],
                "chapters": chapters.get(who),
            }
        )
    return people


def _question(item: Item) -> dict[str, Any]:
    about = {"kind": item.kind, "start": item.start_token, "end": item.end_token, "n_rows": item.n_rows}
    return about | {"who": item.who, "others": item.others, "chapters": item.chapters}

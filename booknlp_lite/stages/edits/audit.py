"""What in a cast file had no effect."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.book.cast import CastRow
from booknlp_lite.stages.cast.given import GivenCast
from booknlp_lite.stages.edits.narrating import own_pronouns
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis


class AuditCast(BookStage):
    """It looks at the settled cast, so that it says what the tables will show."""

    requires = frozenset({Layer.CAST})

    def run(self, book: Analysis) -> Analysis:
        if not (book.given_cast and book.given_cast.rows):
            return book
        settled = {c.row: i for i, c in enumerate(book.cast) if c.row is not None}
        idle = _idle_aliases(book)
        notes = (
            f"{line.place}: {note}."
            for i, row in enumerate(book.given_cast.rows)
            for line in row.lines
            for note in _notes(book, row, line, settled.get(i), idle.get((i, line.place), []))
        )
        return replace(book, unapplied=(*dict.fromkeys(notes), *book.unapplied))


def _idle_aliases(book: Analysis) -> dict[tuple[int, str], list[str]]:
    """By row and line."""
    given = GivenCast(book.given_cast, book.discourse.tokens)
    idle: dict[tuple[int, str], list[str]] = {}
    uses = [(own, chapter) for _, _, own, chapter in given.name_uses(book.names, book.discourse)]
    uses += [(own, chapter) for _, own, chapter in given.description_uses(book.discourse, book.names.of_node)]
    used = {
        id(a)
        for own, chapter in uses
        for a in own
        if a.line.holds_in(chapter) or a.line.is_narrator is not None
    }
    # "Poor Tom" beside "Tom" does no harm.
    names = {(a.row, a.line.place, a.name) for a in given.aliases if id(a) in used and a.name}
    for alias in filter(given.must_be_in_the_book, given.aliases):
        if id(alias) not in used and (alias.row, alias.line.place, alias.name) not in names:
            idle.setdefault((alias.row, alias.line.place), []).append(alias.text)
    return idle


def _notes(
    book: Analysis, row: CastRow, line: CastRow, character: int | None, idle: list[str]
) -> Iterator[str]:
    where, last = "this book" if line.chapters is None else "those chapters", len(book.story) - 1
    if beyond := [first for first, _ in line.chapters or () if first > last]:
        yield f"there is no chapter {beyond[0]}. The `sections` table numbers them from 0 to {last}"
    elif idle:
        yield f"no one is called {' or '.join(map(repr, idle))} in {where}"
    elif character is None and not row.is_dropped and line is row.lines[0]:
        yield f"no mention or quote went to {row.name!r}. Give them an alias of their own, or chapters"
    elif character is not None and line.is_narrator and not _narrates(book, character, line):
        advice = "" if line.chapters else ". If they do, say where, under `chapters`"
        yield f"{row.name!r} was found to narrate nothing in {where}{advice}"
    if (
        character is not None
        and not row.gender
        and line.found_gender not in (None, book.cast[character].gender)
    ):
        yield (
            f"found_gender is not read, and the gender of {row.name!r} is {book.cast[character].gender}. "
            "To set it, fill in `gender`"
        )


def _narrates(book: Analysis, character: int, line: CastRow) -> bool:
    discourse, own = book.discourse, own_pronouns(book.discourse)
    starts = np.append(
        discourse.graph.start_token[own[book.anchor[own] == character]],
        discourse.segments.told[book.tellers.best == character, 0],
    )
    return any(map(line.holds_in, np.unique(discourse.tokens.chapter_id[starts]).tolist()))

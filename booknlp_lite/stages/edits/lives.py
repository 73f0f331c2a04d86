"""The ties and occupations that corrections give. Of two about one thing, the later holds."""

from collections.abc import Container, Iterator
from itertools import repeat
from typing import NamedTuple

from booknlp_lite.book.corrections import NO_OCCUPATION, Correction
from booknlp_lite.book.schema import RELATIONS
from booknlp_lite.stages.edits.locating import Unapplied
from booknlp_lite.stages.edits.naming import Roll
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.lives import Occupation, Tie


class GivenTies(NamedTuple):
    pairs: dict[frozenset[int], Tie | None]  # None for two who are unrelated.
    unapplied: list[str]


def given_ties(book: Analysis) -> GivenTies:
    given = GivenTies({}, [])
    for correction, roll in _of_kinds(book, (*RELATIONS, "unrelated")):
        try:
            one, other = (_character(book, roll, name) for name in (correction.name, correction.value))
            if one == other:
                raise Unapplied(f"both names are {book.cast[one].name}'s. A cast file can part them")
        except Unapplied as reason:
            given.unapplied.append(f"{correction.place}: {reason}.")
            continue
        is_tie = correction.kind in RELATIONS
        tie = Tie(one, RELATIONS.index(correction.kind), other, confidence=1, token=-1) if is_tie else None
        given.pairs[frozenset((one, other))] = tie
    return given


def given_occupations(book: Analysis) -> tuple[dict[int, Occupation | None], list[str]]:
    """By character; and what had no effect."""
    given: dict[int, Occupation | None] = {}
    unapplied = []
    for correction, roll in _of_kinds(book, ("occupation",)):
        has_one = correction.value.casefold() not in NO_OCCUPATION
        try:
            who = _character(book, roll, correction.name)
            given[who] = Occupation(correction.value, confidence=1, token=-1) if has_one else None
        except Unapplied as reason:
            unapplied.append(f"{correction.place}: {reason}.")
    return given, unapplied


def _of_kinds(book: Analysis, kinds: Container[str]) -> Iterator[tuple[Correction, Roll]]:
    """Each with the roll, which is made only if there are any."""
    corrections = [c for c in (book.given_cast.corrections if book.given_cast else ()) if c.kind in kinds]
    return zip(corrections, repeat(Roll(book))) if corrections else iter(())


def _character(book: Analysis, roll: Roll, name: str) -> int:
    """The cast is settled, so the name in `characters` comes first, and nobody can be added."""
    named = [i for i, character in enumerate(book.cast) if character.name.casefold() == name.casefold()]
    if len(named) > 1:
        raise Unapplied(f"{len(named)} characters are called {name!r}. A cast file can tell them apart")
    who = named[0] if named else roll.character(name)
    if not 0 <= who < len(book.cast):
        raise Unapplied(f"{name!r} is not in the cast. Someone new needs a cast file's row")
    return who

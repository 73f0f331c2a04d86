"""The cast: as the pipeline finds it, and as a user gives it."""

import hashlib
from dataclasses import dataclass

from booknlp_lite.book.corrections import Correction


@dataclass(frozen=True, slots=True, kw_only=True)
class Character:
    name: str = ""  # This, the aliases and the gender are filled in when the cast is settled.
    aliases: tuple[str, ...] = ()
    gender: str = "unknown"
    is_she: float = 0.5  # A probability.
    doubt: float = 0  # The chance that a good part of their names is in the wrong place.
    misplaced: float = 0  # The expected share of their mentions that is someone else's, for that reason.
    seems_to_narrate: float = 0  # Where they are named, the mean chance that "I" is they.
    is_named: bool = True
    is_narrator: bool = False
    is_alluded: bool = False
    is_given: bool = False  # Listed in a cast file, so kept however little they appear.
    has_given_gender: bool = False
    is_dropped: bool = False  # By a cast file. They still draw their mentions, so that no one else gets them.


@dataclass(frozen=True, slots=True, kw_only=True)
class CastRow:
    """One line of a cast file. None leaves the choice to the pipeline."""

    place: str  # The file and line, for messages.
    name: str
    aliases: tuple[str, ...] = ()
    gender: str | None = None
    is_narrator: bool | None = None
    is_dropped: bool = False


@dataclass(frozen=True, slots=True)
class BookCast:
    """All that a reader has said of one book."""

    rows: tuple[CastRow, ...]
    corrections: tuple[Correction, ...] = ()  # Oldest first.

    @property
    def digest(self) -> str:
        """Unchanged when the rows only move in the file, so that other books are not run again."""
        said = [(r.name, r.aliases, r.gender, r.is_narrator, r.is_dropped) for r in self.rows]
        return hashlib.sha256(repr([*said, *(c.said for c in self.corrections)]).encode()).hexdigest()

"""The cast: as the pipeline finds it, and as a user gives it."""

import hashlib
from dataclasses import dataclass

from booknlp_lite.book.corrections import Correction

Chapters = tuple[tuple[int, int], ...]  # Ranges of `chapter_id`, each with its first and its last.
LAST_CHAPTER = 10**9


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
    row: int | None = None  # Of `BookCast.rows`.
    has_given_gender: bool = False
    is_dropped: bool = False  # By a cast file. They still draw their mentions, so that no one else gets them.


@dataclass(frozen=True, slots=True, kw_only=True)
class CastRow:
    """One character of a cast file. None leaves the choice to the pipeline."""

    place: str  # The file and line, for messages.
    name: str
    aliases: tuple[str, ...] = ()
    gender: str | None = None
    is_narrator: bool | None = None
    is_dropped: bool = False
    # Where the aliases and the narrator's mark hold. None is everywhere. A character's own row holds
    # everywhere or, if each of their lines has chapters, nowhere.
    chapters: Chapters | None = None
    limited: tuple["CastRow", ...] = ()  # Their lines that have chapters.
    found_gender: str | None = None  # As `export cast` wrote it, or as it was changed by mistake.

    @property
    def lines(self) -> tuple["CastRow", ...]:
        return self.limited if self.chapters == () else (self, *self.limited)

    def holds_in(self, chapter: int) -> bool:
        return self.chapters is None or any(first <= chapter <= last for first, last in self.chapters)

    @property
    def said(self) -> tuple[object, ...]:
        """All that it says, wherever it stands."""
        own = self.name, self.aliases, self.gender, self.is_narrator, self.is_dropped, self.chapters
        return *own, self.found_gender, [line.said for line in self.limited]


@dataclass(frozen=True, slots=True)
class BookCast:
    """All that a reader has said of one book."""

    rows: tuple[CastRow, ...]
    corrections: tuple[Correction, ...] = ()  # Oldest first.

    @property
    def digest(self) -> str:
        """Unchanged when the rows only move in the file, so that other books are not run again."""
        said = [row.said for row in self.rows], [correction.said for correction in self.corrections]
        return hashlib.sha256(repr(said).encode()).hexdigest()

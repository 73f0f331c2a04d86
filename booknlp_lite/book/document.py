"""A book as the readers hand it to the pipeline."""

from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of a document's text, in code points."""

    start_char: int
    end_char: int  # Exclusive, like every end in the project.


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """One whole text. A blank line in it ends a paragraph; a single line break is a space.

    A text with no blank lines to speak of has one paragraph to a line.
    """

    book_id: str
    text: str  # Every offset in the tables indexes this. For a plain-text file, the file decoded, unchanged.
    left_out: tuple[Span, ...] = ()  # Not the work, so given no tokens. In order, never overlapping.
    chapter_starts: tuple[int, ...] | None = None  # From markup; None lets the tokenizer find headings.
    headings: tuple[Span, ...] = ()  # The paragraphs that markup calls headings, in order.
    page_starts: tuple[tuple[int, int], ...] = ()  # (start_char, page number) for scans, in order.

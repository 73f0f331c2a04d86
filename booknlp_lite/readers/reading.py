"""What a reader returns: the document, what its source says about it, and what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from booknlp_lite.book.document import Document, Span

PARAGRAPH_BREAK = "\n\n"


@dataclass(frozen=True, slots=True, kw_only=True)
class About:
    """What the source says about a book. Nothing here is guessed: what it does not say is None."""

    title: str | None = None
    author: str | None = None
    year: int | None = None  # Of the first edition or the printing scanned, never of an ebook's release.
    author_gender: str | None = None  # "woman", "man" or "other".
    source_format: str | None = None  # As docs/inputs.md lists them.
    source_id: str | None = None  # Several files can share one.
    record_id: str | None = None  # Shared by the volumes and copies of one work. No leading zeros.
    volume: str | None = None  # As the catalogue has it: "v.2", "1".
    is_fiction: bool | None = None
    ocr_quality: float | None = None  # From 0 to 1, for scans.


class Omission(NamedTuple):
    """Something in the source that is not the work."""

    start_char: int  # Where it stands in the document's text, or would have stood.
    reason: str  # "licence", "front matter", "running head", ...
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    document: Document
    about: About = About()
    omissions: tuple[Omission, ...] = ()  # In order. For plain text, these are `document.left_out`.
    warnings: tuple[str, ...] = ()  # Sentences on what may have been read wrongly.

    def work_text(self) -> str:
        """The text that gets tokens: the document's, less its `left_out` spans."""
        text = self.document.text
        edges = [0, *(edge for span in self.document.left_out for edge in span), len(text)]
        return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def join_volumes(readings: Sequence[Reading], book_id: str) -> Reading:
    """The volumes of one work, in the order given, as one book. Each volume keeps its own page numbers."""
    left_out: list[Span] = []
    chapter_starts: list[int] = []
    headings: list[Span] = []
    page_starts: list[tuple[int, int]] = []
    omissions: list[Omission] = []
    offset = 0
    for reading in readings:
        volume = reading.document
        left_out += (Span(start + offset, end + offset) for start, end in volume.left_out)
        chapter_starts += (start + offset for start in volume.chapter_starts or ())
        headings += (Span(start + offset, end + offset) for start, end in volume.headings)
        page_starts += ((start + offset, page) for start, page in volume.page_starts)
        omissions += (o._replace(start_char=o.start_char + offset) for o in reading.omissions)
        offset += len(volume.text) + len(PARAGRAPH_BREAK)
    all_marked = all(reading.document.chapter_starts is not None for reading in readings)
    document = Document(
        book_id=book_id,
        text=PARAGRAPH_BREAK.join(reading.document.text for reading in readings),
        left_out=tuple(left_out),
        chapter_starts=tuple(chapter_starts) if all_marked else None,
        headings=tuple(headings),
        page_starts=tuple(page_starts),
    )
    about = replace(readings[0].about, volume=None, ocr_quality=_mean_ocr_quality(readings))
    warnings = tuple(warning for reading in readings for warning in reading.warnings)
    return Reading(document=document, about=about, omissions=tuple(omissions), warnings=warnings)


def _mean_ocr_quality(readings: Sequence[Reading]) -> float | None:
    scans = [(q, len(r.document.text)) for r in readings if (q := r.about.ocr_quality) is not None]
    return sum(q * length for q, length in scans) / sum(length for _, length in scans) if scans else None

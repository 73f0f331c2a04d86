"""From a tree of elements to paragraphs of text. Each format says only what role an element has."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from booknlp_lite.book.document import Document
from booknlp_lite.readers.markup.trees import Element, text_of
from booknlp_lite.readers.reading import PARAGRAPH_BREAK, About, Omission, Reading

# Typesetters' invisible joiners and soft hyphens would split words; their quotation dash is a dash.
_TYPOGRAPHY = str.maketrans({"\u2060": "", "\ufeff": "", "\u200b": "", "\u00ad": "", "\u2015": "—"})
_LONGEST_VERSE = 100  # Code points in a line.
_NOTE_MARK = re.compile(r"[\[({]?(?:\d{1,4}|[*†‡§]+)[\])}]?|\[\w\]")


class Role(Enum):
    INLINE = auto()  # Adds no space: a page break can fall inside a word.
    PARAGRAPH = auto()
    HEADING = auto()  # A paragraph that starts a chapter, unless it follows another heading.
    SUBHEADING = auto()  # Part of the chapter's heading, if there is one, but starts nothing.
    CHAPTER = auto()
    LINE = auto()
    BREAK = auto()
    CELL = auto()
    PREFORMATTED = auto()
    UNSEEN = auto()  # Never shown to a reader, so not worth recording.


class LeftOut(NamedTuple):
    reason: str


def is_note_mark(element: Element) -> bool:
    return _NOTE_MARK.fullmatch(text_of(element)) is not None


class Extraction:
    def __init__(self, role_of: Callable[[Element], Role | LeftOut]) -> None:
        self._role_of = role_of
        self._paragraphs: list[str] = []
        self._length = 0  # Where the next paragraph will start.
        self._pieces: list[str] = []
        self._chapter_starts: list[int] = []
        self._omissions: list[Omission] = []
        self._in_heading = False
        self._chapter_has_text = True

    def add(self, element: Element, keep_lines: bool = False) -> None:
        role = self._role_of(element)
        if isinstance(role, LeftOut):
            self.leave_out(element, role.reason)
        elif role is Role.BREAK:
            self._pieces.append("\n")
        elif role in (Role.INLINE, Role.CELL):
            self._add_content(element, keep_lines)
            self._pieces.append(" " if role is Role.CELL else "")
        elif role is Role.LINE:
            self._end_line()
            self._add_content(element, keep_lines)
            self._end_line()
        elif role is not Role.UNSEEN:
            self._add_block(element, role, keep_lines or role is Role.PREFORMATTED)

    def leave_out(self, element: Element, reason: str) -> None:
        if text := text_of(element):
            self._omissions.append(Omission(self._length, reason, text))

    def reading(self, book_id: str, about: About) -> Reading:
        self._end_paragraph()
        text = PARAGRAPH_BREAK.join(self._paragraphs)
        starts = tuple(start for start in self._chapter_starts if start < len(text))
        # One heading is only the title: the chapters, if any, are not marked up as such.
        document = Document(book_id=book_id, text=text, chapter_starts=starts if len(starts) > 1 else None)
        omissions = tuple(o._replace(start_char=min(o.start_char, len(text))) for o in self._omissions)
        return Reading(document=document, about=about, omissions=omissions)

    def _add_block(self, element: Element, role: Role, keep_lines: bool) -> None:
        self._end_paragraph()
        if role in (Role.HEADING, Role.CHAPTER) and self._chapter_has_text:
            self._chapter_starts.append(self._length)
            self._chapter_has_text = False
        was_in_heading = self._in_heading
        self._in_heading = was_in_heading or role in (Role.HEADING, Role.SUBHEADING)
        self._add_content(element, keep_lines)
        self._end_paragraph()
        self._in_heading = was_in_heading

    def _add_content(self, element: Element, keep_lines: bool) -> None:
        self._add_text(element.text, keep_lines)
        for child in element:
            self.add(child, keep_lines)
            self._add_text(child.tail, keep_lines)

    def _add_text(self, text: str | None, keep_lines: bool) -> None:
        if text:
            self._pieces.append(text if keep_lines else text.replace("\n", " "))

    def _end_line(self) -> None:
        while self._pieces and not self._pieces[-1].strip():
            self._pieces.pop()
        self._pieces.append("\n")

    def _end_paragraph(self) -> None:
        lines = "".join(self._pieces).translate(_TYPOGRAPHY).split("\n")
        self._pieces.clear()
        # Two line breaks end a paragraph, in old HTML as in preformatted text.
        for paragraph in re.split("\n\n+", "\n".join(" ".join(line.split()) for line in lines).strip()):
            if paragraph:
                self._paragraphs.append(paragraph)
                self._length += len(paragraph) + len(PARAGRAPH_BREAK)
                self._chapter_has_text = self._chapter_has_text or not self._in_heading


def join_verse(reading: Reading) -> Reading:
    """In unwrapped text a line break would end a paragraph, and with it a speech that is in verse.

    Between longer lines it stays, since some pages part their paragraphs with a single `<br>`.
    """
    text = PARAGRAPH_BREAK.join(
        paragraph.replace("\n", " ") if max(map(len, paragraph.split("\n"))) <= _LONGEST_VERSE else paragraph
        for paragraph in reading.document.text.split(PARAGRAPH_BREAK)
    )
    return replace(reading, document=replace(reading.document, text=text))


def cut_left_out(reading: Reading) -> Reading:
    """Extracted text need not match any file, so what is not the work can really go."""
    document = reading.document
    spans = document.left_out
    n_cut = [0, *accumulate(end - start for start, end in spans)]
    kept = reading.work_text()
    text = kept.strip()
    n_leading = len(kept) - len(kept.lstrip())

    def moved(position: int) -> int:
        n_spans = bisect_right(spans, position, key=lambda span: span.start_char)
        position = max(position, spans[n_spans - 1].end_char) if n_spans else position
        return min(max(position - n_cut[n_spans] - n_leading, 0), len(text))

    starts = sorted({moved(start) for start in document.chapter_starts or ()} - {len(text)})
    return Reading(
        document=replace(
            document, text=text, left_out=(), chapter_starts=tuple(starts) if starts[1:] else None
        ),
        about=reading.about,
        omissions=tuple(o._replace(start_char=moved(o.start_char)) for o in reading.omissions),
    )

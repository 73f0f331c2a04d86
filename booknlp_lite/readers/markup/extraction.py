"""From a tree of elements to paragraphs of text. Each format says only what role an element has."""

import re
from collections.abc import Callable, Container, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from booknlp_lite.book.document import Document, Span
from booknlp_lite.readers.markup.trees import Element, text_of
from booknlp_lite.readers.reading import PARAGRAPH_BREAK, About, Omission, Reading
from booknlp_lite.readers.words import Vocabulary

# Typesetters' invisible joiners and soft hyphens would split words; their quotation dash is a dash.
_TYPOGRAPHY = str.maketrans({"\u2060": "", "\ufeff": "", "\u200b": "", "\u00ad": "", "\u2015": "—"})
_NOTE_MARK = re.compile(r"[\[({]?(?:\d{1,4}|[*†‡§]+)[\])}]?|\[\w\]")
_JOINT = "\0"  # Stands for a break inside a word. No parser lets it into a text.
_BROKEN_WORD = re.compile(r"\b(\w{1,40})([-‐¬]?)\s?\0[\s\0]*(?=(\w*))")
_ENDS_SENTENCE = re.compile(r"[.!?…][\"”'’」»]?$|[—-][\"”]$")


class Role(Enum):
    INLINE = auto()  # Adds no space: a page break can fall inside a word.
    PARAGRAPH = auto()
    HEADING = auto()  # A paragraph that starts a chapter, unless it follows another heading.
    SUBHEADING = auto()  # Part of the chapter's heading, if there is one, but starts nothing.
    CHAPTER = auto()
    LINE = auto()
    LINE_END = auto()  # The printer's, so a hyphen before it may not be the author's.
    BREAK = auto()
    IN_WORD = auto()  # The end of a line or a page, inside a word.
    INITIAL = auto()  # A picture of a letter, which its `alt` spells.
    CELL = auto()
    PREFORMATTED = auto()
    UNSEEN = auto()  # Never shown to a reader, so not worth recording.


class LeftOut(NamedTuple):
    reason: str


def is_note_mark(element: Element) -> bool:
    return len(element) < 3 and _NOTE_MARK.fullmatch(text_of(element)) is not None


class Extraction:
    """`roots` are all the trees that will be added, whose spelling says which hyphens are the author's."""

    def __init__(self, role_of: Callable[[Element], Role | LeftOut], roots: Sequence[Element]) -> None:
        self._role_of, self._roots = role_of, roots
        self._paragraphs: list[str] = []
        self.length = 0  # Where the next paragraph will start.
        self._pieces: list[str] = []
        self._chapter_starts: list[int] = []
        self._headings: list[Span] = []
        self._omissions: list[Omission] = []
        self._initial = ""
        self._in_heading = self._has_breaks = False
        self._chapter_has_text = True
        self.wanted: Container[Element] = ()
        self.starts: dict[Element, int] = {}  # Of the paragraph that each of `wanted` starts or stands in.

    def add(self, element: Element, keep_lines: bool = False) -> None:
        role = self._role_of(element)
        if element in self.wanted:
            self.starts[element] = self.length
        if isinstance(role, LeftOut):
            self.leave_out(element, role.reason)
        elif role is Role.BREAK:
            self._pieces.append("\n")
            self._has_breaks = True
        elif role is Role.IN_WORD:
            self._pieces.append(_JOINT)
        elif role is Role.INITIAL:
            self._initial = element.get("alt").strip()
        elif role in (Role.INLINE, Role.CELL):
            self._add_content(element, keep_lines)
            self._pieces.append(" " if role is Role.CELL else "")
        elif role is Role.LINE_END:
            self._end_line(may_be_in_word=True)
        elif role is Role.LINE:
            self._end_line()
            self._add_content(element, keep_lines)
            self._end_line()
        elif role is not Role.UNSEEN:
            self._add_block(element, role, keep_lines or role is Role.PREFORMATTED)

    def leave_out(self, element: Element, reason: str) -> None:
        if text := text_of(element):
            self._omissions.append(Omission(self.length, reason, text))

    def reading(self, book_id: str, about: About) -> Reading:
        self._end_paragraph()
        text = PARAGRAPH_BREAK.join(self._paragraphs)
        starts = tuple(start for start in self._chapter_starts if start < len(text))
        document = Document(
            book_id=book_id,
            text=text,
            # One heading is only the title: the chapters, if any, are not marked up as such.
            chapter_starts=starts if len(starts) > 1 else None,
            headings=tuple(self._headings),
        )
        omissions = tuple(o._replace(start_char=min(o.start_char, len(text))) for o in self._omissions)
        return Reading(document=document, about=about, omissions=omissions)

    def _add_block(self, element: Element, role: Role, keep_lines: bool) -> None:
        self._end_paragraph()
        if element in self.wanted:
            self.starts[element] = self.length
        if role in (Role.HEADING, Role.CHAPTER) and self._chapter_has_text:
            self._chapter_starts.append(self.length)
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
        if text and self._initial and text.strip():
            # The text may have the letter too, and a picture's label may be one letter.
            lacks_it = re.match(r"\s*(?:[a-z'’]|[A-Z]{2})", text) and text.lstrip()[0] != self._initial[-1]
            is_word = self._initial[-1] in "AIO" and text[0] == " "
            text, self._initial = self._initial + " " * is_word + text.lstrip() if lacks_it else text, ""
        if text:
            self._pieces.append(text if keep_lines else text.replace("\n", " "))

    def _end_line(self, *, may_be_in_word: bool = False) -> None:
        while self._pieces and not self._pieces[-1].strip():
            self._pieces.pop()
        last = self._pieces[-1].rstrip()[-2:] if self._pieces else ""
        self._pieces.append(_JOINT if may_be_in_word and re.fullmatch(r"\w?[-‐¬\0]", last) else "\n")

    def _end_paragraph(self) -> None:
        lines = "".join(self._pieces).translate(_TYPOGRAPHY).split("\n")
        self._pieces.clear()
        text = "\n".join(" ".join(line.split()) for line in lines).strip()
        if _JOINT in text:
            text = _BROKEN_WORD.sub(self._mended, text)
            text = re.sub(r" ?\0[\0 ]*", " ", text).strip()
        # Two line breaks end a paragraph, in old HTML as in preformatted text.
        for block in re.split("\n\n+", text):
            is_prose = self._has_breaks and not self._in_heading and _are_paragraphs(block.split("\n"))
            for paragraph in filter(None, block.split("\n") if is_prose else [block]):
                if self._in_heading:
                    self._headings.append(Span(self.length, self.length + len(paragraph)))
                self._paragraphs.append(paragraph)
                self.length += len(paragraph) + len(PARAGRAPH_BREAK)
                self._chapter_has_text = self._chapter_has_text or not self._in_heading
        self._has_breaks = False

    def _mended(self, broken: re.Match[str]) -> str:
        left, hyphen, right = broken.groups()
        return left + ("-" if hyphen and (not right or self._vocabulary.is_compound(left, right)) else "")

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(text for root in self._roots for text in root.itertext())


def _are_paragraphs(lines: list[str]) -> bool:
    """Some pages part paragraphs with one `<br>`. Verse and wrapped prose seldom end a sentence there."""
    if any(line.count("“") < line.count("”") or (line.count('"') % 2 and line[0] != '"') for line in lines):
        return False  # A speech runs over several lines.
    n_ends = sum(_ENDS_SENTENCE.search(line) is not None for line in lines[:-1])
    if len(lines) == 2:
        return n_ends == 1 and (lines[0][-1] in '"”’' or lines[1][0] in '"“‘')
    return (
        len(lines) > 2 and n_ends >= 2 / 3 * (len(lines) - 1) and not any(line[0].islower() for line in lines)
    )

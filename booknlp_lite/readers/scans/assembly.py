"""Pages into paragraphs, with a note of where each page and chapter starts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from booknlp_lite.book.document import Document
from booknlp_lite.readers.reading import PARAGRAPH_BREAK, About, Omission, Reading
from booknlp_lite.readers.scans.body import keep_body
from booknlp_lite.readers.scans.mending import close_up, mend_words
from booknlp_lite.readers.scans.page import Page, is_heading
from booknlp_lite.readers.words import ocr_quality

_ENDS_SENTENCE = re.compile(r"[.!?:—][ \"”'’)]*$")
_ENDS_SPEECH = re.compile(r"[.!?—] ?[\"”]$")
_SHORT_LINE = 0.75  # Of a full one. Justified lines vary by about a tenth in their number of letters.


@dataclass(slots=True)
class _Paragraph:
    starts_chapter: bool
    lines: list[str] = field(default_factory=list)
    n_marks: int = 0  # Characters other than spaces, which mending leaves as they are.
    pages: list[tuple[int, int]] = field(default_factory=list)  # (marks before it, place in the volume)


def assemble(pages: list[Page], book_id: str, about: About) -> Reading:
    """From pages that have lost their furniture."""
    keep_body(pages)
    mend_words(pages)
    texts: list[str] = []
    chapter_starts: list[int] = []
    page_starts: dict[int, int] = {}
    length = 0
    for paragraph in _paragraphs(pages):
        texts.append(close_up(" ".join(paragraph.lines)))
        if paragraph.starts_chapter:
            chapter_starts.append(length)
        marks = (place for place, c in enumerate(texts[-1]) if c != " ")
        n_passed = 0
        for n_marks, place in paragraph.pages:
            page_starts[place] = length + next(islice(marks, n_marks - n_passed, None))
            n_passed = n_marks + 1
        length += len(texts[-1]) + len(PARAGRAPH_BREAK)
    text = PARAGRAPH_BREAK.join(texts)
    document = Document(
        book_id=book_id,
        text=text,
        chapter_starts=tuple(chapter_starts) or None,
        page_starts=tuple((start, pages[place].number) for place, start in page_starts.items()),
    )
    omissions: list[Omission] = []
    start = len(text)
    for place in reversed(range(len(pages))):
        start = page_starts.get(place, start)
        omissions += (Omission(start, *left_out) for left_out in reversed(pages[place].left_out))
    about = replace(about, ocr_quality=round(ocr_quality(text), 4))
    return Reading(document=document, about=about, omissions=tuple(reversed(omissions)))


def _paragraphs(pages: list[Page]) -> Iterator[_Paragraph]:
    widths = sorted(len(line) for page in pages for line in page.lines if line)
    width = widths[len(widths) * 3 // 4] if widths else 0
    has_gaps = sum(page.lines.count("") for page in pages) > len(pages) / 2
    has_named_chapters = any(is_heading(line) and " " in line for page in pages for line in page.lines)
    paragraph = _Paragraph(False)
    after_heading = after_gap = False
    for place, page in enumerate(pages):
        is_top = True
        for line in page.lines:
            if not line.strip():
                after_gap = after_gap or not line
                continue
            # Where chapters are named as such, a bare numeral or a title is a section's.
            if has_named_chapters:
                heads_chapter = is_heading(line) and " " in line
            else:
                heads_chapter = is_heading(line) or (is_top and page.opens_chapter)
            last = paragraph.lines[-1] if paragraph.lines else ""
            # With no gaps to go by, a line is short if the next word would have fitted on it.
            is_short = len(last) < (_SHORT_LINE * width if has_gaps else width - len(line.split()[0]) - 1)
            if not last or heads_chapter or after_heading or _parts(last, line, after_gap, is_short):
                if last:
                    yield paragraph
                paragraph = _Paragraph(heads_chapter and not after_heading)
            if is_top:
                paragraph.pages.append((paragraph.n_marks, place))
            paragraph.lines.append(line)
            paragraph.n_marks += len(line) - line.count(" ")
            after_heading, after_gap, is_top = heads_chapter, False, False
    if paragraph.lines:
        yield paragraph


def _parts(last: str, line: str, after_gap: bool, is_short: bool) -> bool:
    """Whether a paragraph ends between these lines. A page end is no sign, and some scans have no gaps."""
    ends_sentence = _ENDS_SENTENCE.search(last) is not None
    if line[0].islower():
        return False
    if after_gap or last.isupper():
        return True
    opens_speech = line[0] in '"“'
    return ends_sentence and (is_short or (opens_speech and _ENDS_SPEECH.search(last) is not None))

"""Where each chapter, story, letter or entry starts, and how much of its opening is its heading."""

from itertools import pairwise
from statistics import mode

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.headings import DIVISIONS
from booknlp_lite.book.text import Bools, Ints, Tokens, covering, starts_run
from booknlp_lite.stages.segment.numbered import numbered_headings
from booknlp_lite.stages.segment.paragraphs import Paragraph, paragraphs_of
from booknlp_lite.stages.segment.titles import titled_headings

_MOST_LINES = 6  # Paragraphs in one heading: a volume, a book and a chapter, each with a title.


def chapter_starts(document: Document, spans: Ints, starts_paragraph: Bools) -> Bools:
    starts = np.zeros(len(spans), bool)
    marked = np.searchsorted(spans[:, 0], np.array(document.chapter_starts or (), int))
    starts[marked[marked < len(spans)]] = True
    if document.page_starts and starts.any():  # What is left of a scan's running heads looks like headings.
        return starts
    paragraphs = paragraphs_of(document.text, spans, starts_paragraph | starts)
    known = [place for place, paragraph in enumerate(paragraphs) if starts[paragraph.start_token]]
    numbered = [heading.place for heading in numbered_headings(paragraphs)]
    if len(numbered) > 2 * len(known):  # Markup may give only the title and the parts.
        known = sorted({*known, *numbered})
    previous = None
    for place in sorted({*known, *titled_headings(paragraphs, known)}):
        starts[paragraphs[place].start_token] = not _is_one_heading(paragraphs, previous, place)
        previous = place
    return starts


def _is_one_heading(paragraphs: list[Paragraph], previous: int | None, place: int) -> bool:
    """ "BOOK II" straight above "CHAPTER I" opens one chapter, not two. So does a title above the first."""
    if previous is None:
        return place < _MOST_LINES and not any(p.is_prose for p in paragraphs[:place])
    above, below = paragraphs[previous].numbering, paragraphs[place].numbering
    if place - previous >= _MOST_LINES or (above and below and above.word == below.word):
        return False
    between = paragraphs[previous + bool(above) : place]
    # A part's title can be a sentence, or an epigraph can follow it.
    is_part = above and below and below.number == 1 and len(between) < 3 and all(p.line for p in between)
    return bool(is_part) or not any(paragraph.is_prose for paragraph in between)


def heading_ranges(document: Document, tokens: Tokens) -> Ints:
    """(n_chapters, 2) token ranges."""
    spans = np.column_stack([tokens.start_char, tokens.end_char])
    paragraphs = paragraphs_of(document.text, spans, tokens.starts_paragraph)
    start_chars = tokens.start_char[tokens.starts_paragraph]
    is_marked = covering(np.array(document.headings, int).reshape(-1, 2), start_chars) >= 0
    edges = [*tokens.paragraph_id[starts_run(tokens.chapter_id)].tolist(), len(paragraphs)]
    usual_breaks = mode([paragraph.n_breaks for paragraph in paragraphs] or [0])
    sure, likely = [], []
    for first, stop in pairwise(edges):
        opening = paragraphs[first : min(stop, first + _MOST_LINES + 1)]
        n_sure = _count_heading_lines(opening, is_marked[first:stop].tolist())
        sure.append(n_sure)
        likely.append(n_sure + _may_be_title(opening, n_sure, usual_breaks))
    # "Silence." can open a chapter. It is a title only if most chapters have such a line.
    counts = likely if sum(likely) - sum(sure) > max(1, len(sure) / 2) else sure
    ranges = [
        (
            paragraphs[first].start_token,
            paragraphs[first + n - 1].end_token if n else paragraphs[first].start_token,
        )
        for first, n in zip(edges, counts, strict=False)
    ]
    return np.array(ranges, np.int32).reshape(-1, 2)


def _count_heading_lines(opening: list[Paragraph], is_marked: list[bool]) -> int:
    """A chapter's last paragraph is its text, whatever it looks like."""
    n_lines = 0
    for paragraph, marked in zip(opening[:-1], is_marked, strict=False):
        is_plain_title = paragraph.is_title and (paragraph.last_mark not in ".!?" or paragraph.line.isupper())
        numbering = paragraph.numbering
        # "At first I doubted it." has a number too.
        is_numbered = numbering and (
            not paragraph.is_prose or numbering.word in (DIVISIONS if n_lines else {*DIVISIONS, "1", "I"})
        )
        if not (marked or is_plain_title or is_numbered or (not n_lines and paragraph.is_title)):
            break
        n_lines += 1
    return n_lines


def _may_be_title(opening: list[Paragraph], place: int, usual_breaks: int) -> bool:
    """A title that is a sentence shows by the wider space below it."""
    if not 0 < place < len(opening) - 1 or not (line := opening[place].line):
        return False
    is_set_apart = opening[place + 1].n_breaks > usual_breaks and line[0].isupper()
    return opening[place].is_title or is_set_apart

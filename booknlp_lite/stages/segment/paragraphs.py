"""Paragraphs, from line breaks."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from booknlp_lite.book.headings import Numbering, is_title, numbering_of, without_ornaments
from booknlp_lite.book.text import Bools, Ints

_BREAK = re.compile(r"[\r\n\u2028\u2029\f]\s*")
_WIDEST_WRAP = 100  # Code points. Typed and scanned books wrap at 60 to 80.
_CHAPTER_LINE = re.compile(r"(?:CHAPTER|Chapter|CHAP\.|Chap\.) [\w-]{1,20}[. ]*(?=[\r\n])")
_LONGEST_HEADING = 80  # Tokens.


@dataclass(frozen=True)
class Paragraph:
    start_token: int
    end_token: int
    line: str  # On one line and without ornaments. Empty if it is too long for a heading.
    last_mark: str  # Its last code point.
    n_breaks: int  # Line breaks above it.

    @cached_property
    def numbering(self) -> Numbering | None:
        return numbering_of(self.line)

    @cached_property
    def is_title(self) -> bool:
        return self.last_mark not in "-—" and is_title(self.line)

    @property
    def is_prose(self) -> bool:
        is_ornament = not self.line and self.end_token - self.start_token <= _LONGEST_HEADING
        return not (self.is_title or is_ornament or (self.numbering and not self.numbering.has_title))


def paragraphs_of(text: str, spans: Ints, starts: Bools) -> list[Paragraph]:
    paragraphs = []
    previous_end = 0
    for first, stop in pairwise([*np.flatnonzero(starts).tolist(), len(spans)]):
        start, end = spans.item(first, 0), spans.item(stop - 1, 1)
        line = without_ornaments(text[start:end]) if stop - first <= _LONGEST_HEADING else ""
        gaps = _BREAK.findall(text, previous_end, start)  # What is left out can stand between two.
        n_breaks = max(map(_count_breaks, gaps), default=0)
        paragraphs.append(Paragraph(first, stop, line, text[end - 1], n_breaks))
        previous_end = end
    return paragraphs


def _count_breaks(gap: str) -> int:
    return len((gap + ".").splitlines()) - 1


def paragraph_starts(text: str, spans: Ints) -> Bools:
    """Whether each token opens a paragraph. `spans` is (n_tokens, 2), in code points."""
    starts = np.zeros(len(spans), bool)
    starts[:1] = True
    breaks = [(match.start(), match[0]) for match in _BREAK.finditer(text)]
    if not breaks or not len(spans):
        return starts
    at = np.array([start for start, _ in breaks])
    is_blank = np.array([_count_breaks(gap) > 1 or "\u2029" in gap for _, gap in breaks])
    is_indented = np.array([gap[-1] in " \t" for _, gap in breaks])
    widths = np.diff(at, prepend=0)
    following = np.searchsorted(spans[:, 0], at)
    inside = (following > 0) & (following < len(spans))
    following, widths = following[inside], widths[inside]
    is_blank, is_indented = is_blank[inside], is_indented[inside]
    if not len(following):
        return starts
    last = [text[end - 1] for end in spans[following - 1, 1].tolist()]
    ends_sentence = np.array([not mark.isalnum() and mark not in ",;" for mark in last])
    goes_on = ~ends_sentence & np.array([text[start].islower() for start in spans[following, 0].tolist()])
    wrap = np.percentile(widths, 80)
    # Wrapped lines end anywhere, and most of the next ones open in lower case.
    is_unwrapped = (
        is_blank.mean() < 0.5 and ends_sentence[~is_blank].mean() > 0.6 and goes_on[~is_blank].mean() < 0.05
    )
    if wrap > _WIDEST_WRAP or is_unwrapped:
        is_break = np.ones(len(following), bool)
    elif is_blank.mean() < 0.01:
        # No blank line between paragraphs: the last line falls short, or the next is set in.
        is_break = is_blank | (widths < wrap / 2) | (ends_sentence & (is_indented | (widths < wrap - 10)))
    else:
        is_break = is_blank
    # Double spacing, a picture or a page's end can fall in the middle of a sentence.
    starts[following[is_break & ~goes_on]] = True
    for line in _CHAPTER_LINE.finditer(text):  # The story can follow with no blank line, or in lower case.
        first, stop = np.searchsorted(spans[:, 0], np.array(line.span(), spans.dtype))
        if first < stop < len(spans) and starts[first] and numbering_of(line[0].strip()):
            starts[stop] = True
    return starts

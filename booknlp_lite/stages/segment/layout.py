"""Paragraphs and chapters, from line breaks and headings."""

import re
from itertools import pairwise

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.text import Bools, Ints

_BREAK = re.compile(r"[\r\n\u2028\u2029\f]\s*")
_WIDEST_WRAP = 100  # Code points. Typed and scanned books wrap at 60 to 80.
_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_NUMBER = (
    rf"(?:\d{{1,3}}|{_ROMAN}|(?:the\s+)?(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|twent|thirt|fort|fift|first|second|third|last)[a-z-]*)"
)
_HEADING = re.compile(
    rf"_?(?:(?=[A-Z])(?i:(?:chapter|chap\.|book|part|volume|vol\.|letter|stave|canto)\s+{_NUMBER})"
    r"(?:\W*$|\s*[^\w\s,]|\s+[A-Z])"
    rf"|(?:{_ROMAN}|\d{{1,3}})(?:\.?_?$|\.?\s+[^a-z]{{4,}}$)"
    r"|(?i:prologue|epilogue|prelude|finale|conclusion)\W*$)"
)
_LONGEST_HEADING = 40  # Tokens.


def paragraph_starts(text: str, spans: Ints) -> Bools:
    """Whether each token opens a paragraph. `spans` is (n_tokens, 2), in code points."""
    starts = np.zeros(len(spans), bool)
    starts[:1] = True
    breaks = [(match.start(), match[0]) for match in _BREAK.finditer(text)]
    if not breaks or not len(spans):
        return starts
    at = np.array([start for start, _ in breaks])
    is_blank = np.array([len((gap + ".").splitlines()) > 2 or "\u2029" in gap for _, gap in breaks])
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
    if wrap > _WIDEST_WRAP or (not is_blank.any() and ends_sentence.all()):
        is_break = np.ones(len(following), bool)
    elif is_blank.mean() < 0.01:
        # No blank line between paragraphs: the last line falls short, or the next is set in.
        is_break = is_blank | (widths < wrap / 2) | (ends_sentence & (is_indented | (widths < wrap - 10)))
    else:
        is_break = is_blank
    # Double spacing, a picture or a page's end can fall in the middle of a sentence.
    starts[following[is_break & ~goes_on]] = True
    return starts


def chapter_starts(document: Document, spans: Ints, paragraphs: Bools) -> Bools:
    starts = np.zeros(len(spans), bool)
    if document.chapter_starts is not None:
        marked = np.searchsorted(spans[:, 0], np.array(document.chapter_starts, int))
        starts[marked[marked < len(spans)]] = True
        return starts
    edges = [*np.flatnonzero(paragraphs).tolist(), len(spans)]
    previous = -_LONGEST_HEADING
    for first, end in pairwise(edges):
        if end - first <= _LONGEST_HEADING and _HEADING.match(
            document.text, spans[first, 0], spans[end - 1, 1]
        ):
            # "BOOK II" straight above "CHAPTER I" opens one chapter, not two.
            starts[first] = first - previous > 12
            previous = end
    return starts

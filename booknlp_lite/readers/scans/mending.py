"""Words that line ends have broken, and marks that OCR has misread or set apart."""

import re
from functools import cache
from itertools import accumulate, pairwise

from booknlp_lite.book.document import Span
from booknlp_lite.readers.running_marks import running_marks
from booknlp_lite.readers.scans.page import Page, is_heading
from booknlp_lite.readers.words import WORD, Vocabulary

_LAST_WORD = re.compile(r"\b([^\W\d_]+)( ?[-¬\u00ad\u2010])?$")
_MISREADINGS = [
    (re.compile(pattern), printed)
    for pattern, printed in (
        (r"(?<![*'])(?:\*\*|\*'|'\*|'')(?![*'])(?=.{0,4}\w|$)", '"'),
        (r"(?<!\S)u (?=[A-Z])", '" '),
        (r"(?<=\w) ?'(?:11|U)\b", "'ll"),
        (r"(?<!\S)1(?= (?:am|was|have|had|shall|will|would|should|do|did|can|could|must|think|know)\b)", "I"),
        (r"(?<=\w) (?=n['’]t\b|['’](?:s|d|m|ll|ve|re)\b)", ""),
    )
]
_LIGATURES = str.maketrans({"ſ": "s", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_SPACE_BEFORE_MARK = re.compile(r" (?=[;:?!,)”]|\.(?! ?[.\w]))|(?<=[(“‘]) ")
_STAR_FOR_A_MARK = re.compile(r"\* ?[A-Z][^\"“”*]*?[,.!?—] ?([\"”'’])(?!\w)")
_QUOTATION_MARK = re.compile(r"\"|(?<!\w)'|'(?!\w)")


def mend_words(pages: list[Page]) -> None:
    """A broken word goes whole to the line, and so the page, on which it starts."""
    for page in pages:
        page.lines = [_mend_line(line) for line in page.lines]
    _strip_running_marks(pages)
    places = [(page.lines, n) for page in pages for n, line in enumerate(page.lines) if line]
    vocabulary = Vocabulary(lines[n] for lines, n in places)
    breaks = [
        (_halves(above[m], below[n]), above, m, below, n) for (above, m), (below, n) in pairwise(places)
    ]
    n_lost = sum(not h[1] and vocabulary.is_broken(h[0], h[2]) for h, *_ in breaks if h)
    loses_hyphens = n_lost > max(5, len(places) / 100)
    # From the end, so that a line that is all one piece of a word has its own end before it moves.
    for halves, above, m, below, n in reversed(breaks):
        if halves is None:
            continue
        left, hyphen, right = halves
        if hyphen:
            joint = "-" if vocabulary.is_compound(left, right) else ""
        elif vocabulary.is_broken(left, right) or (loses_hyphens and vocabulary.may_be_broken(left, right)):
            joint = ""
        else:
            continue
        first, _, rest = below[n].partition(" ")
        above[m] = above[m].removesuffix(hyphen) + joint + first
        below[n] = rest or " "  # Not empty, which would be a gap.
    corrected = cache(vocabulary.corrected)
    for lines, n in places:
        lines[n] = WORD.sub(lambda word: corrected(word[0]), lines[n])


def _strip_running_marks(pages: list[Page]) -> None:
    lines = [line for page in pages for line in page.lines]
    text = "\n".join(lines)
    lengths = {start: end - start for start, end, _ in running_marks(text, Span(0, len(text)))}
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    for page in pages:
        page.lines = [line[lengths.get(next(starts), 0) :] for line in page.lines]


def _mend_line(line: str) -> str:
    for pattern, printed in _MISREADINGS:
        line = pattern.sub(printed, line)
    return line.translate(_LIGATURES)


def _halves(line: str, next_line: str) -> tuple[str, str, str] | None:
    """The last word, its hyphen if any, and the next line's first word."""
    left, right = _LAST_WORD.search(line[-40:]), WORD.match(next_line)
    if not (left and right) or not (left[2] or right[0].islower()) or is_heading(next_line):
        return None
    return left[1], left[2] or "", right[0]


def close_up(paragraph: str) -> str:
    """Set marks against the words that they belong to. Only spaces are removed."""
    text = _SPACE_BEFORE_MARK.sub("", paragraph)
    if misread := _STAR_FOR_A_MARK.match(text):
        text = ("'" if misread[1] in "'’" else '"') + text[1:]
    is_open = {'"': False, "'": False}
    spaces = set()
    for found in _QUOTATION_MARK.finditer(text):
        mark, place = found[0], found.start()
        before, after = text[max(0, place - 2) : place], text[place + 1 : place + 3]
        is_open[mark] = _opens(before, after, is_open[mark])
        if is_open[mark] and after.startswith(" "):
            spaces.add(place + 1)
        elif not is_open[mark] and before.endswith(" "):
            spaces.add(place - 1)
    return "".join(c for place, c in enumerate(text) if place not in spaces) if spaces else text


def _opens(before: str, after: str, is_open: bool) -> bool:
    """From the two characters on each side, and failing those by taking turns."""
    if not before or not after:
        return not before
    if after[0].isalnum():
        return True
    if before[-1] not in " —([" or after[0] != " ":
        return before[-1] in " —([" and after[0] not in ",.;:!?)—"
    if before[0] in "!?" and after[-1].islower():  # `" Yes ! " said he`, even if OCR lost the opener.
        return False
    return not is_open

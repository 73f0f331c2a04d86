"""Old printers set a quotation mark at the start of every line of a speech. Only the first opens it."""

import re
from collections.abc import Iterator

from booknlp_lite.book.document import Span
from booknlp_lite.readers.paratext import PARAGRAPH, Paratext

_MARK = r"""(?:["“‘„«]|'(?= ))"""
_IN_MID_SENTENCE = re.compile(rf"[a-z,;-][ \t]*(?:\r\n?|\n)[ \t]*{_MARK}[ \t]*[a-z]")
_LINE = re.compile(rf"[ \t]*({_MARK}[ \t]*)?([^\r\n]+)")
_OPENS_OR_CLOSES = re.compile(r"""["“”„«»‘]|(?<=[,.!?;])['’]|(?<!\S)'(?=[A-Z ])""")


def running_marks(text: str, body: Span) -> list[Paratext]:
    """Those of paragraphs in which each line of a speech has one, some in the middle of a sentence."""
    if not _IN_MID_SENTENCE.search(text, *body):
        return []
    sure: list[Span] = []
    likely: list[Span] = []
    n_unmarked = 0
    for paragraph in PARAGRAPH.finditer(text, *body):
        marks = list(_line_marks(text, Span(*paragraph.span())))
        found = [mark for mark in marks if mark]
        n_unmarked += len(marks) - len(found)
        n_plain = sum(text[mark.end_char].islower() for mark in found)
        (sure if n_plain > 1 and len(found) > len(marks) / 2 else likely).extend(found)
    is_the_rule = len(sure) + len(likely) > n_unmarked and any(
        text[end].islower() for _, end in sure + likely
    )
    return [
        Paratext(*mark, "running quotation mark") for mark in sorted(sure + likely if is_the_rule else sure)
    ]


def _line_marks(text: str, paragraph: Span) -> Iterator[Span | None]:
    """For each line that starts within a speech, its mark if it has one."""
    is_open = False
    for line in _LINE.finditer(text, *paragraph):
        if is_open:
            yield Span(*line.span(1)) if line[1] else None
        is_open = is_open or line[1] is not None
        is_open ^= len(_OPENS_OR_CLOSES.findall(line[2])) % 2 == 1

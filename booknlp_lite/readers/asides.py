"""What breaks into a story at any point: authors' notes, notices, note numbers and Markdown's marks."""

import re
from collections import Counter
from collections.abc import Iterator

from booknlp_lite.book.document import Span
from booknlp_lite.readers.paratext import Paratext, find_paragraphs

_NOTE_LABEL = (
    r"(?:A/N|AN|T/N|TN|TL/N|E/N|(?i:a/n|(?:author|translator)['’]?s['’]? notes?|tl note|disclaimer))"
)
_AUTHORS_NOTE = re.compile(rf"[ \t*_]*(?:[(\[][ *_]*)?(?:{_NOTE_LABEL}(?: ?\d)?[*_]*(?::| [-–—] )|A/N\b)")
_NOTE_HEADING = re.compile(r"(?i)\W*(?:author['’]?s['’]? notes?|chapter (?:end )?(?:notes|summary))\W*")
_BRACKETED_NOTE = re.compile(rf"\({_NOTE_LABEL}:[^()]{{0,1000}}\)|\[{_NOTE_LABEL}:[^\[\]]{{0,1000}}\]")
_TO_READERS = re.compile(
    r"\b(?:chapters?|reviews?|updates?|comments?|kudos|fics?|beta|patreon|for reading|you (?:guys|enjoy))\b",
    re.I,
)
_NOTICE = re.compile(
    r"(?<!\w)©|copyright|all rights reserved|https?://|www\.|project gutenberg|downloaded (?:from|by|on)"
    r"|licensed to|digiti[sz]ed by|patreon|^\W*page \d+(?: of \d+)?\W*$"
    r"|(?:public|university|college) library|(?-i:^[A-Z][^.!?]{1,80} by(?: [A-Z][\w.’'-]+){2,4}$)",
    re.IGNORECASE,
)
_BOXED = re.compile(r"<<[^<>]{20,2000}>>")
_LONGEST_NOTICE, _LEAST_REPEATS = 1_000, 3
_LONGEST_NOTE = (
    2_500  # Code points. Where no blank lines part them, a note must not take the chapter with it.
)
_NOTE_NUMBER = re.compile(r"(?<=[^\s\d])\[(\d{1,3})\](?!\w)|(?<=[a-z.,;:!?”’])[⁰¹²³⁴-⁹]+")
_NUMBERED_NOTE = re.compile(r"\[(\d{1,3})\]\s")
_MARKDOWN_HEADING = re.compile(r"^#{1,6} +(?=\S)", re.MULTILINE)
_MARKDOWN_MARKS = re.compile(
    r"\A(---\s*\n(?:\w+:.*\n){1,50}---)|^(#{1,6} )|(\{#[\w-]+\})"
    r"|(?<![\w*])(\*{1,3})(?=[^\s*])[^*]{1,500}(?<=\S)(\4)",
    re.MULTILINE,
)


def find_asides(text: str, body: Span) -> Iterator[Paratext]:
    """In no order, and they may overlap."""
    paragraphs = [Span(*paragraph.span()) for paragraph in find_paragraphs(text, body)]
    yield from _authors_notes(text, paragraphs)
    yield from (Paratext(*note.span(), "author's note") for note in _BRACKETED_NOTE.finditer(text, *body))
    yield from _notices(text, paragraphs)
    yield from (
        Paratext(*box.span(), "notice") for box in _BOXED.finditer(text, *body) if _NOTICE.search(box[0])
    )
    yield from _numbered_notes(text, body, paragraphs)
    if len(_MARKDOWN_HEADING.findall(text, *body)) > 1:
        for marks in _MARKDOWN_MARKS.finditer(text, *body):
            yield from (Paratext(*marks.span(n), "markup") for n in range(1, 6) if marks[n])


def _authors_notes(text: str, paragraphs: list[Span]) -> Iterator[Paratext]:
    """A note goes on below a bare label, and while it speaks to the readers."""
    # One such heading may stand over a preface. At each chapter, it stands over a note.
    headings = {
        start for start, end in paragraphs if end - start < 40 and _NOTE_HEADING.fullmatch(text, start, end)
    }
    is_open = is_bare = False
    for start, end in paragraphs:
        if start in headings and len(headings) > 1:
            is_open = is_bare = True
        elif label := _AUTHORS_NOTE.match(text, start, end):
            is_open, is_bare = True, not any(map(str.isalnum, text[label.end() : end]))
        elif is_open:
            line = text[start:end]
            is_prose = line[-1] in ".!?)" and not re.search('["“”]', line)
            is_open, is_bare = is_prose and (is_bare or _TO_READERS.search(line) is not None), False
        if is_open and end - start <= _LONGEST_NOTE and not re.search(r"[\r\n]\s*[“\"]", text[start:end]):
            yield Paratext(start, end, "author's note")


def _notices(text: str, paragraphs: list[Span]) -> Iterator[Paratext]:
    """A story has its refrains, so a paragraph that repeats must also read like a notice."""
    short = [(start, end) for start, end in paragraphs if end - start <= _LONGEST_NOTICE]
    keys = ["".join(text[start:end].split()).translate(dict.fromkeys(range(48, 58))) for start, end in short]
    counts = Counter(keys)
    for (start, end), key in zip(short, keys, strict=True):
        if counts[key] >= _LEAST_REPEATS and _NOTICE.search(text[start:end]):
            yield Paratext(start, end, "notice")


def _numbered_notes(text: str, body: Span, paragraphs: list[Span]) -> Iterator[Paratext]:
    """One number in brackets, with no note below it, may be the story's own."""
    marks = list(_NOTE_NUMBER.finditer(text, *body))
    marked_at = {mark[1]: mark.start() for mark in reversed(marks)}
    notes = [
        Paratext(start, end, "note")
        for start, end in (paragraphs if marks else ())
        if (note := _NUMBERED_NOTE.match(text, start, end)) and marked_at.get(note[1], end) < start
    ]
    yield from notes
    yield from (Paratext(*mark.span(), "note") for mark in marks if notes or len(marks) > 1 or not mark[1])

"""What stands around and inside a typed story: credits, title lines, contents, captions and notes.

To lose a line of the story is worse than to keep a title, so each rule asks for a plain sign.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from booknlp_lite.book.document import Span
from booknlp_lite.book.headings import DIVISIONS, is_title, numbering_of, without_ornaments
from booknlp_lite.readers import headings, matter

_FRONT_CHARS = _BACK_CHARS = 60_000
_LONGEST_NOTE = 10_000
_LONGEST_IMPRINT, _LONGEST_DEDICATION = 700, 300
_LEAST_STORY = 8  # Paragraphs. With no heading to show where it starts, a story may be under way after these.
PARAGRAPH = re.compile(r"\S[^\r\n]*+(?:(?:\r\n|\r|\n)[^\S\r\n]*+\S[^\r\n]*+)*+")
_LINE = re.compile(r"\S[^\r\n]*")
_CREDIT = re.compile(
    r"(?:this )?(?:e-?text |e-?book |file |html version )?(?:was )?"
    r"(?:produced|prepared|transcribed|scanned|typed|proofread|digitized)(?: and \w+)? (?:by|from)\b"
    r"|credits:|note: project gutenberg",
    re.IGNORECASE,
)
_BYLINE = re.compile(r"(?:by|By|BY)(?:$| [A-Z](?:[\w.’'-]*)(?:,? (?:[A-Z][\w.’'-]*|de|van|von|and)){0,5}$)")
_TRANSCRIBERS_NOTE = re.compile(r"\W*transcriber['’]?s?['’]? notes?\b", re.IGNORECASE)
_NOTES = re.compile(r"\W*(?:(?:FOOT|END) ?NOTES|Footnotes|Endnotes|ADVERTISEMENTS)\W*$")
_INSERTION = re.compile(
    r"\[_?(?:(?P<illustration>Illustration|Picture|Frontispiece|Decoration)(?=[:\]. ])"
    r"|(?P<note>Footnote|Sidenote|Transcriber|Pg ?\d+\]))",
    re.IGNORECASE,
)
_BRACKET = re.compile(r"[\[\]]")
_NOTE_MARK = re.compile(r"(?<=\S)\[(?:\d{1,3}|[A-Z*])\](?!\w)")
# Gutenberg's volunteers put their own remarks in braces, as a paragraph or as a mark.
_REMARK = re.compile(r"\{(?:\?+|\d+)\}|(?<=[\r\n])[ \t]*\{[^{}]{1,500}\}(?=[ \t]*[\r\n])")


class Paratext(NamedTuple):
    start_char: int
    end_char: int
    reason: str


class _Paragraph(NamedTuple):
    start_char: int
    end_char: int
    lines: list[str]
    text: str  # On one line, without marks of italics.


def find_paratext(text: str, body: Span, known: list[Paratext], *, is_gutenberg: bool) -> list[Paratext]:
    """`known`, and what stands around it. In no order, and they may overlap."""
    start, end = body
    found = list(_insertions(text, body))
    if any(reason == "note" for _, _, reason in found):
        found += (Paratext(*mark.span(), "note") for mark in _NOTE_MARK.finditer(text, start, end))
    found += known
    if is_gutenberg:
        found += (Paratext(*remark.span(), "note") for remark in _REMARK.finditer(text, start, end))
    found.sort()
    front = _paragraphs(text, start, min(end, start + _FRONT_CHARS), found)
    back = _paragraphs(text, max(start, end - _BACK_CHARS), end, found)
    # A preface's end is the least sure of these signs, so it counts only in what is known to be an edition.
    preface_limit = start + (end - start) // 10 if is_gutenberg else start
    found += _front_matter(front, preface_limit, is_gutenberg)
    found += _publishers_pages(front)
    found += _listed_titles(text, body, front)
    found += _back_matter(back, end - (end - start) // 10)
    found += _closing_pages(back, (start + end) // 2)
    return found


def _insertions(text: str, body: Span) -> Iterator[Paratext]:
    """`[Illustration: ...]` and its kind, to the matching bracket. One that never closes is kept."""
    done = 0
    for opening in _INSERTION.finditer(text, *body):
        if opening.start() < done:
            continue
        depth = 0
        brackets = _BRACKET.finditer(text, opening.start(), min(body.end_char, opening.end() + _LONGEST_NOTE))
        for bracket in islice(brackets, 40):
            depth += 1 if bracket[0] == "[" else -1
            if depth == 0:
                done = bracket.end()
                yield Paratext(opening.start(), done, opening.lastgroup or "")
                break


def find_paragraphs(text: str, body: Span) -> Iterator[re.Match[str]]:
    """Between blank lines. In a long block where most lines end a sentence, each line is one."""
    for block in PARAGRAPH.finditer(text, *body):
        is_long = (
            len(block[0]) > min(2_500, (body.end_char - body.start_char) / 5) and block[0].count("\n") > 3
        )
        lines = list(_LINE.finditer(text, *block.span())) if is_long else []
        n_whole = sum(line[0].rstrip()[-1] in ".!?”\"’'" for line in lines)
        yield from (
            lines if n_whole > 0.6 * len(lines) and max(len(line[0]) for line in lines) > 60 else [block]
        )


def _paragraphs(text: str, start: int, end: int, insertions: list[Paratext]) -> list[_Paragraph]:
    paragraphs = []
    for found in find_paragraphs(text, Span(start, end)):
        before = bisect_left(insertions, (found.start() + 1,)) - 1
        if before < 0 or insertions[before].end_char < found.start() + len(found[0].rstrip()):
            lines = [" ".join(line.split()) for line in found[0].replace("_", " ").splitlines()]
            paragraphs.append(_Paragraph(*found.span(), lines, " ".join(lines).strip()))
    return paragraphs


def _is_prose(paragraph: _Paragraph) -> bool:
    text = paragraph.text
    n_entries = sum(bool(headings.NUMBERED.match(line)) for line in paragraph.lines)
    if n_entries > len(paragraph.lines) / 3 and len(paragraph.lines[0]) < 200:
        return False
    if _BYLINE.match(text) or re.match(r"(?i)copyright\b|all rights reserved", text):
        return False
    if len(text) > 1_000 or re.match(r"[\"“'‘`—―]|--", text):
        return True
    is_sentence = re.search(r"[.!?…][\"”'’]?$", text) and re.search(r" [a-z]", text)
    return bool(is_sentence) or (len(text) > 80 and headings.lower_case_share(text) > 0.5)


def _front_matter(paragraphs: list[_Paragraph], preface_limit: int, is_gutenberg: bool) -> Iterator[Paratext]:
    """Look at each run of headings and title lines that comes before the story is under way."""
    place = 0
    while is_gutenberg and place < len(paragraphs) and _is_credit(paragraphs[place]):
        yield Paratext(*paragraphs[place][:2], "credits")
        place += 1
    is_title_page, n_prose = True, 0
    while place < len(paragraphs) and n_prose < 30:
        if _is_prose(paragraphs[place]):
            is_title_page, n_prose, place = False, n_prose + 1, place + 1
            continue
        run_start = place
        while place < len(paragraphs) and not _is_prose(paragraphs[place]):
            place += 1
        if place == len(paragraphs):
            return  # No story follows, so this is all there is.
        run = paragraphs[run_start:place]
        contents = next((i for i, p in enumerate(run) if headings.CONTENTS.match(p.lines[0])), None)
        contents = _bare_contents(run) if contents is None else contents
        is_titled = is_title_page and (is_gutenberg or any(_BYLINE.match(p.text) for p in run[1:]))
        first = 0 if is_titled else contents
        preface = _preface_heading(run)
        if preface is not None and (after := _preface_end(paragraphs, place, preface_limit)):
            start_char = run[preface if first is None else min(first, preface)].start_char
            yield Paratext(start_char, paragraphs[after - 1].end_char, "front matter")
            place, is_title_page = after, True
        elif first is not None and (n_front := _count_front(run, contents)) > first:
            yield Paratext(run[first].start_char, run[n_front - 1].end_char, "front matter")


def _bare_contents(run: list[_Paragraph]) -> int | None:
    """Where a list of chapters starts that has no heading, and is followed by the first of them."""
    lines = [
        (place, line) for place, p in enumerate(run) for line in p.lines if headings.NUMBERED.match(line)
    ]
    firsts = [n for n, (_, line) in enumerate(lines) if headings.FIRST.match(line)]
    is_list = len(lines) > len(firsts) > 1 and firsts[0] == 0 and firsts[-1] == len(lines) - 1
    return lines[0][0] if is_list else None


def _listed_titles(text: str, body: Span, front: list[_Paragraph]) -> Iterator[Paratext]:
    """Lines that run from the story's first heading to its return, and that all return later."""
    opening = list(takewhile(lambda p: not _is_prose(p) or p.text.startswith("- "), front))
    lines = [(place, _title_key(line)) for place, p in enumerate(opening) for line in p.lines]
    firsts: dict[str, int] = {}
    for n, (place, key) in enumerate(lines):
        if key and n - (first := firsts.setdefault(key, n)) > 2 and lines[n - 1][0] < place:
            rest = _LINE.findall(text, opening[place].start_char, body.end_char)
            later = {_title_key(line) for line in rest if len(line) < 200}
            if all(listed in later for _, listed in lines[first:n]):
                yield Paratext(
                    opening[lines[first][0]].start_char, opening[place - 1].end_char, "front matter"
                )
            return


def _title_key(line: str) -> str:
    return re.sub(r"\W|_", "", line.lower())


def _is_heading(paragraph: _Paragraph) -> bool:
    """Not the name under a reviewer's words."""
    line = without_ornaments(paragraph.text)
    return not paragraph.text.startswith(("—", "–", "--")) and is_title(line) and len(line) < 80


def _opens_story(paragraph: _Paragraph) -> bool:
    line = without_ornaments(paragraph.lines[0])
    numbering = numbering_of(line)
    is_numbered = numbering is not None and (
        numbering.word in DIVISIONS or ((numbering.is_bare or numbering.number == 1) and is_title(line))
    )
    return len(line) < 80 and (is_numbered or bool(re.match(r"(?i)prologue\b|epilogue\b", line)))


def _publishers_pages(paragraphs: list[_Paragraph]) -> Iterator[Paratext]:
    """Praise, copyright and thanks, above the story's first heading and any prose of its own."""
    first = next((place for place, p in enumerate(paragraphs) if _opens_story(p)), None)
    section: list[_Paragraph] = []
    for paragraph in paragraphs[: min(_LEAST_STORY, len(paragraphs) - 1) if first is None else first]:
        if section and _is_heading(paragraph) and (_is_prose(section[-1]) or len(section) > 1):
            yield from _as_front_matter(section)
            section = []
        if section or matter.names_matter(without_ornaments(paragraph.text)):
            section.append(paragraph)
        elif _is_imprint(paragraph.text):
            yield Paratext(*paragraph[:2], "front matter")
        elif len(paragraph.text) >= _LONGEST_IMPRINT:
            return
    if first is not None:
        yield from _as_front_matter(section)


def _is_imprint(text: str) -> bool:
    is_speech = re.search(r"[,!?][\"”]", text) is not None
    return len(text) < _LONGEST_IMPRINT and matter.COPYRIGHT.search(text) is not None and not is_speech


def _as_front_matter(section: list[_Paragraph]) -> Iterator[Paratext]:
    """An untitled opening can follow a short list or a dedication, and a preface can be the story's frame."""
    if section and not re.match(r"(?i)\W*(?:preface|epigraph|.*notes?\b)", section[0].text):
        is_brief = sum(len(p.text) for p in section if _is_prose(p)) < _LONGEST_DEDICATION
        is_publishers = matter.PUBLISHERS.match(without_ornaments(section[0].text))
        if is_brief or (is_publishers and section[-1].end_char - section[0].start_char < _LONGEST_NOTE):
            yield Paratext(section[0].start_char, section[-1].end_char, "front matter")


def _closing_pages(paragraphs: list[_Paragraph], earliest: int) -> Iterator[Paratext]:
    """From "About the Author" and its kind, if no chapter follows."""
    for paragraph in reversed(paragraphs):
        if paragraph.start_char < earliest or _opens_story(paragraph):
            return
        is_near_the_end = paragraphs[-1].end_char - paragraph.start_char < _LONGEST_NOTE
        if (
            is_near_the_end
            and _is_heading(paragraph)
            and matter.PUBLISHERS.match(without_ornaments(paragraph.text))
        ):
            yield Paratext(paragraph.start_char, paragraphs[-1].end_char, "back matter")


def _is_credit(paragraph: _Paragraph) -> bool:
    is_about_the_file = _CREDIT.match(paragraph.text) or _TRANSCRIBERS_NOTE.match(paragraph.text)
    return bool(is_about_the_file) and len(paragraph.text) < 1_000


def _preface_heading(run: list[_Paragraph]) -> int | None:
    """Only as the last heading before prose: any earlier one is a line of the contents."""
    return len(run) - 1 if headings.PREFACE.match(run[-1].text) else None


def _preface_end(paragraphs: list[_Paragraph], place: int, limit: int) -> int | None:
    for after in range(place, len(paragraphs)):
        paragraph = paragraphs[after]
        if paragraph.start_char > limit:
            break
        if not _is_prose(paragraph) and len(paragraph.lines[0]) < 80:
            return after
    return None


def _count_front(run: list[_Paragraph], contents: int | None) -> int:
    """How many of these headings and title lines come before the story's own first heading."""
    numbered = [i for i, p in enumerate(run) if headings.NUMBERED.match(p.text)]
    listed = [i for i in numbered if not headings.FIRST.match(run[i].text) or _lists_chapters(run[i])]
    if contents is None and len(listed) < 2 and not any(_lists_chapters(run[i]) for i in listed):
        listed = []  # A second volume opens with one later chapter's heading.
    own = [i for i in numbered if i > max([*listed, contents or -1])]
    if own:
        return own[0]
    if contents is not None:
        return len(run) if len(run) - 1 in listed or len(run[-1].lines) > 2 else len(run) - 1
    if listed:
        return listed[-1] + 1
    bylines = [i + 1 + (p.text.lower() == "by") for i, p in enumerate(run) if _BYLINE.match(p.text)]
    return min(bylines[0], len(run)) if bylines else 0


def _lists_chapters(paragraph: _Paragraph) -> bool:
    return sum(bool(headings.NUMBERED.match(line)) for line in paragraph.lines) > 2


def _back_matter(paragraphs: list[_Paragraph], earliest: int) -> Iterator[Paratext]:
    """From "THE END" if no prose follows it, and from a heading over notes if no chapter does."""
    prose_follows = False
    for place in range(len(paragraphs) - 1, 0, -1):
        paragraph = paragraphs[place]
        text = paragraph.text
        if paragraph.start_char < earliest or (
            len(text) < 80 and re.match(r"(?i)chapter\b|epilogue\b", text)
        ):
            return
        is_notes = _NOTES.match(paragraph.lines[0]) or _TRANSCRIBERS_NOTE.match(text)
        if is_notes or (headings.THE_END.match(text) and not prose_follows):
            yield Paratext(paragraph.start_char, paragraphs[-1].end_char, "back matter")
            paragraphs, prose_follows = paragraphs[:place], False
        else:
            prose_follows = prose_follows or _is_prose(paragraph)

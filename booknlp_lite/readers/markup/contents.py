"""What an EPUB says of its own parts: its list of contents, its guide and its landmarks."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from booknlp_lite.book.document import Document, Span
from booknlp_lite.book.headings import is_capitalized, is_title, numbering_of
from booknlp_lite.readers import matter
from booknlp_lite.readers.markup.labels import REASONS
from booknlp_lite.readers.paratext import Paratext
from booknlp_lite.readers.reading import PARAGRAPH_BREAK, About

_LONGEST_PAGE = 3_000  # Code points. An unnamed part that is longer may be the story's.
_STORY = re.compile(r"prologue|prelude|proem|epilogue", re.IGNORECASE)
_INTRODUCTION = re.compile(r"introduction|foreword|chronology", re.IGNORECASE)
_EDGE = 3  # Paragraphs at each end of a document.


class Entry(NamedTuple):
    start_char: int
    label: str  # Its words in the contents, or its type in the guide or the landmarks.
    depth: int = 0


def find_matter(
    document: Document, contents: list[Entry], guide: list[Entry], files: list[int]
) -> Iterator[Paratext]:
    """`files` is where each document of the spine starts. All three are in order."""
    text = document.text
    guide = [entry for entry in guide if entry.start_char < len(text)]
    edges = sorted({*files, *(entry.start_char for entry in contents + guide), len(text)})
    found = [*_named(contents, len(text)), *_before_the_start(text, contents, guide, edges)]
    headings = [*(document.chapter_starts or ()), len(text)]
    for start, kind, _ in guide:
        if kind in REASONS:
            end = edges[bisect_right(edges, start)]
            if REASONS[kind] == "front matter":  # The story can follow in the same file.
                end = min(end, headings[bisect_right(headings, start)])
            found.append(Paratext(start, end, REASONS[kind]))
    # A label can point to the top of a file that holds the whole book.
    return (part for part in found if part.end_char - part.start_char < max(_LONGEST_PAGE, len(text) / 3))


def _named(contents: list[Entry], length: int) -> Iterator[Paratext]:
    """Notes have entries of their own for each chapter, but so can a title page."""
    story = [entry.start_char for entry in contents if not matter.names_matter(entry.label)] or [length]
    entries = [*contents, Entry(length, "")]
    done = 0
    for place, (start, label, depth) in enumerate(contents):
        if start < done or not matter.names_matter(label):
            continue
        is_front = start <= story[0] or start < length / 10
        later = (entries[n] for n in range(place + 1, len(entries)))
        done = next(entry.start_char for entry in later if is_front or entry.depth <= depth)
        if is_front or start > story[-1] or done > length * 0.9 or matter.PUBLISHERS.match(label):
            yield Paratext(start, done, "front matter" if is_front else "back matter")


def _before_the_start(
    text: str, contents: list[Entry], guide: list[Entry], edges: list[int]
) -> Iterator[Paratext]:
    """Publishers can put the start after a prologue."""
    first = min((start for start, kind, _ in guide if kind in ("text", "bodymatter", "start")), default=0)
    labels = {entry.start_char: entry.label for entry in contents}
    for start, end in pairwise(edge for edge in edges if edge <= first):
        names = labels.get(start, ""), _paragraph_at(text, start)
        if any(_STORY.search(name[:40]) or (numbering_of(name) and is_title(name)) for name in names):
            return
        if end - start < _LONGEST_PAGE or _INTRODUCTION.match(names[0]):
            yield Paratext(start, end, "front matter")


def find_repeats(text: str, files: list[int], about: About) -> Iterator[Paratext]:
    """Lines that head or end most of the documents. A refrain is a sentence, and a narrator's name stays."""
    places: dict[str, list[Span]] = defaultdict(list)
    counts: Counter[str] = Counter()
    spans = [span for span in pairwise([*files, len(text)]) if span[0] < span[1]]
    for start, end in spans:
        paragraphs = [Span(*p.span()) for p in re.compile(r"[^\n]+(?:\n[^\n]+)*").finditer(text, start, end)]
        at_edges = {*paragraphs[:_EDGE], *paragraphs[-_EDGE:]}
        counts.update({text[a:b] for a, b in at_edges})
        for span in at_edges:
            places[text[slice(*span)]].append(span)
    own = {(about.title or "").lower(), (about.author or "").lower()}
    for line, count in counts.items():
        if count >= max(3, len(spans) / 2) and re.search(r"\w{2}", line):
            is_name = len(line.split()) <= 3 and is_capitalized(line) and line.lower() not in own
            if not is_name and not re.search(r"[.!?…,:”\"’]$", line):
                yield from (Paratext(*span, "running head") for span in places[line])


def with_chapters(document: Document, contents: list[Entry], files: list[int]) -> Document:
    """Where the markup has few headings. An entry must open a file, or point to its own words."""
    text, starts_file = document.text, set(files)
    titled = {e.start_char for e in contents if _is_same(e.label, _paragraph_at(text, e.start_char))}
    listed = titled | {entry.start_char for entry in contents if entry.start_char in starts_file}
    marked = set(document.chapter_starts or ())
    if len(listed) < 2 or len(listed & marked) > len(listed) / 2:
        return document
    headings = {*document.headings, *(Span(at, at + len(_paragraph_at(text, at))) for at in titled)}
    return replace(document, chapter_starts=tuple(sorted(listed | marked)), headings=tuple(sorted(headings)))


def _paragraph_at(text: str, start: int) -> str:
    return text[start : start + 200].partition(PARAGRAPH_BREAK)[0]


def _is_same(label: str, paragraph: str) -> bool:
    label, paragraph = (re.sub(r"\W", "", words).lower() for words in (label, paragraph))
    return bool(label and paragraph) and (
        paragraph in label or (label in paragraph and len(paragraph) < len(label) + 20)
    )

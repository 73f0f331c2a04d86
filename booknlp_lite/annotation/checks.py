"""Faults that any format can hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from booknlp_lite.annotation.files import File
from booknlp_lite.annotation.record import Annotated, Mark, Word

_JOINS_NEXT, _JOINS_LAST = re.compile(r"\s+(and|or)\s+\S"), re.compile(r"\S\s+(and|or)\s+$")


def without_shared_conjuncts(document: Annotated, file: File) -> Annotated:
    """In "my host and hostess", LitBank rightly marks "my host" and "host and hostess". The second goes."""
    dropped = set()
    for earlier, later in _crossings(document.mentions):
        if _JOINS_NEXT.match(document.text, earlier.end_char, later.end_char):
            dropped.add(later)
        elif _JOINS_LAST.search(document.text, earlier.start_char, later.start_char):
            dropped.add(earlier)
    for mark in sorted(dropped, key=lambda mark: mark.span):
        file.note(mark.place, f"{_short(document, mark)} crosses one of its own members, and is left out.")
    return replace(document, mentions=tuple(m for m in document.mentions if m not in dropped))


def faults_of(document: Annotated) -> Iterator[str]:
    typed = [mention for mention in document.mentions if mention.type]
    chained = [mention for mention in document.mentions if mention.entity]
    for marks in (typed, chained, document.quotes):
        for earlier, later in _crossings(marks):
            yield (
                f"{later.place}: {_short(document, later)} crosses {_short(document, earlier)} "
                f"({earlier.place}). Spans may nest but not cross: move an edge."
            )
    for one, other in pairwise(typed):
        if one.span == other.span and one.type != other.type:
            yield (
                f"{other.place}: {_short(document, other)} is both {other.type} and {one.type} "
                f"({one.place}). Keep one."
            )
    for before, word in pairwise(document.words):
        if word.start_char < before.end_char:
            yield f"{word.place}: the token {_short(document, word)} overlaps the one before. Move an edge."
    for sentence in sentences_of(document.words):
        yield from _tree_faults(sentence)


def sentences_of(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    starts = [i for i, word in enumerate(words) if word.starts_sentence or not i]
    return (words[start:end] for start, end in pairwise([*starts, len(words)]))


def _short(document: Annotated, mark: Mark) -> str:
    wording = document.wording(mark)
    return repr(wording if len(wording) < 60 else f"{wording[:28]}…{wording[-28:]}")


def _crossings(marks: Sequence[Mark]) -> Iterator[tuple[Mark, Mark]]:
    still_open: list[Mark] = []
    for mark in marks:
        still_open = [outer for outer in still_open if outer.end_char > mark.start_char]
        yield from ((outer, mark) for outer in still_open if outer.end_char < mark.end_char)
        still_open.append(mark)


def _tree_faults(sentence: Sequence[Word]) -> Iterator[str]:
    """Heads may be missing, but those given must fit a tree."""
    heads = {word.start_char: word.head_char for word in sentence}
    for word in [word for word in sentence if word.head_char == word.start_char][1:]:
        yield f"{word.place}: this is the sentence's second root. Attach it to the first."
    for word in sentence:
        if word.head_char is not None and word.head_char not in heads:
            yield f"{word.place}: this word's head is in another sentence. Choose one in its own."
    reaches_end: set[int | None] = {None}
    for word in sentence:
        path: set[int | None] = set()
        at: int | None = word.start_char
        while at is not None and at not in reaches_end and at not in path:
            path.add(at)
            at = None if heads.get(at) == at else heads.get(at)
        if at in path:
            yield f"{word.place}: the heads from this word run in a circle. Attach one of them elsewhere."
            return
        reaches_end |= path

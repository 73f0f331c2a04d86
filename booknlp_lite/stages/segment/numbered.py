"""Numbered headings. A number is a chapter's if it belongs to a count that runs through the book."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from booknlp_lite.book.headings import DIVISIONS, Numbering
from booknlp_lite.stages.segment.paragraphs import Paragraph

SHORTEST_CHAPTER = 200  # Tokens. Stanzas and the items of a list are shorter.
_MOST_MISSED = 3  # Numbers in a row, misprinted or lost.
_PARTS = ("book", "part", "volume")
_SPEECH = re.compile(r"[,!?]['\"”’] [a-z]")


class Numbered(NamedTuple):
    place: int  # Among the paragraphs.
    numbering: Numbering


def numbered_headings(paragraphs: list[Paragraph]) -> list[Numbered]:
    by_pattern: dict[tuple[str, bool], list[Numbered]] = defaultdict(list)
    for place, paragraph in enumerate(paragraphs):
        if (numbering := paragraph.numbering) and not _SPEECH.search(paragraph.line):
            pattern = numbering.word, numbering.is_bare and numbering.has_title
            by_pattern[pattern].append(Numbered(place, numbering))
    prose = [0, *accumulate(p.end_token - p.start_token if p.is_prose else 0 for p in paragraphs)]
    found: list[Numbered] = []
    for (word, _), lines in by_pattern.items():
        lines = list(_outside_lists(lines, prose))
        if word in DIVISIONS:
            found += lines
        else:
            found += (line for run in _counts(lines) if _divides(run, paragraphs, prose) for line in run)
    return list(_without_subsections(sorted(found)))


def _outside_lists(lines: list[Numbered], prose: list[int]) -> Iterator[Numbered]:
    """Less those that crowd together in a small part of the book: contents, stanzas, a list."""
    crowds: list[list[Numbered]] = []
    for line in lines:
        last = crowds[-1][-1] if crowds else None
        is_next = last is not None and line.numbering.number == last.numbering.number + 1
        if last and is_next and prose[line.place] - prose[last.place + 1] < SHORTEST_CHAPTER:
            crowds[-1].append(line)
        else:
            crowds.append([line])
    for crowd in crowds:
        first = crowd[0].numbering
        n_between = sum(prose[b.place] - prose[a.place + 1] for a, b in pairwise(crowd))
        is_small = len(crowd) > 2 and first.number == 1 and n_between < prose[-1] / 4
        if not (is_small or (len(crowd) > 1 and not n_between)):
            yield from crowd


def _counts(lines: list[Numbered]) -> list[list[Numbered]]:
    """Each line carries on the count that it follows most closely, or starts one."""
    counts: list[list[Numbered]] = []
    by_last_number: dict[int, list[Numbered]] = {}
    for line in lines:
        number = line.numbering.number
        earlier = (n for n in range(number - 1, max(0, number - 2 - _MOST_MISSED), -1) if n in by_last_number)
        if not (count := by_last_number.pop(next(earlier, -1), [])):
            counts.append(count)
        count.append(line)
        by_last_number[number] = count
    return counts


def _divides(count: list[Numbered], paragraphs: list[Paragraph], prose: list[int]) -> bool:
    first = count[0].numbering
    # Page numbers count too, but fall in the middle of sentences.
    above = [paragraphs[line.place - 1] for line in count if line.place]
    if sum(p.is_prose and p.last_mark.islower() for p in above) > max(1, len(count) / 3):
        return False
    n_steps = sum(b.numbering.number == a.numbering.number + 1 for a, b in pairwise(count))
    if first.is_bare and not first.has_title and first.word == "I":
        # Alone, "C." or "V." is someone's initial, but "III" can be nothing else.
        return n_steps > 0 or first.number not in (5, 10, 50, 100, 500)
    is_whole_book = prose[count[0].place] <= prose[-1] / 10 and first.number == 1
    if first.is_bare and not first.has_title and first.word == "1":
        return n_steps > 0 or is_whole_book
    return n_steps > 1 or (n_steps > 0 and (is_whole_book or (first.is_bare and first.number > 1)))


def _without_subsections(headings: list[Numbered]) -> Iterator[Numbered]:
    """Bare numbers are the chapters of a book in parts, but only the sections of named chapters."""
    named = [heading for heading in headings if not heading.numbering.is_bare]
    places = [heading.place for heading in named]
    n_named = Counter(heading.numbering.word for heading in named)
    owners = {bisect_right(places, heading.place) - 1 for heading in headings if heading.numbering.is_bare}
    n_divided = Counter(named[owner].numbering.word for owner in owners - {-1})
    above: Numbering | None = None
    for heading in headings:
        numbering = heading.numbering
        if above and numbering.word not in DIVISIONS and numbering.word != above.word:
            after = bisect_right(places, heading.place)
            carries_on = numbering.number == above.number + 1 and all(
                other.numbering.number != numbering.number for other in named[after : after + 1]
            )
            if not (carries_on and numbering.is_bare):
                continue
        word = numbering.word
        is_chapter = (
            n_named[word] > 1
            and word not in _PARTS
            and (word == "chapter" or n_divided[word] <= n_named[word] / 3)
        )
        above = numbering if is_chapter else None
        yield heading

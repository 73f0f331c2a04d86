"""Headings with no number: the titles of stories, narrators' names, and the heads of letters and diaries."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from math import inf
from statistics import median, mode

from booknlp_lite.book.headings import is_capitalized
from booknlp_lite.stages.segment.numbered import SHORTEST_CHAPTER
from booknlp_lite.stages.segment.paragraphs import Paragraph

_FRAME = re.compile(r"(?:the )?(?:prologue|epilogue|prelude|interlude|finale|conclusion)\b", re.I)
_NAME = r"(?:[A-Z][\w.’'-]*,? ){0,5}[A-Z][\w.’'-]*"
_PAPER = r"(?i:journal|diary|story|narrative|statement|letter|log|note-?book|pov)"
# "Dr. Seward's Diary", "Letter, Lucy to Mina", "MRS. ASHBY TO MISS TREMLETT", "Third Narrative"
_PAPERS = re.compile(
    rf"{_NAME} {_PAPER}\b.{{0,30}}$|(?i:letter|telegram|note|memorandum)(?:,| (?i:from|by|left)) .+"
    rf"|(?:(?i:from) )?(?:(?i:the) )?{_NAME} (?:to|TO) (?:(?i:the|his|her) )?(?:{_NAME}|same)\W*$"
)
_DAYS = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MONTHS = r"(?:jan|febr)uary|march|april|may|june|july|august|(?:septem|octo|novem|decem)ber"
_DATE = re.compile(rf"(?:{_MONTHS}|jan|feb|aug|sept?|oct|nov|dec)\.? \d|\d\w* (?:{_MONTHS})|^{_DAYS}\b", re.I)
_CLOSING = re.compile(r"(?:the end|finis|fin|end of\b.*|your.*|p\. ?s\b.*|to be continued)\W*$", re.I)
_LONGEST_TITLE = 20  # Tokens.
_LEAST_PARAGRAPHS, _LEAST_TOKENS = 3, 100  # A play's speeches are shorter than this in both ways.


def titled_headings(paragraphs: list[Paragraph], known: list[int]) -> list[int]:
    """Places among the paragraphs. `known` are those of the headings found by number or markup."""
    titles = [place for place in range(len(paragraphs)) if _stands_as_a_title(paragraphs, place)]
    found = [place for place in titles if _is_frame(paragraphs[place].line)]
    papers = [place for place in titles if _PAPERS.match(paragraphs[place].line)]
    if len(papers) > 2 or (len(papers) == 2 and not known):
        found += papers
    if len(known) > 1:
        return found + _set_like(known, titles, paragraphs) + _recurring(titles, paragraphs)
    by_look = defaultdict(list)
    for place in titles:
        by_look[_look_of(paragraphs[place], paragraphs[place].n_breaks if place else -1)].append(place)
    # The first has nothing above it to show its spacing.
    looks = [sorted({*places, *by_look.get((look[0], -1), ())}) for look, places in by_look.items()]
    looks = [places for places in looks if _divide_the_book(places, paragraphs)]
    # Among dated letters, the lines in capitals are signatures.
    dates = [places for places in looks if _DATE.search(paragraphs[places[0]].line)]
    return found + [place for places in dates or looks for place in places]


def _is_frame(line: str) -> bool:
    found = _FRAME.match(line)
    return found is not None and re.match(r"\W*$|\s*[^\w\s]", line[found.end() :]) is not None


def _stands_as_a_title(paragraphs: list[Paragraph], place: int) -> bool:
    """A signature follows a comma, and a placard or a poem's title a colon."""
    paragraph = paragraphs[place]
    if place + 1 == len(paragraphs) or paragraph.end_token - paragraph.start_token > _LONGEST_TITLE:
        return False
    if not paragraph.is_title or _CLOSING.match(paragraph.line) or paragraph.line[0] in "(\"“'‘":
        return False
    if (numbering := paragraph.numbering) and numbering.is_bare and not numbering.has_title:
        return False  # A section's number.
    if place and paragraphs[place + 1].n_breaks > paragraph.n_breaks:
        return False  # It belongs to what stands above it.
    above = paragraphs[place - 1]
    leads_in = above.last_mark in ",:;" or (above.last_mark in "-—" and above.is_prose)
    return not (place and leads_in) or paragraph.n_breaks > max(3, above.n_breaks)


def _look_of(paragraph: Paragraph, n_breaks: int) -> tuple[str, int]:
    if _DATE.search(paragraph.line):
        return "date", 0
    if paragraph.line.isupper():
        return "capitals", min(n_breaks, 3)
    return "sentence" if paragraph.last_mark in ".!?" else "title", min(n_breaks, 3)


def _divide_the_book(places: list[int], paragraphs: list[Paragraph]) -> bool:
    """Whether lines of one look start near the book's beginning, and recur with a chapter's worth between."""
    first, n_tokens = paragraphs[places[0]], paragraphs[-1].end_token
    if _look_of(first, 0)[0] == "sentence" and first.n_breaks <= _usual_breaks(paragraphs):
        opens_the_book = places[0] == 0 and len(places) > 2
        if not (opens_the_book and all(" " in paragraphs[place].line for place in places)):
            return False  # "Silence."
    places = [a for a, b in pairwise([-2, *places]) if a >= 0 and b > a + 1] + places[-1:]
    starts = [paragraphs[place].start_token for place in places]
    if len(places) < 2 or starts[0] > n_tokens / (10 if len(places) < 5 else 4):
        return False
    return _are_apart(places, paragraphs) and (len(places) > 2 or places[0] < 3)


def _are_apart(places: list[int], paragraphs: list[Paragraph]) -> bool:
    pairs = list(pairwise(places))
    n_tokens = median(paragraphs[b].start_token - paragraphs[a].end_token for a, b in pairs)
    return n_tokens >= _LEAST_TOKENS or median(b - a - 1 for a, b in pairs) >= _LEAST_PARAGRAPHS


def _usual_breaks(paragraphs: list[Paragraph]) -> int:
    return mode(paragraph.n_breaks for paragraph in paragraphs)


def _set_like(known: list[int], titles: list[int], paragraphs: list[Paragraph]) -> list[int]:
    """A typist leaves the same wide space above every heading, numbered or not."""
    n_breaks = mode(paragraphs[place].n_breaks for place in known if place)
    if n_breaks < _usual_breaks(paragraphs) + 2:
        return []
    places = [place for place in titles if paragraphs[place].n_breaks >= n_breaks]
    return _with_text(places, paragraphs)


def _recurring(titles: list[int], paragraphs: list[Paragraph]) -> list[int]:
    """Narrators who take turns within chapters, each under their name."""
    names = [p for p in titles if paragraphs[p].last_mark.isalpha() and is_capitalized(paragraphs[p].line)]
    counts = Counter(paragraphs[place].line for place in names)
    places = [place for place in names if counts[paragraphs[place].line] > 2]
    takes_turns = len({paragraphs[place].line for place in places}) > 1
    return places if takes_turns and len(_with_text(places, paragraphs)) > 0.8 * len(places) else []


def _with_text(places: list[int], paragraphs: list[Paragraph]) -> list[int]:
    """Those that stand well apart from their neighbours, as the headlines of a quoted newspaper do not."""
    starts = [-inf, *(paragraphs[place].start_token for place in places), inf]
    gaps = [b - a for a, b in pairwise(starts)]
    return [p for p, around in zip(places, pairwise(gaps), strict=True) if min(around) >= SHORTEST_CHAPTER]

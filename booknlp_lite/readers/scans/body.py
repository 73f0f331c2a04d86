"""Which pages are the story: not the covers, title, contents, preface, plates or advertisements."""

import re

from booknlp_lite.readers import headings
from booknlp_lite.readers.scans.page import Page, is_heading, is_prose

_PROSE_LINES = 4
_SALES_WORDS = re.compile(
    r"\b(?:price|cloth|post-?paid|illustrated|illustrations|edition|booksellers|series|author of|gilt"
    r"|crown [8S]vo|\d+ ?mo|vols|net)\b|\$ ?\d|\b\d+s\.",
    re.IGNORECASE,
)
_LIBRARY_WORDS = re.compile(
    r"all rights reserved|copyright,? (?:\d|by)|entered according to act|digitized by|date due|due date"
    r"|(?:last )?date stamped|library facility|library of congress|university of \w+ library",
    re.IGNORECASE,
)


def keep_body(pages: list[Page]) -> None:
    """Leave out all else. A volume in which no story can be told from the rest is kept whole."""
    start = _find_start(pages)
    if start is None:
        return
    for page in pages[:start]:
        page.leave_out("front matter")
    first = pages[start]
    heading = next((place for place, line in enumerate(first.lines[:10]) if is_heading(line)), 0)
    if not any(map(is_prose, first.lines[:heading])):
        first.leave_out("front matter", 0, heading)
    end, line = _find_end(pages, start)
    pages[end].leave_out("back matter", line)
    for page in pages[end + 1 :]:
        page.leave_out("back matter")
    has_heads = sum(page.has_head for page in pages[start:end]) > (end - start) / 2
    above = pages[start]
    for page in pages[start + 1 : end]:
        if _is_plate(page, has_heads and _may_be_caption(page, above)):
            page.leave_out("illustration")
        above = page if page.lines else above


def _may_be_caption(page: Page, above: Page) -> bool:
    """A few lines of prose are the story's, unless they have a leaf of their own or split a sentence."""
    if not _n_prose(page) and not re.search(r"[a-z][.!?][ \"”'’]*$", " ".join(page.lines)):
        return True
    runs_on = re.search(r"[a-z,-]$", page.lines[-1]) is not None and _n_prose(page) > 1
    interrupts = bool(above.lines) and re.search(r"[a-z,-]$", above.lines[-1]) is not None
    return not runs_on and (page.is_whole or (interrupts and page.lines[0][0] in '"“'))


def _n_prose(page: Page) -> int:
    return sum(map(is_prose, page.lines))


def _has_heading(page: Page) -> bool:
    return any(map(is_heading, page.lines))


def _is_advertisement(page: Page) -> bool:
    text = " ".join(page.lines)
    kinds = {re.sub(r"\d+", "", word.lower()) for word in _SALES_WORDS.findall(text)}
    return len(kinds) >= 3 or (len(text) < 700 and _LIBRARY_WORDS.search(text) is not None)


def _is_front(page: Page) -> bool:
    tops = [*page.top(3), *(text for _, text in page.left_out)]
    titles = [re.sub(r"^(?:[ivxIVX]+|\d+) | (?:[ivx]+|\d+)$", "", line) for line in tops]
    is_listing = sum(map(is_heading, page.lines)) > 3
    is_headed = any(
        headings.CONTENTS.match(t) or headings.PREFACE.match(t) for t in titles if t[:1].isupper()
    )
    seems_front = page.is_labelled_front or _is_advertisement(page)
    return is_listing or is_headed or (seems_front and not _opens_chapter(page))


def _opens_story(page: Page) -> bool:
    return _n_prose(page) > 0 and any(
        is_heading(line) or (headings.OPENING.match(line) and not is_prose(line)) for line in page.top(5)
    )


def _find_start(pages: list[Page]) -> int | None:
    """At the first heading, unless more prose comes before it than a dedication or an epigraph would give."""
    unlabelled: list[int] = []
    runs_on = False
    for place, page in enumerate(pages):
        if not page.lines:
            runs_on = False
        elif _is_front(page) or (runs_on and not _opens_story(page)):
            runs_on = (
                is_prose(page.lines[-1]) and page.lines[-1][-1] not in '.!?"”' and place < len(pages) / 5
            )
        elif _opens_story(page):
            opens_first = any(headings.FIRST.match(line) for line in page.top(5))
            is_brief = len(unlabelled) <= len(pages) / 20
            return place if not unlabelled or (opens_first and is_brief) else unlabelled[0]
        elif _n_prose(page) >= _PROSE_LINES or (_n_prose(page) and _n_prose(page) >= len(page.lines) / 2):
            unlabelled.append(place)
            if len(unlabelled) > 4:
                break
    return unlabelled[0] if unlabelled else None


def _find_end(pages: list[Page], start: int) -> tuple[int, int]:
    """The story's last page, and how many of its lines belong to the story."""
    last_chapter = max((p for p in range(start, len(pages)) if _opens_chapter(pages[p])), default=start)
    late = range(max(last_chapter, len(pages) * 3 // 4 - 1), len(pages))
    ends = [(p, n) for p in late for n, line in enumerate(pages[p].lines) if headings.THE_END.match(line)]
    for place, line in reversed(ends):
        if not any(map(is_heading, pages[place].lines[max(0, line - 2) : line])):  # Else it is a title.
            return place, line
    filled = [place for place in range(start, len(pages)) if pages[place].lines]
    # Advertisements begin at the earliest one from which they outnumber the pages that read like story.
    lead, n_kept = 0, len(filled)
    for n_before, place in reversed(list(enumerate(filled))):
        if place not in late or place == last_chapter:
            break
        is_advertisement = _is_advertisement(pages[place])
        lead += 1 if is_advertisement else -bool(_n_prose(pages[place]))
        if is_advertisement and lead > 0:
            n_kept = n_before
    del filled[n_kept:]
    while len(filled) > 1 and not _n_prose(pages[filled[-1]]) and not _ends_story(pages, filled[-1]):
        filled.pop()
    return filled[-1], len(pages[filled[-1]].lines)


def _opens_chapter(page: Page) -> bool:
    """Advertisements number their items, so a bare numeral will not do."""
    return _n_prose(page) > 0 and any(is_heading(line) and "chap" in line.lower() for line in page.lines)


def _ends_story(pages: list[Page], place: int) -> bool:
    """A last page can hold only a few words."""
    return (
        _n_prose(pages[place - 1]) > 0
        and re.search(r"[a-z][.!?][\"”'’ ]*$", pages[place].lines[-1]) is not None
    )


def _is_plate(page: Page, may_be_caption: bool) -> bool:
    if page.has_head or _has_heading(page) or sum(map(len, page.lines)) > 250:
        return False
    text = " ".join(page.lines)
    if re.search(r"\b(?:[Pp]age|p\.) \d+\W*$|Frontispiece", text):
        return True
    # Where the story's pages have heads, a few words without one are a caption, whatever they say.
    return (may_be_caption and not text[:1].islower() and not page.opens_chapter) or not re.search(
        r"\b[a-z]{2,}", text
    )

"""A whole scan in one file, such as the Internet Archive's `_djvu.txt`, with only gaps between its pages."""

import re
from bisect import bisect_left
from itertools import pairwise
from pathlib import Path

from booknlp_lite.readers.reading import About, Reading
from booknlp_lite.readers.scans.assembly import assemble
from booknlp_lite.readers.scans.furniture import strip_furniture
from booknlp_lite.readers.scans.page import Page, check_length, is_prose, lines_of
from booknlp_lite.readers.scans.records import about_djvu_text
from booknlp_lite.readers.scans.signs import page_breaks

# Now and then only one blank line comes before a head: capitals, with a number at one end.
_GAP = re.compile(
    r"\n(?: *\n){3,}|\f|\n *\n(?=(?:\d+ +[A-Z][A-Z .,']{5,60}|(?!CHAP)[A-Z][A-Z .,']{5,60} \d+) *\n *\n)"
)
_NEARBY = 4


def read_whole_scan(text: str, path: Path, book_id: str, name: str) -> Reading:
    check_length(text)
    about = about_djvu_text(path) if name.endswith("_djvu") else About(source_format="scan", source_id=name)
    pages = _split("\f".join(text[a:b] for a, b in pairwise([0, *page_breaks(text), len(text)])))
    strip_furniture(pages)
    _number(pages)
    return assemble(pages, book_id, about)


def _split(text: str) -> list[Page]:
    """A wide gap is a page break, or only the space under a head, a number or a heading."""
    pages: list[Page] = []
    above: list[str] = []
    for block in _GAP.split(re.sub(r"\r\n?", "\n", text)):
        lines = lines_of(block)
        if len(lines) == 1 and len(above) < 6 and not is_prose(lines[0]):
            above += [*lines, ""]
        elif lines:
            pages.append(Page(0, above + lines, is_whole=False))
            above = []
    return [*pages, Page(0, above[:-1])] if above else pages


def _number(pages: list[Page]) -> None:
    """Give each its printed number, since the file does not count scans. With none printed, count from 1."""
    printed = {place: number for place, page in enumerate(pages) if (number := _printed_number(page))}
    # OCR misreads figures, so trust one only where another close by is in step with it.
    trusted = {
        place: number
        for place, number in printed.items()
        if any(printed.get(place + step) == number + step for step in range(-_NEARBY, _NEARBY + 1) if step)
    }
    places = sorted(trusted)
    number = 0
    for place, page in enumerate(pages):
        n_behind = bisect_left(places, place)
        ahead = places[n_behind : n_behind + 1]
        if ahead and (place in trusted or ahead[0] == places[0]):
            number = max(1, trusted[ahead[0]] - (ahead[0] - place))
        elif not ahead or number + 1 != trusted[ahead[0]]:  # Else this is the same page, below a gap.
            number += 1
        page.number = number


def _printed_number(page: Page) -> int | None:
    furniture = " ".join(text for reason, text in page.left_out if reason in ("running head", "page number"))
    found = re.search(r"\b\d{1,4}\b", furniture)
    return int(found[0]) if found else None

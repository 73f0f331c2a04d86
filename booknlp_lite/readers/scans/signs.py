"""How a text file shows that it is a scan, whatever its name."""

import re
from collections import defaultdict
from itertools import pairwise

from booknlp_lite.book.headings import DIVISIONS
from booknlp_lite.readers import gutenberg

PAGE_BANNER = re.compile(r"^## p\. ?[^\r\n(]{0,20}\(#(\d{1,5})\) #{10,}", re.MULTILINE)
_HEAD = re.compile(
    r"[\r\n][ \t\f]*[\r\n][ \t\f]*"
    r"(?P<line>(?P<left>\d{1,4})(?: +(?P<after>[A-Z][^\r\n\d]{3,60}))?"
    r"|(?P<before>[A-Z][^\r\n\d]{3,60}) (?P<right>\d{1,4}))"
    r"[ \t]*(?=[\r\n])"
)
_LEAST_HEADS = 3
_WIDEST_LINE = 100  # Code points, on average.


def is_hathitrust_download(text: str) -> bool:
    return PAGE_BANNER.search(text, 0, 2**14) is not None


def page_breaks(text: str) -> list[int]:
    """Where running heads or page numbers stand. Unlike headings, they rise and break into sentences."""
    by_title: dict[str, list[re.Match[str]]] = defaultdict(list)
    for head in _HEAD.finditer(text):
        title = re.sub(r"\W", "", (head["after"] or head["before"] or "").lower())
        if title not in DIVISIONS:
            by_title[title].append(head)
    breaks = []
    for heads in by_title.values():
        numbers = [int(head["left"] or head["right"]) for head in heads]
        n_rising = sum(0 < b - a <= 4 for a, b in pairwise(numbers))
        n_inside = sum(
            bool(re.search(r"[a-z,-]\s*$", text[max(0, h.start() - 12) : h.start()])) for h in heads
        )
        if n_rising >= max(_LEAST_HEADS - 1, len(heads) / 2) and n_inside >= max(1, len(heads) / 5):
            breaks += [head.start("line") for head in heads]
    is_wrapped = len(text) < _WIDEST_LINE * len(re.findall(r"\S[ \t]*[\r\n]", text)) if breaks else False
    # A page holds a few thousand code points at most.
    is_paged = len(breaks) > len(text) / 20_000
    return sorted(breaks) if is_wrapped and is_paged and not gutenberg.find_body(text) else []

"""Project Gutenberg's header and footer, as they have been from the 1990s on."""

import re
from dataclasses import replace

from booknlp_lite.book.document import Span
from booknlp_lite.readers.reading import About

_HEADER_CHARS = 40_000  # The longest headers, with the small print, are about 15,000.
_LINE_START = r"(?<![^\r\n])[ \t]*"
_REST_OF_LINE = r"[^\r\n]*"
# A long title wraps, and leaves the closing stars on a later line.
_START = re.compile(
    rf"\*{{3}} ?START OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
    rf"(?:[^*]{{0,300}}\*{{3,}}|{_REST_OF_LINE})",
    re.IGNORECASE,
)
_SMALL_PRINT_END = re.compile(rf"\*END\*? ?THE SMALL PRINT{_REST_OF_LINE}", re.IGNORECASE)
_END = re.compile(
    rf"{_LINE_START}(?:\*{{3}} ?|\*?)(?:THE )?END OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG",
    re.IGNORECASE,
)
_NAME = re.compile("Project Gutenberg", re.IGNORECASE)
_NUMBER = re.compile(r"\[E-?(?:Book|text) #(\d+)\]|GUTENBERG EBOOK (\d+) \*", re.IGNORECASE)
_NUMBERED_FILE = re.compile(r"(?:pg)?(\d+)(?:-.*)?")


def find_body(text: str) -> Span | None:
    """What lies between the header and the footer; None if there is neither."""
    if not (_NAME.search(text, 0, _HEADER_CHARS) or _NAME.search(text, max(0, len(text) - _HEADER_CHARS))):
        return None
    # Some files have their small print after the book, where it marks no start.
    start = _START.search(text, 0, _HEADER_CHARS) or _SMALL_PRINT_END.search(text, 0, _HEADER_CHARS)
    end = _END.search(text, start.end() if start else 0)
    if not (start or end):
        return None
    return Span(start.end() if start else 0, end.start() if end else len(text))


def with_header(about: About, header: str, name: str) -> About:
    """Add what the header says. Its dates are the ebook's, so it gives no year."""
    number = _NUMBER.search(header) or _NUMBERED_FILE.fullmatch(name)
    return replace(
        about,
        title=header_field("Title", header) or about.title,
        author=header_field("Author", header) or about.author,
        source_id=number[number.lastindex or 0] if number else about.source_id,
    )


def header_field(name: str, header: str) -> str | None:
    """A long value goes on in indented lines."""
    lines = "\n".join(header.splitlines())
    found = re.search(rf"^[ \t]*{name}: *(\S.*(?:\n[ \t]+(?![\w ]+: )\S.*)*)", lines, re.MULTILINE)
    return " ".join(found[1].split()) if found else None

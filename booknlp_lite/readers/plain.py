"""Plain text stays as it is; what is not the work is only marked.

Losing a line of the story is worse than keeping a title, so each rule asks for a plain sign.
"""

from collections.abc import Iterator

from booknlp_lite.book.document import Document, Span
from booknlp_lite.readers import gutenberg
from booknlp_lite.readers.reading import About, Omission, Reading


def read_plain(text: str, book_id: str, about: About) -> Reading:
    body = gutenberg.find_body(text)
    if body:
        about = gutenberg.with_header(about, text[: body.start_char], book_id)
    omissions = tuple(Omission(start, why, text[start:end]) for start, end, why in _not_the_work(text, body))
    left_out = tuple(Span(o.start_char, o.start_char + len(o.text)) for o in omissions)
    document = Document(book_id=book_id, text=text, left_out=left_out)
    return Reading(document=document, about=about, omissions=omissions)


def _not_the_work(text: str, body: Span | None) -> Iterator[tuple[int, int, str]]:
    if body:
        yield 0, body.start_char, "licence"
        yield body.end_char, len(text), "licence"

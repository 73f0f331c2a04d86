"""Who is who in more novels than PDNC has. The casts are model-labelled; see annotations/sources.md."""

from collections.abc import Iterator
from pathlib import Path

from booknlp_lite.book.cast import BookCast
from booknlp_lite.book.document import Document
from booknlp_lite.readers import read_string
from booknlp_lite.readers.cast_file import read_cast_file

CASTS = Path(__file__).parents[2] / "annotations/casts.csv"
_LABELLED_CHARS = 500_000  # The casts hold this far into a book.


def novels(data: Path) -> Iterator[tuple[Document, BookCast]]:
    for book_id, cast in read_cast_file(CASTS).items():
        text = (data / f"novels/gutenberg/{book_id}.txt").read_text(encoding="utf-8")
        end = text.rindex("\n\n", 0, _LABELLED_CHARS) if len(text) > _LABELLED_CHARS else len(text)
        yield read_string(text[:end], book_id).document, cast

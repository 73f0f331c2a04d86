"""Tell a source's format by its content, and hand it to that format's reader."""

from pathlib import Path

from booknlp_lite.readers.english import require_english
from booknlp_lite.readers.files import decode, naming, read_bytes
from booknlp_lite.readers.plain import read_plain
from booknlp_lite.readers.reading import About, Reading
from booknlp_lite.readers.sources import Source


def read_book(path: str | Path) -> Reading:
    return read_source(Source(Path(path), Path(path).stem))


def read_source(source: Source) -> Reading:
    with naming(source.path):
        reading = read_plain(decode(read_bytes(source.path)), source.book_id, About(source_format="text"))
        require_english(reading.work_text())
        return reading


def read_string(text: str, book_id: str) -> Reading:
    with naming(book_id):
        reading = read_plain(text, book_id, About(source_format="text"))
        require_english(reading.work_text())
        return reading

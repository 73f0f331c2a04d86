"""Tell a source's format by its content, and hand it to that format's reader.

The readers of markup and scans are imported when needed, so that plain text waits for neither.
"""

import posixpath
import re
from dataclasses import replace
from pathlib import Path

from booknlp_lite.errors import UnreadableBook
from booknlp_lite.readers import volumes
from booknlp_lite.readers.doubts import reading_warnings, require_clear_marks
from booknlp_lite.readers.english import require_english
from booknlp_lite.readers.files import (
    Archive,
    Folder,
    Refusal,
    decode,
    naming,
    open_archive,
    open_unpacked,
    read_bytes,
)
from booknlp_lite.readers.passing import is_unpacked_epub, may_be_book
from booknlp_lite.readers.plain import read_plain
from booknlp_lite.readers.reading import Reading
from booknlp_lite.readers.scans.signs import is_hathitrust_download, page_breaks
from booknlp_lite.readers.sheets.hathifile import is_hathifile
from booknlp_lite.readers.sources import Source, find_sources, name_of

_CONVERT = "Save it as plain text, HTML, EPUB or .docx and pass that."
_REFUSED = {
    rb"\s*%PDF-": "this is a PDF. Extract its text (with pdftotext, or OCR for a scan) and pass that.",
    rb"\{\\rtf|\xd0\xcf\x11\xe0": f"this is a word processor's file. {_CONVERT}",
    rb".{60}BOOKMOBI": f"this is a Kindle book. {_CONVERT}",
    rb".{257}ustar": "this is a tar archive. Unpack it and pass the folder.",
    rb'\W*\{\s*".*"(?:features|tokenPosCount)"': (
        "this is an HTRC Extracted Features file. It has only each page's word counts, with no word order, "
        "so no sentences, names or quotes. Pass the volume's full text."
    ),
    rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"[^"\n]*"\s*:': f"this is JSON, not a book. {_CONVERT}",
}
# The root's tag, after any declarations and comments; or a doctype's name.
_MARKUP = re.compile(
    r"(?:\s*+(?:<\?.*?\?>|<!--.*?-->))*+\s*+<(?:!DOCTYPE\s+)?(?:\w+:)?([\w.-]+)[\s>/\[]", re.S | re.I
)
_HTML_TAGS = frozenset(
    ("html", "head", "body", "meta", "title", "div", "p", "h1", "h2", "pre", "section", "article")
)


def read_book(path: str | Path) -> Reading:
    """The one book in a file or a folder."""
    first, *others = find_sources([path])
    if others:
        raise UnreadableBook(
            f"{path}: this folder holds {len(others) + 1:,} books. Name one, or use `run` for a collection."
        )
    return read_source(first)


def read_source(source: Source) -> Reading:
    with naming(source.path):
        return _checked(_read(source.path, source.book_id))


def read_string(text: str, book_id: str) -> Reading:
    """As a plain-text file is read."""
    with naming(book_id):
        return _checked(read_plain(text, book_id, book_id))


def _checked(reading: Reading) -> Reading:
    text = reading.work_text()
    require_english(text)
    require_clear_marks(text)
    return replace(reading, warnings=tuple(reading_warnings(text, reading.omissions)))


def _read(path: Path, book_id: str) -> Reading:
    if path.is_dir() and is_unpacked_epub(path):
        from booknlp_lite.readers.markup.epub import read_epub

        return read_epub(Folder(path), book_id, name_of(path, is_folder=True))
    if path.is_dir():
        from booknlp_lite.readers.scans import hathitrust

        return hathitrust.read_page_folder(path, book_id)
    with open_unpacked(path) as file:
        start = file.read(2**16)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with open_archive(path) as archive:
            return _read_archive(archive, path, book_id)
    _refuse_other_kinds(start)
    return _read_text(decode(read_bytes(path)), book_id, path)


def _refuse_other_kinds(start: bytes) -> None:
    for sign, reason in _REFUSED.items():
        if re.match(sign, start, re.DOTALL):
            raise Refusal(reason)
    if is_hathifile(start):
        raise Refusal("this is a hathifile, which lists volumes and holds no text. Pass it with --metadata.")


def _read_text(text: str, book_id: str, path: Path) -> Reading:
    markup = _MARKUP.match(text, 0, 2**16)
    root = markup[1].lower() if markup else ""
    name = name_of(path)
    if root in ("tei", "tei.2", "teicorpus", "ets"):
        from booknlp_lite.readers.markup.tei import read_tei

        return read_tei(text, book_id, name)
    if re.search(r"(?i)\.(?:md|markdown)(?:\.\w+)?$", path.name):
        from booknlp_lite.readers.markup.markdown import read_markdown

        return read_markdown(text, book_id, name)
    if root in _HTML_TAGS or (path.suffix.lower() in (".htm", ".html", ".xhtml") and "</" in text):
        from booknlp_lite.readers.markup.html import read_html

        return read_html(text, book_id, name)
    if markup and (text.lstrip().startswith("<?xml") or f"</{markup[1]}>" in text[-200:]):
        raise Refusal(f"this is XML with the root <{markup[1]}>, not TEI or HTML. {_CONVERT}")
    if is_hathitrust_download(text):
        from booknlp_lite.readers.scans.hathitrust import read_download

        return read_download(text, book_id, name)
    if name.endswith("_djvu") or page_breaks(text):
        from booknlp_lite.readers.scans.internet_archive import read_whole_scan

        return read_whole_scan(text, path, book_id, name)
    return read_plain(text, book_id, name)


def _read_archive(archive: Archive, path: Path, book_id: str) -> Reading:
    if "META-INF/container.xml" in archive.sizes:
        from booknlp_lite.readers.markup.epub import read_epub

        return read_epub(archive, book_id, name_of(path))
    if "word/document.xml" in archive.sizes:
        from booknlp_lite.readers.markup.word import read_word

        return read_word(archive, book_id, name_of(path))
    if "[Content_Types].xml" in archive.sizes or "content.xml" in archive.sizes:
        raise Refusal(f"this is a word processor's or spreadsheet's file. {_CONVERT}")
    members = [name for name in archive.sizes if may_be_book(name) and not name.endswith(".json")]
    pages = {
        name: archive.sizes[name]
        for name in members
        if volumes.scan_number(posixpath.basename(name)) is not None
    }
    if volumes.are_pages({name.replace("/", "_"): size for name, size in pages.items()}):
        from booknlp_lite.readers.scans import hathitrust

        return hathitrust.read_zip(archive, list(pages), path, book_id)
    if len(members) != 1:
        raise Refusal(
            f"this archive holds {len(members):,} files that may be books, not one book or one volume of at "
            f"most {volumes.MAX_PAGES:,} pages. Unpack it and pass the folder."
        )
    content = archive.read(members[0])
    _refuse_other_kinds(content[: 2**16])
    return _read_text(decode(content), book_id, Path(members[0]))

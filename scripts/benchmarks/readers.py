"""Listing, reading and `extract`, on a small and a large input of each kind."""

import gzip
import subprocess
import sys
import textwrap
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from booknlp_lite.readers import SAMPLE, find_sources, read_book
from booknlp_lite.readers.cast_file import read_cast_file
from booknlp_lite.readers.corrections_file import read_corrections_file
from booknlp_lite.readers.sheets import read_sheet
from tests.readers.test_markup import epub

_LINES_ON_A_PAGE = 30
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def timings(scratch: Path) -> Iterator[tuple[str, float]]:
    story = SAMPLE.read_text(encoding="utf-8")
    for n_words in (20_000, 200_000):
        paragraphs = story.split("\n\n") * round(n_words / len(story.split()))
        for kind, path in _books(scratch, paragraphs):
            read_book(path)  # So that imports are not timed.
            yield f"read {kind}, {n_words:,} words", _seconds(read_book, path)
        yield f"extract command, {n_words:,} words", _seconds(_extract, scratch / "book.txt")
    for n_books in (10_000, 100_000):
        folder = scratch / f"shelf-{n_books}"
        folder.mkdir()
        for number in range(n_books):
            (folder / f"book{number}.txt").write_text("She rowed home.")
        yield f"list {n_books:,} books", _seconds(lambda path: list(find_sources([path])), folder)
        for kind, path in _sheets(scratch, n_books):
            yield f"read {kind}, {n_books:,} rows", _seconds(lambda p: sum(1 for _ in read_sheet(p)), path)
        for kind, read, heads, row in (
            ("a cast file", read_cast_file, "name,aliases,gender", "Ann Anon,Ann; Miss Anon,she"),
            ("corrections", read_corrections_file, "passage,kind,name", "then [[she]] rowed,mention,Ann"),
        ):
            rows = "".join(f"book{number},{row}\n" for number in range(n_books))
            (path := scratch / "edits.csv").write_text(f"book_id,{heads}\n{rows}")
            yield f"read {kind}, {n_books:,} rows", _seconds(read, path)


def _seconds(work: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    work(path)
    return time.perf_counter() - start


def _extract(path: Path) -> None:
    subprocess.run([sys.executable, "-m", "booknlp_lite", "extract", path], capture_output=True, check=True)


def _books(scratch: Path, paragraphs: list[str]) -> Iterator[tuple[str, Path]]:
    markup = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    lines = [line for paragraph in paragraphs for line in (*textwrap.wrap(paragraph, 50), "")]
    pages = [
        "\n".join([f"{number} THE FERRY BELL.", "", *lines[start : start + _LINES_ON_A_PAGE]])
        for number, start in enumerate(range(0, len(lines), _LINES_ON_A_PAGE), 1)
    ]
    download = "".join(f"\n\n## p. {n} (#{n}) {'#' * 40}\n\n{page}" for n, page in enumerate(pages, 1))
    for kind, name, text in (
        ("plain text", "book.txt", "\n\n".join(paragraphs)),
        ("Markdown", "book.md", "\n\n".join(paragraphs)),
        ("a HathiTrust download", "download.txt", download),
        ("an Internet Archive scan", "book_djvu.txt", "\n\n\n\n".join(pages)),
        ("HTML", "book.html", f"<html><body>{markup}</body></html>"),
        ("TEI", "book.xml", f"<TEI><text><body>{markup}</body></text></TEI>"),
    ):
        (scratch / name).write_text(text, encoding="utf-8")
        yield kind, scratch / name
    runs = "".join(f"<p><r><t>{' '.join(paragraph.split())}</t></r></p>" for paragraph in paragraphs)
    word = f'<document xmlns="{_WORD}"><body>{runs}</body></document>'
    for kind, name, members in (
        ("a HathiTrust volume", "volume.zip", {f"volume/{n:08}.txt": p for n, p in enumerate(pages, 1)}),
        ("EPUB", "book.epub", epub(f"<body>{markup}</body>")),
        ("Word", "book.docx", {"word/document.xml": word}),
    ):
        with zipfile.ZipFile(scratch / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, text in members.items():
                archive.writestr(member, text)
        yield kind, scratch / name


def _sheets(scratch: Path, n_rows: int) -> Iterator[tuple[str, Path]]:
    sheet, hathifile = scratch / "sheet.csv", scratch / "hathi_full.txt.gz"
    sheet.write_text("id,year,gender\n" + "".join(f"book{n},1865,F\n" for n in range(n_rows)))
    yield "a CSV sheet", sheet
    rest = "\t" * 8 + "The ferry bell / by Ann Anon." + "\t" * 5 + "1865" + "\t" * 9 + "Anon, Ann, 1830-1900."
    with gzip.open(hathifile, "wt") as file:
        file.writelines(f"mdp.{n}\tallow\tpd\t{n:09}{rest}\n" for n in range(n_rows))
    yield "a hathifile", hathifile

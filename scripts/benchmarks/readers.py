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
from booknlp_lite.readers.sheets import read_sheet

_LINES_ON_A_PAGE = 30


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


def _seconds(work: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    work(path)
    return time.perf_counter() - start


def _extract(path: Path) -> None:
    subprocess.run([sys.executable, "-m", "booknlp_lite", "extract", path], capture_output=True, check=True)


def _books(scratch: Path, paragraphs: list[str]) -> Iterator[tuple[str, Path]]:
    markup = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    for kind, name, text in (
        ("plain text", "book.txt", "\n\n".join(paragraphs)),
        ("HTML", "book.html", f"<html><body>{markup}</body></html>"),
        ("TEI", "book.xml", f"<TEI><text><body>{markup}</body></text></TEI>"),
    ):
        (scratch / name).write_text(text, encoding="utf-8")
        yield kind, scratch / name
    lines = [line for paragraph in paragraphs for line in (*textwrap.wrap(paragraph, 50), "")]
    with zipfile.ZipFile(scratch / "volume.zip", "w", zipfile.ZIP_DEFLATED) as volume:
        for number, start in enumerate(range(0, len(lines), _LINES_ON_A_PAGE), 1):
            page = [f"{number} THE FERRY BELL.", "", *lines[start : start + _LINES_ON_A_PAGE]]
            volume.writestr(f"volume/{number:08}.txt", "\n".join(page))
    yield "a HathiTrust volume", scratch / "volume.zip"


def _sheets(scratch: Path, n_rows: int) -> Iterator[tuple[str, Path]]:
    sheet, hathifile = scratch / "sheet.csv", scratch / "hathi_full.txt.gz"
    sheet.write_text("id,year,gender\n" + "".join(f"book{n},1865,F\n" for n in range(n_rows)))
    yield "a CSV sheet", sheet
    rest = "\t" * 8 + "The ferry bell / by Ann Anon." + "\t" * 5 + "1865" + "\t" * 9 + "Anon, Ann, 1830-1900."
    with gzip.open(hathifile, "wt") as file:
        file.writelines(f"mdp.{n}\tallow\tpd\t{n:09}{rest}\n" for n in range(n_rows))
    yield "a hathifile", hathifile

"""A HathiTrust volume: a text file for each scan, in a zip or a folder, or all of them in one download."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from booknlp_lite.readers import catalogue, volumes
from booknlp_lite.readers.files import Archive, Refusal, check_size, decode, read_bytes
from booknlp_lite.readers.gutenberg import header_field
from booknlp_lite.readers.markup.trees import parse_xml
from booknlp_lite.readers.reading import About, Omission, Reading
from booknlp_lite.readers.scans.assembly import assemble
from booknlp_lite.readers.scans.furniture import strip_furniture
from booknlp_lite.readers.scans.page import Page, check_length, lines_of
from booknlp_lite.readers.scans.records import about_volume
from booknlp_lite.readers.scans.signs import PAGE_BANNER

_FRONT_LABELS = frozenset(("COVER", "FRONT_COVER", "TITLE", "COPYRIGHT", "TABLE_OF_CONTENTS", "PREFACE"))


def read_zip(archive: Archive, names: list[str], path: Path, book_id: str) -> Reading:
    numbered = sorted((volumes.scan_number(posixpath.basename(name)) or 0, name) for name in names)
    return _read_volume(((number, archive.read(name)) for number, name in numbered), path, book_id)


def read_page_folder(path: Path, book_id: str) -> Reading:
    files = volumes.page_files(path)
    check_size(sum(file.stat().st_size for _, file in files))
    return _read_volume(((number, read_bytes(file)) for number, file in files), path, book_id)


def read_download(text: str, book_id: str, name: str) -> Reading:
    """What "Download as text" gives: a header, then each page under a banner with its scan's number."""
    check_length(text)
    header, *parts = PAGE_BANNER.split(text)
    pages = [Page(int(number), lines_of(page)) for number, page in zip(parts[::2], parts[1::2], strict=True)]
    strip_furniture(pages)
    handle = re.search(r"hdl\.handle\.net/2027/(\S+)", header)
    about = About(
        title=catalogue.title_in(header_field("Title", header) or ""),
        author=catalogue.author_in(header_field("Author", header) or ""),
        year=catalogue.year_in(header_field("Publisher", header) or ""),
        source_format="hathitrust",
        source_id=handle[1] if handle else name,
    )
    reading = assemble(pages, book_id, about)
    licence = [Omission(0, "licence", header.strip())] if header.strip() else []
    return replace(reading, omissions=(*licence, *reading.omissions))


def _read_volume(scans: Iterable[tuple[int, bytes]], path: Path, book_id: str) -> Reading:
    texts = [(number, _page_text(number, content)) for number, content in scans]
    check_length("".join(text for _, text in texts))
    front = _front_pages(path)
    pages = [Page(number, lines_of(text), is_labelled_front=number in front) for number, text in texts]
    strip_furniture(pages)
    return assemble(pages, book_id, about_volume(path))


def _page_text(number: int, content: bytes) -> str:
    """HathiTrust's pages are UTF-8 by its own rule, and a page of specks shows no encoding."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeError:
        raise Refusal(f"page {number} is not UTF-8, as HathiTrust's pages are. Save it as UTF-8.") from None


def _front_pages(volume: Path) -> set[int]:
    path = volumes.sidecars(volume).get(".mets.xml")
    if path is None:
        return set()
    try:
        divisions = parse_xml(decode(read_bytes(path))).iterfind(".//{*}structMap//{*}div[@ORDER]")
    except Refusal as refusal:
        raise Refusal(f"its METS file {path} cannot be read: {refusal}") from None
    return {
        int(division.get("ORDER"))
        for division in divisions
        if division.get("ORDER").isdecimal() and _FRONT_LABELS & {*division.get("LABEL", "").split(", ")}
    }

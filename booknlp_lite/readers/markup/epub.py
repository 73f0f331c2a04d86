"""EPUB: the spine's documents in order, each read as HTML."""

import posixpath
from dataclasses import replace
from urllib.parse import unquote

from booknlp_lite.readers import catalogue
from booknlp_lite.readers.files import Archive, Refusal, decode
from booknlp_lite.readers.markup import html
from booknlp_lite.readers.markup.extraction import Extraction
from booknlp_lite.readers.markup.trees import Element, parse_html, parse_xml, text_of
from booknlp_lite.readers.reading import About, Reading

CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_WORDS_ON_A_TEXT_PAGE = 10


def read_epub(archive: Archive, book_id: str, name: str) -> Reading:
    rootfile = parse_xml(decode(archive.read(CONTAINER))).find(".//{*}rootfile[@full-path]")
    if rootfile is None:
        raise Refusal("this EPUB is damaged: it names no package file. Get a fresh copy.")
    package_path = unquote(rootfile.get("full-path"))
    package = parse_xml(decode(archive.read(package_path)))
    spine = _spine(package, posixpath.dirname(package_path))
    if _encrypted(archive) & spine.keys():
        raise Refusal("this EPUB's text is encrypted (DRM). Get a copy without encryption.")
    extraction = Extraction(html.role_of)
    n_pictured = 0
    for path, is_linear in spine.items():
        if path.lower().endswith((".jpg", ".jpeg", ".png", ".gif", ".svg")):
            n_pictured += 1
            continue
        for root in parse_html(decode(archive.read(path))):
            n_pictured += next(root.iter("img", "svg"), None) is not None
            if is_linear:
                extraction.add(root)
            else:
                extraction.leave_out(root, "outside the reading order")
    about = _about(package, name)
    reading = html.without_paratext(extraction.reading(book_id, about), name)
    n_words = len(reading.document.text.split(maxsplit=_WORDS_ON_A_TEXT_PAGE * n_pictured))
    if n_words < _WORDS_ON_A_TEXT_PAGE * n_pictured:
        raise Refusal("this EPUB holds only page images. Run it through OCR and pass the text instead.")
    return replace(reading, about=replace(reading.about, source_id=about.source_id))


def _spine(package: Element, folder: str) -> dict[str, bool]:
    """Each document's path in the archive, in reading order, and whether it is part of that order."""
    hrefs = {item.get("id"): item.get("href", "") for item in package.iterfind(".//{*}manifest/{*}item")}
    spine = {}
    for entry in package.iterfind(".//{*}spine/{*}itemref"):
        if entry.get("idref") not in hrefs:
            raise Refusal(
                f"this EPUB is damaged: its part {entry.get('idref')!r} is missing. Get a fresh copy."
            )
        path = posixpath.normpath(posixpath.join(folder, unquote(hrefs[entry.get("idref")])))
        spine[path] = entry.get("linear") != "no"
    return spine


def _encrypted(archive: Archive) -> set[str]:
    """Often only the fonts."""
    if _ENCRYPTION not in archive.sizes:
        return set()
    references = parse_xml(decode(archive.read(_ENCRYPTION))).iterfind(".//{*}CipherReference")
    return {posixpath.normpath(unquote(reference.get("URI", ""))) for reference in references}


def _about(package: Element, name: str) -> About:
    """`dc:date` is the ebook's, so it gives no year."""

    def values(field: str) -> list[str]:
        return [text for e in package.iterfind(f".//{{*}}metadata//{{*}}{field}") if (text := text_of(e))]

    return About(
        title=next(iter(values("title")), None),
        author=next(iter(values("creator")), None),
        source_format="epub",
        source_id=next(iter(values("identifier")), name),
        is_fiction=catalogue.fiction_in("; ".join(values("subject"))),
    )

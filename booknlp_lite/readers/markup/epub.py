"""EPUB: the spine's documents in order, each read as HTML."""

import posixpath
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from booknlp_lite.readers import catalogue
from booknlp_lite.readers.files import Archive, Folder, Refusal, decode
from booknlp_lite.readers.markup import contents, html
from booknlp_lite.readers.markup.contents import Entry
from booknlp_lite.readers.markup.finishing import without_paratext
from booknlp_lite.readers.markup.labels import semantics_of
from booknlp_lite.readers.markup.trees import Element, parse_html, parse_xml, text_of
from booknlp_lite.readers.reading import About, Reading

CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".svg")
_WORDS_ON_A_TEXT_PAGE = 10


class _Link(NamedTuple):
    path: str
    fragment: str
    label: str
    depth: int = 0


def read_epub(archive: Archive | Folder, book_id: str, name: str) -> Reading:
    rootfile = parse_xml(decode(archive.read(CONTAINER))).find(".//{*}rootfile[@full-path]")
    if rootfile is None:
        raise Refusal("this EPUB is damaged: it names no package file. Get a fresh copy.")
    package_path = unquote(rootfile.get("full-path"))
    package = parse_xml(decode(archive.read(package_path)))
    spine = _spine(package, package_path)
    if (encrypted := _encrypted(archive)) & spine.keys():
        raise Refusal("this EPUB's text is encrypted (DRM). Get a copy without encryption.")
    pages = {p: parse_html(decode(archive.read(p))) for p in spine if not p.lower().endswith(_PICTURES)}
    listed, guide = _navigation(archive, package, package_path)
    # A style sheet's rules are in ASCII, whatever its comments are in.
    sheets = [path for path in archive.sizes if path.lower().endswith(".css") and path not in encrypted]
    roots = [root for page in pages.values() for root in page]
    extraction = html.extraction_of(roots, (archive.read(path).decode("latin-1") for path in sheets))
    targets = _targets(pages, [*listed, *guide])
    extraction.wanted = set(targets.values())
    files = {}
    for path, page in pages.items():
        files[path] = extraction.length
        for root in page:
            if spine[path]:
                extraction.add(root)
            else:
                extraction.leave_out(root, "outside the reading order")
    about = _about(package, name)
    reading = extraction.reading(book_id, about)
    text = reading.document.text

    def placed(links: list[_Link]) -> list[Entry]:
        """Less those that point into what is left out already."""
        starts = (extraction.starts.get(targets.get(link[:2])) for link in links)
        entries = (Entry(at, *link[2:]) for at, link in zip(starts, links, strict=True) if at is not None)
        return sorted(
            (entry for entry in entries if entry.start_char < len(text)), key=lambda entry: entry[0]
        )

    starts = sorted({min(start, len(text)) for start in files.values()})
    labelled = [*contents.find_matter(reading.document, placed(listed), placed(guide), starts)]
    labelled += contents.find_repeats(text, starts, about)
    document = contents.with_chapters(reading.document, placed(listed), starts)
    reading = without_paratext(replace(reading, document=document), name, labelled)
    n_pictured = (
        len(spine) - len(pages) + sum(next(root.iter("img", "svg"), None) is not None for root in roots)
    )
    n_words = len(reading.document.text.split(maxsplit=_WORDS_ON_A_TEXT_PAGE * n_pictured))
    if n_words < _WORDS_ON_A_TEXT_PAGE * n_pictured:
        raise Refusal("this EPUB holds only page images. Run it through OCR and pass the text instead.")
    return replace(reading, about=replace(reading.about, source_id=about.source_id))


def _path(href: str, source: str) -> str:
    path = unquote(href.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), path)) if path else source


def _link(href: str, source: str, label: str, depth: int = 0) -> _Link:
    return _Link(_path(href, source), unquote(href.partition("#")[2]), label, depth)


def _navigation(archive: Archive | Folder, package: Element, source: str) -> tuple[list[_Link], list[_Link]]:
    """The contents and the guide, from EPUB 3's navigation document or else EPUB 2's NCX."""
    references = package.iterfind(".//{*}guide/{*}reference")
    guide = [_link(reference.get("href", ""), source, reference.get("type", "")) for reference in references]
    listed: dict[str, list[_Link]] = {"nav": [], "ncx": []}
    for item in package.iterfind(".//{*}manifest/{*}item"):
        path = _path(item.get("href", ""), source)
        is_nav = "nav" in item.get("properties", "").split()
        if path not in archive.sizes or not (is_nav or path.lower().endswith(".ncx")):
            continue
        # As HTML, since a stray "&" in a label must not cost the book.
        for root in parse_html(decode(archive.read(path))):
            for point in root.iter("navpoint"):
                href, depth = point.xpath("string(.//content/@src)"), len([*point.iterancestors("navpoint")])
                listed["ncx"].append(_link(href, path, text_of(point.find(".//text")), depth))
            for nav in root.iter("nav"):
                for a in nav.iterfind(".//a[@href]"):
                    if "toc" in semantics_of(nav):
                        listed["nav"].append(
                            _link(a.get("href"), path, text_of(a), len([*a.iterancestors("li")]) - 1)
                        )
                    elif "landmarks" in semantics_of(nav):
                        guide += (_link(a.get("href"), path, kind) for kind in semantics_of(a))
    return listed["nav"] or listed["ncx"], guide


def _targets(pages: dict[str, list[Element]], links: list[_Link]) -> dict[tuple[str, ...], Element]:
    """The element that each link points to, if the page has any words."""
    targets: dict[tuple[str, ...], Element] = {}
    for path in {link.path for link in links} & pages.keys():
        for root in pages[path]:
            if text_of(root.find("body")):
                targets.setdefault((path, ""), root)
                targets |= {
                    (path, e.get("id") or e.get("name")): e for e in root.xpath(".//*[@id] | .//a[@name]")
                }
    return targets


def _spine(package: Element, source: str) -> dict[str, bool]:
    """Each document's path in the archive, in reading order, and whether it is part of that order."""
    hrefs = {item.get("id"): item.get("href", "") for item in package.iterfind(".//{*}manifest/{*}item")}
    spine = {}
    for entry in package.iterfind(".//{*}spine/{*}itemref"):
        if entry.get("idref") not in hrefs:
            raise Refusal(
                f"this EPUB is damaged: its part {entry.get('idref')!r} is missing. Get a fresh copy."
            )
        spine[_path(hrefs[entry.get("idref")], source)] = entry.get("linear") != "no"
    return spine


def _encrypted(archive: Archive | Folder) -> set[str]:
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
        author=_author(package),
        source_format="epub",
        source_id=next(iter(values("identifier")), name),
        is_fiction=catalogue.fiction_in("; ".join(values("subject"))),
    )


def _author(package: Element) -> str | None:
    """The first creator who is not said to be something else, such as the illustrator."""
    roles = {meta.get("refines"): text_of(meta) for meta in package.iterfind(".//{*}meta[@property='role']")}
    authors: dict[str, str] = {}
    for creator in package.iterfind(".//{*}metadata//{*}creator"):
        own = creator.xpath("string(@*[local-name() = 'role'])")
        authors.setdefault(own or roles.get(f"#{creator.get('id')}", "aut"), text_of(creator))
    return authors.get("aut") or None

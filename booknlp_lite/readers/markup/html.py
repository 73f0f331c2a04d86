"""HTML, on its own or as the parts of an EPUB."""

from booknlp_lite.readers.markup.extraction import (
    Extraction,
    LeftOut,
    Role,
    cut_left_out,
    is_note_mark,
    join_verse,
)
from booknlp_lite.readers.markup.trees import Element, name_of, parse_html, text_of
from booknlp_lite.readers.plain import mark_paratext
from booknlp_lite.readers.reading import About, Reading

_ROLES = {
    **dict.fromkeys(("", "head", "script", "style", "svg", "template", "noscript", "rt"), Role.UNSEEN),
    **dict.fromkeys(("h1", "h2", "h3"), Role.HEADING),
    **dict.fromkeys(("h4", "h5", "h6", "hgroup", "header"), Role.SUBHEADING),
    **dict.fromkeys(("html", "body", "main", "section", "article", "aside", "footer", "div"), Role.PARAGRAPH),
    **dict.fromkeys(("p", "blockquote", "center", "address", "hr", "figure", "table", "tr"), Role.PARAGRAPH),
    **dict.fromkeys(("ul", "ol", "li", "dl", "dt", "dd", "caption"), Role.PARAGRAPH),
    **dict.fromkeys(("td", "th"), Role.CELL),
    "pre": Role.PREFORMATTED,
    "br": Role.BREAK,
}
# EPUB's structural semantics, the matching ARIA roles, and the classes of Gutenberg's producers.
_REASONS = {
    **dict.fromkeys(("cover", "titlepage", "halftitlepage", "copyright-page", "imprint"), "front matter"),
    **dict.fromkeys(("frontmatter", "toc", "loi", "nav", "dedication", "preface"), "front matter"),
    **dict.fromkeys(("backmatter", "colophon", "acknowledgments", "index", "glossary"), "back matter"),
    **dict.fromkeys(("noteref", "footnote", "footnotes", "endnote", "endnotes", "rearnote"), "note"),
    **dict.fromkeys(("rearnotes", "fnanchor", "sidenote", "transnote", "tnote"), "note"),
    **dict.fromkeys(("pagebreak", "pagenum", "pageno", "x-ebookmaker-pageno"), "page number"),
    **dict.fromkeys(("caption", "figcaption"), "illustration"),
}
# Other classes, such as "pagebreak" and "cover", also style paragraphs of the story.
_TELLING_CLASSES = frozenset(
    {"toc", "caption", "pagenum", "pageno", "x-ebookmaker-pageno"}
    | {"footnote", "footnotes", "fnanchor", "sidenote", "transnote", "tnote"}
)


def read_html(text: str, book_id: str, name: str) -> Reading:
    extraction = Extraction(role_of)
    roots = parse_html(text)
    for root in roots:
        extraction.add(root)
    title = text_of(roots[0].find("head/title")) if roots else ""
    about = About(title=title or None, source_format="html", source_id=name)
    return without_paratext(extraction.reading(book_id, about), name)


def without_paratext(reading: Reading, name: str) -> Reading:
    """Gutenberg's licence is cut at its markers, since its tags also hold the book's verse."""
    return join_verse(cut_left_out(mark_paratext(reading, name)))


def role_of(element: Element) -> Role | LeftOut:
    name = name_of(element)
    if not name:
        return Role.UNSEEN
    classes = element.get("class", "").split()
    labels = [*semantics_of(element), *(label for label in classes if label in _TELLING_CLASSES)]
    labels += [name] if name in ("nav", "figcaption") else []
    reason = next((_REASONS[label] for label in labels if label in _REASONS), None)
    if reason and not _holds_story(element):
        return LeftOut(reason)
    is_mark = name == "a" and "#" in element.get("href", "") and is_note_mark(element)
    if is_mark and next(element.iterancestors("h1", "h2", "h3"), None) is None:
        return LeftOut("note")
    if name in ("section", "article") and "chapter" in labels:
        return Role.CHAPTER
    if name == "div" and ("verse" in classes or "line" in classes) and not element.findall("div"):
        return Role.LINE
    return _ROLES.get(name, Role.INLINE)


def semantics_of(element: Element) -> list[str]:
    return f"{element.get('epub:type', '')} {element.get('role', '').replace('doc-', '')}".split()


def _holds_story(element: Element) -> bool:
    """Publishers file a prologue as front matter, and an epilogue as back matter."""
    return any(
        {"prologue", "epilogue", "chapter"} & {*semantics_of(e)} for e in element.iter("body", "section")
    )

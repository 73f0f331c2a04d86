"""What the attributes and layout of an HTML element say that it is, if it is not the story."""

import re

from booknlp_lite.readers.markup.extraction import is_note_mark
from booknlp_lite.readers.markup.trees import Element, name_of, text_before, text_of

# EPUB's structural semantics, the matching ARIA roles, and the classes of Gutenberg's producers.
REASONS = {
    **dict.fromkeys(("cover", "titlepage", "halftitlepage", "copyright-page", "imprint"), "front matter"),
    **dict.fromkeys(("frontmatter", "toc", "loi", "nav", "dedication", "preface"), "front matter"),
    **dict.fromkeys(("seriespage", "other-credits", "contributors", "title-page", "lot"), "front matter"),
    **dict.fromkeys(("backmatter", "colophon", "acknowledgments", "index", "glossary"), "back matter"),
    **dict.fromkeys(("acknowledgements", "bibliography", "credits", "about-the-author"), "back matter"),
    **dict.fromkeys(("copyright", "praise"), "front matter"),
    **dict.fromkeys(("noteref", "footnote", "footnotes", "endnote", "endnotes", "rearnote"), "note"),
    **dict.fromkeys(("rearnotes", "fnanchor", "sidenote", "transnote", "tnote", "notes"), "note"),
    **dict.fromkeys(("pagebreak", "pagenum", "pageno", "x-ebookmaker-pageno"), "page number"),
    **dict.fromkeys(("caption", "figcaption"), "illustration"),
    **dict.fromkeys(("navigation", "contentinfo"), "navigation"),
}
# Other classes, such as "pagebreak" and "cover", also style paragraphs of the story.
_TELLING_CLASSES = frozenset(
    {"toc", "caption", "pagenum", "pageno", "x-ebookmaker-pageno", "copyright-page"}
    | {"copyright", "dedication", "praise", "acknowledgments", "acknowledgements", "about-the-author"}
    | {"footnote", "footnotes", "fnanchor", "sidenote", "transnote", "tnote"}
)
# As serial sites, fan archives and the tools that download from them name their notes.
_NOTES = re.compile(
    r"(?:^|[\s_-])(?:(?:author|translator|chapter|head|foot|end)s?[-_]?notes?|chapter_summary)(?![a-z])"
    r"|\b(?:notes|summary) module\b|\bwork meta group\b|\blandmark heading\b",
    re.IGNORECASE,
)
_NOTE_LABEL = re.compile(r"(?:Chapter )?(?:End )?(?:Notes|Summary):?")
_LINK = re.compile(
    r"(?i)\W*(?:next|prev(?:ious)?|(?:table of )?contents|index|home|top|back to \w+)(?: chapter| page)?\W*"
)
_LONGEST_FOOTER = 500  # Code points.


def reason_to_leave_out(element: Element) -> str | None:
    name = name_of(element)
    if not element.attrib and name not in ("nav", "figcaption", "sup") and not len(element):
        return "author's note" if _labels_a_note(element) else None
    classes = element.get("class", "").split()
    labels = [*semantics_of(element), *(label for label in classes if label in _TELLING_CLASSES)]
    labels += [name] if name in ("nav", "figcaption") else []
    reason = next((REASONS[label] for label in labels if label in REASONS), None)
    if reason and not _holds_story(element):
        return reason
    if _is_note_number(element):
        return "note"
    if _is_authors_note(element) or _labels_a_note(element):
        return "author's note"
    return "navigation" if _is_navigation(element) else None


def semantics_of(element: Element) -> list[str]:
    return f"{element.get('epub:type', '')} {element.get('role', '').replace('doc-', '')}".split()


def _holds_story(element: Element) -> bool:
    """Publishers file a prologue as front matter, and an epilogue as back matter."""
    return any(
        {"prologue", "epilogue", "chapter"} & {*semantics_of(e)} for e in element.iter("body", "section")
    )


def _is_note_number(element: Element) -> bool:
    name = name_of(element)
    if name == "sup":  # After a figure it is a power.
        return (
            is_note_mark(element)
            and not text_before(element)[-1:].isdigit()
            and not (element.tail or "").startswith(("/", "⁄"))
        )
    is_mark = name == "a" and "#" in element.get("href", "") and is_note_mark(element)
    return is_mark and next(element.iterancestors("h1", "h2", "h3"), None) is None


def _is_authors_note(element: Element) -> bool:
    """In an Archive of Our Own download the story is a `div` of class "userstuff", and notes are quoted."""
    name, classes, own_id = name_of(element), element.get("class", ""), element.get("id", "")
    if name == "blockquote" and "userstuff" in classes:
        return True
    if own_id in ("preface", "afterword") and element.find(".//p[@class='message']") is not None:
        return True
    is_block = name in ("div", "section", "aside", "blockquote", "p", "dl", "span") or "landmark" in classes
    return is_block and bool(_NOTES.search(classes) or (len(element) and _NOTES.search(own_id)))


def _labels_a_note(element: Element) -> bool:
    if not _NOTE_LABEL.fullmatch((element.text or "").strip()) or (below := element.getnext()) is None:
        return False
    return name_of(below) == "blockquote" and "userstuff" in below.get("class", "")


def _is_navigation(element: Element) -> bool:
    if name_of(element) not in ("p", "div", "li", "td", "center"):
        return False
    if element.get("id") == "footer":
        return len(text_of(element)) < _LONGEST_FOOTER
    links = [text_of(link) for link in element.iterfind("a[@href]")]
    if not any(map(_LINK.fullmatch, links)):
        return False
    return sum(map(str.isalpha, text_of(element))) == sum(map(str.isalpha, "".join(links)))

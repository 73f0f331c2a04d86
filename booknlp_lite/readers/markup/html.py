"""HTML, on its own, as the parts of an EPUB, or as what Markdown stands for."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from booknlp_lite.book.headings import is_capitalized
from booknlp_lite.readers.markup import speech
from booknlp_lite.readers.markup.extraction import Extraction, LeftOut, Role
from booknlp_lite.readers.markup.finishing import without_paratext
from booknlp_lite.readers.markup.hidden import Styles
from booknlp_lite.readers.markup.labels import reason_to_leave_out, semantics_of
from booknlp_lite.readers.markup.trees import Element, name_of, parse_html, text_of
from booknlp_lite.readers.reading import About, Reading

_LEVELS = ("h1", "h2", "h3", "h4", "h5", "h6")
_ROLES = {
    **dict.fromkeys(("", "head", "script", "style", "svg", "template", "noscript", "rt"), Role.UNSEEN),
    **dict.fromkeys((*_LEVELS, "hgroup", "header"), Role.SUBHEADING),
    **dict.fromkeys(("html", "body", "main", "section", "article", "aside", "footer", "div"), Role.PARAGRAPH),
    **dict.fromkeys(("p", "blockquote", "center", "address", "hr", "figure", "table", "tr"), Role.PARAGRAPH),
    **dict.fromkeys(("ul", "ol", "li", "dl", "dt", "dd", "caption"), Role.PARAGRAPH),
    **dict.fromkeys(("td", "th"), Role.CELL),
    "pre": Role.PREFORMATTED,
    "br": Role.BREAK,
}
_INITIAL = re.compile(r"\s*[\"“‘']?[A-Z]\s*")
_DIRECTION = re.compile(r"\bstage(?:[-_]?dir\w*)?\b", re.IGNORECASE)
_TITLE = re.compile(r"\bchap(?:ter)?[-_]?(?:title|head|num)", re.IGNORECASE)
_LONGEST_LABEL, _LONGEST_TITLE = 30, 150  # Code points.


def read_html(text: str, book_id: str, name: str) -> Reading:
    roots = parse_html(text)
    title = text_of(roots[0].find("head/title")) if roots else ""
    return read_roots(roots, book_id, name, About(title=title or None, source_format="html", source_id=name))


def read_roots(roots: list[Element], book_id: str, name: str, about: About) -> Reading:
    extraction = extraction_of(roots)
    for root in roots:
        extraction.add(root)
    return without_paratext(extraction.reading(book_id, about), name)


def extraction_of(roots: Sequence[Element], sheets: Iterable[str] = ()) -> Extraction:
    """Ready for each of `roots` to be added."""
    for root in roots:
        _mark_speech(root)
    _mark_speakers(roots)
    own_sheets = dict.fromkeys(style.text or "" for root in roots for style in root.iter("style"))
    hidden = _hidden(roots, Styles([*sheets, *own_sheets]))
    headings = _chapter_levels(roots)

    def role_of(element: Element) -> Role | LeftOut:
        if not (name := name_of(element)):
            return Role.UNSEEN
        if reason := reason_to_leave_out(element) or (element in hidden and "hidden"):
            return LeftOut(reason)
        return Role.HEADING if name in headings else _role_of(element, name)

    return Extraction(role_of, roots)


def _role_of(element: Element, name: str) -> Role:
    classes = element.get("class", "").split()
    if name in ("section", "article") and "chapter" in semantics_of(element):
        return Role.CHAPTER
    if (
        name in ("p", "div")
        and _TITLE.search(element.get("class", ""))
        and len(text_of(element)) < _LONGEST_TITLE
    ):
        return Role.HEADING
    if name == "div" and ("verse" in classes or "line" in classes) and not element.findall("div"):
        return Role.LINE
    if name == "img" and _INITIAL.fullmatch(element.get("alt", "")):
        return Role.INITIAL
    return _ROLES.get(name, Role.INLINE)


def _chapter_levels(roots: Sequence[Element]) -> list[str]:
    """The first three, and a lower one if those give little but the title and the parts."""
    counts = Counter(heading.tag for root in roots for heading in root.iter(*_LEVELS))
    levels = list(_LEVELS[:3])
    for level in _LEVELS[3:]:
        n_above = sum(counts[above] for above in levels)
        if n_above < 6 and counts[level] > n_above:
            levels.append(level)
    return levels


def _hidden(roots: Sequence[Element], styles: Styles) -> set[Element]:
    """Not the letter behind a picture of an initial, nor a story whose pages a script shows one by one."""
    lengths = {e: len(text_of(e)) for root in roots for e in root.iter("*") if e.attrib and styles.hide(e)}
    is_story = bool(lengths) and sum(lengths.values()) > sum(len(text_of(root)) for root in roots) / 2
    return {
        element for element, length in lengths.items() if length > 2 and not (is_story and length > 1_000)
    }


def _mark_speech(root: Element) -> None:
    for quote in root.iter("q"):
        speech.mark_quote(quote, ("q",))
    for element in root.xpath(".//*[@class or @*[name() = 'epub:type']]"):
        if _DIRECTION.search(f"{element.get('class', '')} {element.get('epub:type', '')}"):
            speech.mark_direction(element)


def _mark_speakers(roots: Sequence[Element]) -> None:
    """A play sets each name apart at the start of a row or a paragraph, often with no mark after it."""
    blocks = [
        block
        for root in roots
        for block in root.iter("p", "tr")
        if block.find(".//p") is None or block.tag == "tr"
    ]
    labels = {}
    for block in blocks:
        if len(block) and name_of(first := block[0]) and not (block.text or "").strip():
            name = text_of(first)
            if 1 < len(name) < _LONGEST_LABEL and name[0].isupper() and is_capitalized(name):
                said = text_of(block).removeprefix(name).lstrip(".: ")
                if said[:1].isupper() or said.startswith(("(", "[")):
                    labels[first] = name.rstrip(".:")
    counts = Counter(labels.values())
    n_repeated = sum(count for count in counts.values() if count > 1)
    if len(counts) > 1 and n_repeated > max(3, len(blocks) / 4):
        for label in labels:
            speech.mark_speaker(label)

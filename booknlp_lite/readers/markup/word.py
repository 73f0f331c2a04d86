"""Word's `.docx`, as it reads with every tracked change accepted. Headers and notes are not read."""

import re

from booknlp_lite.readers.files import Archive, decode
from booknlp_lite.readers.markup.extraction import Extraction, LeftOut, Role
from booknlp_lite.readers.markup.finishing import without_paratext
from booknlp_lite.readers.markup.trees import Element, name_of, parse_xml, text_of
from booknlp_lite.readers.reading import About, Reading

_ROLES: dict[str, Role | LeftOut] = {
    **dict.fromkeys(("", "pPr", "rPr", "instrText", "Fallback", "sdtPr", "rt"), Role.UNSEEN),
    **dict.fromkeys(("del", "moveFrom"), LeftOut("deleted")),
    **dict.fromkeys(("drawing", "pict", "object"), LeftOut("illustration")),
    **dict.fromkeys(("br", "cr"), Role.BREAK),
    "tab": Role.CELL,
}
_FRONT_STYLES = re.compile(r"toc ?(?:\d|heading)|title|subtitle|author")


def read_word(archive: Archive, book_id: str, name: str) -> Reading:
    def part(path: str) -> Element | None:
        return parse_xml(decode(archive.read(path))) if path in archive.sizes else None

    root = parse_xml(decode(archive.read("word/document.xml")))
    for element in root.iter():  # Only `t` holds text. Any other white space is the XML's own layout.
        element.tail = None
        if name_of(element) not in ("", "t", "delText"):
            element.text = "-" if name_of(element) == "noBreakHyphen" else None
    styles = _style_names(part("word/styles.xml"))

    def role_of(element: Element) -> Role | LeftOut:
        kind = name_of(element)
        if kind == "r" and _setting(element.find("{*}rPr/{*}vanish"), "1") in ("1", "true", "on"):
            return LeftOut("hidden")
        if kind != "p":
            return _ROLES.get(kind, Role.INLINE)
        style = _setting(element.find("{*}pPr/{*}pStyle"))
        style = styles.get(style, style.lower())
        if _FRONT_STYLES.fullmatch(style) and not (style.endswith("title") and extraction.length):
            return LeftOut("front matter")
        level = _setting(element.find("{*}pPr/{*}outlineLvl"))
        is_heading = re.fullmatch(r"heading ?[123]|title", style) or level in ("0", "1", "2")
        return Role.HEADING if is_heading and text_of(element) else Role.PARAGRAPH

    extraction = Extraction(role_of, [root])
    extraction.add(root)
    # Its "creator" is whoever owned the computer.
    core = part("docProps/core.xml")
    title = None if core is None else text_of(core.find("{*}title")) or None
    return without_paratext(
        extraction.reading(book_id, About(title=title, source_format="docx", source_id=name)), name
    )


def _setting(element: Element | None, default: str = "", attribute: str = "val") -> str:
    if element is None:
        return ""
    return next((value for key, value in element.items() if key.endswith(f"}}{attribute}")), default)


def _style_names(styles: Element | None) -> dict[str, str]:
    """By id, which is in the writer's language. A style with a level in the outline is a heading."""
    names = {}
    for style in () if styles is None else styles.iterfind("{*}style"):
        level = _setting(style.find("{*}pPr/{*}outlineLvl"))
        name = _setting(style.find("{*}name")).lower()
        names[_setting(style, attribute="styleId")] = "heading 1" if level in ("0", "1", "2") else name
    return names

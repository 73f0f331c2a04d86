"""TEI, with the header fields of ELTeC."""

import re

from booknlp_lite.readers import catalogue
from booknlp_lite.readers.files import Refusal
from booknlp_lite.readers.markup.extraction import Extraction, LeftOut, Role, is_note_mark, join_verse
from booknlp_lite.readers.markup.trees import Element, name_of, parse_xml, text_of
from booknlp_lite.readers.reading import About, Reading

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_ROLES: dict[str, Role | LeftOut] = {
    **dict.fromkeys(
        ("text", "body", "p", "ab", "lg", "sp", "list", "item", "row", "milestone"), Role.PARAGRAPH
    ),
    **dict.fromkeys(("opener", "closer", "salute", "signed", "dateline", "epigraph"), Role.PARAGRAPH),
    **dict.fromkeys(("figure", "figDesc"), LeftOut("illustration")),
    **dict.fromkeys(("back", "trailer"), LeftOut("back matter")),
    **dict.fromkeys(("", "del", "gap", "rdg"), Role.UNSEEN),
    "front": LeftOut("front matter"),
    "note": LeftOut("note"),
    "fw": LeftOut("running head"),
    "head": Role.SUBHEADING,
    "l": Role.LINE,
    "cell": Role.CELL,
}
_OTHER_DIVISIONS = {"titlepage": "front matter", "contents": "front matter", "notes": "note"}


def read_tei(text: str, book_id: str, name: str) -> Reading:
    root = parse_xml(text)
    work = root.find("{*}text")
    if work is None:
        raise Refusal("this TEI file has no <text> of its own. Save each novel in a file of its own.")
    extraction = Extraction(_role_of)
    extraction.add(work)
    return join_verse(extraction.reading(book_id, _about(root, name)))


def _role_of(element: Element) -> Role | LeftOut:
    name = name_of(element)
    if re.fullmatch(r"div\d?", name):
        kind = element.get("type", "chapter").lower()
        if kind in _OTHER_DIVISIONS:
            return LeftOut(_OTHER_DIVISIONS[kind])
        is_chapter = (
            kind in ("chapter", "group", "part", "book", "volume") or name_of(element.getparent()) == "body"
        )
        return Role.CHAPTER if is_chapter else Role.PARAGRAPH
    if name == "ref" and is_note_mark(element):
        return LeftOut("note")
    if name in ("sic", "orig", "abbr") and name_of(element.getparent()) == "choice":
        return Role.UNSEEN
    if name == "lb":
        return Role.UNSEEN if element.get("break") == "no" else Role.LINE
    if name in ("milestone", "quote") and name_of(element.getparent()) in ("p", "l"):
        return Role.INLINE
    return Role.PARAGRAPH if name == "quote" else _ROLES.get(name, Role.INLINE)


def _about(root: Element, name: str) -> About:
    def find(path: str) -> Element | None:
        return root.find("{*}teiHeader//{*}" + path.replace("/", "/{*}"))

    # Any other date in the header is a reprint's or the corpus's.
    date = find("sourceDesc/bibl[@type='firstEdition']/date")
    gender = find("authorGender")
    return About(
        title=re.sub(r"\s*:?\s*\(?ELTeC edition.*", "", text_of(find("titleStmt/title")), flags=re.I) or None,
        author=catalogue.author_in(text_of(find("titleStmt/author"))),
        year=None if date is None else catalogue.year_in(f"{date.get('when', '')} {text_of(date)}"),
        author_gender=None if gender is None else catalogue.gender_in(gender.get("key", "")),
        source_format="tei",
        source_id=root.get(_XML_ID, name),
    )

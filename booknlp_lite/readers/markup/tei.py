"""TEI, with the header fields of ELTeC, and the Text Creation Partnership's forms of it."""

import re

from booknlp_lite.book.document import Span
from booknlp_lite.readers import catalogue
from booknlp_lite.readers.files import Refusal
from booknlp_lite.readers.markup import speech
from booknlp_lite.readers.markup.extraction import Extraction, LeftOut, Role, is_note_mark
from booknlp_lite.readers.markup.finishing import cut_left_out, join_verse
from booknlp_lite.readers.markup.trees import Element, name_of, parse_xml, text_before, text_of
from booknlp_lite.readers.plain import with_left_out
from booknlp_lite.readers.reading import About, Reading
from booknlp_lite.readers.running_marks import running_marks

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_ROLES: dict[str, Role | LeftOut] = {
    **dict.fromkeys(("text", "body", "p", "ab", "lg", "sp", "list", "item", "row"), Role.PARAGRAPH),
    **dict.fromkeys(("opener", "closer", "salute", "signed", "dateline", "epigraph"), Role.PARAGRAPH),
    **dict.fromkeys(("argument", "letter", "postscript"), Role.PARAGRAPH),
    **dict.fromkeys(("figure", "figdesc"), LeftOut("illustration")),
    **dict.fromkeys(("back", "trailer"), LeftOut("back matter")),
    **dict.fromkeys(("front", "castlist"), LeftOut("front matter")),
    **dict.fromkeys(("del", "gap", "surplus", "witdetail", "wit", "am"), Role.UNSEEN),
    "note": LeftOut("note"),
    "fw": LeftOut("running head"),
    "head": Role.SUBHEADING,
    "l": Role.LINE,
    "lb": Role.LINE_END,
    "cell": Role.CELL,
}
_OTHER_DIVISIONS = {"titlepage": "front matter", "contents": "front matter", "notes": "note"}
_CHAPTERS = ("chapter", "group", "part", "book", "volume", "letter", "act", "scene", "story", "tale")
_RUNNING_TEXT = ("p", "l", "ab", "head", "s", "seg", "item")
_QUOTES = ("said", "q")
_EDITED = ("corr", "reg", "expan", "lem")
_LINE_END_HYPHENS = str.maketrans("", "", "∣¦")  # The Partnership's own signs.


def read_tei(text: str, book_id: str, name: str) -> Reading:
    root = parse_xml(text)
    is_ets = name_of(root) == "ETS"
    for element in root.iter("*"):  # The Partnership's older form is in capitals, and has no namespace.
        element.tag = name_of(element).lower()
        for attribute in element.keys() if is_ets else ():
            element.set(attribute.lower(), element.get(attribute))
    work = next(iter(root.xpath("text | eebo/text | eebo/group")), None)
    if work is None:
        raise Refusal("this TEI file has no <text> of its own. Save each novel in a file of its own.")
    if "∣" in text or "¦" in text:
        for element in work.iter("*"):
            element.text, element.tail = (
                (t or "").translate(_LINE_END_HYPHENS) for t in (element.text, element.tail)
            )
    _choose_readings(work)
    _mark_speech(work)
    extraction = Extraction(_role_of, [work])
    extraction.add(work)
    reading = extraction.reading(book_id, _about(root, name))
    marks = running_marks(reading.document.text, Span(0, len(reading.document.text)))
    return join_verse(cut_left_out(with_left_out(reading, marks)))


def _choose_readings(work: Element) -> None:
    """The editor's reading or else the first, alone. The white space between readings is not text."""
    for choice in list(work.iter("choice", "app", "rdggrp", "subst")):
        readings = [reading for reading in choice.iterfind("*") if reading.tag not in ("note", "wit", "del")]
        # "Mrs." is how the name is written, and "Mistress" only what it stands for.
        kept = [r for r in readings if r.tag == "abbr" and re.fullmatch(r"[A-Z][a-z]{0,4}\.?", text_of(r))]
        kept += [reading for reading in readings if reading.tag in _EDITED]
        choice[:] = (kept or readings)[:1]
        choice.text = None
        for reading in choice:
            reading.tail = None


def _mark_speech(work: Element) -> None:
    for quote in work.iter(*_QUOTES):
        # The Partnership's `q` is verse or a document, set off from the text.
        is_set_off = quote.tag == "q" and (not _is_in_running_text(quote) or quote.find("l") is not None)
        if not is_set_off and quote.get("direct") != "false":
            speech.mark_quote(quote, _QUOTES)
    for direction in work.iter("stage"):
        speech.mark_direction(direction)
    for turn in work.iter("sp"):
        speaker = turn.find("speaker")
        if speaker is None:
            turn.insert(0, speaker := turn.makeelement("speaker"))
            speaker.text = turn.get("who", "").replace("#", "").replace("_", " ")
        speech.mark_speaker(speaker)


def _is_in_running_text(element: Element) -> bool:
    return next(element.iterancestors(*_RUNNING_TEXT), None) is not None


def _role_of(element: Element) -> Role | LeftOut:
    if not (name := name_of(element)):
        return Role.UNSEEN
    if re.fullmatch(r"div\d?", name):
        kind = element.get("type", "chapter").lower()
        if kind in _OTHER_DIVISIONS:
            return LeftOut(_OTHER_DIVISIONS[kind])
        is_chapter = kind in _CHAPTERS or name_of(element.getparent()) == "body"
        return Role.CHAPTER if is_chapter and not _is_in_running_text(element) else Role.PARAGRAPH
    if (name == "ref" or element.get("rend", "").startswith("sup")) and is_note_mark(element):
        return LeftOut("note")
    if element.get("break") == "no" or element.get("ref", "").startswith("char:EOL"):
        return Role.IN_WORD
    if name in ("pb", "cb") and re.search(r"\w-\s*$", text_before(element)):
        return Role.IN_WORD
    if name in ("milestone", "quote", "q", "said", "stage") and name_of(element.getparent()) != "sp":
        return Role.INLINE if _is_in_running_text(element) else Role.PARAGRAPH
    return _ROLES.get(name, Role.INLINE)


def _about(root: Element, name: str) -> About:
    def find(path: str) -> Element | None:
        return next(iter(root.xpath(f"(teiheader | header)//{path}")), None)

    # Any other date in the header is a reprint's or the corpus's. The Partnership describes the copy keyed.
    date = find("sourcedesc/bibl[@type='firstEdition']/date")
    if date is None and "Text Creation Partnership" in text_of(find("filedesc")):
        date = find("sourcedesc/biblfull/publicationstmt/date")
    gender, author = find("authorgender"), find("titlestmt/author")
    names = "" if author is None else " ".join(author.itertext()).replace(" ,", ",")
    return About(
        title=re.sub(r"\s*:?\s*\(?ELTeC edition.*", "", text_of(find("titlestmt/title")), flags=re.I) or None,
        author=catalogue.author_in(names),
        year=None if date is None else catalogue.year_in(f"{date.get('when', '')} {text_of(date)}"),
        author_gender=None if gender is None else catalogue.gender_in(gender.get("key", "")),
        source_format="tei",
        source_id=root.get(_XML_ID, name),
    )

"""Parsing that reaches no other file and holds no more than the limits allow."""

import re
from html import escape
from typing import TypeAlias

from lxml import etree

from booknlp_lite.readers.files import Refusal

Element: TypeAlias = etree._Element

MAX_TAGS = 2_000_000  # Enough for a tag on each word of Clarissa.
MAX_DEPTH = 256  # libxml2's own limit.
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)  # XHTML's, which HTML takes for a comment.
_STYLE_TAG = re.compile(r"</?(?:font|span|b|i|u|em|strong|big|small|tt|nobr|a)(?:\s[^<>]*)?>", re.IGNORECASE)


def parse_xml(text: str) -> Element:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities="internal", no_network=True, load_dtd=False)
    try:
        return etree.fromstring(_within_limit(text.lstrip()), parser)
    except etree.XMLSyntaxError as error:
        _check_depth(parser)
        raise Refusal(
            f"this XML is not well-formed ({error.msg}). Mend it; entities from other files are not read."
        ) from None


def parse_html(text: str) -> list[Element]:
    """More than one root where the text goes on after `</html>`."""
    text = _CDATA.sub(lambda section: escape(section[1], quote=False), text)
    try:
        return _parse_html(text)
    except Refusal:  # A browser ends an unclosed `<font>` with its paragraph, where this parser nests them.
        return _parse_html(_STYLE_TAG.sub("", text))


def _parse_html(text: str) -> list[Element]:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True)
    root = etree.fromstring(_within_limit(text), parser)
    _check_depth(parser)
    return [] if root is None else [root, *root.itersiblings("*")]


def name_of(element: Element) -> str:
    """Its tag without a namespace; empty for a comment or a processing instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def text_before(element: Element) -> str:
    """Back to the nearest tag."""
    previous = element.getprevious()
    return (element.getparent().text if previous is None else previous.tail) or ""


def _within_limit(text: str) -> bytes:
    if text.count("<") + text.count("=") // 2 > MAX_TAGS:  # An attribute costs memory too.
        raise Refusal(f"this is past the limit of {MAX_TAGS:,} tags. Split it, or save it as plain text.")
    return text.encode()


def _check_depth(parser: etree.XMLParser | etree.HTMLParser) -> None:
    """At a limit the HTML parser stops without raising, which would lose the rest of the book."""
    if any(error.type_name in ("ERR_RESOURCE_LIMIT", "ERR_NO_MEMORY") for error in parser.error_log):
        raise Refusal(
            f"its markup is past the limits: nested over {MAX_DEPTH} deep, over 10 MB between two tags, "
            "or with entities that multiply. Save it as plain text and pass that."
        )

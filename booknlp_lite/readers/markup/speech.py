"""Speech that only tags show is given the marks that print would have, so that one rule finds it all."""

import re

from booknlp_lite.book.english import ABBREVIATIONS
from booknlp_lite.readers.markup.trees import Element, name_of, text_before, text_of

_OPENS = re.compile(r"""\s*["“‘«»„「—―]|\s*--|\s*'(?!tis|twas)""", re.IGNORECASE)
_BLOCKS = ("p", "lg")


def mark_quote(element: Element, quote_tags: tuple[str, ...]) -> None:
    """Unless the marks stand in the text already, inside the element or around it."""
    if _OPENS.match(text_of(element)) or text_before(element).endswith(tuple("\"“‘«„'")):
        return
    is_inner = sum(name_of(outer) in quote_tags for outer in element.iterancestors()) % 2
    *first, last = [child for child in element if name_of(child) in _BLOCKS] or [element]
    for paragraph in first:  # Printers close only the last paragraph of a speech.
        _enclose(paragraph, "‘" if is_inner else "“", "")
    _enclose(last, *("‘’" if is_inner else "“”"))


def mark_direction(element: Element) -> None:
    if not text_of(element).startswith("["):
        _enclose(element, "[", "]")


def mark_speaker(element: Element) -> None:
    """ "1. Gent." becomes "1 Gent:"."""
    words = re.findall(r"[\w'’-]+\.?", text_of(element))
    words = [word if word[:-1].lower() in ABBREVIATIONS else word.rstrip(".") for word in words]
    del element[:]
    name = " ".join(word if word in ("and", "of") else word[0].upper() + word[1:] for word in words)
    element.text = f"{name.rstrip('.')}: " if name else ""
    element.tail = (element.tail or "").lstrip(".: ")


def _enclose(element: Element, opener: str, closer: str) -> None:
    if not text_of(element):
        return
    first = element
    while len(first) and not (first.text or "").strip() and name_of(first[0]) == "l":
        first = first[0]
    text = first.text or ""
    first.text = text[: len(text) - len(text.lstrip())] + opener + text.lstrip()
    last = element
    while len(last) and not (last[-1].tail or "").strip() and name_of(last[-1]) == "l":
        last = last[-1]
    holder, field = (last[-1], "tail") if len(last) else (last, "text")
    text = getattr(holder, field) or ""
    setattr(holder, field, text.rstrip() + closer + text[len(text.rstrip()) :])

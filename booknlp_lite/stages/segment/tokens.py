"""Penn Treebank tokens, as in LitBank: clitics split off, hyphenated compounds stay whole."""

import re
import unicodedata
from array import array

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.english import ABBREVIATIONS
from booknlp_lite.book.text import Ints, Tokens, run_ids
from booknlp_lite.stages.segment.layout import chapter_starts, paragraph_starts

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_LETTERS = r"[^\W_]+"
_CLITIC = r"(?i:s|ll|ve|re|d|m)(?![^\W_])"
_NEGATED = (
    "do|does|did|is|are|was|were|has|have|had|ca|could|wo|would|sha|should|must|need|ai|might|dare|ought"
)
_TOKEN = re.compile(
    rf"""
      [a-z]+(?=[ ,;])(?<!cannot)(?![ ]t\b) | [,;]           # Four tokens in five end here.
    | (?i:{_NEGATED})(?=(?i:n['’ ]t)(?![^\W_]))             # Some scans lose apostrophes: "don t".
    | (?i:n['’]t|(?<=\w)n[ ]t)(?![^\W_])
    | (?i:can(?=not\b))
    | (?<=[\w.])['’]{_CLITIC}
    | (?<!\w)['’](?i:tis|twas|twere|twill|twould|em|un|im|cause|bout)\b
    | (?:[A-Za-z]{{2,}}in|[Aa]n|[Oo]|wi|th)['’](?=\s+[^\W_])   # A dropped letter, not a closing mark.
    | (?:[A-Za-z]\.){{2,}} | (?i:{"|".join(sorted(ABBREVIATIONS))})\. | [A-HJ-Z]\.(?=\s+[A-Z])
    | \d+(?:[.,:]\d+)+
    | {_LETTERS}(?:(?:-(?:[ ]*\r?\n[ ]*(?=[a-z]))?|['’](?!{_CLITIC})|[{_INVISIBLE}]+){_LETTERS}
                 |[\u0300-\u036f]+[^\W_]*)*
    | -{{2,}} | [—―–]+ | \.(?:[ ]?\.){{2,}} | `` | (?<![\w,.!?])''(?=\w)
    | [^\s_{_INVISIBLE}\x00-\x1f]
    """,
    re.VERBOSE,
)
_UNWRITTEN = re.compile(rf"[{_INVISIBLE}]|(?<=[-.])\s+")


def tokenize(document: Document) -> Tokens:
    bounds, spelling_id = array("i"), array("i")
    spellings: dict[str, int] = {}
    text = _with_plain_hyphens(document.text)
    edges = [0, *(edge for span in document.left_out for edge in span), len(document.text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for match in _TOKEN.finditer(text, start, end):
            bounds.extend(match.span())
            spelling_id.append(spellings.setdefault(match[0], len(spellings)))
    return _lay_out(document, list(spellings), np.array(spelling_id), np.array(bounds).reshape(-1, 2))


def given_tokens(document: Document, spans: Ints) -> Tokens:
    """The tokens of an annotated corpus. `spans` is (n_tokens, 2), in code points."""
    spellings: dict[str, int] = {}
    text = _with_plain_hyphens(document.text)
    ids = [spellings.setdefault(text[start:end], len(spellings)) for start, end in spans.tolist()]
    return _lay_out(document, list(spellings), np.array(ids, np.int32), spans)


def _with_plain_hyphens(text: str) -> str:
    return text.replace("\u2010", "-").replace("\u2011", "-")


def _lay_out(document: Document, written: list[str], spelling_id: Ints, spans: Ints) -> Tokens:
    spellings = [word if word.isascii() and word.isalpha() else _clean(word) for word in written]
    paragraphs = paragraph_starts(document.text, spans)
    chapters = chapter_starts(document, spans, paragraphs)
    return Tokens(
        spellings=spellings,
        spelling_id=spelling_id,
        start_char=spans[:, 0].copy(),
        end_char=spans[:, 1].copy(),
        paragraph_id=run_ids(paragraphs | chapters),
        chapter_id=run_ids(chapters),
    )


def _clean(word: str) -> str:
    return (
        unicodedata.normalize("NFC", _UNWRITTEN.sub("", word)).replace("ﬁ", "fi").replace("ﬂ", "fl") or word
    )

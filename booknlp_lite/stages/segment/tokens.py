"""Penn Treebank tokens, as in LitBank: clitics split off, hyphenated compounds stay whole."""

import re
from array import array

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.english import ABBREVIATIONS, common_words
from booknlp_lite.book.text import Ints, Tokens, run_ids
from booknlp_lite.stages.segment.chapters import chapter_starts
from booknlp_lite.stages.segment.paragraphs import paragraph_starts
from booknlp_lite.stages.segment.spelling import INVISIBLE, usual_spellings, with_usual_letters

_LETTERS = r"[^\W_]+"
_CLITIC = r"(?i:s|ll|ve|re|d|m)(?![^\W_])"
_NEGATED = (
    "do|does|did|is|are|was|were|has|have|had|ca|could|wo|would|sha|should|must|need|ai|might|dare|ought"
)
_TOKEN = re.compile(
    rf"""(?=\S)(?:                                          # Or each space would try all that follows.
      [A-Z]?[a-z]++(?=[ ,;:!?\r\n])(?<![Cc]annot)(?![ ]t\b) | [,;]    # Five tokens in six end here.
    | (?i:{_NEGATED})(?=(?i:n['’ ]t)(?![^\W_]))             # Some scans lose apostrophes: "don t".
    | (?i:n['’]t|(?<=\w)n[ ]t)(?![^\W_])
    | (?i:can(?=not\b))
    | (?<=[\w.])['’]{_CLITIC}
    | (?<!\w)['’](?i:tis|twas|twere|twill|twould|em|un|im|cause|bout)\b
    | (?P<without_g>[A-Za-z]{{2,}}in)['’](?=\s+[^\W_])      # A dropped letter, not a closing mark.
    | (?:[Aa]n|[Oo]|wi|th)['’](?=\s+[^\W_])
    | (?:[A-Za-z]\.){{2,}} | (?i:{"|".join(sorted(ABBREVIATIONS))})\. | [A-HJ-Z]\.(?=\s+[A-Z])
    | \d+(?:[.,:]\d+)+
    | {_LETTERS}(?:(?:-(?:[ ]*\r?\n[ ]*(?=[a-z]))?|['’](?!{_CLITIC})|[{INVISIBLE}]+){_LETTERS}
                 |[\u0300-\u036f]+[^\W_]*)*
    | -{{2,}} | [—―–]+ | \.(?:[ ]?\.){{2,}} | `` | (?<![\w,.!?])''(?=\w) | (?P<closing>''(?!'))
    | [^\s_{INVISIBLE}\x00-\x1f]
    )""",
    re.VERBOSE,
)
_DOUBLED_OPENER = re.compile(r"``|''(?<![^\s(]'')\w")


def tokenize(document: Document) -> Tokens:
    bounds, spelling_id = array("i"), array("i")
    spellings: dict[str, int] = {}
    text = with_usual_letters(document.text)
    # Elsewhere two apostrophes close a quote and the quote within it.
    is_tex = len(_DOUBLED_OPENER.findall(text)) > text.count("''") / 3
    edges = [0, *(edge for span in document.left_out for edge in span), len(document.text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for match in _TOKEN.finditer(text, start, end):
            if match.lastgroup and not _is_one_token(match, is_tex):
                bounds.extend((match.start(), match.end() - 1, match.end() - 1, match.end()))
                spelling_id.extend(
                    spellings.setdefault(w, len(spellings)) for w in (match[0][:-1], match[0][-1])
                )
                continue
            bounds.extend(match.span())
            spelling_id.append(spellings.setdefault(match[0], len(spellings)))
    return _lay_out(document, list(spellings), np.array(spelling_id), np.array(bounds).reshape(-1, 2))


def given_tokens(document: Document, spans: Ints) -> Tokens:
    """The tokens of an annotated corpus. `spans` is (n_tokens, 2), in code points."""
    spellings: dict[str, int] = {}
    text = with_usual_letters(document.text)
    ids = [spellings.setdefault(text[start:end], len(spellings)) for start, end in spans.tolist()]
    return _lay_out(document, list(spellings), np.array(ids, np.int32), spans)


def _is_one_token(match: re.Match[str], is_tex: bool) -> bool:
    """Whether an apostrophe belongs to what stands before it: "goin'", but not "again'" or "Martin'"."""
    if match["closing"]:
        return is_tex
    word = match["without_g"]
    return f"{word.lower()}g" in common_words() or (word.islower() and word not in common_words())


def _lay_out(document: Document, written: list[str], spelling_id: Ints, spans: Ints) -> Tokens:
    paragraphs = paragraph_starts(document.text, spans)
    chapters = chapter_starts(document, spans, paragraphs)
    return Tokens(
        spellings=usual_spellings(written, spelling_id),
        spelling_id=spelling_id,
        start_char=spans[:, 0].copy(),
        end_char=spans[:, 1].copy(),
        paragraph_id=run_ids(paragraphs | chapters),
        chapter_id=run_ids(chapters),
    )

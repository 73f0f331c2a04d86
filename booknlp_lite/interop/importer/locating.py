"""Find BookNLP's tokens in the text when `.tokens`, the largest file, was not kept."""

import math
import re
from itertools import groupby

from booknlp_lite.book.document import Span
from booknlp_lite.interop.importer.files import Output
from booknlp_lite.readers.files import Refusal

# Roughly spaCy's tokens.
_PIECE = re.compile(r"can(?=not\b)|[^\W_]+(?=n['’]t\b)|n['’]t\b|['’]s\b|Mrs?\.|--+|[^\W_]+|\S")
_CUT_MISFIT = 8  # For "her" in "there". It is no bar, since spaCy does cut "cannot" and "didn't".
_MAX_TOKEN_CHARS = 60  # On average over a gap, spaces included. Beyond it, the match is some other passage's.
_MAX_BLANK_CHARS = 2_000


def locate_tokens(output: Output, text: str) -> dict[int, Span]:
    """Where each token stands that the other files spell out.

    Most tokens are spelled out, so the gaps between them are short. This needs no tokenizer, which is
    as well: spaCy's has changed since most stored output was made.
    """
    words = sorted(dict(output.known_words()).items())
    spans: dict[int, Span] = {}
    done_token = done_char = 0
    for _, run in groupby(enumerate(words), key=lambda pair: pair[1][0] - pair[0]):
        tokens, spellings = zip(*(known for _, known in run), strict=True)
        found = _find_run(text, spellings, done_char, tokens[0] - done_token)
        spans.update(zip(tokens, found, strict=True))
        done_token, done_char = tokens[-1] + 1, found[-1].end_char
    return spans


def _find_run(text: str, words: tuple[str, ...], after: int, n_skipped: int) -> list[Span]:
    """Of the places where the words stand, the one that leaves the likeliest gap: "he had *had* enough"."""
    limit = after + _MAX_BLANK_CHARS + _MAX_TOKEN_CHARS * n_skipped + len(words[0])
    best, least_misfit = None, math.inf
    start = text.find(words[0], after, limit)
    while start >= 0 and (excess := len(_PIECE.findall(text, after, start)) - n_skipped) < least_misfit:
        if spans := _match(text, words, start):
            is_cut = _splits_word(text, start) or _splits_word(text, spans[-1].end_char)
            if (misfit := abs(excess) + _CUT_MISFIT * is_cut) <= least_misfit:
                best, least_misfit = spans, misfit
            if not misfit:
                break
        start = text.find(words[0], start + 1, limit)
    if best:
        return best
    raise Refusal(
        f"this is not the text that BookNLP read: {' '.join(words[:8])!r} is not where its files put it. "
        "Put that very text here, or the `.tokens` file."
    )


def _match(text: str, words: tuple[str, ...], at: int) -> list[Span] | None:
    spans = []
    for word in words:
        # Our own BookNLP files have no token for the marks of _italics_.
        while text[at : at + 1].isspace() or (text.startswith("_", at) and not word.startswith("_")):
            at += 1
        if not text.startswith(word, at):
            return None
        spans.append(Span(at, at + len(word)))
        at += len(word)
    return spans


def _splits_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1 : at + 1].isalpha()

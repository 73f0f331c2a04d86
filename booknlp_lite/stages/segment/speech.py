"""A book's quotes, by whichever convention it follows."""

import numpy as np

from booknlp_lite.book.text import Ints, Tokens, covering
from booknlp_lite.stages.segment.plays import find_speeches
from booknlp_lite.stages.segment.quotes import find_quotes
from booknlp_lite.stages.segment.unmarked import in_brackets, tagged_speech

_FEW = 3  # A convention is the book's own if it gives this many times the quotes that its marks give.


def find_speech(text: str, tokens: Tokens, headings: Ints) -> tuple[Ints, Ints]:
    """`Segments.quotes` and `Segments.cues`."""
    quotes, cues = find_quotes(tokens), find_speeches(text, tokens, headings)
    if len(bracketed := in_brackets(tokens)) > _FEW * len(quotes):
        quotes = _merged(bracketed, quotes)
    # Marks also enclose titles and terms, which a book without marks for speech still has.
    n_spoken = len(cues) + (tokens.starts_paragraph[quotes[:, 0]] | ~tokens.is_word[quotes[:, 1] - 2]).sum()
    if len(tagged := tagged_speech(tokens, _merged(cues[:, :2], quotes))) > max(1, _FEW * n_spoken):
        cues = _merged(cues, tagged)
    return _merged(cues[:, :2], quotes), cues


def _merged(spans: Ints, others: Ints) -> Ints:
    """All of `spans`, and those of `others` that overlap none of them."""
    is_apart = covering(spans, others[:, 0]) < 0
    is_apart &= np.searchsorted(spans[:, 0], others[:, 0]) == np.searchsorted(spans[:, 0], others[:, 1])
    merged = np.concatenate([spans, others[is_apart]])
    return merged[np.argsort(merged[:, 0])]

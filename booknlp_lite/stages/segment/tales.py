"""Long tales in quotation marks. They are read as their teller's narration, with speech of its own."""

from dataclasses import replace

import numpy as np

from booknlp_lite.book.english import DOUBLE_MARKS, SINGLE_MARKS
from booknlp_lite.book.text import Bools, Ints, Tokens, covering, run_ids, starts_run
from booknlp_lite.stages.segment.quotes import find_quotes

LONGEST_GAP = 12  # Tokens between two paragraphs of one quotation, such as a chapter's heading.
_LEAST_TOKENS, _LEAST_PARAGRAPHS = 1000, 4


def is_unclosed(tokens: Tokens, spans: Ints) -> Bools:
    """Whether a span opens with a quotation mark and does not end with one of that kind."""
    kind = tokens.among(SINGLE_MARKS) + 2 * tokens.among(DOUBLE_MARKS)
    return (kind[spans[:, 0]] > 0) & (kind[spans[:, 0]] != kind[spans[:, 1] - 1])


def is_left_open(tokens: Tokens, quotes: Ints) -> Bools:
    """For each quote but the last, whether it is unclosed and the next opens the following paragraph."""
    start, end = quotes.T
    return (
        is_unclosed(tokens, quotes[:-1])
        & tokens.starts_paragraph[start[1:]]
        & (start[1:] - end[:-1] <= LONGEST_GAP)
    )


def find_tales(tokens: Tokens, quotes: Ints) -> tuple[Ints, Ints]:
    """`Segments.quotes` and `Segments.told`. A tale's first paragraph stays a quote, to get a speaker."""
    goes_on = np.append(False, is_left_open(tokens, quotes))[: len(quotes)]
    quotation, size = run_ids(~goes_on), quotes[:, 1] - quotes[:, 0]
    is_told = goes_on & (np.bincount(quotation, size) >= _LEAST_TOKENS)[quotation]
    is_told &= (np.bincount(quotation) >= _LEAST_PARAGRAPHS)[quotation]
    if not is_told.any():
        return quotes, quotes[:0]
    told = quotes[is_told]
    inside = told + np.column_stack([np.ones(len(told), int), is_unclosed(tokens, told) - 1])
    kept = np.flatnonzero(covering(inside, np.arange(len(tokens))) >= 0)
    columns = {
        name: getattr(tokens, name)[kept] for name in ("spelling_id", "start_char", "end_char", "chapter_id")
    }
    inner = find_quotes(
        replace(tokens, paragraph_id=run_ids(starts_run(tokens.paragraph_id[kept])), **columns)
    )
    spans = np.concatenate(
        [quotes[~is_told], np.column_stack([kept[inner[:, 0]], kept[inner[:, 1] - 1] + 1])]
    )
    return spans[np.argsort(spans[:, 0])].astype(quotes.dtype), told

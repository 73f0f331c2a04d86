"""Whether a book has speech that the rules could not find."""

import numpy as np

from booknlp_lite.book.text import covering
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.segment.unmarked import PLAIN_VERBS

_LEAST_TAGS = 5


def speech_warnings(segments: Segments) -> list[str]:
    n_tags, n_quotes = _count_tags_and_quotes(segments)
    if n_tags < max(_LEAST_TAGS, n_quotes):
        return []
    return [
        f"Speech without marks: there are {n_tags:,} speech tags with no quotation marks near them, and "
        f"{n_quotes:,} quotes in marks. Speech with no tag is missed."
    ]


def _count_tags_and_quotes(segments: Segments) -> tuple[int, int]:
    """A tag is set off by punctuation, as in ", said Tom" or "? she asked."."""
    tokens, quotes = segments.tokens, segments.quotes
    marked = quotes[~np.isin(quotes[:, 0], segments.cues[:, 0])]
    verbs = np.flatnonzero(tokens.among(PLAIN_VERBS))
    verbs = verbs[covering(quotes, verbs) < 0]
    verbs = verbs[~np.isin(tokens.paragraph_id[verbs], tokens.paragraph_id[marked[:, 0]])]
    is_mark = np.append(~tokens.is_word, [False, False])
    is_tag = is_mark[verbs - 1] | (is_mark[verbs - 2] & is_mark[verbs + 1])
    return int(is_tag.sum()), len(marked)

"""How much of each chapter's opening is its heading."""

import numpy as np

from booknlp_lite.book.text import Ints, Tokens, starts_run

_MOST_LINES, _LONGEST_LINE = 4, 24  # Paragraphs in a heading, and tokens in each.


def heading_ranges(tokens: Tokens) -> Ints:
    edges = np.append(np.flatnonzero(tokens.starts_paragraph), len(tokens)).tolist()
    ranges = []
    for start in np.flatnonzero(starts_run(tokens.chapter_id)).tolist():
        first, end = tokens.paragraph_id[start], start
        for stop in edges[first + 1 : first + 1 + _MOST_LINES]:
            if tokens.chapter_id[end] != tokens.chapter_id[start] or not _is_title(tokens.words(end, stop)):
                break
            end = stop
        ranges.append((start, end))
    return np.array(ranges, np.int32).reshape(-1, 2)


def _is_title(words: list[str]) -> bool:
    is_prose = words[-1] in ',:.!?"”’' and any(word.islower() and len(word) > 3 for word in words)
    return len(words) <= _LONGEST_LINE and not is_prose and words[-1] not in ',"”'

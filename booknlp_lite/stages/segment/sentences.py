"""Sentences. One never crosses a paragraph, and a speech tag stays with its speech."""

import numpy as np

from booknlp_lite.book.english import CLOSING_MARKS, DOUBLE_MARKS, SINGLE_MARKS, SPEECH_VERBS, is_dash
from booknlp_lite.book.text import Bools, Ints, Tokens
from booknlp_lite.nn.passage import ROW_TOKENS


def sentence_starts(tokens: Tokens, quotes: Ints) -> Bools:
    n = len(tokens)
    closes = tokens.among({")", "]", "!", "?", ".", *CLOSING_MARKS})
    closes |= tokens.among(DOUBLE_MARKS | SINGLE_MARKS) & tokens.is_glued[:-1]
    closes[quotes[:, 1] - 1] |= ~tokens.is_word[quotes[:, 1] - 1]
    closes[quotes[:, 0]] = False
    closes |= tokens.where(is_dash) & tokens.is_glued[:-1]
    stops = np.flatnonzero(tokens.where(lambda word: word in ".!?…" or word.startswith("..")))
    after = _next_where(~closes)[stops + 1]
    next_word = _next_where(tokens.is_word)[after]
    is_capital = np.append(tokens.where(lambda word: not word.lstrip("'’")[:1].islower()), False)
    # "Come!" Mrs. Vane cried.
    is_tag = np.isin(after, quotes[:, 1]) & (after == next_word) & ~tokens.among({"."})[stops]
    is_tag &= _next_where(tokens.among(SPEECH_VERBS))[after] - after <= 3
    starts = tokens.starts_paragraph.copy()
    starts[after[is_capital[next_word] & ~is_tag & (after < n)]] = True
    return limit_sentences(tokens, starts)


def limit_sentences(tokens: Tokens, starts: Bools) -> Bools:
    """Cut sentences longer than the parser takes at their strongest late pause."""
    edges = np.append(np.flatnonzero(starts), len(starts))
    too_long = np.flatnonzero(np.diff(edges) > ROW_TOKENS)
    if not len(too_long):
        return starts
    starts = starts.copy()
    pause = 3 * tokens.among({";", ":"}) + 2 * tokens.where(is_dash) + tokens.among({","})
    for start, end in zip(edges[too_long].tolist(), edges[too_long + 1].tolist(), strict=True):
        while end - start > ROW_TOKENS:
            start += ROW_TOKENS - int(pause[start + ROW_TOKENS // 4 : start + ROW_TOKENS][::-1].argmax())
            starts[start] = True
    return starts


def _next_where(wanted: Bools) -> Ints:
    """For each position up to and including the end, the first wanted one from there on; else the end."""
    n = len(wanted)
    positions = np.append(np.where(wanted, np.arange(n, dtype=np.int32), n), n)
    return np.minimum.accumulate(positions[::-1])[::-1]

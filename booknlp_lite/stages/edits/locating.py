"""Where in a book a correction's passage stands."""

from collections.abc import Iterator

import numpy as np

from booknlp_lite.book.corrections import Locator, Window, digest_of, letters_of
from booknlp_lite.book.text import Tokens


class Unapplied(Exception):
    """Why a row can have no effect. It must hold none of the book's wording: text-free tables keep it."""


class Letters:
    """A book's words, run together."""

    def __init__(self, tokens: Tokens) -> None:
        spelled = [letters_of(word) for word in tokens.spellings]
        sizes = np.array([len(word) for word in spelled], np.int32)[tokens.spelling_id]
        self._text = "".join([spelled[i] for i in tokens.spelling_id.tolist()])
        self._tokens, self._words = tokens, np.flatnonzero(sizes)
        self._edges = np.append(0, np.cumsum(sizes[self._words]))

    def locate(self, passage: Locator) -> tuple[int, int]:
        """The range of tokens from the first marked word to the last. With none, that between the others."""
        for window in passage.windows:
            starts = list(self._starts(window))
            # A passage may be cut within a word, but "he said" is not to be found in "she said" as well.
            starts = [s for s in starts if self._is_edge(s) and self._is_edge(s + window.n_letters)] or starts
            if len(starts) == 1:
                return self._span(starts[0] + window.n_before, window.n_marked)
            if starts and window == passage.windows[0]:
                times = "twice" if len(starts) == 2 else f"{len(starts):,} times"
                raise Unapplied(f"the passage is in this book {times}. Add more of the words round it")
        raise Unapplied("the passage is not in this book. Copy its words as the book has them")

    def _starts(self, window: Window) -> Iterator[int]:
        start = -1
        while (start := self._text.find(window.cue, start + 1)) >= 0:
            marked = start + window.n_before
            if (
                digest_of(self._text[start : start + window.n_letters]) == window.digest
                and self._is_edge(marked)
                and (window.is_cut or self._is_edge(marked + window.n_marked))
            ):
                yield start

    def _is_edge(self, letter: int) -> bool:
        return bool(self._edges[np.searchsorted(self._edges[:-1], letter)] == letter)

    def _span(self, start: int, n_letters: int) -> tuple[int, int]:
        first, end = np.searchsorted(self._edges, [start, start + n_letters]).tolist()
        if n_letters:
            return int(self._words[first]), int(self._words[end - 1]) + 1
        after = int(self._words[first]) if first < len(self._words) else len(self._tokens)
        return int(self._words[first - 1]) + 1 if first else 0, after

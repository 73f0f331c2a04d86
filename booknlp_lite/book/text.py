"""A tokenized book, as columns: two million words cost 60 MB, where an object per token costs 1 GB."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from booknlp_lite.book.english import bare

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


@dataclass(frozen=True, kw_only=True)
class Tokens:
    """Arrays have one entry for each token of the book."""

    spellings: list[str]  # The book's distinct words, cleaned.
    spelling_id: Ints
    start_char: Ints
    end_char: Ints
    paragraph_id: Ints
    chapter_id: Ints

    def __len__(self) -> int:
        return len(self.spelling_id)

    def words(self, start: int, end: int) -> list[str]:
        return [self.spellings[i] for i in self.spelling_id[start:end].tolist()]

    def word(self, token: int) -> str:
        return self.spellings[self.spelling_id[token]]

    def where(self, test: Callable[[str], object]) -> Bools:
        """Whether each token passes a test, which is run once for each distinct word."""
        return np.array([bool(test(word)) for word in self.spellings], bool).take(self.spelling_id)

    def among(self, lower_case_words: Container[str]) -> Bools:
        return is_among(self._lower_case, lower_case_words, self.spelling_id)

    def bare_among(self, words: Container[str]) -> Bools:
        """As `among`, for the lists of `english.py`, which hold "Mr." as "mr"."""
        return is_among(self._bare, words, self.spelling_id)

    @cached_property
    def _bare(self) -> list[str]:
        return list(map(bare, self.spellings))

    @cached_property
    def _lower_case(self) -> list[str]:
        return [word.lower() for word in self.spellings]

    @cached_property
    def is_word(self) -> Bools:
        return self.where(is_word)

    @cached_property
    def words_before(self) -> Ints:
        """For each token, and then for the end."""
        return np.append(0, np.cumsum(self.is_word))

    @cached_property
    def starts_paragraph(self) -> Bools:
        return starts_run(self.paragraph_id)

    @cached_property
    def is_glued(self) -> Bools:
        """Whether each token touches the one before. It has one more entry, False, for the book's end."""
        return np.concatenate([[False], self.start_char[1:] == self.end_char[:-1], [False]])


def is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def is_among(labels: Iterable[str], wanted: Container[str], ids: Ints) -> Bools:
    """Whether each of `ids` is the index of a wanted label."""
    return np.frombuffer(bytes(map(wanted.__contains__, labels)), bool).take(ids)


def starts_run(ids: Ints) -> Bools:
    """True at the first of each run of equal ids."""
    starts = np.ones(len(ids), bool)
    starts[1:] = ids[1:] != ids[:-1]
    return starts


def places_in_runs(ids: Ints) -> Ints:
    """How far each entry is into its run of equal ids."""
    place = np.arange(len(ids))
    return place - np.maximum.accumulate(place * starts_run(ids))


def runs(is_so: Bools) -> list[list[int]]:
    """The start and end of each run of True."""
    return np.flatnonzero(np.diff(is_so, prepend=False, append=False)).reshape(-1, 2).tolist()


def run_ids(starts: Bools) -> Ints:
    """The inverse of `starts_run`. The first entry starts run 0 whatever it says."""
    return np.maximum(np.cumsum(starts, dtype=np.int32) - starts[:1].astype(np.int32), 0)


def covering(spans: Ints, positions: Ints) -> Ints:
    """The row of the span that covers each position, or -1. Spans are in order and never overlap."""
    if not len(spans):
        return np.full(len(positions), -1)
    row = np.searchsorted(spans[:, 0], positions, side="right") - 1
    return np.where(positions < spans[row, 1], row, -1)

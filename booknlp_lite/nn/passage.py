"""What the network reads, and how that is laid out in windows for the encoder and rows for the tagger."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from booknlp_lite.book.english import DOUBLE_MARKS, is_dash
from booknlp_lite.book.text import Bools, Ints, run_ids

ROW_TOKENS = 128  # Whole sentences are packed into rows of this many tokens, so none may be longer.
N_FLAGS = 32
_SENTENCE, _PARAGRAPH, _QUOTED = 4, 8, 16  # The two low bits hold the case.
_MOST_PIECES = 4
_LOST_APOSTROPHES = {"n t": "n't", **{clitic: f"'{clitic}" for clitic in ("s", "ll", "ve", "re", "d", "m")}}


@dataclass(frozen=True)
class Passage:
    """A run of sentences. Token positions count from its start."""

    forms: list[str]  # From `form_of`.
    flags: Ints  # From `flags_of`: what an uncased encoder that drops line breaks cannot see.
    quotes: Ints  # (n_quotes, 2) token ranges.

    def __len__(self) -> int:
        return len(self.forms)

    def __add__(self, other: "Passage") -> "Passage":
        quotes = np.concatenate([self.quotes, other.quotes + len(self)])
        return Passage(self.forms + other.forms, np.concatenate([self.flags, other.flags]), quotes)

    def part(self, start: int, end: int) -> "Passage":
        """A quote belongs to the passage in which it opens."""
        quotes = self.quotes[(self.quotes[:, 0] >= start) & (self.quotes[:, 0] < end)]
        return Passage(self.forms[start:end], self.flags[start:end], np.minimum(quotes, end) - start)

    @cached_property
    def sentence_id(self) -> Ints:
        return run_ids(self.flags & _SENTENCE > 0)

    @cached_property
    def paragraph_id(self) -> Ints:
        return run_ids(self.flags & _PARAGRAPH > 0)


def form_of(word: str) -> str:
    """One spelling for each mark, whatever the typography. Never empty, and free of whitespace."""
    if word in DOUBLE_MARKS:
        return '"'
    if is_dash(word):
        return "—"
    word = _LOST_APOSTROPHES.get(word, word)
    return word if word.isalpha() else re.sub(r"[‘’`]", "'", "".join(word.split())).replace("…", "...") or "?"


def case_of(word: str) -> int:
    if word.isupper():
        return 2 if len(word) > 1 else 1
    return 1 if word[0].isupper() else 0 if word.islower() else 3


def flags_of(case: Ints, starts_sentence: Bools, starts_paragraph: Bools, is_quoted: Bools) -> Ints:
    flags = case + _SENTENCE * starts_sentence + _PARAGRAPH * starts_paragraph + _QUOTED * is_quoted
    return flags.astype(np.uint8)


class Windows(NamedTuple):
    """The encoder's input. A slot is a word piece, or a whole token if the model pools pieces."""

    pieces: Ints  # (n_windows, n_slots, pieces per slot); -1 at padding.
    flags: Ints  # (n_windows, n_slots)
    lengths: Ints  # (n_windows,) slots in use, the special ones included.
    token_slots: Ints  # (n_tokens,) each token's first slot, counting through all windows.

    def only(self, i: int) -> "Windows":
        one = slice(i, i + 1)
        return Windows(self.pieces[one], self.flags[one], self.lengths[one], self.token_slots[:0])


class Rows(NamedTuple):
    """The tagger's input."""

    tokens: Ints  # (n_rows, ROW_TOKENS) the token in each cell; 0 at padding.
    sentences: Ints  # (n_rows, ROW_TOKENS) its sentence; -1 at padding.
    token_cells: Ints  # (n_tokens,) each token's cell, counting through all rows.


class PieceCutter:
    """Cuts tokens into the encoder's word pieces."""

    def __init__(self, tokenizer_json: str, *, pools_pieces: bool) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._pools_pieces = pools_pieces
        # RoBERTa, which does not pool, blurs a window's first word. A full stop takes its place.
        *self._opening, self._last = self._tokenizer.encode("" if pools_pieces else ".").ids
        self._pieces = lru_cache(maxsize=100_000)(self._cut)

    def _cut(self, form: str) -> bytes:
        ids = self._tokenizer.encode(" " + form[:40], add_special_tokens=False).ids or [self._last]
        if len(ids) > _MOST_PIECES:  # A word's start says what it means, and its end what it is.
            ids = ids[:2] + ids[-2:]
        return np.array([-1] * (_MOST_PIECES - len(ids)) + ids, np.int32).tobytes()

    def windows(self, passage: Passage, n_slots: int, first_slots: int | None = None) -> Windows:
        """Whole sentences in windows that do not overlap. Training moves their edges with `first_slots`."""
        pieces = np.frombuffer(b"".join(map(self._pieces, passage.forms)), np.int32).reshape(len(passage), -1)
        sizes = np.ones(len(passage), int)
        if not self._pools_pieces:
            sizes, pieces = (pieces >= 0).sum(1), pieces[pieces >= 0][:, None]
        before = np.cumsum(sizes) - sizes
        sentences = before[np.flatnonzero(np.diff(passage.sentence_id, prepend=-1))]
        skip = len(self._opening)
        window, column = _pack(sentences, len(pieces), n_slots - skip - 1, first_slots)
        lengths = np.bincount(window) + skip + 1
        ids = np.full((len(lengths), n_slots, pieces.shape[1]), -1, np.int64)
        flags = np.zeros(ids.shape[:2], np.int64)
        ids[window, column + skip], flags[window, column + skip] = pieces, np.repeat(passage.flags, sizes)
        ids[:, :skip, -1] = self._opening
        ids[np.arange(len(lengths)), lengths - 1, -1] = self._last
        return Windows(ids, flags, lengths, (window * n_slots + column + skip)[before])


def lines_of(passage: Passage, width: int) -> tuple[Ints, Ints]:
    """Each token's line and column, in lines of whole sentences."""
    return _pack(np.flatnonzero(np.diff(passage.sentence_id, prepend=-1)), len(passage), width)


def rows_of(passage: Passage) -> Rows:
    row, column = lines_of(passage, ROW_TOKENS)
    tokens = np.zeros((row[-1] + 1, ROW_TOKENS), np.int64)
    sentences = np.full_like(tokens, -1)
    tokens[row, column], sentences[row, column] = np.arange(len(passage)), passage.sentence_id
    return Rows(tokens, sentences, row * ROW_TOKENS + column)


def _pack(breaks: Ints, n: int, width: int, first_width: int | None = None) -> tuple[Ints, Ints]:
    """The line and column of each of `n` items, in lines that end at `breaks` wherever one fits."""
    breaks = np.append(breaks, n)
    edges = [0]
    while edges[-1] < n:
        room = first_width if first_width and len(edges) == 1 else width
        end = int(breaks[np.searchsorted(breaks, edges[-1] + room, side="right") - 1])
        edges.append(end if end > edges[-1] else min(edges[-1] + width, int(breaks[breaks > edges[-1]][0])))
    line = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    return line, np.arange(n) - np.array(edges)[line]

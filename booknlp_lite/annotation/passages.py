"""Cutting books into passages, and choosing those that are most worth correcting."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from booknlp_lite.annotation.record import ADDRESSEES, COREFERENCE, ENTITIES, EVENTS, SPEAKERS, SYNTAX
from booknlp_lite.book.text import Floats, Ints, Tokens, starts_run
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.store import Snapshot

# Long enough to tell who is who, and short enough for brat to redraw quickly.
PASSAGE_TOKENS = 640
_FEWEST_WORDS = 50  # In a passage that is cut short to fill the budget.


class RatedPassage(NamedTuple):
    book_id: str
    start_token: int
    end_token: int
    n_words: int
    doubt: float  # Answers expected to be wrong, per word.


class BookPassages:
    def __init__(self, tables: Snapshot, book_id: str, layers: frozenset[str]) -> None:
        rows = tables.table("tokens", book_ids=[book_id], columns=["word", "sentence_id", "paragraph_id"])
        words = rows["word"].combine_chunks().dictionary_encode()
        unused = np.zeros(len(rows), int)
        tokens = Tokens(
            spellings=words.dictionary.to_pylist(),
            spelling_id=words.indices.to_numpy(),
            paragraph_id=rows["paragraph_id"].to_numpy(),
            start_char=unused,
            end_char=unused,
            chapter_id=unused,
        )
        self._book_id = book_id
        starts = starts_run(rows["sentence_id"].to_numpy())
        self._segments = Segments(tokens=tokens, quotes=np.zeros((0, 2), int), starts_sentence=starts)
        self._words_before = tokens.words_before
        self._doubt_before = np.append(0, np.cumsum(_doubts(tables, book_id, layers, len(rows))))

    def __iter__(self) -> Iterator[RatedPassage]:
        return (self._passage(*cut) for cut in self._segments.cuts(PASSAGE_TOKENS))

    def whole(self) -> list[RatedPassage]:
        return [self._passage(0, n)] if (n := len(self._segments.tokens)) else []

    def opening(self, passage: RatedPassage, n_words: int) -> RatedPassage:
        """As many of its sentences as fit."""
        start = passage.start_token
        ends = start + np.flatnonzero(self._segments.starts_sentence[start : passage.end_token])
        fits = self._words_before[ends] - self._words_before[start] <= n_words
        return self._passage(start, int(ends[fits].max(initial=start)))

    def _passage(self, start: int, end: int) -> RatedPassage:
        n_words = int(self._words_before[end] - self._words_before[start])
        doubt = (self._doubt_before[end] - self._doubt_before[start]) / max(1, n_words)
        return RatedPassage(self._book_id, start, end, n_words, float(doubt))


def least_sure(
    tables: Snapshot, book_ids: Iterable[str], layers: frozenset[str], budget: int
) -> list[RatedPassage]:
    """Most doubtful first, with at most `budget` words in all."""
    kept: list[tuple[float, RatedPassage]] = []
    n_words = 0
    for passage in (p for book_id in book_ids for p in BookPassages(tables, book_id, layers)):
        heapq.heappush(kept, (passage.doubt, passage))
        n_words += passage.n_words
        while n_words - kept[0][1].n_words >= budget:
            n_words -= heapq.heappop(kept)[1].n_words
    chosen = [passage for _, passage in sorted(kept, reverse=True)]
    if n_words > budget:
        last = chosen.pop()
        last = BookPassages(tables, last.book_id, layers).opening(last, budget - n_words + last.n_words)
        chosen += [last] if last.n_words >= (_FEWEST_WORDS if chosen else 1) else []
    return chosen


def _doubts(tables: Snapshot, book_id: str, layers: frozenset[str], n_tokens: int) -> Floats:
    """For each token, the chance that an answer there is wrong.

    The tables hold no confidence for spans or parses, so doubt about the rest stands in for those.
    """

    def read(name: str, *columns: str) -> pa.Table:
        return tables.table(name, book_ids=[book_id], columns=[*columns, "confidence"])

    def doubts(positions: Ints, rows: pa.Table, if_null: float) -> Floats:
        confidence = pc.fill_null(rows["confidence"], if_null).to_numpy()
        return np.bincount(positions, 1 - confidence, n_tokens).astype(float)

    people = read("mentions", "start_token", "type").filter(pc.field("type") == "PER")
    quotes, events = read("quotes", "start_token"), read("events", "token_id")
    by_layer = {
        # A person who is none of the cast may be a group or a passer-by, and rightly left out.
        COREFERENCE: doubts(people["start_token"].to_numpy(), people, 0.7),
        SPEAKERS: doubts(quotes["start_token"].to_numpy(), quotes, 0),
        EVENTS: doubts(events["token_id"].to_numpy(), events, 1),
    }
    if ADDRESSEES in layers:  # Whoever is unsure of the speaker is unsure of the hearer.
        layers |= {SPEAKERS}
    return np.sum([d for layer, d in by_layer.items() if layers & {layer, ENTITIES, SYNTAX}], axis=0)

"""The chunk stages: one pass of the encoder, and the heads that read its vectors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from booknlp_lite.book.text import Floats, Ints, starts_run
from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.nn.parallel import InParallel
from booknlp_lite.nn.passage import Passage
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.stage import Chunk, ChunkStage, Layer
from booknlp_lite.stages.state.graph import graph_of

CHUNK_TOKENS = 1536
CONTEXT_TOKENS = 512  # Of the chunk before, which the linker reads again. The encoder does not.


def chunks_of(book: Segments) -> Iterator[Chunk]:
    for start, end in book.cuts(CHUNK_TOKENS):
        yield Chunk(book=book, start_token=start, passage=book.passage(start, end))


@dataclass(frozen=True)
class Encode(ChunkStage):
    provides = frozenset({Layer.ENCODING})
    predictor: Predictor

    def run(self, chunks: Iterable[Chunk], in_parallel: InParallel) -> Iterator[Chunk]:
        rest = iter(chunks)
        for first in islice(rest, 1):  # No other chunk may follow to keep the cores busy, so its windows do.
            yield replace(first, vectors=self.predictor.encode(first.passage, in_parallel))
        yield from in_parallel(partial(self._encode, chunk) for chunk in rest)

    def _encode(self, chunk: Chunk) -> Chunk:
        return replace(chunk, vectors=self.predictor.encode(chunk.passage))


@dataclass(frozen=True)
class Tag(ChunkStage):
    requires = frozenset({Layer.ENCODING})
    provides = frozenset({Layer.TAGS, Layer.MENTIONS})
    predictor: Predictor

    def run(self, chunks: Iterable[Chunk], in_parallel: InParallel) -> Iterator[Chunk]:
        return in_parallel(partial(self._tag, chunk) for chunk in chunks)

    def _tag(self, chunk: Chunk) -> Chunk:
        assert chunk.vectors is not None
        tags, mentions = self.predictor.tag(chunk.passage, chunk.vectors)
        return replace(chunk, tags=tags, mentions=mentions)


@dataclass(frozen=True)
class GivenMentions(ChunkStage):
    """Replaces the tagger's mentions in one book with known ones, to score what follows on its own."""

    provides = frozenset({Layer.MENTIONS})
    mentions: Ints  # (n_mentions, 3) start and end token in the book, and entity type.

    def run(self, chunks: Iterable[Chunk], in_parallel: InParallel) -> Iterator[Chunk]:
        for chunk in chunks:
            start, end = chunk.start_token, chunk.end_token
            inside = (self.mentions[:, 0] >= start) & (self.mentions[:, 1] <= end)
            yield replace(chunk, mentions=self.mentions[inside] - (start, start, 0))


@dataclass(frozen=True)
class Link(ChunkStage):
    requires = frozenset({Layer.ENCODING, Layer.MENTIONS})
    provides = frozenset({Layer.LINKS})
    predictor: Predictor

    def run(self, chunks: Iterable[Chunk], in_parallel: InParallel) -> Iterator[Chunk]:
        def jobs() -> Iterator[partial[Chunk]]:
            before = None
            for chunk in chunks:
                yield partial(self._link, before, chunk)
                before = chunk

        return in_parallel(jobs())

    def _link(self, before: Chunk | None, chunk: Chunk) -> Chunk:
        passage, vectors, mentions = _with_context(before, chunk)
        n_context = len(passage) - len(chunk.passage)
        links = self.predictor.link(passage, vectors, mentions)
        quotes = np.column_stack([passage.quotes, np.full(len(passage.quotes), QUOTE)])
        spans = np.concatenate([mentions, quotes])[links.nodes.source]
        first_new = int(np.searchsorted(spans[:, 0], n_context))
        spans[:, :2] += chunk.start_token - n_context
        return replace(chunk, graph=graph_of(links, spans, first_new))


def _with_context(before: Chunk | None, chunk: Chunk) -> tuple[Passage, Floats, Ints]:
    assert chunk.vectors is not None and chunk.mentions is not None
    if before is None:
        return chunk.passage, chunk.vectors, chunk.mentions
    assert before.vectors is not None and before.mentions is not None
    earliest = max(0, len(before.passage) - CONTEXT_TOKENS)
    start = earliest + int(starts_run(before.passage.sentence_id)[earliest:].argmax())
    shift = len(before.passage) - start
    return (
        before.passage.part(start, len(before.passage)) + chunk.passage,
        np.concatenate([before.vectors[start:], chunk.vectors]),
        np.concatenate(
            [
                before.mentions[before.mentions[:, 0] >= start] - (start, start, 0),
                chunk.mentions + np.array([shift, shift, 0]),
            ]
        ),
    )

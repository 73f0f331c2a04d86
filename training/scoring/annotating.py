import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd

from booknlp_lite.book.cast import BookCast
from booknlp_lite.book.document import Document
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.predictor import InParallel
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.stage import BookStage, Chunk, ChunkStage
from booknlp_lite.stages.tagging.network import GivenMentions, Link


class _ReadOnce(ChunkStage):
    def __init__(self, stages: list[ChunkStage]) -> None:
        self._stages = stages
        self._chunks: list[Chunk] = []

    def run(self, chunks: Iterable[Chunk], in_parallel: InParallel) -> Iterator[Chunk]:
        if not self._chunks:
            for stage in self._stages:
                chunks = stage.run(chunks, in_parallel)
            self._chunks = [replace(chunk, vectors=None) for chunk in chunks]
        return iter(self._chunks)


def tables_by_cast(
    pipeline: Pipeline, document: Document, casts: Iterable[BookCast | None]
) -> Iterator[dict[str, pd.DataFrame]]:
    """A cast changes only the book stages, so the network reads the book once."""
    pipeline, stages = copy.copy(pipeline), pipeline.stages
    reading = _ReadOnce([stage for stage in stages if isinstance(stage, ChunkStage)])
    pipeline.stages = [reading, *(stage for stage in stages if isinstance(stage, BookStage))]
    for cast in casts:
        yield {name: rows.to_pandas() for name, rows in pipeline.tables(document, cast).items()}


def tables_of(
    pipeline: Pipeline, document: Document, segments: Segments | None = None, mentions: Ints | None = None
) -> dict[str, pd.DataFrame]:
    """From raw text, or from gold tokens, or from gold tokens and mentions."""
    if mentions is not None:
        pipeline = copy.copy(pipeline)
        at = next(i for i, stage in enumerate(pipeline.stages) if isinstance(stage, Link))
        pipeline.stages = [*pipeline.stages[:at], GivenMentions(mentions), *pipeline.stages[at:]]
    return {name: rows.to_pandas() for name, rows in pipeline.tables(document, segments=segments).items()}

"""Getting a model's tables for the books and excerpts that are scored."""

import copy
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from booknlp_lite.book.cast import BookCast
from booknlp_lite.book.document import Document
from booknlp_lite.book.text import Ints
from booknlp_lite.errors import BadInput
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.pipeline.tables import book_tables
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.stage import BookStage
from booknlp_lite.stages.tagging.network import GivenMentions, Link
from training.readings import StoredReading, load_reading, save_reading
from training.scoring.answers import Answers


class Shelf:
    """Whole novels, each read by the network once and kept in `folder`. The book stages always run anew."""

    def __init__(self, pipeline: Pipeline, folder: Path) -> None:
        self._pipeline, self._folder, self._stamp = pipeline, folder, folder / "model_hash"
        if self._stamp.exists() and self._stamp.read_text(encoding="utf-8") != pipeline.model_hash:
            raise BadInput(f"{folder}: these readings are another model's. Give a new folder.")

    def reading(self, book_id: str, read: Callable[[], Document]) -> StoredReading:
        if not (path := self._folder / f"{book_id}.npz").exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            self._stamp.write_text(self._pipeline.model_hash, encoding="utf-8")
            document = replace(read(), book_id=book_id)
            save_reading(path, document, self._pipeline.read(document))
        return load_reading(path)

    def answers(self, reading: StoredReading, cast: BookCast | None = None) -> Answers:
        book = replace(reading.book, given_cast=cast)
        with threadpool_limits(1, "blas"):  # As the pipeline does, for the same rounding.
            for stage in self._pipeline.stages:
                if isinstance(stage, BookStage):
                    book = stage.run(book)
        # A reading keeps no lemmas, and no score of a whole novel looks at one.
        tokens = book.discourse.tokens
        words = pa.DictionaryArray.from_arrays(tokens.spelling_id, pa.array(tokens.spellings, pa.string()))
        return Answers(reading.document, book_tables(reading.document, book, words))


def with_mentions(pipeline: Pipeline, mentions: Ints) -> Pipeline:
    pipeline = copy.copy(pipeline)
    at = next(i for i, stage in enumerate(pipeline.stages) if isinstance(stage, Link))
    pipeline.stages = [*pipeline.stages[:at], GivenMentions(mentions), *pipeline.stages[at:]]
    return pipeline


def tables_of(
    pipeline: Pipeline, document: Document, segments: Segments, mentions: Ints | None = None
) -> dict[str, pd.DataFrame]:
    """From gold tokens, or from gold tokens and mentions."""
    pipeline = pipeline if mentions is None else with_mentions(pipeline, mentions)
    return {name: rows.to_pandas() for name, rows in pipeline.tables(document, segments=segments).items()}

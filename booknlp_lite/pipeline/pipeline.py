from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from threadpoolctl import ThreadpoolController

from booknlp_lite.book.cast import BookCast
from booknlp_lite.book.document import Document
from booknlp_lite.book.warnings import with_warnings
from booknlp_lite.cores import usable_cores
from booknlp_lite.nn.loading import load_predictor, model_folder
from booknlp_lite.nn.model import model_identity
from booknlp_lite.nn.parallel import on_threads
from booknlp_lite.nn.predictor import Runtime
from booknlp_lite.pipeline.plan import check_stages, default_stages
from booknlp_lite.pipeline.tables import book_tables
from booknlp_lite.pipeline.token_rows import TokenRows
from booknlp_lite.stages.segment.chunks import Segments, segment
from booknlp_lite.stages.segment.doubts import speech_warnings
from booknlp_lite.stages.stage import BookStage, ChunkStage, Stage
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.graph import Graph
from booknlp_lite.stages.tagging.network import chunks_of

Progress = Callable[[int], None]
_CHUNKS_PER_BATCH = 32  # Of token rows.


class Pipeline:
    """A loaded model and its stages. Make one, and use it for many books.

    `edit_stages` gets the default stages and returns those to run. Tables that depend on a stage
    left out are empty, or have null ids. The tables are the same for any number of `threads`.
    """

    def __init__(
        self,
        model: str | Path = "fast",
        *,
        threads: int | None = None,
        device: str | Runtime = "cpu",
        edit_stages: Callable[[list[Stage]], Sequence[Stage]] = list,
    ) -> None:
        self.model_name, self.model_hash = model_identity(model)
        self.folder = model_folder(model)
        self.predictor = load_predictor(self.folder, device)
        self.stages = edit_stages(default_stages(self.predictor))
        check_stages(self.stages)
        self._threads = threads or usable_cores()
        self._blas = ThreadpoolController().select(user_api="blas")

    def stream(
        self,
        document: Document,
        cast: BookCast | None = None,
        on_progress: Progress | None = None,
        *,
        segments: Segments | None = None,
    ) -> Iterator[tuple[str, pa.Table]]:
        """(table name, rows): batches of `tokens` as they are tagged, then each other table once.

        `on_progress` gets the number of code points newly done. `segments` replaces our own tokens.
        """
        labels, senses = self.predictor.config.labels, self.predictor.senses
        rows = TokenRows(document, segments or segment(document), labels, senses)
        book = yield from self._read(rows, cast, on_progress)
        # The rankers' products are small. More threads slow them, and could change their rounding.
        with self._blas.limit(limits=1), on_threads(self._threads) as in_parallel:
            for stage in self.stages:
                if isinstance(stage, BookStage):
                    book = stage.run(replace(book, in_parallel=in_parallel))
        tables = book_tables(document, book, rows.lemmas())
        tables["quotes"] = with_warnings(tables["quotes"], speech_warnings(rows.segments))
        yield from tables.items()

    def tables(
        self, document: Document, cast: BookCast | None = None, *, segments: Segments | None = None
    ) -> dict[str, pa.Table]:
        """As `stream`, with each table whole."""
        batches = defaultdict(list)
        for name, rows in self.stream(document, cast, segments=segments):
            batches[name].append(rows)
        return {name: pa.concat_tables(rows) for name, rows in batches.items()}

    def read(self, document: Document, *, segments: Segments | None = None) -> Analysis:
        """What the chunk stages find, for training the book stages on."""
        reading = self._read(TokenRows(document, segments or segment(document), self.predictor.config.labels))
        try:
            while True:
                next(reading)
        except StopIteration as end:
            return end.value

    def _read(
        self, rows: TokenRows, cast: BookCast | None = None, on_progress: Progress | None = None
    ) -> Generator[tuple[str, pa.Table], None, Analysis]:
        """Run the chunk stages. Returns what the book stages start from."""
        segments, graphs, done_chars = rows.segments, [], 0
        with on_threads(self._threads) as in_parallel:
            chunks = chunks_of(segments)
            for stage in self.stages:
                if isinstance(stage, ChunkStage):
                    chunks = stage.run(chunks, in_parallel)
            for number, chunk in enumerate(chunks, 1):
                with self._blas.limit(limits=1):  # As for the rankers.
                    rows.add(chunk)
                graphs.append(chunk.graph or Graph.empty())
                if on_progress:
                    end_char = int(segments.tokens.end_char[chunk.end_token - 1])
                    on_progress(end_char - done_chars)
                    done_chars = end_char
                if number % _CHUNKS_PER_BATCH == 0 and chunk.end_token < len(segments.tokens):
                    yield "tokens", rows.flush()
        yield "tokens", rows.flush()
        if on_progress:
            on_progress(len(rows.document.text) - done_chars)
        return Analysis.begin(Discourse(segments, rows.syntax, Graph.joined(graphs)), rows.event, cast)

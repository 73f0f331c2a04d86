"""What a stage is, and what passes between stages."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, ClassVar

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.parallel import InParallel
from booknlp_lite.nn.passage import Passage
from booknlp_lite.nn.predictor import Tags
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.state.graph import Graph

if TYPE_CHECKING:
    from booknlp_lite.stages.state.analysis import Analysis


class Layer(Enum):
    """Tokens, sentences and quotation marks come from rules before any stage, so none has to ask for them."""

    ENCODING = "token vectors"
    TAGS = "parts of speech, lemmas, the parse, supersenses and events"
    MENTIONS = "mentions"
    LINKS = "local coreference scores"
    CAST = "the cast"
    SPEAKERS = "speakers"
    ADDRESSEES = "addressees"
    REFERENTS = "the characters of mentions"
    CHAINS = "coreference chains"
    PLACES = "places"
    ROLES = "roles"
    KIN = "ties of kin"


@dataclass(frozen=True, kw_only=True)
class Chunk:
    """A run of whole sentences. Token positions in its layers count from `start_token`."""

    book: Segments  # What the rules found in the whole book.
    start_token: int
    passage: Passage
    vectors: Floats | None = None  # (n_tokens, width); they die with the chunk.
    tags: Tags | None = None
    mentions: Ints | None = None  # (n_mentions, 3) start token, end token, entity type.
    graph: Graph | None = None  # Its token positions count from the start of the book.

    @property
    def end_token(self) -> int:
        return self.start_token + len(self.passage)


class Stage(ABC):  # noqa: B024
    requires: ClassVar[frozenset[Layer]] = frozenset()
    provides: ClassVar[frozenset[Layer]] = frozenset()


class ChunkStage(Stage):
    """Sees a book one chunk at a time. It keeps no state between books."""

    @abstractmethod
    def run(self, chunks: Iterable[Chunk], in_parallel: InParallel) -> Iterator[Chunk]: ...


class BookStage(Stage):
    """Sees the whole book's compact records, in time that is linear in the book."""

    @abstractmethod
    def run(self, book: "Analysis") -> "Analysis": ...

"""What annotates the books, in a form that can be sent to other processes before it is loaded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import pyarrow as pa

from booknlp_lite.book.document import Document
from booknlp_lite.nn.model import model_identity

if TYPE_CHECKING:
    from booknlp_lite.book.cast import BookCast


class Annotator(Protocol):
    """As much of `Pipeline` as a run uses."""

    def stream(
        self,
        document: Document,
        cast: "BookCast | None" = None,
        on_progress: Callable[[int], None] | None = None,
    ) -> Iterator[tuple[str, pa.Table]]: ...


class Loader(Protocol):
    """Pass one to `run` for a pipeline with stages of your own. Workers must be able to import its class."""

    def identity(self) -> tuple[str, str]:
        """A name, and a digest that changes whenever the tables would."""

    def load(self, threads: int) -> Annotator: ...


@dataclass(frozen=True, slots=True)
class ModelLoader:
    model: str | Path
    device: str

    def identity(self) -> tuple[str, str]:
        return model_identity(self.model)

    def load(self, threads: int) -> Annotator:
        from booknlp_lite.pipeline import Pipeline

        return Pipeline(self.model, threads=threads, device=self.device)

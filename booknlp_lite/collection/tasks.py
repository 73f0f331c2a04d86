"""One book's work, which is the same in this process, in a worker and on a cluster."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from booknlp_lite import store
from booknlp_lite.collection.code import code_hash
from booknlp_lite.collection.models import Annotator, Loader
from booknlp_lite.errors import BadModel
from booknlp_lite.readers import Reading, Source, join_volumes, read_source
from booknlp_lite.store.entries import Volumes

if TYPE_CHECKING:
    from booknlp_lite.book.cast import BookCast

OnProgress = Callable[[float, int], None]  # The share of the book that is done, and its code points done.


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """What all the books of a run share."""

    out: Path
    loader: Loader
    model: str
    model_hash: str
    is_text_free: bool
    code_hash: str

    def load(self, threads: int) -> Annotator:
        """For a worker, which may be on another machine, or start days after the run did."""
        if (self.loader.identity(), code_hash()) != ((self.model, self.model_hash), self.code_hash):
            raise BadModel(
                f"{self.model}: a worker has another model or release of booknlp-lite than this run began "
                "with. Give every machine the same, and run again."
            )
        return self.loader.load(threads)


@dataclass(frozen=True, slots=True)
class Task:
    book_id: str
    sources: tuple[Source, ...]  # Several when a work's volumes are run as one book.
    cast: "BookCast | None" = None
    volume_ids: tuple[str, ...] = ()  # Of the sources, if there are several.
    first_path: str | None = None  # That of the finished book that it is a version of.

    @property
    def path(self) -> str:
        return storable(os.path.abspath(self.sources[0].path))

    def digest(self) -> str:
        digests = [source.digest() for source in self.sources]
        return digests[0] if len(digests) == 1 else _hash(digests)

    def volumes(self) -> Volumes:
        pairs = zip(self.volume_ids, self.sources, strict=False)
        return {i: (storable(os.path.abspath(source.path)), source.digest()) for i, source in pairs}

    def fingerprint(self, job: Job, digest: str) -> str:
        """Workers, threads and the metadata sheet are not in it, since they change no annotation."""
        cast = None if self.cast is None else self.cast.digest
        return fingerprint(digest, cast, job.model_hash, job.is_text_free, job.code_hash)

    def read(self) -> tuple[Reading, str]:
        digest = self.digest()  # First: a file that changes in between is then redone, not trusted.
        readings = [read_source(source) for source in self.sources]
        reading = readings[0] if len(readings) == 1 else join_volumes(readings, self.book_id)
        return replace(reading, document=replace(reading.document, book_id=self.book_id)), digest

    def write(
        self, job: Job, reading: Reading, digest: str, annotator: Annotator, on_progress: OnProgress
    ) -> int:
        """Annotate the book into `job.out`, and return its number of words."""
        n_chars = 0

        def advance(n_new_chars: int) -> None:
            nonlocal n_chars
            n_chars += n_new_chars
            on_progress(n_chars / len(reading.document.text), n_chars)

        return store.write_book(
            job.out,
            reading,
            annotator.stream(reading.document, self.cast, advance),
            model=job.model,
            model_hash=job.model_hash,
            fingerprint=self.fingerprint(job, digest),
            path=self.path,
            digest=digest,
            code_hash=job.code_hash,
            first_path=self.first_path,
            volumes=self.volumes(),
            n_cast_rows=len(self.cast.rows) if self.cast else 0,
            n_corrections=len(self.cast.corrections) if self.cast else 0,
        )


class Outcome(NamedTuple):
    n_words: int = 0
    cause: str | None = None  # Why the book failed; None if it is finished.


def storable(text: str) -> str:
    """A file's name need not be valid Unicode, but Parquet's strings must."""
    return text.encode(errors="backslashreplace").decode()


def fingerprint(digest: str, cast: str | None, model_hash: str, is_text_free: bool, code: str) -> str:
    return _hash([digest, cast, model_hash, is_text_free, code])


def _hash(values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]

"""Which files and folders are books, and the id of each."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Source:
    """One book, not yet read: a file, or a folder of scanned pages."""

    path: Path
    book_id: str

    def digest(self) -> str:
        """A hash of all that `read_source` would read. It never raises: reading says what is wrong."""
        try:
            return hashlib.sha256(self.path.read_bytes()).hexdigest()
        except OSError:
            return "unreadable"


def find_sources(inputs: Sequence[Path]) -> Iterator[Source]:
    for given in inputs:
        for path in sorted(given.rglob("*.txt")) if given.is_dir() else [given]:
            yield Source(path, path.stem)

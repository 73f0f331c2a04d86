"""Where things lie in `OUT`, and how a file comes to lie there whole."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from booknlp_lite.errors import BadOutput
from booknlp_lite.store.formats import FORMAT_VERSION
from booknlp_lite.store.schema import ALL_TABLES, PART_TABLES
from booknlp_lite.store.text_free import WITHHELD_TABLES

MARKER = "booknlp-lite.json"
LEDGER, WORK = "_ledger", "_work"
UNMATCHED = "metadata-unmatched.txt"


@dataclass(frozen=True, slots=True)
class Layout:
    root: Path
    is_text_free: bool
    version: int = FORMAT_VERSION  # No book in it has a later format.

    @classmethod
    def of(cls, out: str | Path) -> "Layout":
        """The layout of a folder that `create` has made."""
        root = Path(out).absolute()
        try:
            marker = json.loads((root / MARKER).read_bytes())
            version, is_text_free = int(marker["format_version"]), marker["is_text_free"]
        except (FileNotFoundError, NotADirectoryError):
            cause = "this is not a folder of booknlp-lite tables" if root.exists() else "no such folder"
            raise BadOutput(f"{out}: {cause}. Pass the folder given to `booknlp-lite run -o`.") from None
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BadOutput(f"{root / MARKER}: cannot be read ({error}). Restore it from a copy.") from error
        if version > FORMAT_VERSION:
            raise BadOutput(
                f"{out}: these tables have format {version}, and this release reads up to format "
                f"{FORMAT_VERSION}. Use the release of booknlp-lite that wrote them."
            )
        return cls(root, is_text_free, version)

    @property
    def part_tables(self) -> list[str]:
        return [name for name in PART_TABLES if not (self.is_text_free and name in WITHHELD_TABLES)]

    @property
    def ledger(self) -> Path:
        return self.root / LEDGER

    @property
    def work(self) -> Path:
        return self.root / WORK

    def part_file(self, table: str, part: str) -> Path:
        return self.root / table / f"{part}.parquet"

    def whole_file(self, table: str) -> Path:
        """The one file of `books` or `failures`."""
        return self.part_file(table, table)

    def lock(self, name: str) -> FileLock:
        """The operating system's lock, so that a killed process lets go of it."""
        return FileLock(self.work / f"{name}.lock")

    @contextmanager
    def replacing(self, path: Path) -> Iterator[BinaryIO]:
        """Write a file that takes the place of `path` in one step, or not at all."""
        draft = self.work / f"{secrets.token_hex(8)}.draft"
        try:
            with durable(draft) as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def exists(out: str | Path) -> bool:
    return os.path.exists(Path(out) / MARKER)


def create(out: str | Path, *, is_text_free: bool | None = None) -> Layout:
    """Make `out` a folder of tables unless it is one. None for `is_text_free` accepts either kind."""
    root = Path(out).absolute()
    with writing_to(root):
        if not exists(root):
            _start(Layout(root, bool(is_text_free)))
    layout = Layout.of(root)
    if is_text_free not in (None, layout.is_text_free):
        has, remedy = ("text-free tables", "Add") if layout.is_text_free else ("books' text", "Drop")
        raise BadOutput(f"{out}: this folder holds {has}. {remedy} --text-free, or choose another folder.")
    return for_writing(root)


def for_writing(out: str | Path) -> Layout:
    """Gives an earlier format's folder today's tables, and a marker that turns earlier releases away."""
    found = Layout.of(out)
    layout = Layout(found.root, found.is_text_free)
    if found != layout or not all(path.is_dir() for path in _folders(layout)):
        with writing_to(layout.root):
            layout.work.mkdir(exist_ok=True)
            with layout.lock("settle"):
                _lay_out(layout)
    return layout


def _start(layout: Layout) -> None:
    # `settle` deletes what it does not know in a table's folder, so such a folder must not be someone else's.
    taken = [name for name in ALL_TABLES if (layout.root / name).exists()]
    if taken and not layout.ledger.exists():
        raise BadOutput(
            f"{layout.root}: it has a `{taken[0]}` of its own, where a table would go. Choose a new folder."
        )
    layout.work.mkdir(parents=True, exist_ok=True)
    with layout.lock("settle"):
        if not exists(layout.root):
            _lay_out(layout)


def _folders(layout: Layout) -> list[Path]:
    return [layout.root / name for name in (WORK, LEDGER, "books", "failures", *layout.part_tables)]


def _lay_out(layout: Layout) -> None:
    for folder in _folders(layout):
        folder.mkdir(exist_ok=True)
    marker = {"format_version": FORMAT_VERSION, "is_text_free": layout.is_text_free}
    with layout.replacing(layout.root / MARKER) as file:
        file.write(json.dumps(marker).encode())


@contextmanager
def durable(path: Path) -> Iterator[BinaryIO]:
    """A new file that is on the disk when the block ends, so that a power cut cannot leave it hollow."""
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


class CannotWrite(BadOutput):
    """The disk's fault and not a book's, so there is no use in going on to the next book."""


@contextmanager
def writing_to(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotWrite(
            f"{root}: cannot write here ({error.strerror or error}). Free some space or choose another "
            "folder, then run again: finished books are kept."
        ) from error

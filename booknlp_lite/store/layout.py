"""Where things lie in `OUT`."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from booknlp_lite.errors import BadOutput
from booknlp_lite.files.atomic import replacing, writing_to
from booknlp_lite.store.formats import FORMAT_VERSION
from booknlp_lite.store.locks import locked
from booknlp_lite.store.schema import ALL_TABLES, PART_TABLES
from booknlp_lite.store.text_free import WITHHELD_TABLES

MARKER = "booknlp-lite.json"
LEDGER, WORK, SET_ASIDE = "_ledger", "_work", "_set_aside"
LISTS, REMEMBERED = "part-lists", "remembered"
UNMATCHED, PASSED_OVER = "metadata-unmatched.txt", "passed-over.txt"


@dataclass(frozen=True, slots=True)
class Layout:
    root: Path
    is_text_free: bool
    version: int = FORMAT_VERSION  # The marker's; 0 if that is lost.

    @classmethod
    def of(cls, out: str | Path) -> "Layout":
        """The layout of a folder that `create` has made."""
        root = Path(out).absolute()
        try:
            marker = json.loads((root / MARKER).read_bytes())
            version, is_text_free = int(marker["format_version"]), marker["is_text_free"]
        except (FileNotFoundError, NotADirectoryError):
            if exists(root):
                return cls(root, not (root / "tokens").is_dir(), 0)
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

    def list_file(self, part: str) -> Path:
        return self.root / LISTS / f"{part}.jsonl"

    def whole_file(self, table: str) -> Path:
        """The one file of `books` or `failures`."""
        return self.part_file(table, table)

    def names_in(self, folder: str) -> list[str]:
        """A copy may lack a folder, as may an earlier format."""
        try:
            return os.listdir(self.root / folder)
        except FileNotFoundError:
            return []

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Held for every change but the writing of a new book."""
        with writing_to(self.root), locked(self.work / "settle"):
            yield

    def save(self, path: Path, content: bytes) -> None:
        """Call this while `changing`. No draft lies where a reader of the tables would find it."""
        with replacing(path, self.work) as draft:
            draft.write_bytes(content)


def exists(out: str | Path) -> bool:
    return os.path.exists(Path(out) / MARKER) or os.path.isdir(Path(out) / LISTS)


def create(out: str | Path, *, is_text_free: bool | None = None) -> Layout:
    """Make `out` a folder of tables unless it is one. None for `is_text_free` accepts either kind."""
    root = Path(out).absolute()
    if not exists(root):
        _start(Layout(root, bool(is_text_free)))
    layout = Layout.of(root)
    if is_text_free not in (None, layout.is_text_free):
        has = "text-free tables" if layout.is_text_free else "books' text"
        raise BadOutput(
            f"{out}: this folder holds {has}, and --text-free cannot change. Choose another folder."
        )
    return for_writing(root)


def for_writing(out: str | Path) -> Layout:
    """Gives an earlier format's folder today's tables, and a marker that turns earlier releases away."""
    found = Layout.of(out)
    layout = Layout(found.root, found.is_text_free)
    if found != layout or not all(path.is_dir() for path in _folders(layout)):
        with writing_to(layout.root):
            layout.work.mkdir(exist_ok=True)
        with layout.changing():
            _lay_out(layout)
    return layout


def _start(layout: Layout) -> None:
    with writing_to(layout.root):
        # Other programs read all that a table's folder holds, so such a folder must not be someone else's.
        taken = [name for name in (*ALL_TABLES, REMEMBERED) if (layout.root / name).exists()]
        if taken and not layout.ledger.exists():
            raise BadOutput(
                f"{layout.root}: it has a `{taken[0]}` of its own, where a table would go. "
                "Choose a new folder."
            )
        layout.work.mkdir(parents=True, exist_ok=True)
    with layout.changing():
        if not exists(layout.root):
            _lay_out(layout)


def _folders(layout: Layout) -> list[Path]:
    """`LISTS` is last, since `exists` takes it for a sign that the others are there."""
    names = (WORK, LEDGER, "books", "failures", *layout.part_tables, REMEMBERED, LISTS)
    return [layout.root / name for name in names]


def _lay_out(layout: Layout) -> None:
    for folder in _folders(layout):
        folder.mkdir(exist_ok=True)
    marker = {"format_version": FORMAT_VERSION, "is_text_free": layout.is_text_free}
    layout.save(layout.root / MARKER, json.dumps(marker).encode())

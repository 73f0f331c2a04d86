"""A part is one file in each table and a list of its books, under a name that is never used twice.

The list comes last and goes first. Files without one are debris only where `_work` bears their name.
"""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyarrow as pa

from booknlp_lite.files.atomic import DRAFT_SUFFIX, move_into_place, writing_to
from booknlp_lite.store import locks
from booknlp_lite.store.formats import has
from booknlp_lite.store.layout import SET_ASIDE, Layout
from booknlp_lite.store.parquet import RowWriter
from booknlp_lite.store.text_free import stored_schema

_PART_FILE = re.compile(r"(\w+-[0-9a-f]{16})\.(?:parquet|jsonl)")
_DEBRIS = ".debris"


@contextmanager
def new_part(layout: Layout, book_id: str, batches: Iterable[tuple[str, pa.Table]]) -> Iterator[Path]:
    """Write a part, move its files into the tables, and yield its draft folder, which bears its name.

    The block writes the part's list. Until it ends, the locked folder tells `settle` to spare the files.
    """
    # Only characters that every file system allows; Parquet readers skip names that start with `_` or `.`.
    stem = re.sub(r"[^A-Za-z0-9]+", "_", book_id).strip("_")[:48] or "book"
    part = f"{stem}-{secrets.token_hex(8)}"
    draft = layout.work / part
    with writing_to(layout.root), ExitStack() as held:
        held.callback(locks.drop, draft)
        held.enter_context(locks.locked(draft))
        try:
            draft.mkdir()
            _write(layout, draft, batches)
            for name in layout.part_tables:
                move_into_place(draft / name, layout.part_file(name, part))
            yield draft
        except BaseException:
            if not layout.list_file(part).exists():
                _delete_files(layout, part)
            raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _write(layout: Layout, draft: Path, batches: Iterable[tuple[str, pa.Table]]) -> None:
    with ExitStack() as files:
        writers = {}
        for name in layout.part_tables:
            schema = stored_schema(name, is_text_free=layout.is_text_free)
            writers[name] = files.enter_context(
                RowWriter(files.enter_context((draft / name).open("wb")), schema)
            )
        for name, rows in batches:
            writers[name].write(rows)


def parts_in(layout: Layout, folder: str) -> set[str]:
    """The parts that have a file there, finished or not. A user's own files are not among them."""
    return {found[1] for name in layout.names_in(folder) if (found := _PART_FILE.fullmatch(name))}


def is_whole(layout: Layout, part: str, version: int, tables: Iterable[str] | None = None) -> bool:
    """Whether all its files, or those of these tables, are there, and none is cut short."""
    try:
        for name in layout.part_tables if tables is None else tables:
            if has(version, name):
                with open(f"{layout.root}/{name}/{part}.parquet", "rb", buffering=0) as file:
                    file.seek(max(os.fstat(file.fileno()).st_size - 4, 4))
                    if file.read(4) != b"PAR1":
                        return False
    except OSError:
        return False
    return True


def delete(layout: Layout, part: str) -> None:
    """The mark tells the next `settle` what the files are, should this be killed."""
    mark = layout.work / f"{part}{_DEBRIS}"
    try:
        layout.list_file(part).replace(mark)  # Needs no room on a full disk.
    except FileNotFoundError:
        mark.touch()
    _delete_files(layout, part)
    mark.unlink()


def _delete_files(layout: Layout, part: str) -> None:
    for name in layout.part_tables:
        layout.part_file(name, part).unlink(missing_ok=True)


def set_aside(layout: Layout, part: str) -> bool:
    """For what is in the way but cannot be proved to be debris. Returns whether it had any file."""
    paths = [layout.list_file(part), *(layout.part_file(name, part) for name in layout.part_tables)]
    paths = [path for path in paths if path.exists()]
    for path in paths:
        folder = layout.root / SET_ASIDE / path.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        path.replace(folder / path.name)
    return bool(paths)


def under_way(layout: Layout) -> tuple[set[str], set[str]]:
    """The parts whose writers live, and those that a killed process was writing or deleting."""
    alive: set[str] = set()
    dead: set[str] = set()
    for path in list(layout.work.iterdir()):
        if path.suffix == _DEBRIS:
            dead.add(path.stem)
        elif path.is_dir():
            (alive if locks.is_held(path) else dead).add(path.name)
    return alive, dead


def clear_work(layout: Layout, dead: Iterable[str], entered: set[str]) -> None:
    """Delete what killed processes left, but for the parts that they `entered` in the ledger."""
    for part in dead:
        if part not in entered and not layout.list_file(part).exists():
            _delete_files(layout, part)
        shutil.rmtree(layout.work / part, ignore_errors=True)
        (layout.work / f"{part}{_DEBRIS}").unlink(missing_ok=True)
        locks.drop(layout.work / part)
    for path in layout.work.glob(f"*{DRAFT_SUFFIX}"):  # Written only under the lock that the caller holds.
        with suppress(FileNotFoundError):
            path.unlink()

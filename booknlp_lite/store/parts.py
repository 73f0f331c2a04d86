"""A part is one file in each table, under a name that is never used twice."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyarrow as pa
from filelock import Timeout

from booknlp_lite.store.layout import Layout, durable, writing_to
from booknlp_lite.store.parquet import RowWriter
from booknlp_lite.store.text_free import stored_schema

_PART_FILE = re.compile(r"(\w+-[0-9a-f]{16})\.parquet")


@contextmanager
def new_part(layout: Layout, book_id: str, batches: Iterable[tuple[str, pa.Table]]) -> Iterator[Path]:
    """Write a part, move its files into the tables, and yield its draft folder, which bears its name.

    The block enters the part in the ledger. Until it ends, the locked draft folder tells `settle` to
    spare the files.
    """
    # Only characters that every file system allows; Parquet readers skip names that start with `_` or `.`.
    stem = re.sub(r"[^A-Za-z0-9]+", "_", book_id).strip("_")[:48] or "book"
    part = f"{stem}-{secrets.token_hex(8)}"
    draft = layout.work / part
    with writing_to(layout.root), ExitStack() as held:
        held.callback(_drop_lock, layout, part)
        held.enter_context(layout.lock(part))
        try:
            draft.mkdir()
            _write(layout, draft, batches)
            for name in layout.part_tables:
                (draft / name).replace(layout.part_file(name, part))
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _write(layout: Layout, draft: Path, batches: Iterable[tuple[str, pa.Table]]) -> None:
    with ExitStack() as files:
        writers = {}
        for name in layout.part_tables:
            schema = stored_schema(name, is_text_free=layout.is_text_free)
            writers[name] = files.enter_context(RowWriter(files.enter_context(durable(draft / name)), schema))
        for name, rows in batches:
            writers[name].write(rows)


def list_files(layout: Layout, table: str) -> Iterator[str]:
    """The parts that have a file in this table, finished or not. A user's own files are not among them."""
    return (found[1] for name in os.listdir(layout.root / table) if (found := _PART_FILE.fullmatch(name)))


def clear_dead_drafts(layout: Layout) -> set[str]:
    """Delete what killed writers left in `_work`, and name the parts whose writers live."""
    alive = set()
    for path in list(layout.work.iterdir()):
        if path.suffix == ".draft":  # Written only under the `settle` lock, which the caller holds.
            path.unlink(missing_ok=True)
        elif path.is_dir():
            try:
                with layout.lock(path.name).acquire(blocking=False):
                    shutil.rmtree(path, ignore_errors=True)
            except Timeout:
                alive.add(path.name)
            else:
                _drop_lock(layout, path.name)
    return alive


def _drop_lock(layout: Layout, part: str) -> None:
    with suppress(OSError):  # Windows keeps a file that another process is just trying to lock.
        Path(layout.lock(part).lock_file).unlink()

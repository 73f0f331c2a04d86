"""Bring the folders into line with the ledger, and merge small parts into large ones.

Each step writes the new before it deletes the old, so a kill at any point loses nothing.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from booknlp_lite.store import catalogue, ledger
from booknlp_lite.store.layout import Layout, for_writing, writing_to
from booknlp_lite.store.ledger import Part
from booknlp_lite.store.parquet import read_groups, read_whole, write_whole
from booknlp_lite.store.parts import clear_dead_drafts, list_files, new_part
from booknlp_lite.store.schema import FAILURES

# About 300 novels and 300 MB of tokens: large for a cluster's file system, yet quick to rewrite.
PART_TOKENS, PART_BOOKS = 50_000_000, 10_000


class Failure(NamedTuple):
    book_id: str
    path: str
    cause: str


class Compacted(NamedTuple):
    n_books: int
    n_files_before: int
    n_files_after: int


def settle(
    out: str | Path,
    *,
    metadata: catalogue.Metadata | None = None,
    moved: Mapping[str, str] | None = None,
    failures: Iterable[Failure] = (),
    mended: Iterable[str] = (),
) -> None:
    """Write `books` and `failures`, and delete the rows of unfinished and superseded books.

    Afterwards any Parquet reader can take `out/<table>/` as it lies. Books that other processes are
    writing are left alone.

    metadata: rows of a sheet by `book_id`, as `{"emma": {"year": 1815, "genre": "comedy"}}`. Each replaces
        that book's earlier row, and outranks what its file says.
    moved: new paths by `book_id`.
    mended: paths whose earlier failures no longer stand.
    """
    layout = for_writing(out)
    with writing_to(layout.root), layout.lock("settle"):
        if metadata:
            catalogue.store_metadata(layout, metadata)
        _settle(layout, moved or {}, is_compacting=False)
        _update_failures(layout, failures, set(mended))


def compact(out: str | Path) -> Compacted:
    """Merge the files of small parts into large ones. Runs may go on meanwhile, and resume afterwards."""
    layout = for_writing(out)
    with writing_to(layout.root), layout.lock("settle"):
        n_before = _count_files(layout)
        n_books = _settle(layout, {}, is_compacting=True)
        _update_failures(layout, (), set())
        return Compacted(n_books, n_before, _count_files(layout))


def _count_files(layout: Layout) -> int:
    return sum(1 for name in layout.part_tables for _ in list_files(layout, name))


def _settle(layout: Layout, moved: Mapping[str, str], *, is_compacting: bool) -> int:
    # The order matters: a listed file that is wanted has a writer still alive, or else an entry by then.
    listed = _list_parts(layout)
    being_written = clear_dead_drafts(layout)
    is_changed = bool(moved) or not catalogue.is_published(layout)
    rows, loose = ledger.read(layout, sketches=is_changed)
    # Deleting comes first, as it makes room on a full disk.
    _delete(layout, listed - being_written - set(rows["part"].to_pylist()))
    del listed

    if is_changed:
        catalogue.mark_outdated(layout)
        rows = ledger.amended(rows, "path", moved)
        ledger.fold(layout, rows)
        for name in loose:
            (layout.ledger / name).unlink(missing_ok=True)
        catalogue.publish(layout, rows)

    n_books, parts = len(rows), ledger.parts(rows)
    del rows
    for group in _large_groups(parts) if is_compacting else ([part] for part in parts):
        if len(group) > 1 or group[0].is_stale:
            _merge(layout, group)
    return n_books


def _list_parts(layout: Layout) -> set[str]:
    return {part for name in layout.part_tables for part in list_files(layout, name)}


def _delete(layout: Layout, parts: Iterable[str]) -> None:
    for part in parts:
        for name in layout.part_tables:
            layout.part_file(name, part).unlink(missing_ok=True)


def _large_groups(parts: Sequence[Part]) -> Iterator[list[Part]]:
    group: list[Part] = []
    n_tokens = n_books = 0
    for part in parts:
        if 2 * part.n_tokens > PART_TOKENS or 2 * len(part.book_ids) > PART_BOOKS:
            yield [part]  # Large already: adding a few books must not rewrite the whole collection.
            continue
        if n_tokens + part.n_tokens > PART_TOKENS or n_books + len(part.book_ids) > PART_BOOKS:
            yield group
            group, n_tokens, n_books = [], 0, 0
        group.append(part)
        n_tokens, n_books = n_tokens + part.n_tokens, n_books + len(part.book_ids)
    if group:
        yield group


def _merge(layout: Layout, group: Sequence[Part]) -> None:
    """Rewrite these parts' standing books as one part."""
    batches = (
        (name, batch)
        for name in layout.part_tables
        for part in group
        if part.has(name)
        for batch in read_groups(layout.part_file(name, part.name), part.book_ids if part.is_stale else None)
    )
    book_ids = [book_id for part in group for book_id in part.book_ids]
    with new_part(layout, book_ids[0], batches) as draft:
        rows = ledger.read(layout).rows
        # By part and not by id: a run may have redone one of these books while we copied it.
        is_copied = pc.is_in(rows["part"], pa.array([part.name for part in group]))
        copied = rows["book_id"].filter(is_copied).to_pylist()
        rows = ledger.amended(rows, "part", dict.fromkeys(copied, draft.name))
        ledger.fold(layout, ledger.amended(rows, "n_part_books", dict.fromkeys(copied, len(book_ids))))
    _delete(layout, (part.name for part in group))


def _update_failures(layout: Layout, failures: Iterable[Failure], mended: set[str]) -> None:
    path = layout.whole_file(FAILURES.name)
    earlier = read_whole(path).to_pylist() if path.exists() else []
    standing = {
        row["path"]: row for row in earlier if row["path"] not in mended and Path(row["path"]).exists()
    }
    standing |= {failure.path: failure._asdict() for failure in failures}
    rows = pa.Table.from_pylist(list(standing.values()), FAILURES.arrow_schema()).sort_by("book_id")
    with layout.replacing(path) as file:
        write_whole(file, rows)

"""Bring the folders into line with the ledger, and merge small parts into large ones.

Each step writes the new before it deletes the old, so a kill at any point loses nothing. A file is deleted
only if its books are whole elsewhere or were removed, or if its writer is known to have died.
"""

import json
import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from booknlp_lite.errors import BadInput, BookNLPError
from booknlp_lite.store import (
    bundles,
    catalogue,
    displaced,
    ledger,
    parts,
    recovery,
    rewriting,
    sheet_rows,
    unfinished,
)
from booknlp_lite.store.entries import Volumes
from booknlp_lite.store.layout import SET_ASIDE, Layout, for_writing
from booknlp_lite.store.ledger import Ledger, Part
from booknlp_lite.store.unfinished import Failure

# About 300 novels and 300 MB of tokens: large for a cluster's file system, yet quick to rewrite.
PART_TOKENS, PART_BOOKS = 50_000_000, 10_000
_log = logging.getLogger(__name__)


class Move(NamedTuple):
    """Where a book's input now is."""

    path: str
    volumes: Volumes


class Compacted(NamedTuple):
    n_books: int
    n_files_before: int  # Of the tables.
    n_files_after: int


def settle(
    out: str | Path,
    *,
    metadata: sheet_rows.Metadata | None = None,
    moved: Mapping[str, Move] | None = None,
    failures: Iterable[Failure] = (),
    mended: Iterable[str] = (),
    check_lists: bool = False,
) -> None:
    """Write `books` and `failures`, and delete the rows of unfinished and superseded books.

    Afterwards any Parquet reader can take `out/<table>/` as it lies. Books that other processes are
    writing are left alone.

    metadata: rows of a sheet by `book_id`, as `{"emma": {"year": 1815, "genre": "comedy"}}`. Each replaces
        that book's earlier row, and outranks what its file says.
    mended: paths whose earlier failures no longer stand.
    check_lists: also read every part's list, and mend those that are damaged.
    """
    layout = for_writing(out)
    with layout.changing():
        sheet_rows.store_rows(layout, metadata or {})
        if check_lists:
            ledger.drop_damaged_lists(layout)
        books = _settle(layout, moved=moved or {})
        unfinished.update(layout, books, failures, set(mended), ())


def compact(out: str | Path) -> Compacted:
    """Merge the files of small parts into large ones. Runs may go on meanwhile, and resume afterwards."""
    layout = for_writing(out)
    with layout.changing():
        n_before = _count_files(layout)
        sheet_rows.store_rows(layout, {})
        ledger.drop_damaged_lists(layout)
        try:
            books = _settle(layout, moved={}, is_compacting=True)
        except BaseException:  # When stopped, leave no book in two parts.
            with suppress(BookNLPError, OSError):
                _settle(layout, moved={})
            raise
        unfinished.update(layout, books, (), set(), ())
        return Compacted(len(books), n_before, _count_files(layout))


def remove(out: str | Path, book_ids: str | Iterable[str]) -> dict[str, str | None]:
    """Take these books out of every table, or stop awaiting them. Returns the finished ones' paths."""
    layout, ids = for_writing(out), {book_ids} if isinstance(book_ids, str) else set(book_ids)
    with layout.changing():
        books = _settle(layout, moved={})
        paths = dict(zip(books["book_id"].to_pylist(), books["path"].to_pylist(), strict=True))
        if unknown := sorted(ids - paths.keys() - set(unfinished.unfinished(layout, books).missing)):
            raise BadInput(
                f"{out}: there is no book `{unknown[0]}`, so nothing was removed. "
                "The `books` table lists the ids."
            )
        unfinished.update(layout, _settle(layout, moved={}, removed=ids), (), set(), ids)
    return {book_id: paths[book_id] for book_id in sorted(ids & paths.keys())}


def forget_unfinished(out: str | Path) -> None:
    """Stop awaiting the books that failed or were not reached."""
    layout = for_writing(out)
    with layout.changing():
        books = _settle(layout, moved={})
        left = unfinished.unfinished(layout, books)
        unfinished.update(layout, books, (), set(), {*left.missing, *left.outdated})


def _count_files(layout: Layout) -> int:
    return sum(len(parts.parts_in(layout, name)) for name in layout.part_tables)


def _settle(
    layout: Layout, *, moved: Mapping[str, Move], removed: Collection[str] = (), is_compacting: bool = False
) -> pa.Table:
    """Returns the finished books' ids, paths and fingerprints."""
    found = _account_for_files(layout)
    doubtful: set[str] = set()
    has_lists = found.listed.issuperset(found.rows["part"].to_pylist())
    if moved or removed or not (found.is_folded and has_lists and catalogue.published(layout, found.rows)):
        del found
        found, doubtful = displaced.keep_namesakes(layout)
        # Deleting comes first, as it makes room on a full disk.
        _discard(layout, found.named_parts() - set(found.rows["part"].to_pylist()), doubtful)
        rows = _changed(found.rows, moved, removed)
        ledger.fold(layout, rows)
        for name in found.loose:
            (layout.ledger / name).unlink(missing_ok=True)
        _discard(layout, set(found.rows["part"].to_pylist()) - set(rows["part"].to_pylist()), doubtful)
        catalogue.publish(layout, rows)
        found = found._replace(rows=rows)
        del rows
        rewriting.bring_up_to_date(layout, found)

    books, standing = found.rows.select(["book_id", "path", "fingerprint"]), ledger.parts(found.rows)
    del found
    whole = [
        p for p in standing if (is_compacting or p.is_stale) and parts.is_whole(layout, p.name, p.version)
    ]
    if is_compacting and len(whole) < len(standing):
        _log.warning(
            "Some files are damaged, and were left as they are. `booknlp-lite run` redoes their books."
        )
    for group in _large_groups(whole) if is_compacting else ([part] for part in whole):
        if len(group) > 1 or group[0].is_stale:
            rewriting.merge(layout, group)
            _discard(layout, (part.name for part in group), doubtful)
    bundles.update(layout, len(books))
    return books


def _account_for_files(layout: Layout) -> Ledger:
    """Afterwards every part is in the ledger, or is being written."""
    # The order matters: a file that is wanted has a writer still alive, or else a list by then.
    present = set().union(*(parts.parts_in(layout, name) for name in layout.part_tables))
    alive, dead = parts.under_way(layout)
    found = ledger.read(layout, sketches=False)
    named = found.named_parts()
    parts.clear_work(layout, dead, named)
    if not (strays := present - named - alive):
        return found
    unplaced = recovery.adopt(layout, strays)
    _discard(layout, unplaced, strays)
    for part in strays.difference(unplaced):
        rewriting.fill_columns(layout, part, 1)
    return ledger.read(layout, sketches=False)


def _discard(layout: Layout, names: Iterable[str], doubtful: set[str]) -> None:
    n_set_aside = 0
    for part in names:
        if part in doubtful:
            n_set_aside += parts.set_aside(layout, part)
        else:
            parts.delete(layout, part)
    if n_set_aside:
        _log.warning(f"Files that seem superseded or incomplete were moved to {layout.root / SET_ASIDE}.")


def _changed(rows: pa.Table, moved: Mapping[str, Move], removed: Collection[str]) -> pa.Table:
    if removed:
        rows = rows.filter(pc.invert(pc.is_in(rows["book_id"], pa.array(list(removed), pa.string()))))
    rows = ledger.amended(rows, "path", {book_id: move.path for book_id, move in moved.items()})
    volumes = {book_id: json.dumps(move.volumes) for book_id, move in moved.items() if move.volumes}
    return ledger.amended(rows, "volumes", volumes)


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

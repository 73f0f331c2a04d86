"""Whether an entry that another has displaced may be deleted."""

import logging
from functools import cache
from typing import Any

import pyarrow as pa

from booknlp_lite.store import ledger
from booknlp_lite.store.layout import Layout
from booknlp_lite.store.ledger import Ledger
from booknlp_lite.store.parts import is_whole
from booknlp_lite.store.recovery import LATEST_GUESS
from booknlp_lite.store.rewriting import copy_as

_TELLING = ["book_id", "path", "first_path", "digest", "part", "format_version", "written_ns"]
_log = logging.getLogger(__name__)


def keep_namesakes(layout: Layout) -> tuple[Ledger, set[str]]:
    """Two folders, or two runs at once, may each have an `emma`. The earlier is entered under a new id.

    Returns the ledger after that, and the parts whose displaced books may not be whole anywhere else.
    """
    is_sound = cache(lambda part, version: is_whole(layout, part, version))
    found, doubtful, renamed = ledger.read(layout), set(), {}
    if not len(found.outranked):
        return found, set()
    standing = _by_id(found.rows, set(found.outranked["book_id"].to_pylist()))
    for index, old in enumerate(found.outranked.select(_TELLING).to_pylist()):  # Each book's latest first.
        new = standing.get(old["book_id"])  # None for a volume that was joined to another.
        is_guess = old["written_ns"] < LATEST_GUESS
        if new is None:
            continue
        if is_guess and not (old["path"] and _paths(old) & _paths(new)):
            doubtful.add(old["part"])
        elif _are_one_book(old, new):
            if not is_sound(new["part"], new["format_version"]):
                doubtful.add(old["part"])
        elif not is_sound(old["part"], old["format_version"]):
            doubtful.add(old["part"])
        elif (lineage := (old["book_id"], old["first_path"])) not in renamed:
            renamed[lineage] = book_id = f"{old['book_id']}-{old['digest'][:8]}"
            copy_as(layout, found.outranked.slice(index, 1).to_pylist()[0], book_id)
            _log.warning(f"Two books were called {old['book_id']}. That from {old['path']} is now {book_id}.")
    return ledger.read(layout) if renamed else found, doubtful


def _by_id(rows: pa.Table, book_ids: set[str]) -> dict[str, dict[str, Any]]:
    batches = rows.select(_TELLING).to_batches(2_000)
    return {
        row["book_id"]: row for batch in batches for row in batch.to_pylist() if row["book_id"] in book_ids
    }


def _are_one_book(old: dict[str, Any], new: dict[str, Any]) -> bool:
    if not (old["digest"] and new["digest"] and old["path"] and new["path"]):
        return True  # Written by a caller who knows books only by their ids.
    return old["digest"] == new["digest"] or bool(_paths(old) & _paths(new))


def _paths(entry: dict[str, Any]) -> set[str]:
    return {entry["path"], entry["first_path"]}

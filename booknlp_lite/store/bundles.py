"""Copies of `characters` for a thousand books at a time, since opening a file for each is most of a query.

Compacting would do as much, but it rewrites every table on one core. Here a part never changes and its name
is never used twice, so a bundle is right for as long as all of its parts stand. Any bundle may be deleted.
"""

import json
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from booknlp_lite.files.atomic import replacing
from booknlp_lite.store import ledger
from booknlp_lite.store.formats import FORMAT_VERSION, filled
from booknlp_lite.store.layout import Layout
from booknlp_lite.store.parquet import Damaged, read_whole, write_whole
from booknlp_lite.store.text_free import stored_schema

TABLE, BUNDLE_BOOKS = "characters", 1_000


def table_files(layout: Layout, table: str, parts: Iterable[str]) -> list[str]:
    """The fewest files that hold just these parts' rows, as paths within `OUT`."""
    bundles, rest = _covering(layout, parts) if table == TABLE else ([], list(parts))
    return [path.relative_to(layout.root).as_posix() for path in bundles] + [
        f"{table}/{part}.parquet" for part in rest
    ]


def update(layout: Layout, n_books: int) -> None:
    """Call this while `changing`, with the ledger folded. A removed book leaves no copy behind."""
    if n_books < BUNDLE_BOOKS and not _paths(layout):
        return
    parts = ledger.parts(ledger.read_folded(layout, ledger.WHERE))
    alone = [p.name for p in parts if len(p.book_ids) == 1 and not p.is_stale and p.version == FORMAT_VERSION]
    kept, rest = _covering(layout, alone)
    for path in set(_paths(layout)).difference(kept):
        path.unlink()
    for end in range(BUNDLE_BOOKS, len(rest) + 1, BUNDLE_BOOKS):
        with suppress(Damaged, OSError):  # Readers do without it, and name any file that is damaged.
            _write(layout, rest[end - BUNDLE_BOOKS : end])


def _write(layout: Layout, parts: list[str]) -> None:
    schema = stored_schema(TABLE, is_text_free=layout.is_text_free)
    rows = pa.concat_tables(filled(read_whole(layout.part_file(TABLE, part)), schema) for part in parts)
    with replacing(layout.ledger / f"{TABLE}-{secrets.token_hex(8)}.parquet", layout.work) as draft:
        write_whole(draft, rows.replace_schema_metadata({"parts": json.dumps(parts)}))


def _covering(layout: Layout, parts: Iterable[str]) -> tuple[list[Path], list[str]]:
    """Bundles of these parts, and the parts that are left. Merged folders can have bundles that overlap."""
    bundles, rest = [], dict.fromkeys(parts)
    for path in _paths(layout):
        with suppress(OSError, pa.ArrowInvalid):
            held = json.loads(pq.read_schema(path).metadata[b"parts"])
            if all(part in rest for part in held):
                bundles.append(path)
                for part in held:
                    del rest[part]
    return bundles, list(rest)


def _paths(layout: Layout) -> list[Path]:
    return sorted(layout.ledger.glob(f"{TABLE}-{'[0-9a-f]' * 16}.parquet"))

"""What a run needs to know of the books that `OUT` already has."""

import json
from pathlib import Path
from typing import NamedTuple

from booknlp_lite.store import ledger
from booknlp_lite.store.layout import Layout
from booknlp_lite.store.parts import is_whole

Volumes = dict[str, tuple[str, str]]  # Of a joined book: each one's path and digest, by its own id.


class Entry(NamedTuple):
    """Columns of the ledger."""

    path: str | None
    source_id: str | None
    digest: str | None
    fingerprint: str
    first_path: str | None = None
    volumes: str | None = None
    has_cast: bool | None = None
    n_corrections: int | None = None
    model: str = ""
    model_hash: str = ""
    code_hash: str | None = None
    product_version: str = ""
    written_ns: int = 0

    @property
    def joined(self) -> Volumes:
        return (
            {i: (path, digest) for i, (path, digest) in json.loads(self.volumes).items()}
            if self.volumes
            else {}
        )


def finished(out: str | Path) -> dict[str, Entry]:
    """By `book_id`."""
    rows = ledger.read(Layout.of(out), sketches=False).rows
    entries = map(Entry, *(rows[name].to_pylist() for name in Entry._fields))
    return dict(zip(rows["book_id"].to_pylist(), entries, strict=True))


def damaged(out: str | Path, among: set[str] | None = None) -> set[str]:
    """The finished books, of these or of all, that have a file missing or cut short."""
    layout = Layout.of(out)

    def broken_parts() -> dict[str, list[str]]:
        parts = ledger.parts(ledger.read(layout, sketches=False).rows)
        wanted = (part for part in parts if among is None or not among.isdisjoint(part.book_ids))
        return {part.name: part.book_ids for part in wanted if not is_whole(layout, part.name, part.version)}

    if not broken_parts():
        return set()
    with layout.changing():  # A compaction under way takes files away too.
        return {book_id for book_ids in broken_parts().values() for book_id in book_ids}


def sketches(out: str | Path, book_ids: set[str]) -> dict[str, bytes]:
    rows = ledger.read(Layout.of(out)).rows
    return {i: rows["sketch"][n].as_py() for n, i in enumerate(rows["book_id"].to_pylist()) if i in book_ids}

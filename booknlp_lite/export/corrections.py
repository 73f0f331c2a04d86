"""The corrections that are in force in `OUT`, as a sheet to read, or to give to `--withdraw`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from booknlp_lite.collection.corrections import remembered_corrections
from booknlp_lite.collection.settings import recall
from booknlp_lite.errors import BadInput
from booknlp_lite.files.tables import write_table
from booknlp_lite.store import Snapshot

_COLUMNS = ["book_id", "passage", "kind", "name", "value", "file", "line", "unapplied"]


def export_corrections(out: str | Path, path: str | Path, *, book_ids: Sequence[str] | None = None) -> int:
    """Oldest first within a book, each with where it came from and any reason why it had no effect."""
    if Path(path).exists():
        raise BadInput(f"{path}: this file exists, and may hold your corrections. Choose another name.")
    tables, rows = Snapshot(out), []
    books = tables.table("books", book_ids=book_ids, columns=["book_id", "unapplied"]).to_pylist()
    notes = {book["book_id"]: book["unapplied"] or [] for book in books}
    for book_id, own in sorted(remembered_corrections(tables.out, recall(tables.out).corrections).items()):
        for row in own if book_ids is None or book_id in notes else ():
            opening = f"{row.place}: "
            reasons = (n.removeprefix(opening) for n in notes.get(book_id, ()) if n.startswith(opening))
            unapplied = next(reasons, "") if book_id in notes else "the tables have no such book."
            passage = row.passage.text if row.passage else ""
            rows.append((book_id, passage, row.kind, row.name, row.value, row.file, row.line, unapplied))
    return write_table(pd.DataFrame(rows, columns=_COLUMNS), path, encoding="utf-8-sig")

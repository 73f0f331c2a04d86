"""Write parts again: merged, without their stale books, or in today's format. Call these while `changing`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from booknlp_lite.files.atomic import replacing
from booknlp_lite.store import ledger
from booknlp_lite.store.formats import has
from booknlp_lite.store.layout import Layout
from booknlp_lite.store.ledger import Ledger, Part
from booknlp_lite.store.parquet import RowWriter, read_columns, read_groups
from booknlp_lite.store.parts import is_whole, new_part
from booknlp_lite.store.text_free import stored_schema


def merge(layout: Layout, group: Sequence[Part]) -> None:
    """Copy these parts' standing books to one new part. The caller then deletes the old ones."""
    batches = (
        (name, batch)
        for name in layout.part_tables
        for part in group
        if part.has(name)
        for batch in read_groups(layout.part_file(name, part.name), part.book_ids if part.is_stale else None)
    )
    book_ids = [book_id for part in group for book_id in part.book_ids]
    with new_part(layout, book_ids[0], batches) as draft:
        # Books finished meanwhile stay unfolded, so that the next `settle` sees what they displace.
        rows = ledger.read_folded(layout)
        rows = ledger.amended(rows, "part", dict.fromkeys(book_ids, draft.name))
        rows = ledger.amended(rows, "n_part_books", dict.fromkeys(book_ids, len(book_ids)))
        ledger.enter(layout, draft.name, rows.filter(pc.equal(rows["part"], draft.name)).to_pylist(), draft)
        ledger.fold(layout, rows)


def copy_as(layout: Layout, entry: dict[str, Any], book_id: str) -> None:
    """Enter a book again under another id."""

    def batches() -> Iterator[tuple[str, pa.Table]]:
        for name in layout.part_tables:
            if has(entry["format_version"], name):
                for rows in read_groups(layout.part_file(name, entry["part"]), [entry["book_id"]]):
                    yield name, rows.set_column(0, "book_id", pa.repeat(book_id, len(rows)))

    with new_part(layout, book_id, batches()) as draft:
        ledger.enter(
            layout, draft.name, [entry | {"book_id": book_id, "part": draft.name, "n_part_books": 1}], draft
        )


def bring_up_to_date(layout: Layout, found: Ledger) -> None:
    """Give each part of format 1 a list, and today's columns: other programs want one schema in a folder."""
    rows, places = found.rows, defaultdict(list)
    for index, name in enumerate(rows["part"].to_pylist()):
        places[name].append(index)
    for part in ledger.parts(rows):
        if part.name in found.listed or part.is_stale or not is_whole(layout, part.name, part.version):
            continue
        fill_columns(layout, part.name, part.version)
        entries = [rows.slice(index, 1).to_pylist()[0] for index in places[part.name]]
        ledger.enter(layout, part.name, entries, layout.work)


def fill_columns(layout: Layout, part: str, version: int) -> None:
    for name in (name for name in layout.part_tables if has(version, name)):
        path, schema = layout.part_file(name, part), stored_schema(name, is_text_free=layout.is_text_free)
        if read_columns(path) != schema.names:
            with (
                replacing(path, layout.work) as draft,
                draft.open("wb") as file,
                RowWriter(file, schema) as writer,
            ):
                for rows in read_groups(path):
                    writer.write(rows)

"""Strays: parts that neither a list nor the ledger accounts for, as when format 1 loses its ledger.

Their own rows say which books they hold, and the `books` table, if it has those books, says the rest.
"""

import logging
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from booknlp_lite.book.counts import count_words
from booknlp_lite.book.document import Document, Span
from booknlp_lite.errors import BadOutput
from booknlp_lite.readers import Reading
from booknlp_lite.store import ledger, parts, sheet_rows
from booknlp_lite.store.formats import FORMAT_VERSION
from booknlp_lite.store.layout import WORK, Layout
from booknlp_lite.store.parquet import Damaged, read_groups, read_whole
from booknlp_lite.store.sketch import Sketch, sketch

UNKNOWN = "unknown"  # The model of a book that only its rows tell of.
# A stray's time of writing is its file's, in seconds, so that any true entry outranks it.
LATEST_GUESS = 10**11
_FROM_SHEETS = ("title", "author", "year", "author_gender", "record_id", "volume", "is_fiction")
_log = logging.getLogger(__name__)


def refuse_strays(layout: Layout, found: ledger.Ledger) -> None:
    """For readers, which would otherwise show part of a collection as the whole."""
    strays = parts.parts_in(layout, "characters") - found.named_parts()
    strays -= {name.partition(".")[0] for name in layout.names_in(WORK)}
    known = set(found.rows["book_id"].to_pylist()) if strays else set()
    for part in strays:
        is_new = part not in found.listed and layout.list_file(part).exists()
        with suppress(Damaged):
            if not is_new and parts.is_whole(layout, part, 1) and _counts(layout, part).keys() - known:
                raise BadOutput(
                    f"{layout.root}: its `_ledger` is lost, or is another folder's. No book is lost: "
                    f"`booknlp-lite compact {layout.root}` rebuilds it from the tables."
                )


def adopt(layout: Layout, strays: Iterable[str]) -> list[str]:
    """Write the lists of these parts, and return those for which that cannot be done."""
    try:
        published = {row["book_id"]: row for row in read_whole(layout.whole_file("books")).to_pylist()}
    except Damaged:
        published = {}
    stored, lost_rows, left, n_unknown = sheet_rows.stored_rows(layout.root), {}, [], 0
    lists = {}
    for part in sorted(strays):
        try:
            lists[part] = entries = _entries(layout, part, published)
        except Damaged:
            entries = []
        if not entries:
            left.append(part)
        n_unknown += sum(entry["model"] == UNKNOWN for entry in entries)
        for book_id in (entry["book_id"] for entry in entries if entry["model"] != UNKNOWN):
            if not stored:  # Format 1 kept the sheets' rows in `_ledger`.
                lost_rows[book_id] = _sheet_row(published[book_id])
    sheet_rows.store_rows(layout, lost_rows)
    for part, entries in lists.items():
        if entries:
            ledger.enter(layout, part, entries, layout.work)
    if n_books := sum(map(len, lists.values())):
        _log.warning(f"Books that the ledger had lost, and has again: {n_books:,}.")
    if n_unknown:
        _log.warning(
            f"Nothing says what annotated {n_unknown:,} of them, so their `model` is `{UNKNOWN}`. "
            "A run over their files redoes them."
        )
    return left


def _sheet_row(book: dict[str, Any]) -> dict[str, Any]:
    names = list(book)
    added = names[names.index("fingerprint") + 1 :]
    return {name: book[name] for name in _FROM_SHEETS if book[name] is not None} | {n: book[n] for n in added}


def _entries(layout: Layout, part: str, published: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    if not parts.is_whole(layout, part, 1):
        return []
    counts, sketches, entries = _counts(layout, part), _sketches(layout, part), []
    for book_id, counted in counts.items():
        row = published.get(book_id)
        if row is None or any(row[name] != n for name, n in counted.items()):
            if layout.is_text_free:
                return []  # Only `books` knew its length.
            words = read_groups(layout.part_file("tokens", part), [book_id])
            row = dict.fromkeys(("model", "model_hash", "product_version", "fingerprint"), UNKNOWN) | {
                **counted,
                "book_id": book_id,
                "n_words": sum(map(count_words, words)),
                "is_text_free": False,
                "format_version": FORMAT_VERSION if parts.is_whole(layout, part, FORMAT_VERSION) else 1,
            }
        n_shingles, hashes = sketches.get(book_id, (0, b""))
        entries.append(
            {name: row.get(name) for name in ledger.SCHEMA.names}
            | {"part": part, "n_part_books": len(counts), "n_shingles": n_shingles, "sketch": hashes}
            | {"written_ns": int(layout.part_file("characters", part).stat().st_mtime)}
        )
    return entries


def _counts(layout: Layout, part: str) -> dict[str, dict[str, int]]:
    """Each book's `n_events` and, unless the tables are text-free, its `n_tokens`."""
    n_rows: dict[str, Counter[str]] = {}
    for name in ("tokens", "events", "mentions", "characters"):
        if name in layout.part_tables:
            n_rows[name] = Counter()
            for rows in read_groups(layout.part_file(name, part), columns=["book_id"]):
                n_rows[name].update(
                    {c["values"]: c["counts"] for c in rows["book_id"].value_counts().to_pylist()}
                )
    return {
        book_id: {f"n_{name}": n_rows[name][book_id] for name in ("tokens", "events") if name in n_rows}
        for book_id in sorted(set().union(*n_rows.values()))
    }


def _sketches(layout: Layout, part: str) -> dict[str, Sketch]:
    if layout.is_text_free:
        return {}
    found = {}
    for rows in read_groups(layout.part_file("texts", part), columns=["book_id", "text", "left_out"]):
        for row in rows.to_pylist():
            left_out = tuple(Span(**span) for span in row["left_out"])
            document = Document(book_id=row["book_id"], text=row["text"], left_out=left_out)
            found[document.book_id] = sketch(Reading(document=document).work_text())
    return found

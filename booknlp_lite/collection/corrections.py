"""The corrections in force in `OUT`. Files add up, and a file that is given again replaces itself."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow.compute as pc

from booknlp_lite.book.corrections import Correction
from booknlp_lite.collection.settings import GivenFile
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.readers.corrections_file import corrections_sheet, read_corrections_file
from booknlp_lite.store import Snapshot
from booknlp_lite.store.layout import for_writing

Corrections = dict[str, list[Correction]]  # By book id, oldest first.
_MOST_NOTED = 20
_log = logging.getLogger(__name__)


def corrections_file(path: Path, *, is_withdrawn: bool = False) -> GivenFile:
    file = GivenFile.at(path)
    return replace(file, copy=f"corrected-{file.stamp}.csv", is_withdrawn=is_withdrawn)


def remembered_corrections(out: Path, files: Sequence[GivenFile]) -> Corrections:
    corrections: Corrections = defaultdict(list)
    for file in files:
        if not file.kept_at(out).exists():  # Going on would undo the corrections in finished books.
            raise BadOutput(
                f"{file.kept_at(out)}: this copy of {file.path} is lost. Restore it, pass that file again "
                "as it was, or start afresh with --forget corrections."
            )
        _take(corrections, file, read_corrections_file(file.kept_at(out), shown_as=file.path))
    return corrections


def add_corrections(corrections: Corrections, files: Sequence[GivenFile]) -> dict[GivenFile, Corrections]:
    """Take in this run's files. Returns what each holds."""
    held = {}
    for file in files:
        held[file] = new = read_corrections_file(file.path)
        if not new:
            raise BadInput(f"{file.path}: it has no corrections. In a `check` sheet, mark the wrong rows n.")
        n_gone = _take(corrections, file, new)
        if file.is_withdrawn:
            _log.warning(f"Corrections withdrawn by {file.path}: {n_gone:,}.")
        elif n_gone:
            _log.warning(f"Corrections withdrawn, as {file.path} no longer has them: {n_gone:,}.")
    return held


def keep_copies(out: Path, files: Mapping[GivenFile, Corrections]) -> None:
    """Only what was read is kept, and in a text-free folder not the wording of the passages."""
    layout = for_writing(out)
    with layout.changing():
        for file, rows in files.items():
            layout.save(file.kept_at(out), corrections_sheet(rows, is_sealed=layout.is_text_free))


def note_unapplied(out: Path, book_ids: Sequence[str]) -> list[str]:
    """On every run, so that no one takes for corrected a book that is not."""
    books, wanted = Snapshot(out).books.select(["book_id", "unapplied"]), set(book_ids)
    books = books.filter(pc.greater(pc.list_value_length(books["unapplied"]), 0))
    notes = [note for book in books.to_pylist() if book["book_id"] in wanted for note in book["unapplied"]]
    if notes:
        _log.warning(
            f"In cast files and corrections, these had no effect: {len(notes):,} (see books.unapplied)."
        )
    for note in notes[:_MOST_NOTED]:
        _log.warning(f"  {note}")
    return notes


def _take(corrections: Corrections, file: GivenFile, new: Corrections) -> int:
    """Returns how many corrections it withdraws."""
    n_gone = 0
    for book_id, rows in new.items():
        said, earlier = {row.said for row in rows}, corrections[book_id]
        kept = [row for row in earlier if row.said not in said]
        if file.is_withdrawn:
            corrections[book_id] = kept
            n_gone += len(earlier) - len(kept)
        else:
            others = [row for row in kept if row.file != file.path]
            corrections[book_id] = [*others, *rows]
            n_gone += len(kept) - len(others)
    return n_gone

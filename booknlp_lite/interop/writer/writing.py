"""Write BookNLP's files, for one book in memory or for a folder of tables."""

import codecs
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from itertools import product
from pathlib import Path

import pyarrow as pa

from booknlp_lite import store
from booknlp_lite.errors import BadOutput
from booknlp_lite.files.names import file_stems
from booknlp_lite.files.own import check_replaceable, own_file
from booknlp_lite.interop.writer.characters import book_entries
from booknlp_lite.interop.writer.options import Options
from booknlp_lite.interop.writer.page import page
from booknlp_lite.interop.writer.tables import lines
from booknlp_lite.interop.writer.view import make_view

_TABLES = ("tokens", "mentions", "quotes", "events", "characters")
_WRITTEN_BY = {"tokens": "entity", "entities": "entity", "quotes": "quote", "supersense": "supersense"}


def export_booknlp(out: str | Path, folder: str | Path, *, book_ids: Iterable[str] | None = None) -> int:
    """Write `folder/<book_id>.tokens` and the five other files for each book, and count the books."""
    snapshot = store.Snapshot(out)
    snapshot.require_text("BookNLP's format")
    stems = file_stems(snapshot.books["book_id"].to_pylist())
    books = snapshot.table("books", book_ids=book_ids, columns=["book_id", "path"]).to_pylist()
    if not snapshot.books:
        raise BadOutput(f"{out}: no book is finished. Annotate some with `booknlp-lite run`.")
    for book, extension in product(books, [*_WRITTEN_BY, "book", "book.html"]):
        check_replaceable(Path(folder, f"{stems[book['book_id']]}.{extension}"))
    for book in books:
        book_id = book["book_id"]
        tables = {name: snapshot.table(name, book_ids=[book_id]) for name in _TABLES}
        text = snapshot.document(book_id).text
        write_files(
            tables, text, Path(folder), stems[book_id], Options(), source=book["path"], spares_files=True
        )
    return len(books)


def write_files(
    tables: Mapping[str, pa.Table],
    text: str,
    folder: Path,
    stem: str,
    options: Options,
    *,
    source: str | Path | None = None,
    spares_files: bool = False,
) -> None:
    """`source` is the file that `text` was read from, which scripts will slice by the offsets.

    Without `spares_files` it replaces whatever is there, as scripts written for BookNLP expect.
    """
    view = make_view(tables, text, options, has_bom=_starts_with_bom(source))
    files: dict[str, Iterable[str]] = {
        kind: lines(kind, view) for kind, step in _WRITTEN_BY.items() if step in options.steps
    }
    if "coref" in options.steps:
        entries = book_entries(view, options.gender_categories)
        files |= {"book": [json.dumps({"characters": entries})], "book.html": page(view, entries)}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for extension, pieces in files.items():
            path = folder / f"{stem}.{extension}"
            with own_file(path) if spares_files else nullcontext():
                _write_whole(path, pieces)
    except OSError as error:
        raise BadOutput(
            f"{folder / stem}: cannot write BookNLP's files ({error.strerror}). Choose another folder or id."
        ) from error


def _starts_with_bom(source: str | Path | None) -> bool:
    if source is None or not os.path.isfile(source) or not os.access(source, os.R_OK):
        return False
    with open(source, "rb") as file:
        start = file.read(4)
    return start.startswith(codecs.BOM_UTF8) and not start.endswith(b"<")  # Markup is never sliced.


def _write_whole(path: Path, pieces: Iterable[str]) -> None:
    """A table cut short by a full disk would read as a shorter book."""
    draft = path.with_name(f"{path.name}.partial")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(pieces)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

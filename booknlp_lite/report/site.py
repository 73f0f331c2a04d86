"""A report's folder: which pages it gets, and how a new report takes the place of an old one."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.files.atomic import replacing
from booknlp_lite.report import book_page, overview
from booknlp_lite.report.correcting import InForce
from booknlp_lite.report.pages import BOOKS_FOLDER, FIGURES_FOLDER, PAGE, book_folder
from booknlp_lite.store import Snapshot

_MARKER = "booknlp-lite-report.json"


@dataclass(frozen=True, slots=True)
class Report:
    index: Path
    n_books: int
    pages: dict[str, Path]  # By `book_id`.


def write_report(
    out: str | Path,
    folder: str | Path,
    *,
    book_ids: Sequence[str] | None = None,
    max_book_pages: int = 200,
    where: str | None = None,
    period: int | None = None,
    pool_models: bool = False,
    alluded: bool = False,
    track: Callable[[list[str]], Iterable[str]] = iter,
) -> Report:
    """Write `folder/index.html` about the books that match `where`, and pages about single books.

    Those are `book_ids` and any that have a page already, or else the first `max_book_pages`.
    `period` is the years to a point of the figures; None suits it to the collection.
    `alluded` keeps the characters who are only alluded to.
    `track` wraps the loop over pages, as for a progress bar.
    """
    snapshot, folder = Snapshot(out), Path(folder)
    if max_book_pages < 0:
        raise BadInput(f"The number of book pages cannot be {max_book_pages}. Give 0 for the index alone.")
    taken = [name for name in (PAGE, BOOKS_FOLDER, FIGURES_FOLDER) if (folder / name).exists()]
    if taken and not (folder / _MARKER).exists():
        raise BadOutput(f"{folder}: it has a `{taken[0]}` that no report wrote. Choose a new folder.")
    about = overview.measure_overview(
        snapshot, where=where, period=period, pool_models=pool_models, alluded=alluded
    )
    if book_ids is None:
        chosen = about.books["book_id"].head(max_book_pages).tolist()
    else:
        chosen = snapshot.table("books", book_ids=book_ids, columns=["book_id"])["book_id"].to_pylist()

    earlier = {} if book_ids is None else _earlier_pages(snapshot, folder)
    stamps = _stamps(snapshot, [*chosen, *earlier], alluded)
    kept = {i: stamp for i, stamp in earlier.items() if stamp == stamps[i] and i not in chosen}
    chosen = list(stamps)

    in_force = InForce.of(snapshot.out)
    _mark(folder, kept)
    _clear(folder, {folder / book_folder(book_id) for book_id in kept})
    for book_id in track([book_id for book_id in chosen if book_id not in kept]):
        book_page.write_book_page(snapshot, book_id, folder / book_folder(book_id), in_force, alluded=alluded)
    _mark(folder, stamps)
    overview.write_overview(snapshot, about, chosen, folder)
    return Report(folder / PAGE, len(about.books), {i: folder / book_folder(i) / PAGE for i in chosen})


def _earlier_pages(snapshot: Snapshot, folder: Path) -> dict[str, str | None]:
    """The books that have a page, each with the stamp that it had then."""
    try:
        stamps = dict(json.loads((folder / _MARKER).read_bytes())["pages"])
    except (OSError, ValueError, KeyError, TypeError):
        stamps = {}
    book_ids = snapshot.books["book_id"].to_pylist()
    return {i: stamps.get(i) for i in book_ids if (folder / book_folder(i) / PAGE).exists()}


def _stamps(snapshot: Snapshot, book_ids: Sequence[str], alluded: bool) -> dict[str, str]:
    """A book's row changes with its annotation and its metadata, and so whenever its page would."""
    rows = snapshot.table("books", book_ids=book_ids).to_pylist()
    return {row["book_id"]: hashlib.sha256(repr((row, alluded)).encode()).hexdigest()[:16] for row in rows}


def _mark(folder: Path, stamps: Mapping[str, str | None]) -> None:
    with replacing(folder / _MARKER) as draft:
        draft.write_text(json.dumps({"format_version": 1, "pages": stamps}))


def _clear(folder: Path, kept: set[Path]) -> None:
    """An old page would go on showing a book's text, and old numbers. Files of the user's own stay."""
    figures = [
        f"{name}.{kind}" for name in {*overview.FIGURES, *book_page.FIGURES} for kind in ("svg", "png")
    ]
    (folder / PAGE).unlink(missing_ok=True)
    for place in {folder / FIGURES_FOLDER, *folder.glob(f"{BOOKS_FOLDER}/*-????????/")} - kept:
        for name in (PAGE, *figures):
            (place / name).unlink(missing_ok=True)
        with suppress(OSError):
            place.rmdir()

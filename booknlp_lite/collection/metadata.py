"""Find each book's row in the metadata sheets."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from booknlp_lite.collection.tasks import Task
from booknlp_lite.errors import BadInput
from booknlp_lite.store import Entry
from booknlp_lite.store.layout import UNMATCHED, Layout, writing_to

if TYPE_CHECKING:
    from booknlp_lite.readers.sheets import SheetRow

_MOST_LISTED = 10_000  # A hathifile has millions of rows for other people's books.
_CLEAN_HTID = str.maketrans(":/.\\", "+=,=")  # As HathiTrust spells an id in a file's name.


class Names(NamedTuple):
    """What a sheet may call a book, beside its id."""

    path: str | None
    source_id: str | None  # Known only once the book has been read.


@dataclass(slots=True)
class SheetMatch:
    values: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)  # By `book_id`.
    books_without_row: list[str] = field(default_factory=list)
    rows_without_book: list[str] = field(default_factory=list)  # The first 10,000.
    n_rows_without_book: int = 0


@dataclass(frozen=True, slots=True)
class Sheets:
    """Where a later sheet has a value for a book, it outranks an earlier one's."""

    paths: Sequence[Path]
    columns: Mapping[str, str | None]  # Options of `read_sheet`.

    def match(self, tasks: Sequence[Task], finished: Mapping[str, Entry]) -> SheetMatch:
        """A row may be for any book in `OUT`. The books that should have one are the inputs, if any."""
        if not self.paths:
            return SheetMatch()
        from booknlp_lite.readers.sheets import read_sheet

        books = {book_id: Names(entry.path, entry.source_id) for book_id, entry in finished.items()}
        for task in tasks:
            books[task.book_id] = Names(task.path, books.get(task.book_id, Names(None, None)).source_id)
        match, index = SheetMatch(), _Index(books)
        for path in self.paths:
            for book_id, row in _rows_by_book(path, read_sheet(path, **self.columns), index, match):
                values = match.values.setdefault(book_id, row.values)
                if values is not row.values:
                    newer = {name: v for name, v in row.values.items() if v is not None or name not in values}
                    match.values[book_id] = values | newer
        match.books_without_row = sorted(({t.book_id for t in tasks} or books.keys()) - match.values.keys())
        return match


def _rows_by_book(
    path: Path, rows: Iterable["SheetRow"], index: "_Index", match: SheetMatch
) -> Iterator[tuple[str, "SheetRow"]]:
    # A book takes the row that names it most exactly. A second id column counts only if the first names
    # no book at all, since `id` is often a serial number that could pass for a Gutenberg number.
    best: dict[str, tuple[tuple[int, int], SheetRow]] = {}
    rivals: dict[str, tuple[tuple[int, int], SheetRow]] = {}
    matched: list[tuple[int, SheetRow]] = []
    for row in rows:
        for column, name in enumerate(row.ids):
            if found := index.find(name, f"{path}, line {row.line}"):
                matched.append((column, row))
                for book_id, vagueness in found.items():
                    rank = (column, vagueness)
                    if book_id not in best or rank < best[book_id][0]:
                        best[book_id] = (rank, row)
                    elif rank == best[book_id][0] and row.values != best[book_id][1].values:
                        rivals[book_id] = (rank, row)
                break
        else:
            _note_without_book(match, path, row)

    id_column = min((column for column, _ in matched), default=0)
    for column, row in matched:
        if column != id_column:
            _note_without_book(match, path, row)
    for book_id, (rank, row) in best.items():
        if rank[0] == id_column:
            if book_id in rivals and rivals[book_id][0] == rank:
                raise BadInput(
                    f"{path}: lines {row.line} and {rivals[book_id][1].line} are both for the book "
                    f"{book_id}, and they differ. Keep one."
                )
            yield book_id, row


def _note_without_book(match: SheetMatch, path: Path, row: "SheetRow") -> None:
    match.n_rows_without_book += 1
    if len(match.rows_without_book) < _MOST_LISTED:
        match.rows_without_book.append(f"{row.ids[0] if row.ids else 'no id'} ({path.name}, line {row.line})")


class _Index:
    def __init__(self, books: Mapping[str, Names]) -> None:
        self._books = books
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_source_id: dict[str, list[str]] = defaultdict(list)
        for book_id, (path, source_id) in books.items():
            file = os.path.basename(path or book_id)
            names = {_key(name) for name in (book_id, file, os.path.splitext(file)[0])}
            for name in names:
                self._by_name[name].append(book_id)
            if source_id and _key(source_id) not in names:
                self._by_source_id[_key(source_id)].append(book_id)

    def find(self, name: str, where: str) -> dict[str, int]:
        """The books that `name` may mean: 0 for a book's id, 1 for its file, 2 for its source's id."""
        found = dict.fromkeys(self._by_source_id.get(_key(name), ()), 2)
        if name in self._books:
            return found | {name: 0}
        named = self._by_name.get(_key(name)) or self._at_path(name)
        # One stem in one folder is one work in several formats; in several folders it may be anything.
        if len({os.path.dirname(self._books[book_id].path or "") for book_id in named}) > 1:
            raise BadInput(
                f"{where}: {name!r} could mean {' or '.join(named[:3])}. Give one of these ids, or the "
                "file's name with its folder."
            )
        return found | dict.fromkeys(named, 1)

    def _at_path(self, name: str) -> list[str]:
        """By the file's name, and then by as many of its folders as are needed to choose."""
        *folders, file = re.split(r"[/\\]", name.casefold())
        named = self._by_name.get(_key(file)) or self._by_name.get(
            _key(re.sub(r"\.[a-z]{2,5}$", "", file)), []
        )
        for depth, folder in enumerate(reversed(folders), 2):
            nearer = [
                book_id
                for book_id in named
                if Path((self._books[book_id].path or "").casefold()).parts[-depth:][:1] == (folder,)
            ]
            if nearer or depth == 2:  # Its own folder must agree; those above may be another machine's.
                named = nearer
        return named


def _key(name: str) -> str:
    """Spreadsheets strip the zeros from `00145`."""
    name = name.casefold().translate(_CLEAN_HTID)
    return name.lstrip("0") if name.isdigit() else name


def write_unmatched(out: Path, match: SheetMatch) -> None:
    """The summary has room for only a few."""
    lines = [f"Books without a row: {len(match.books_without_row)}", *match.books_without_row, ""]
    lines += [f"Rows without a book: {match.n_rows_without_book}", *match.rows_without_book]
    if match.n_rows_without_book > len(match.rows_without_book):
        lines.append("...")
    layout = Layout.of(out)
    with writing_to(out), layout.lock("settle"), layout.replacing(out / UNMATCHED) as file:
        file.write("\n".join([*lines, ""]).encode(errors="backslashreplace"))

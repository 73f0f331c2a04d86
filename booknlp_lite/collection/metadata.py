"""Find each book's row in the metadata sheets."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from booknlp_lite.errors import BadInput
from booknlp_lite.store import Entry
from booknlp_lite.store.catalogue import PackedRows
from booknlp_lite.store.layout import UNMATCHED, Layout, writing_to

if TYPE_CHECKING:
    from booknlp_lite.readers.sheets import SheetRow

_MOST_LISTED = 10_000  # A hathifile has millions of rows for other people's books.
_SUFFIX = re.compile(r"(\.(txt|text|x?html?|epub|xml|tei|zip))?(\.(gz|bz2|xz))?$")
_CLEAN_HTID = str.maketrans(":/.\\", "+=,=")  # As HathiTrust spells an id in a file's name.


@dataclass(slots=True)
class SheetMatch:
    values: PackedRows = field(default_factory=PackedRows, repr=False)
    books_without_row: list[str] = field(default_factory=list)
    rows_without_book: list[str] = field(default_factory=list)  # The first 10,000.
    n_rows_without_book: int = 0

    def note_without_book(self, row: str) -> None:
        self.n_rows_without_book += 1
        if len(self.rows_without_book) < _MOST_LISTED:
            self.rows_without_book.append(row)


@dataclass(frozen=True, slots=True)
class Sheets:
    """Where a later sheet has a value for a book, it outranks an earlier one's."""

    paths: Sequence[Path]
    columns: Mapping[str, str | None]  # Options of `read_sheet`.

    def match(self, inputs: Mapping[str, str], finished: Mapping[str, Entry]) -> SheetMatch:
        """`inputs` are paths by id: the books that should have a row. With none, all in `OUT` should."""
        if not self.paths:
            return SheetMatch()
        from booknlp_lite.readers.sheets import read_sheet

        paths = {book_id: entry.path or "" for book_id, entry in finished.items()}
        paths.update(inputs)
        index = _Index(paths, ((book_id, entry.source_id) for book_id, entry in finished.items()))
        match = SheetMatch()
        for path in self.paths:
            rows = _rows_by_book(path, read_sheet(path, **self.columns), index, match)
            for book_id, earlier in match.values.items():
                row = rows.get(book_id, {})
                rows[book_id] = earlier | {k: v for k, v in row.items() if v is not None or k not in earlier}
            match.values = rows
        match.books_without_row = sorted(
            book_id for book_id in inputs or paths if book_id not in match.values
        )
        return match


class _Claim(NamedTuple):
    """How well a row names a book. The least is the best."""

    column: int  # Among the row's ids.
    vagueness: int
    line: int
    rival_line: int = 0  # Of a row that names it as well, with other values.


def _rows_by_book(path: Path, rows: Iterable["SheetRow"], index: "_Index", match: SheetMatch) -> PackedRows:
    chosen = PackedRows()
    claims: dict[str, _Claim] = {}
    # A second id column counts only if the first names no book at all, since `id` is often a serial
    # number, which could pass for a Gutenberg number.
    id_column = sys.maxsize
    by_later_column: list[tuple[int, str]] = []
    for row in rows:
        label = f"{row.ids[0] if row.ids else 'no id'} ({path.name}, line {row.line})"
        finds = ((column, index.find(name, path, row.line)) for column, name in enumerate(row.ids))
        column, found = next((find for find in finds if find[1]), (0, {}))
        if not found:
            match.note_without_book(label)
            continue
        id_column = min(id_column, column)
        if column:
            by_later_column.append((column, label))
        for book_id, vagueness in found.items():
            claim, held = _Claim(column, vagueness, row.line), claims.get(book_id)
            if held is None or claim < held:
                claims[book_id], chosen[book_id] = claim, row.values
            elif claim[:2] == held[:2] and row.values != chosen[book_id]:
                claims[book_id] = held._replace(rival_line=row.line)

    for column, label in by_later_column:
        if column != id_column:
            match.note_without_book(label)
    for book_id, claim in claims.items():
        if claim.column != id_column:
            del chosen[book_id]
        elif claim.rival_line:
            raise BadInput(
                f"{path}: lines {claim.line} and {claim.rival_line} are both for the book {book_id}, "
                "and they differ. Keep one."
            )
    return chosen


class _Index:
    def __init__(self, paths: Mapping[str, str], source_ids: Iterable[tuple[str, str | None]]) -> None:
        self._paths = paths
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_source_id: dict[str, list[str]] = defaultdict(list)
        for book_id, path in paths.items():
            for stem in {_stem(book_id), _stem(os.path.basename(path))}:
                self._by_stem[stem].append(book_id)
        for book_id, source_id in source_ids:
            # A source's id that only repeats the file's name must not get round the check on namesakes.
            if source_id and _key(source_id) != _stem(os.path.basename(paths[book_id])):
                self._by_source_id[_key(source_id)].append(book_id)

    def find(self, name: str, sheet: Path, line: int) -> dict[str, int]:
        """The books that `name` may mean: 0 by a book's id, 1 by its file, 2 by its source's id."""
        found = dict.fromkeys(self._by_source_id.get(_key(name), ()), 2)
        if name in self._paths:
            return found | {name: 0}
        named = self._named(name)
        # One stem in one folder is one work in several formats; in several folders it may be anything.
        if len({os.path.dirname(self._paths[book_id]) for book_id in named}) > 1:
            raise BadInput(
                f"{sheet}, line {line}: {name!r} could mean {' or '.join(named[:3])}. Give one of these "
                "ids, or the file's name with its folder."
            )
        return found | dict.fromkeys(named, 1)

    def _named(self, name: str) -> list[str]:
        """By stem, and then by as much of the file's name and folders as is needed to choose."""
        steps = [name] if _stem(name) in self._by_stem else re.split(r"[/\\]", name)
        named = self._by_stem.get(_stem(steps[-1]), [])
        for depth, step in enumerate(reversed(steps), 1):
            nearer = [
                i for i in named if self._paths[i].casefold().split(os.sep)[-depth:][0] == step.casefold()
            ]
            if nearer or depth == 2:  # Its own folder must agree; those above may be another machine's.
                named = nearer
        return named


def _stem(name: str) -> str:
    return _key(_SUFFIX.sub("", name.casefold(), count=1))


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

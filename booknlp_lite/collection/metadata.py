"""Find each book's row in the metadata sheets."""

import logging
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from booknlp_lite import store
from booknlp_lite.collection.settings import GivenFile, Settings
from booknlp_lite.errors import BadInput
from booknlp_lite.store import Entry
from booknlp_lite.store.layout import UNMATCHED, Layout
from booknlp_lite.store.sheet_rows import PackedRows, overlaid, stored_rows

if TYPE_CHECKING:
    from booknlp_lite.readers.sheets import SheetRow

_MOST_LISTED = 10_000  # A hathifile has millions of rows for other people's books.
_SUFFIX = re.compile(r"(\.(txt|text|x?html?|epub|xml|tei|zip))?(\.(gz|bz2|xz))?$")
_CLEAN_HTID = str.maketrans(":/.\\", "+=,=")  # As HathiTrust spells an id in a file's name.
_log = logging.getLogger(__name__)


@dataclass(slots=True)
class SheetMatch:
    values: PackedRows = field(default_factory=PackedRows, repr=False)
    books_without_row: list[str] = field(default_factory=list)
    rows_without_book: list[str] = field(default_factory=list)  # The first 10,000.
    n_rows_without_book: int = 0
    columns: dict[str, dict[str, str]] = field(default_factory=dict)  # By sheet: the header of each field.
    is_complete: bool = True  # Whether every sheet has a row for every input.

    def note_without_book(self, row: str) -> None:
        self.n_rows_without_book += 1
        if len(self.rows_without_book) < _MOST_LISTED:
            self.rows_without_book.append(row)


@dataclass(frozen=True, slots=True)
class Sheets:
    """Sheets add up. Where a later one has a value for a book, it outranks an earlier one's."""

    given: Sequence[GivenFile]
    remembered: Sequence[GivenFile] = ()  # They are for books that come later.
    stored: PackedRows = field(default_factory=PackedRows)  # What they have said of each book so far.
    is_forgetting: bool = False
    out: Path = Path()

    @classmethod
    def of(cls, out: Path, before: Settings, given: Settings) -> "Sheets":
        stored, is_forgetting = (
            stored_rows(out) if store.exists(out) else PackedRows(),
            "metadata" in given.forget,
        )
        return cls(given.sheets, () if is_forgetting else before.sheets, stored, is_forgetting, out)

    def match(self, inputs: Mapping[str, str], finished: Mapping[str, Entry]) -> SheetMatch:
        """`inputs` are paths by id: the books that should have a row. With none, all in `OUT` should."""
        match = SheetMatch(PackedRows(None if self.is_forgetting else self.stored))
        if not (self.given or self.remembered):
            return match
        paths = {book_id: entry.path or "" for book_id, entry in finished.items()}
        paths.update((i, path) for entry in finished.values() for i, (path, _) in entry.joined.items())
        paths.update(inputs)
        index = _Index(paths, ((book_id, entry.source_id) for book_id, entry in finished.items()))
        has_newcomers = any(book_id not in self.stored for book_id in inputs)
        last = {sheet.path: sheet for sheet in (*self.remembered, *self.given)}
        said: dict[str, PackedRows] = defaultdict(PackedRows)  # By each file, as it was last given.

        def apply(sheet: GivenFile, values: PackedRows, *, is_given: bool) -> None:
            # Only a file's last version is reported on, and only once.
            report = (
                match if sheet == last[sheet.path] and (is_given or sheet not in self.given) else SheetMatch()
            )
            rows = _rows_by_book(
                Path(sheet.path), self._read(sheet, is_given, report), index, report, is_given
            )
            match.is_complete &= rows.keys() >= inputs.keys()
            for book_id, row in rows.items():
                values[book_id] = _updated(values.get(book_id, {}), row, said[sheet.path].get(book_id, {}))
            said[sheet.path].cells.update(rows.cells)

        earlier = PackedRows()
        for sheet in self.remembered:
            if sheet.copy or (has_newcomers and last[sheet.path] == sheet and sheet not in self.given):
                apply(sheet, earlier, is_given=False)
        for book_id, row in earlier.items():
            match.values[book_id] = row | match.values.get(book_id, {})
        for sheet in self.given:
            apply(sheet, match.values, is_given=True)
        match.books_without_row = sorted(i for i in inputs or paths if i not in match.values)
        return match

    def changes(self, match: SheetMatch) -> PackedRows:
        """The rows to store. The others are left alone, as another job may have changed them."""
        rows = PackedRows()
        rows.cells = dict.fromkeys(self.stored.keys() - match.values.keys(), "{}")
        rows.cells |= {i: row for i, row in match.values.cells.items() if row != self.stored.cells.get(i)}
        return rows

    def _read(self, sheet: GivenFile, is_given: bool, match: SheetMatch) -> Iterable["SheetRow"]:
        from booknlp_lite.readers.sheets import read_sheet

        path = Path(sheet.path) if is_given else sheet.kept_at(self.out)
        if not is_given and not path.exists():
            _log.warning(
                f"{path} is gone, so new books get no rows from it. Pass the sheet to --metadata again."
            )
            return ()
        return read_sheet(
            path,
            id_column=sheet.id_column,
            year_column=sheet.year_column,
            gender_column=sheet.gender_column,
            on_columns=lambda columns: match.columns.update({sheet.path: columns}),
        )


def _updated(values: dict[str, Any], row: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    """A blank cell says nothing, unless it takes back what the same file said `before`."""
    blanked = {
        name: None for name, cell in row.items() if cell is None and before.get(name) == values.get(name)
    }
    return overlaid(values, row) | blanked


class _Claim(NamedTuple):
    """How well a row names a book. The least is the best."""

    column: int  # Among the row's ids.
    vagueness: int
    line: int
    rival_line: int = 0  # Of a row that names it as well, with other values.


def _rows_by_book(
    path: Path, rows: Iterable["SheetRow"], index: "_Index", match: SheetMatch, is_strict: bool
) -> PackedRows:
    """A sheet given in an earlier run cannot be mended, so there an unclear row only goes unused."""
    chosen = PackedRows()
    claims: dict[str, _Claim] = {}
    # A second id column counts only if the first names no book at all, since `id` is often a serial
    # number, which could pass for a Gutenberg number.
    id_column = sys.maxsize
    by_later_column: list[tuple[int, str]] = []
    for row in rows:
        label = f"{row.ids[0] if row.ids else 'no id'} ({path.name}, line {row.line})"
        finds = ((column, index.find(name, path, row.line)) for column, name in enumerate(row.ids))
        try:
            column, found = next((find for find in finds if find[1]), (0, {}))
        except BadInput:
            if is_strict:
                raise
            column, found = 0, {}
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
        if claim.column != id_column or (claim.rival_line and not is_strict):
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
    with layout.changing():
        layout.save(out / UNMATCHED, "\n".join([*lines, ""]).encode(errors="backslashreplace"))

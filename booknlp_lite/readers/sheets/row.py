"""What every kind of sheet comes down to."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

Grid = Iterator[tuple[int, list[str]]]  # Each row's cells with its line number, from 1.
OnColumns = Callable[[dict[str, str]], object]  # Gets the header that each field is read from.


class SheetRow(NamedTuple):
    ids: tuple[str, ...]  # What the row calls its book, from each id column, the likeliest first.
    line: int  # From 1, as an editor or a spreadsheet shows it.
    values: dict[str, Any]  # Typed under the names of `About`; other columns as text. None where blank.

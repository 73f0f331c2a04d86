"""`1.200` is twelve hundred in Berlin and six fifths in London. Only the rest of its column can say which."""

import re
from collections.abc import Iterable, Iterator

from booknlp_lite.readers.files import Refusal
from booknlp_lite.readers.sheets.row import SheetRow

_EITHER = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_WHOLE = re.compile(r"-?[0-9]+")


def with_clear_numbers(rows: Iterable[SheetRow], known: Iterable[str]) -> Iterator[SheetRow]:
    """Any other cell settles a column: `0.5` or `3,000` shows what its point means, and a word keeps it text.

    The `known` columns are not read as decimals.
    """
    settled, doubted = set(known), dict[str, tuple[int, str]]()
    for row in rows:
        for name, cell in row.values.items():
            if cell is None or name in settled or _WHOLE.fullmatch(cell):
                continue
            if _EITHER.fullmatch(cell):
                doubted.setdefault(name, (row.line, cell))
            else:
                settled.add(name)
        yield row
    for name, (line, cell) in doubted.items():
        if name not in settled:
            raise Refusal(
                f"line {line}: {name!r} is {cell}, and its point may mark thousands or decimals. Write "
                f"the column's thousands as {cell.replace('.', '')}, or one of its decimals as {cell}0."
            )

"""What the formats with a token to a line share: laying out a text, and spans in brackets."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from booknlp_lite.annotation.files import File
from booknlp_lite.annotation.record import Mention

Line = tuple[str, str]  # Its place, and its text.
_BRACKET = re.compile(r"\(([^()|]+)(\))?|([^()|]+)\)")


def blocks_of(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Runs of lines between blank ones."""
    return (list(run) for is_filled, run in groupby(lines, lambda line: bool(line[1].strip())) if is_filled)


class Layout:
    """A text, built token by token."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self.end_char = 0

    def add(self, gap: str, token: str) -> tuple[int, int]:
        self._parts.append(gap + token if self._parts else token)
        self.end_char += len(self._parts[-1])
        return self.end_char - len(token), self.end_char

    @property
    def text(self) -> str:
        return "".join(self._parts)


class Chains:
    """Reads cells such as `(3|(4)` and `3)`. An opening bracket may say more: `(3-person`."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._open: dict[str, list[tuple[int, list[str], str]]] = defaultdict(list)
        self.mentions: list[tuple[Mention, list[str]]] = []  # Each with its bracket's fields.

    def read(self, cell: str, start: int, end: int, place: str) -> None:
        if _BRACKET.sub("", cell).strip("|_-*"):
            self._file.report(place, f"{cell[:40]!r} is no coreference bracket. Write (7, 7) or (7).")
        for opening, is_closed, closing in _BRACKET.findall(cell):
            fields = (opening or closing).split("-")
            if opening:
                self._open[fields[0]].append((start, fields, place))
            if (closing or is_closed) and not self._open[fields[0]]:
                self._file.report(place, f"a mention of {fields[0]} ends here but never began. Open it.")
            elif closing or is_closed:
                first, fields, opened_at = self._open[fields[0]].pop()
                if "[" in fields[0]:
                    if "[1/" in fields[0]:  # CorefUD numbers the pieces of one mention: e3[1/2], e3[2/2].
                        self._file.note(opened_at, "this mention skips some words, and is left out.")
                elif first < end:  # Else it stands on an empty node, and has no words.
                    mention = Mention(start_char=first, end_char=end, place=opened_at, entity=fields[0])
                    self.mentions.append((mention, fields))

    def end_document(self) -> None:
        for entity, openings in self._open.items():
            for *_, place in openings:
                self._file.report(place, f"a mention of {entity} begins here but never ends. Close it.")

"""What a user's cast file says about one book. Its rows become the first characters, in order."""

from collections import defaultdict
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from booknlp_lite.book.cast import BookCast, CastRow, Character
from booknlp_lite.book.document import Document
from booknlp_lite.book.text import Ints
from booknlp_lite.errors import BadInput
from booknlp_lite.stages.cast.descriptions import description_of, fits_anyone, follow_pointers
from booknlp_lite.stages.cast.names import Name, Names, parse_name
from booknlp_lite.stages.segment.tokens import tokenize
from booknlp_lite.stages.state.discourse import Discourse

_LEAST_LINK = 0.3


class GivenCast:
    def __init__(self, cast: BookCast | None, discourse: Discourse) -> None:
        self._rows, self._discourse = cast.rows if cast else (), discourse
        self._row_names = [
            [name for alias in _aliases(row) if (name := name_in(alias))] for row in self._rows
        ]
        self.names = {name for names in self._row_names for name in names}
        self.narrators = [i for i, row in enumerate(self._rows) if row.is_narrator]
        self.not_narrators = [i for i, row in enumerate(self._rows) if row.is_narrator is False]
        if self._rows:
            self._check_spelling()

    def _check_spelling(self) -> None:
        """A mistyped name would change nothing, and the user would think that it had."""
        known = {_plain(word) for word in self._discourse.tokens.spellings}
        for row in self._rows:
            # A row's name can be the user's own label, if it has aliases or is the narrator's.
            for alias in row.aliases or (() if row.is_narrator else (row.name,)):
                for word in _words(alias):
                    if word.isalpha() and _plain(word) not in known:
                        close = get_close_matches(_plain(word), known, 1)
                        hint = f"Did you mean {close[0].title()!r}?" if close else "Mend it or take it out."
                        raise BadInput(f"{row.place}: {word!r}, in {alias!r}, is not in this book. {hint}")

    def groups(self, names: Names) -> list[list[int]]:
        index = {name: i for i, name in enumerate(names.names)}
        listed = {name for row in self._rows for alias in row.aliases if (name := name_in(alias))}
        groups = []
        for row, row_names in zip(self._rows, self._row_names, strict=True):
            # Where one row's label is another's alias, the alias stands.
            own = {name_in(alias) for alias in row.aliases or (row.name,)}
            groups.append(
                sorted({index[n] for n in row_names if n in index and (n in own or n not in listed)})
            )
        return groups

    def characters(self, found: list[Character]) -> list[Character]:
        return [
            replace(
                character,
                name=row.name,
                gender=row.gender or "unknown",
                has_given_gender=row.gender is not None,
                is_named=bool(names),
                is_narrator=bool(row.is_narrator),
                is_given=True,
                is_dropped=row.is_dropped,
            )
            for row, names, character in zip(self._rows, self._row_names, found, strict=False)
        ]

    def anchor_descriptions(self, anchor: Ints) -> None:
        """Give "the stranger" to the row that lists it. One that several rows list is left to its context.

        So is "the girl", wherever the links lead from it to someone else's name.
        """
        rows: dict[str, set[int]] = defaultdict(set)
        for i, row in enumerate(self._rows):
            for alias in _aliases(row):
                rows[" ".join(_words(alias)).lower().replace("’", "'").replace(" 's", "'s")].add(i)
        if not rows:
            return
        discourse, guess = self._discourse, follow_pointers(self._discourse, anchor)
        linked_to = np.where(guess.confidence > _LEAST_LINK, guess.best, -1)
        for node in np.flatnonzero(discourse.is_person & ~discourse.is_pronoun() & (anchor < 0)).tolist():
            bearers = rows.get(description_of(discourse, node), set())
            if len(bearers) == 1 and (linked_to[node] in (-1, *bearers) or not fits_anyone(discourse, node)):
                anchor[node] = min(bearers)


def _aliases(row: CastRow) -> tuple[str, ...]:
    return (row.name, *row.aliases)


def _words(alias: str) -> list[str]:
    tokens = tokenize(Document(book_id="", text=alias))
    return tokens.words(0, len(tokens))


def _plain(word: str) -> str:
    return word.lower().rstrip(".")


def name_in(alias: str) -> Name | None:
    result = parse_name(_words(alias))
    return result[0] if result else None

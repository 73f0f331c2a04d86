"""What a user's cast file says about one book. Its rows become the first characters, in order."""

import re
from collections import defaultdict
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from booknlp_lite.book.cast import BookCast, CastRow, Character
from booknlp_lite.book.document import Document
from booknlp_lite.book.english import AFTER_A_HEAD, PRONOUNS, TITLES, bare, word_set
from booknlp_lite.book.text import Ints, Tokens
from booknlp_lite.errors import BadInput
from booknlp_lite.stages.cast.descriptions import description_of, fits_anyone
from booknlp_lite.stages.cast.runs import is_capitalized
from booknlp_lite.stages.segment.tokens import tokenize
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.names import EPITHETS, OPENERS, PARTICLES, Name, Names, parse_name
from booknlp_lite.stages.state.paths import follow_pointers

_LEAST_LINK = 0.3
_NOT_IN_NAMES = word_set("the a an 's") | PRONOUNS.keys()


class Spelling:
    """A book's words, to read what a user typed by."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    @cached_property
    def words(self) -> set[str]:
        return {_plain(word) for word in self._tokens.spellings}

    @cached_property
    def _capitalized(self) -> set[str]:
        return self.words - set(self._tokens.spellings)

    def name_in(self, alias: str) -> Name | None:
        """Typed in haste, "holmes" is a name where the book never has it in lower case."""

        def as_in_the_book(word: re.Match[str]) -> str:
            return word[0].title() if word[0] in self._capitalized else word[0]

        return name_in(re.sub(r"(?<![\w'’])\w+", as_in_the_book, alias))


class GivenCast:
    def __init__(self, cast: BookCast | None, tokens: Tokens) -> None:
        self._rows, self._spelling = cast.rows if cast else (), Spelling(tokens)
        self._corrected = {as_description(c.name) for c in cast.corrections} if cast else set()
        self._row_names = [self._names_in(_aliases(row)) for row in self._rows]
        self.names = {name for names in self._row_names for name in names}
        self.characters = [
            Character(
                name=row.name,
                gender=row.gender or "unknown",
                has_given_gender=row.gender is not None,
                is_named=bool(names),
                is_narrator=bool(row.is_narrator),
                is_given=True,
                is_dropped=row.is_dropped,
            )
            for row, names in zip(self._rows, self._row_names, strict=True)
        ]
        self._check_spelling()

    def _names_in(self, aliases: tuple[str, ...]) -> set[Name]:
        return set(filter(None, map(self._spelling.name_in, aliases)))

    def _check_spelling(self) -> None:
        """A mistyped name would change nothing, and the user would think that it had."""
        for row in self._rows:
            # A row's name can be the user's own label, if it has aliases, narrates or is in a correction.
            is_label = row.is_narrator or as_description(row.name) in self._corrected
            for alias in row.aliases or (() if is_label else (row.name,)):
                for word in _words(alias):
                    if word.isalpha() and _plain(word) not in self._spelling.words:
                        close = get_close_matches(_plain(word), self._spelling.words, 1)
                        hint = f"Did you mean {close[0].title()!r}?" if close else "Mend it or take it out."
                        raise BadInput(f"{row.place}: {word!r}, in {alias!r}, is not in this book. {hint}")

    def listed(self, names: Names) -> Names:
        """With the rows that list each name. One that lists "Tom" has "Poor Tom" too, unless another does."""
        own = [self._names_in(row.aliases or (row.name,)) for row in self._rows]
        rows: dict[Name, list[int]] = defaultdict(list)
        for row, aliases in enumerate(own):
            for name in aliases:
                rows[name].append(row)
        for row, row_names in enumerate(
            self._row_names
        ):  # Where a label is another's alias, the alias stands.
            rows |= {name: [row] for name in row_names - rows.keys()}
        meant = (n._replace(title="") if n.title in EPITHETS and n not in rows else n for n in names.names)
        pairs = [(i, row) for i, name in enumerate(meant) for row in rows.get(name, [])]
        return replace(names, listed=np.array(pairs, int).reshape(-1, 2))

    def with_descriptions(self, discourse: Discourse, anchor: Ints) -> Ints:
        """Give "the stranger" to the row that lists it. One that several rows list is left to its context.

        So is "the girl", wherever the links lead from it to someone else's name.
        """
        rows: dict[str, set[int]] = defaultdict(set)
        for i, row in enumerate(self._rows):
            for alias in _aliases(row):
                rows[as_description(alias)].add(i)
        if not rows:
            return anchor
        anchor, guess = anchor.copy(), follow_pointers(discourse, anchor)
        linked_to = np.where(guess.confidence > _LEAST_LINK, guess.best, -1)
        for node in np.flatnonzero(discourse.is_person & ~discourse.is_pronoun() & (anchor < 0)).tolist():
            bearers = rows.get(description_of(discourse, node), set())
            if len(bearers) == 1 and (linked_to[node] in (-1, *bearers) or not fits_anyone(discourse, node)):
                anchor[node] = min(bearers)
        return anchor


def _aliases(row: CastRow) -> tuple[str, ...]:
    return (row.name, *row.aliases)


def as_description(alias: str) -> str:
    """As `description_of` would give it."""
    return " ".join(_words(alias)).lower().replace("’", "'").replace(" 's", "'s")


def _words(alias: str) -> list[str]:
    tokens = tokenize(Document(book_id="", text=alias))
    return tokens.words(0, len(tokens))


def _plain(word: str) -> str:
    return word.lower().rstrip(".")


def name_in(alias: str) -> Name | None:
    """The name at the head of a phrase that someone typed: "my poor Miss Harrow, of Saltby"."""
    words = _words(alias)
    end = next(
        (
            i
            for i in range(1, len(words))
            if words[i].lower() in AFTER_A_HEAD and not (words[i] == "of" and bare(words[i - 1]) in TITLES)
        ),
        len(words),
    )
    start = end = end - (end > 0 and bare(words[end - 1]) == "'s")
    while start and bare(word := words[start - 1]) not in _NOT_IN_NAMES:
        joins = start < end and (word in PARTICLES or word in TITLES or word == "of")
        if not (is_capitalized(word) or joins):
            break
        start -= 1
        if bare(word) in OPENERS and start < end - 1 and bare(words[start - 1]) not in TITLES:
            break
    return parse_name(words[start:end])

"""What a user's cast file says about one book. Its rows become the first characters, in order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.cast import BookCast, CastRow, Character
from booknlp_lite.book.english import bare
from booknlp_lite.book.text import Ints, Tokens
from booknlp_lite.errors import BadInput
from booknlp_lite.stages.cast.aliases import Spelling, as_description, words_of
from booknlp_lite.stages.cast.descriptions import description_of, fits_anyone
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.names import AGES, EPITHETS, Name, Names
from booknlp_lite.stages.state.paths import follow_pointers

_LEAST_LINK = 0.3


class Alias(NamedTuple):
    text: str
    row: int
    line: CastRow  # The row itself, or a further one of the same name.
    name: Name | None
    age: str  # One of `AGES`, or "".
    is_label: bool  # A row's `name`, beside its aliases. It holds all through, and yields to another's alias.


class GivenCast:
    def __init__(self, cast: BookCast | None, tokens: Tokens) -> None:
        self._rows, self._spelling = cast.rows if cast else (), Spelling(tokens)
        self.aliases = [alias for i, row in enumerate(self._rows) for alias in self._aliases(i, row)]
        self.names = {alias.name for alias in self.aliases if alias.name}
        named = {alias.row for alias in self.aliases if alias.name}
        self.characters = [
            Character(
                name=row.name,
                gender=row.gender or "unknown",
                has_given_gender=row.gender is not None,
                is_named=i in named,
                is_narrator=bool(row.is_narrator),
                is_given=True,
                is_dropped=row.is_dropped,
                row=i,
            )
            for i, row in enumerate(self._rows)
        ]
        self._corrected = {as_description(c.name) for c in cast.corrections} if cast else set()
        self._by_name: dict[Name, list[Alias]] = defaultdict(list)
        self._by_wording: dict[str, list[Alias]] = defaultdict(list)
        for alias in self.aliases:
            self._by_wording[as_description(alias.text)].append(alias)
            if alias.name:
                self._by_name[alias.name].append(alias)
        self._check_spelling()

    def _aliases(self, i: int, row: CastRow) -> Iterator[Alias]:
        listed = [(text, line, False) for line in row.lines for text in line.aliases]
        own = [(row.name, row, True)] if listed else [(row.name, line, False) for line in row.lines]
        for text, line, is_label in (*listed, *own):
            age = next((word for word in map(bare, words_of(text)[:-1]) if word in AGES), "")
            yield Alias(text, i, line, self._spelling.name_in(text), age, is_label)

    def must_be_in_the_book(self, alias: Alias) -> bool:
        """A row's name can be the user's own label, if it has aliases, narrates or is in a correction."""
        row = self._rows[alias.row]
        if any(line.aliases for line in row.lines):
            return not alias.is_label
        return (
            not any(line.is_narrator for line in row.lines)
            and as_description(row.name) not in self._corrected
        )

    def _check_spelling(self) -> None:
        """A mistyped name would change nothing, and the user would think that it had."""
        for alias in filter(self.must_be_in_the_book, self.aliases):
            for word in self._spelling.lacks(alias.text):
                close = get_close_matches(bare(word), self._spelling.words, 1)
                hint = f"Did you mean {close[0].title()!r}?" if close else "Mend it or take it out."
                raise BadInput(
                    f"{alias.line.place}: {word!r}, in {alias.text!r}, is not in this book. {hint}"
                )

    def listed(self, names: Names, discourse: Discourse) -> tuple[Names, list[Character]]:
        """With the rows that list each name, and the characters that they stand for.

        A name is entered again for each set of rows that has some of its uses. Outside the chapters to which
        it is limited, it is someone else's.
        """
        if not self._rows:
            return names, []
        cast, of_node, others = list(self.characters), names.of_node.copy(), {}
        entries: dict[tuple[int, tuple[int, ...]], int] = {}
        for node, name, aliases, chapter in self.name_uses(names, discourse):
            rows = _rows_in(aliases, chapter)
            if aliases and not rows:
                if name not in others:
                    others[name] = len(cast)
                    cast.append(Character(name=names.spellings[name].most_common(1)[0][0], is_given=True))
                rows = (others[name],)
            of_node[node] = entries.setdefault((name, rows), len(entries))
        pairs = [(i, row) for i, (_, rows) in enumerate(entries) for row in rows]
        return replace(
            names,
            names=[names.names[name] for name, _ in entries],
            spellings=[names.spellings[name] for name, _ in entries],
            of_node=of_node,
            listed=np.array(pairs, int).reshape(-1, 2),
        ), cast

    def name_uses(self, names: Names, discourse: Discourse) -> Iterator[tuple[int, int, list[Alias], int]]:
        """Each name's node, its name, the aliases that spell it, and its chapter. By name."""
        tokens, graph = discourse.tokens, discourse.graph
        nodes = np.flatnonzero(names.of_node >= 0)
        for node in nodes[np.argsort(names.of_node[nodes], kind="stable")].tolist():
            start, name = graph.start_token[node], int(names.of_node[node])
            before = map(str.lower, tokens.words(max(0, start - 1), discourse.head_token[node]))
            age = next((word for word in before if word in AGES), "")
            yield node, name, self._spelled(names.names[name], age), int(tokens.chapter_id[start])

    def _spelled(self, name: Name, age: str) -> list[Alias]:
        """One who is listed as "Tom" has "Poor Tom" and "old Tom" too, unless another is."""
        plain = name._replace(title="") if name.title in EPITHETS else name
        own, bare_name = self._by_name.get(name, []), self._by_name.get(plain, [])
        aged = self._by_name.get(plain._replace(title=age), []) if age and not plain.title else []
        if of_that_age := [alias for alias in (*own, *bare_name, *aged) if age and alias.age == age]:
            return _outranking(of_that_age)
        aliases = _outranking(own or bare_name)
        return [alias for alias in aliases if not alias.age] or aliases

    def description_uses(self, discourse: Discourse, anchor: Ints) -> Iterator[tuple[int, list[Alias], int]]:
        """Likewise for the listed phrases that have no anchor."""
        is_open = discourse.is_person & ~discourse.is_pronoun() & (anchor < 0)
        for node in np.flatnonzero(is_open).tolist():
            start = discourse.graph.start_token[node]
            whole = " ".join(discourse.words(node)).lower().replace("’", "'").replace(" 's", "'s")
            if aliases := self._by_wording.get(whole) or self._by_wording.get(
                description_of(discourse, node)
            ):
                yield node, _outranking(aliases), int(discourse.tokens.chapter_id[start])

    def with_descriptions(self, discourse: Discourse, anchor: Ints) -> Ints:
        """Give "the stranger" to the row that lists it. One that several rows list is left to its context.

        So is "the girl", wherever the links lead from it to someone else's name.
        """
        if not self._rows:
            return anchor
        anchor, guess = anchor.copy(), follow_pointers(discourse, anchor)
        linked_to = np.where(guess.confidence > _LEAST_LINK, guess.best, -1)
        for node, aliases, chapter in self.description_uses(discourse, anchor):
            rows = _rows_in(aliases, chapter)
            if len(rows) == 1 and (linked_to[node] in (-1, *rows) or not fits_anyone(discourse, node)):
                anchor[node] = rows[0]
        return anchor


def _outranking(aliases: list[Alias]) -> list[Alias]:
    return [alias for alias in aliases if not alias.is_label] or aliases


def _rows_in(aliases: Sequence[Alias], chapter: int) -> tuple[int, ...]:
    """Chapters that say where someone narrates take their names from them only where another claims those."""
    here = [alias for alias in aliases if alias.is_label or alias.line.holds_in(chapter)]
    return tuple(sorted({a.row for a in here or aliases if here or a.line.is_narrator is not None}))

"""Which character a correction's name means."""

from collections import defaultdict
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from booknlp_lite.book.cast import Character
from booknlp_lite.book.corrections import NOBODY
from booknlp_lite.book.text import Ints
from booknlp_lite.stages.cast.aliases import Spelling, as_description
from booknlp_lite.stages.cast.descriptions import description_of
from booknlp_lite.stages.edits.locating import Unapplied
from booknlp_lite.stages.state.analysis import Analysis

_NARRATOR = ("the narrator", "narrator")


class Roll:
    """A book's cast, by whatever the cast file, the tables or the book call them."""

    def __init__(self, book: Analysis) -> None:
        self._book, self._spelling = book, Spelling(book.discourse.tokens)
        self.cast = list(book.cast)  # It gains those whom a correction describes, and no stage had found.

    def character(self, name: str, near: int = 0) -> int:
        """-1 for nobody. Of several whom the book calls alike, it is the one nearest to the node `near`."""
        if name.casefold() in (NOBODY, "-"):
            return -1
        book, wanted = self._book, as_description(name)
        if called := [i for i, c in enumerate(self.cast) if c.is_given and as_description(c.name) == wanted]:
            theirs = np.flatnonzero(np.isin(book.anchor, called))
            return self._nearest(theirs, near) if len(theirs) else called[0]
        if len(nodes := self._uses(name)):
            own = book.names.of_node[nodes[np.abs(nodes - near).argmin()]]
            if len(rows := book.names.listed[book.names.listed[:, 0] == own, 1]) > 1:
                bearers = " or ".join(self.cast[row].name for row in rows.tolist())
                raise Unapplied(f"{name!r} is a shared name. Write {bearers}")
            return self._nearest(nodes, near)
        if wanted in self._descriptions:
            self.cast.append(Character(name=name, is_named=False, is_given=True))
            return len(self.cast) - 1
        known = {c.name for c in self.cast if c.name} | {s for own in book.names.spellings for s in own}
        hint = "".join(f"Did you mean {close!r}? " for close in get_close_matches(name, sorted(known), 1))
        raise Unapplied(f"nobody in the cast is called {name!r}. {hint}Someone new needs a cast file's row")

    def kept_apart(self, name: str, near: int) -> int:
        """As if a cast file had them, since those who narrate are readily taken for one person."""
        who = self.character(name, near)
        if who >= 0:
            self.cast[who] = replace(self.cast[who], is_given=True)
        return who

    def _nearest(self, nodes: Ints, near: int) -> int:
        return int(self._book.anchor[nodes[np.abs(nodes - near).argmin()]])

    def _uses(self, name: str) -> Ints:
        """The nodes whose own wording it is, and which have a bearer."""
        book = self._book
        if name.casefold() in _NARRATOR:
            nodes = np.flatnonzero((book.anchor >= 0) & book.discourse.is_pronoun("i"))
            nameless = nodes[book.of_cast("is_named")[book.anchor[nodes]] == 0]
            return nameless if len(nameless) else nodes
        parsed = self._spelling.name_in(name)
        rows = [i for i, own in enumerate(book.names.names) if parsed and own[:3] == parsed[:3]]
        nodes = np.flatnonzero(np.isin(book.names.of_node, rows))
        if not len(nodes):
            nodes = np.array(self._descriptions.get(as_description(name), []), int)
        return nodes[book.anchor[nodes] >= 0]

    @cached_property
    def _descriptions(self) -> dict[str, list[int]]:
        discourse, nodes = self._book.discourse, defaultdict(list)
        is_phrase = discourse.is_person & ~discourse.is_pronoun() & (self._book.names.of_node < 0)
        for node in np.flatnonzero(is_phrase).tolist():
            nodes[description_of(discourse, node)].append(node)
        return dict(nodes)

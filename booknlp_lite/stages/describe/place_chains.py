"""Which mentions are of one place.

The linker sees a page or two. Beyond that, a name or a telling description finds its earlier uses. Two places
that each have one are never joined by a link, for over a novel such links would join every room in it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from booknlp_lite.book.place_words import PLACE_TYPES
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.nodes import PROP
from booknlp_lite.stages.describe.clauses import Clauses
from booknlp_lite.stages.describe.place_wording import Name, Wording, joined_names, wordings
from booknlp_lite.stages.state.analysis import Analysis

_FAINTEST_PATH = 0.2  # "There" after "there" would else carry a place on through scene after scene.
_SURE_PATH = 0.7
_NEAR_TOKENS = 800
_LEAST_LINKS = 3  # From a description to a name, before all its uses are taken to mean that place.


class Joined(IntEnum):
    """How a mention came by its place."""

    FIRST = 0
    NAME = 1
    DESCRIPTION = 2
    LINK = 3
    NOUN = 4


@dataclass(frozen=True, slots=True)
class PlaceMention:
    node: int
    wording: Wording
    joined: Joined
    path: float  # The product of the links that lead from it to a name or description.
    is_tagged: float  # The share of its name's uses that are tagged as places.


@dataclass(eq=False)
class _Chain:
    key: Hashable = None
    is_named: bool = False
    mentions: list[PlaceMention] = field(default_factory=list)


def types_of(book: Analysis, *names: str) -> Ints:
    """The model's numbers for some entity types."""
    return np.flatnonzero(np.isin(book.discourse.syntax.labels.entity, names))


def place_chains(book: Analysis, clauses: Clauses) -> list[list[PlaceMention]]:
    """Every mention of a place is in one, and so is a use of a place's name that was tagged otherwise."""
    graph = book.discourse.graph
    is_place = np.isin(graph.kind, types_of(book, *PLACE_TYPES))
    is_name = (graph.form == PROP) & np.isin(graph.kind, types_of(book, "PER", "ORG"))
    nodes = np.flatnonzero((is_place | is_name) & (book.who.best < 0))
    said = dict(zip(nodes.tolist(), wordings(book, clauses, nodes), strict=True))
    uses = Counter(wording.name for wording in said.values() if wording.name)
    as_place = Counter(wording.name for node, wording in said.items() if is_place[node])
    tagged = {name: as_place[name] / n for name, n in uses.items()}
    aliases = {alias for character in book.cast for alias in character.aliases}
    slips = {wording.name for wording in said.values() if wording.shown in aliases and uses[wording.name] < 3}
    names = {name: n for name, n in uses.items() if tagged[name] >= 0.4 and name not in slips}
    with_article = {wording.name for wording in said.values() if wording.shown.startswith("the ")}
    chaining = _Chaining(book, joined_names(names, _towns(book, said), with_article))
    for node, wording in said.items():
        if wording.name in names or (is_place[node] and not wording.name):
            chaining.add(node, wording, tagged.get(wording.name, 1))
    return chaining.finished()


def _towns(book: Analysis, said: dict[int, Wording]) -> set[Name]:
    """One is "in" a town, and "at" a house."""
    start, tokens, lead = book.discourse.graph.start_token, book.discourse.tokens, Counter[Name]()
    for node, wording in said.items():
        if wording.name and start[node]:
            lead[wording.name] += {"in": 2, "at": -1}.get(tokens.word(start[node] - 1).lower(), 0)
    return set(+lead)


class _Chaining:
    def __init__(self, book: Analysis, stands_for: dict[Name, Name]) -> None:
        self._graph, self._stands_for = book.discourse.graph, stands_for
        self._chapter = book.discourse.tokens.chapter_id[self._graph.start_token]
        self._by_key: dict[Hashable, _Chain] = {}
        self._chain_of: dict[int, _Chain] = {}
        self._path: dict[int, float] = {}
        self._last_with_noun: dict[str, tuple[int, Wording]] = {}

    def add(self, node: int, wording: Wording, is_tagged: float) -> None:
        is_new = wording.noun and not wording.is_definite  # "A cottage" is seldom the cottage.
        linked, path = self._linked(node, _SURE_PATH if is_new else _FAINTEST_PATH)
        earlier = self._with_its_noun(node, wording)
        if wording.name:
            self._release(linked, node)
            chain, joined, path = self._keyed(self._stands_for[wording.name], linked), Joined.NAME, 1.0
            chain.is_named = True
        elif linked and self._fits(wording, linked):
            chain, joined = linked, Joined.LINK
        elif earlier and self._fits(wording, earlier):
            chain, joined, path = earlier, Joined.NOUN, 1.0
        elif wording.key:
            chain, joined, path = self._keyed(wording.key, linked or earlier), Joined.DESCRIPTION, 1.0
        else:
            chain, joined, path = _Chain(), Joined.FIRST, 1.0
        chain.mentions.append(PlaceMention(node, wording, joined, path, is_tagged))
        self._chain_of[node], self._path[node] = chain, path
        if wording.noun:
            self._last_with_noun[wording.noun] = node, wording

    def finished(self) -> list[list[PlaceMention]]:
        """A description that is often linked to one name, as "her home" may be, goes to that place."""
        linked_to: dict[Hashable, Counter[_Chain]] = defaultdict(Counter)
        for chain in self._by_key.values():
            for mention in chain.mentions if chain.is_named else ():
                linked_to[mention.wording.key][chain] += 1
        for key, chains in linked_to.items():
            [(named, n_links)] = chains.most_common(1)
            own = self._by_key.get(key)
            if own and n_links >= max(_LEAST_LINKS, 0.7 * chains.total(), len(own.mentions) / 5):
                self._merge(own, named)
        chains_found = dict.fromkeys(self._chain_of.values())
        return [sorted(chain.mentions, key=lambda mention: mention.node) for chain in chains_found]

    def _linked(self, node: int, least: float) -> tuple[_Chain | None, float]:
        votes, paths = Counter[_Chain | None](), Counter[_Chain | None]()
        pointers = zip(
            self._graph.pointer_node[node].tolist(), self._graph.pointer[node].tolist(), strict=True
        )
        for target, weight in pointers:
            chain = self._chain_of.get(target)
            votes[chain] += weight
            paths[chain] += weight * self._path.get(target, 0)
        [(best, _)] = votes.most_common(1)
        return (best, paths[best]) if paths[best] >= least else (None, 1.0)

    def _with_its_noun(self, node: int, wording: Wording) -> _Chain | None:
        """The linker often misses that "the hall" is the "empty, echoing hall" of the page before."""
        last, theirs = self._last_with_noun.get(wording.noun, (-1, wording))
        is_near = last >= 0 and self._chapter[last] == self._chapter[node]
        is_near = is_near and self._graph.start_token[node] - self._graph.start_token[last] < _NEAR_TOKENS
        is_same = wording.shown in (theirs.shown, f"the {theirs.shown}", f"the {wording.noun}")
        return self._chain_of[last] if is_near and is_same and wording.is_bare else None

    def _fits(self, wording: Wording, chain: _Chain) -> bool:
        """Whether a description can join a chain as it stands: "the kitchen" is not "the parlour"."""
        if not wording.key or wording.key == chain.key or chain.is_named:
            return True
        is_fresh = wording.key not in self._by_key or wording.shown == f"the {wording.noun}"
        alike = (m.wording for m in chain.mentions[-3:] if m.wording.noun == wording.noun)
        return bool(chain.key) and is_fresh and any(wording.owner in (-1, other.owner) for other in alike)

    def _release(self, chain: _Chain | None, node: int) -> None:
        """A description first used just before a name was leading up to it, and has no life of its own."""
        start = self._graph.start_token
        if chain and not chain.is_named and start[node] - start[chain.mentions[0].node] < _NEAR_TOKENS:
            self._by_key.pop(chain.key, None)
            chain.key = None

    def _keyed(self, key: Hashable, linked: _Chain | None) -> _Chain:
        """A chain that has no name or description of its own comes along: "an inn ... the Crown"."""
        chain = self._by_key.setdefault(key, _Chain(key))
        if linked and not linked.key:
            self._merge(linked, chain)
        return chain

    def _merge(self, part: _Chain, whole: _Chain) -> None:
        whole.mentions += part.mentions
        self._chain_of.update((mention.node, whole) for mention in part.mentions)

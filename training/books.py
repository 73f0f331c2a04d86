"""The corpora's labels, put onto the names, mentions and quotes that a model finds."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from booknlp_lite.book.text import Floats, Ints, covering
from booknlp_lite.nn.learning.examples import OUTSIDER, UNKNOWN
from booknlp_lite.nn.nodes import NOM, PERSON, QUOTE
from booknlp_lite.stages.cast.aliases import name_in
from booknlp_lite.stages.cast.descriptions import description_of
from booknlp_lite.stages.cast.runs import NameRuns
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.names import Name, is_given_name
from booknlp_lite.stages.state.syntax import Syntax
from training.corpora import labelled, litbank, pdnc

_LISTED_FROM = 10  # A person named this often would be in a labelled cast.


@dataclass(frozen=True, kw_only=True)
class NodeLabels:
    """Arrays have one entry for each node of the book's graph."""

    entity: Ints  # Who a mention means or who speaks a quote; else UNKNOWN or OUTSIDER.
    addressees: Ints  # (n, 4) entities, padded with UNKNOWN.
    weight: Floats  # As a lesson for speakers and mentions.
    n_listed: int  # Entities from here on are passers-by, who may be labelled anew in each passage.
    genders: dict[int, str]
    # Nodes and entities, for names that several bear and for those that a cast leaves out.
    could_be: Ints = field(default_factory=lambda: np.zeros((0, 2), int))
    narrator: Ints | None = None  # For each token: an entity, OUTSIDER in the third person, or UNKNOWN.
    alluded: frozenset[Name] | None = None


class Truth(ABC):
    """What a corpus knows of one book."""

    cast_weight = 1.0  # Of its lessons for the stages that find the cast.

    @abstractmethod
    def of_nodes(self, book: Analysis) -> NodeLabels: ...

    def of_names(self, book: Analysis, runs: NameRuns) -> Floats:
        """For each name, 1 for a person's, 0 for another, and NaN where it cannot tell."""
        return np.full(len(runs.names), np.nan)


def matching_rows(syntax: Syntax, found: Ints, spans: Ints) -> Ints:
    """For each token range, the row of `found` with its head and the nearest edges; else -1."""
    by_head: dict[int, list[int]] = {}
    for row, head in enumerate(syntax.heads_of(found[:, 0], found[:, 1]).tolist()):
        by_head.setdefault(head, []).append(row)
    edges, heads = [*found[:, :2].tolist(), [0, 0]], syntax.heads_of(spans[:, 0], spans[:, 1]).tolist()
    return np.array(
        [
            min(by_head.get(head, [-1]), key=lambda n: abs(edges[n][0] - start) + abs(edges[n][1] - end))
            for head, (start, end) in zip(heads, spans[:, :2].tolist(), strict=True)
        ],
        int,
    )


def _mentions(book: Analysis) -> tuple[Ints, Ints]:
    graph = book.discourse.graph
    nodes = np.flatnonzero(graph.kind >= 0)
    return nodes, np.column_stack([graph.start_token, graph.end_token])[nodes]


def _matching_nodes(book: Analysis, spans: Ints) -> Ints:
    nodes, found = _mentions(book)
    return np.append(nodes, -1)[matching_rows(book.discourse.syntax, found, spans)]


@dataclass(frozen=True)
class PdncTruth(Truth):
    """Its lists of aliases have gaps, so it teaches nothing about the cast."""

    novel: pdnc.Novel
    cast_weight = 0.0

    def of_nodes(self, book: Analysis) -> NodeLabels:
        novel, discourse, graph = self.novel, book.discourse, book.discourse.graph
        entity, weight = np.full(len(graph) + 1, UNKNOWN), np.zeros(len(graph) + 1)
        # PDNC marks most descriptions of the cast in speech, so an unmarked one is likely nobody's.
        unmarked = (graph.form == NOM) | discourse.is_pronoun("they")
        unmarked = np.flatnonzero(unmarked & (discourse.quote >= 0) & ~discourse.is_vocative)
        entity[unmarked], weight[unmarked] = OUTSIDER, 0.3
        marked = np.array([(*span, who) for span, who in novel.mentions.items() if who != UNKNOWN])
        nodes = _matching_nodes(book, marked)
        entity[nodes], weight[nodes] = np.where(marked[:, 2] < len(novel.names), marked[:, 2], OUTSIDER), 0.7
        weight[:-1] *= np.arange(len(graph)) // 300 % 6 == 0  # A part of its mentions is plenty.
        quotes = np.flatnonzero(graph.kind == QUOTE)
        row = covering(novel.segments.quotes, graph.start_token[quotes])
        addressees = np.full((len(graph), 4), UNKNOWN)
        entity[quotes], addressees[quotes], weight[quotes] = novel.speakers[row], novel.addressees[row], 0.4
        return NodeLabels(
            entity=entity[:-1],
            addressees=addressees,
            weight=weight[:-1],
            n_listed=len(novel.names),
            genders={},
        )


@dataclass(frozen=True)
class LitBankTruth(Truth):
    excerpt: litbank.Excerpt
    cast_weight = 0.7

    def of_names(self, book: Analysis, runs: NameRuns) -> Floats:
        is_name = (self.excerpt.mentions[:, 2] == PERSON) & (np.array(self.excerpt.forms) == "PROP")
        is_in_one = np.isin(runs.spans[:, 1], self.excerpt.mentions[is_name, 1])
        return np.where(np.bincount(runs.name, is_in_one) / np.bincount(runs.name) > 0.5, 1, np.nan)

    def of_nodes(self, book: Analysis) -> NodeLabels:
        excerpt, discourse, graph = self.excerpt, book.discourse, book.discourse.graph
        entity = np.full(len(graph) + 1, OUTSIDER)
        is_person = excerpt.mentions[:, 2] == PERSON
        entity[_matching_nodes(book, excerpt.mentions)[is_person]] = np.array(excerpt.chains, int)[is_person]
        entity = entity[:-1]
        quotes = np.flatnonzero(graph.kind == QUOTE)
        row = covering(excerpt.quotes, (graph.start_token + graph.end_token)[quotes] // 2)
        entity[quotes] = np.append(excerpt.quotes[:, 2], UNKNOWN)[row]
        return NodeLabels(
            entity=entity,
            addressees=np.full((len(graph), 4), UNKNOWN),
            weight=np.where(discourse.is_in_marks, 1.0, 0.6),
            n_listed=max(excerpt.chains, default=0) + 1,
            genders=excerpt.genders(),
        )


@dataclass(frozen=True)
class NovelTruth(Truth):
    novel: labelled.Novel

    def _names(self, field: str) -> frozenset[Name]:
        return frozenset(filter(None, map(name_in, self.novel.cast[field])))

    def of_names(self, book: Analysis, runs: NameRuns) -> Floats:
        count = np.bincount(runs.name)
        is_listed = np.bincount(runs.name, np.isin(runs.spans[:, 1], self.novel.names[:, 1])) > count / 2
        words = {
            word for name, is_so in zip(runs.names, is_listed, strict=True) if is_so for word in name.words
        }
        alluded, others = self._names("alluded_to"), self._names("not_people")
        is_person = is_listed | [name in alluded for name in runs.names]
        is_unlike_any = np.array(
            [not any(w in words or is_given_name(w) for w in name.words) for name in runs.names]
        )
        is_other = ((count >= 2 * _LISTED_FROM) & is_unlike_any) | [name in others for name in runs.names]
        return np.select([is_person, is_other], [1, 0], np.nan)

    def of_nodes(self, book: Analysis) -> NodeLabels:
        novel, discourse, graph = self.novel, book.discourse, book.discourse.graph
        characters, (nodes, spans) = novel.cast["characters"], _mentions(book)
        entity, addressees = np.full(len(graph), UNKNOWN), np.full((len(graph), 4), UNKNOWN)
        entity[nodes] = labelled.entities_of(novel, spans)
        quotes = np.flatnonzero(graph.kind == QUOTE)
        row = covering(novel.segments.quotes, graph.start_token[quotes])
        entity[quotes], addressees[quotes, 0] = novel.speakers[row], novel.addressees[row].clip(min=UNKNOWN)
        is_marked = novel.is_in_passage[graph.start_token]
        entity[is_marked & discourse.is_pronoun("they")] = OUTSIDER
        described = {a: i for i, c in enumerate(characters) for a in c["aliases"] if a == a.lower()}
        is_open = discourse.is_person & ~discourse.is_pronoun() & ~discourse.is_in_marks & (entity == UNKNOWN)
        for node in np.flatnonzero(is_open).tolist() if described else ():
            entity[node] = described.get(description_of(discourse, node), UNKNOWN)
        # "I" and "you" are so many and so easy that they would crowd out the rest.
        weight = np.where(discourse.is_pronoun("i", "you", "they"), np.arange(len(graph)) % 3 == 0, 1.0)
        return NodeLabels(
            entity=entity,
            addressees=addressees,
            weight=weight * is_marked,
            n_listed=len(characters),
            genders={i: character["gender"] for i, character in enumerate(characters)},
            could_be=self._could_be(book, entity),
            narrator=novel.narrator,
            alluded=self._names("alluded_to"),
        )

    def _could_be(self, book: Analysis, entity: Ints) -> Ints:
        """A cast leaves out minor people, and rare names of the others."""
        novel, names, of_node = self.novel, book.names.names, book.names.of_node
        listed = [set(filter(None, map(name_in, c["aliases"]))) for c in novel.cast["characters"]]
        words = [{word for name in own for word in name.words} for own in listed]
        titles = [{"", *(name.title for name in own)} for own in listed]
        in_full = filter(None, (name_in(character["name"]) for character in novel.cast["characters"]))
        in_names = {word for name in in_full for word in name.words}.union(*words)
        count, strangers = Counter(of_node.tolist()), dict[str, int]()
        first_stranger = max(len(listed), int(novel.meant.max()) + 1, int(novel.speakers.max(initial=0)) + 1)
        bearers: list[list[int]] = []
        for i, name in enumerate(names):
            plain = Name(*name[:3])
            found = [e for e, own in enumerate(listed) if plain in own]
            fitting = [e for e, own in enumerate(words) if name.words and own.issuperset(name.words)]
            if not found and count[i] < _LISTED_FROM:
                found = [
                    e
                    for e in fitting
                    if name.title in titles[e] or (len(name.words) > 1 and name.title != "mrs")
                ]
            # A frequent "Tyke" beside the cast's "Mr. Tyke" is more often an oversight than another man.
            is_like_one = count[i] >= _LISTED_FROM and not in_names.isdisjoint(name.words[-1:])
            if not found and (is_like_one or (fitting and count[i] < 3)):
                bearers.append([])
                continue
            stranger = first_stranger + strangers.setdefault((name.title, *name.words)[-1], len(strangers))
            bearers.append(found or ([stranger] if name.words else []))
        nodes = np.flatnonzero((of_node >= 0) & (entity == UNKNOWN)).tolist()
        return np.array([(node, e) for node in nodes for e in bearers[of_node[node]]], int).reshape(-1, 2)

"""The corpora's labels, put onto the mentions and quotes that a model finds."""

import numpy as np

from booknlp_lite.book.cast import BookCast
from booknlp_lite.book.text import Ints, covering
from booknlp_lite.nn.learning.examples import UNKNOWN
from booknlp_lite.nn.nodes import NOM, PERSON, QUOTE
from booknlp_lite.stages.cast.descriptions import description_of, follow_pointers
from booknlp_lite.stages.cast.given import name_in
from booknlp_lite.stages.cast.names import find_names
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.syntax import Syntax
from training.corpora import litbank, pdnc
from training.fitting import NOBODY, LabelledBook

_LEAST_USES = 6  # A name used this often, and in no row of a labelled cast, is one more person's.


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


def matching_nodes(book: Analysis, spans: Ints) -> Ints:
    graph = book.discourse.graph
    nodes = np.flatnonzero(graph.kind >= 0)
    found = np.column_stack([graph.start_token, graph.end_token])[nodes]
    return np.append(nodes, -1)[matching_rows(book.discourse.syntax, found, spans)]


def from_pdnc(novel: pdnc.Novel, book: Analysis) -> LabelledBook:
    discourse, graph = book.discourse, book.discourse.graph
    entity, weight = np.full(len(graph) + 1, UNKNOWN), np.ones(len(graph) + 1)
    # PDNC marks most descriptions of the cast in speech, so one left unmarked counts a little as nobody's.
    # With only marked ones to learn from, the ranker would give every "a man" to someone.
    unmarked = (graph.form == NOM) | discourse.is_pronoun("they")
    unmarked = np.flatnonzero(unmarked & (discourse.quote >= 0) & ~discourse.is_vocative)
    entity[unmarked], weight[unmarked] = NOBODY, 0.4
    marked = np.array([(*span, who) for span, who in novel.mentions.items() if who != UNKNOWN])
    nodes = matching_nodes(book, marked)
    entity[nodes], weight[nodes] = np.where(marked[:, 2] < len(novel.names), marked[:, 2], NOBODY), 1
    quotes = np.flatnonzero(graph.kind == QUOTE)
    row = covering(novel.segments.quotes, graph.start_token[quotes])
    addressees = np.full((len(graph), 4), UNKNOWN)
    entity[quotes], addressees[quotes] = novel.speakers[row], novel.addressees[row]
    return LabelledBook(book=book, entity=entity[:-1], addressees=addressees, weight=weight[:-1])


def from_litbank(excerpt: litbank.Excerpt, book: Analysis) -> LabelledBook:
    graph = book.discourse.graph
    entity = np.full(len(graph) + 1, NOBODY)
    is_person = excerpt.mentions[:, 2] == PERSON
    entity[matching_nodes(book, excerpt.mentions)[is_person]] = np.array(excerpt.chains)[is_person]
    quotes = np.flatnonzero(graph.kind == QUOTE)
    row = covering(excerpt.quotes, (graph.start_token + graph.end_token)[quotes] // 2)
    entity[quotes] = np.append(excerpt.quotes[:, 2], UNKNOWN)[row]
    # Only LitBank has narration's pronouns and descriptions, so each of its mentions counts double.
    weight = np.where(graph.kind == QUOTE, 1.0, 2.0)
    return LabelledBook(
        book=book, entity=entity[:-1], addressees=np.full((len(graph), 4), UNKNOWN), weight=weight
    )


def from_cast(cast: BookCast, book: Analysis) -> LabelledBook:
    """A dropped row lists names of several bearers. "Ann's mother" stands for any phrase that says so."""
    discourse, names = book.discourse, find_names(book.discourse)
    who = {
        alias: UNKNOWN if row.is_dropped else i
        for i, row in enumerate(cast.rows)
        for alias in (row.name, *row.aliases)
    }
    named = {name_in(alias): i for alias, i in who.items()}
    unlisted = np.where(names.count >= _LEAST_USES, len(cast.rows) + np.arange(len(names.names)), UNKNOWN)
    bearers = [named.get(name, other) for name, other in zip(names.names, unlisted.tolist(), strict=True)]
    entity = np.array([*bearers, UNKNOWN])[names.of_node]
    owner = follow_pointers(discourse, entity).character[discourse.possessor, 0]
    relatives = {
        (named.get(name_in(a.partition("'s ")[0])), a.partition("'s ")[2]): i for a, i in who.items()
    }
    for node in np.flatnonzero(discourse.is_person & (names.of_node < 0) & ~discourse.is_in_marks).tolist():
        as_relative = relatives.get((owner[node], discourse.tokens.word(discourse.head_token[node])), UNKNOWN)
        entity[node] = who.get(description_of(discourse, node), as_relative)
    addressees = np.full((len(entity), 4), UNKNOWN)
    return LabelledBook(book=book, entity=entity, addressees=addressees, weight=(entity >= 0).astype(float))

"""The corpora's labels, put onto the mentions and quotes that a model finds."""

import numpy as np

from booknlp_lite.book.text import Ints, covering
from booknlp_lite.nn.nodes import NOM, PERSON, QUOTE
from booknlp_lite.stages.analysis import Analysis
from booknlp_lite.train.examples import UNKNOWN
from booknlp_lite.train.rankers import NOBODY, LabelledBook
from training.corpora import litbank, pdnc


def matching_nodes(book: Analysis, spans: Ints) -> Ints:
    """For each token range, the mention with its head and the nearest edges; else -1."""
    discourse, graph = book.discourse, book.discourse.graph
    by_head: dict[int, list[int]] = {}
    for node in np.flatnonzero(graph.kind >= 0).tolist():
        by_head.setdefault(int(discourse.head_token[node]), []).append(node)
    edges = np.column_stack([graph.start_token, graph.end_token]).tolist()
    heads = discourse.syntax.heads_of(spans[:, 0], spans[:, 1]).tolist()
    return np.array(
        [
            min(by_head.get(head, [-1]), key=lambda n: abs(edges[n][0] - start) + abs(edges[n][1] - end))
            for head, (start, end) in zip(heads, spans[:, :2].tolist(), strict=True)
        ],
        int,
    )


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

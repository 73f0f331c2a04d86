"""The quotes and mentions that corrections mark."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from booknlp_lite.book.corrections import NOBODY, NOT, Correction
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.nodes import NOM, PERSON, PRON, QUOTE
from booknlp_lite.stages.cast.name_nodes import shortest_mentions
from booknlp_lite.stages.edits.locating import Letters, Unapplied
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.discourse import Discourse


def passage_corrections(book: Analysis) -> Iterator[Correction]:
    return (c for c in (book.given_cast.corrections if book.given_cast else ()) if c.passage)


class AdmitMarked(BookStage):
    """What a reader gives to someone is speech, or a person's mention, whatever the network made of it."""

    requires = frozenset({Layer.TAGS, Layer.LINKS})

    def run(self, book: Analysis) -> Analysis:
        if not (corrections := list(passage_corrections(book))):
            return book
        discourse, letters = book.discourse, Letters(book.discourse.tokens)
        graph = replace(discourse.graph, kind=discourse.graph.kind.copy())
        is_speech, missing = graph.is_speech.copy(), set()
        for correction in corrections:
            if correction.passage is None or correction.name.casefold().startswith((NOBODY, NOT)):
                continue
            with suppress(Unapplied):  # `PinCorrections` reports it.
                span = letters.locate(correction.passage)
                if correction.kind != "mention":
                    is_speech[quotes_over(discourse, span)] = 1
                elif (node := mention_at(discourse, span)) >= 0:
                    graph.kind[node] = PERSON
                elif discourse.tokens.is_word[slice(*span)].any():
                    missing.add(span)
        discourse = replace(discourse, graph=replace(graph, is_speech=is_speech))
        if missing:
            discourse = _with_mentions(discourse, np.array(sorted(missing)))
        return Analysis.begin(discourse, book.event, book.given_cast)


def quotes_over(discourse: Discourse, span: tuple[int, int]) -> Ints:
    """Those in quotation marks that are not taken for speech, too."""
    graph = discourse.graph
    return np.flatnonzero((graph.kind == QUOTE) & (graph.start_token < span[1]) & (graph.end_token > span[0]))


def mention_at(discourse: Discourse, span: tuple[int, int]) -> int:
    """That of just these words, or else of their head: `the old [[man]]`, or `[[Tom's]]`. -1 if none."""
    graph, words_before, (start, end) = discourse.graph, discourse.tokens.words_before, span
    is_mention = graph.kind != QUOTE
    is_exact = is_mention & (words_before[graph.start_token] == words_before[start])
    is_exact &= words_before[graph.end_token] == words_before[end]
    if is_exact.any():
        return int(is_exact.argmax())
    if start >= end:
        return -1
    head = discourse.syntax.heads_of(np.array([start]), np.array([end]))
    [node] = shortest_mentions(graph.start_token, graph.end_token, is_mention, head).tolist()
    ends_alike = node >= 0 and graph.end_token[node] == end and discourse.tokens.word(start)[0].isupper()
    return node if ends_alike or (node >= 0 and start <= discourse.head_token[node] < end) else -1


def _with_mentions(discourse: Discourse, spans: Ints) -> Discourse:
    graph, n = discourse.graph, len(discourse.graph)
    nodes = np.vstack([np.column_stack([discourse.spans, graph.kind]), np.insert(spans, 2, PERSON, axis=1)])
    order = np.lexsort((nodes[:, 2] != QUOTE, -nodes[:, 1], nodes[:, 0]))
    rebuilt = graph.rebuilt(nodes[order], np.where(order < n, order, -1), np.argsort(order)[:n])
    discourse = replace(discourse, graph=rebuilt)
    rebuilt.form[order >= n] = np.where(discourse.is_pronoun()[order >= n], PRON, NOM)
    return discourse

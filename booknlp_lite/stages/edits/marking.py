"""The quotes and mentions that corrections mark."""

from collections.abc import Iterator

import numpy as np

from booknlp_lite.book.corrections import Correction, Locator
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.stages.cast.name_nodes import shortest_mentions
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.discourse import Discourse


def passage_corrections(book: Analysis) -> Iterator[tuple[Correction, Locator]]:
    return ((c, c.passage) for c in (book.given_cast.corrections if book.given_cast else ()) if c.passage)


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

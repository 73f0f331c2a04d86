"""A mention for every use of a person's name."""

import numpy as np

from booknlp_lite.book.text import Bools, Ints, covering
from booknlp_lite.nn.nodes import PERSON, PROP, QUOTE
from booknlp_lite.stages.state.discourse import Discourse


def shortest_mentions(starts: Ints, ends: Ints, is_mention: Bools, tokens: Ints) -> Ints:
    """The innermost mention that covers each token, or -1. Nodes are in reading order, outer before inner."""
    nodes = np.flatnonzero(is_mention)
    place, found = np.searchsorted(starts[nodes], tokens, "right") - 1, np.full(len(tokens), -1)
    nodes = np.append(nodes, -1)
    for back in range(4, -1, -1):  # A few nested mentions may end before the token.
        node = nodes[(place - back).clip(min=-1)]
        found = np.where((node >= 0) & (np.append(ends, 0)[node] > tokens), node, found)
    return found


def own_mentions(discourse: Discourse, spans: Ints) -> Ints:
    """For each name, the mention that means its bearer: "poor Tom", not "Tom and Ann" or "son of Tom"."""
    graph, syntax = discourse.graph, discourse.syntax
    start, end = spans.T
    node = shortest_mentions(graph.start_token, graph.end_token, graph.kind != QUOTE, end - 1)
    head, node_end = (np.append(of_nodes, -1)[node] for of_nodes in (discourse.head_token, graph.end_token))
    is_listed = np.append(discourse.tokens.among({"and", "or", "nor", "&", "'s", "’s", ","}), False)[end]
    is_outer = syntax.has_relation("nmod", "conj", "obl", "obj", "nsubj")[syntax.heads_of(start, end)]
    is_head = (head >= start) & (head < end)
    return np.where(np.where(node_end == end, is_head | ~is_outer, is_head & ~is_listed), node, -1)


def with_name_nodes(discourse: Discourse, spans: Ints) -> tuple[Discourse, Ints]:
    """A discourse in which each of these token ranges is in a person's mention, and that node for each.

    A mention of part of a name grows to the whole, and keeps its links.
    """
    graph, padded = discourse.graph, np.vstack([spans, [0, 0]])
    start, end, kind = graph.start_token.copy(), graph.end_token.copy(), graph.kind.copy()
    first, last = covering(spans, start), covering(spans, end - 1)
    grows = kind != QUOTE
    start[grows & (first >= 0)], end[grows & (last >= 0)] = (
        padded[row[grows & (row >= 0)], side] for side, row in enumerate((first, last))
    )
    own = own_mentions(discourse, spans)
    is_own = np.isin(np.arange(len(graph)), own)
    kind[is_own] = PERSON
    missing = spans[own < 0]
    start, end = np.append(start, missing[:, 0]), np.append(end, missing[:, 1])
    kind = np.append(kind, np.full(len(missing), PERSON))
    # Of several mentions that now have one span, the name's own is kept.
    is_named = np.append(is_own, np.ones(len(missing), bool))
    order = np.lexsort((~is_named, kind != QUOTE, -end, start))
    keys = np.column_stack([start, end, kind == QUOTE])[order]
    is_kept = np.append(True, (keys[1:] != keys[:-1]).any(1))[: len(order)]
    new_node = np.empty(len(order), int)
    new_node[order] = np.cumsum(is_kept) - 1
    kept = order[is_kept]
    nodes = new_node[np.where(own >= 0, own, len(graph) + np.cumsum(own < 0) - 1)]
    rebuilt = graph.rebuilt(
        np.column_stack([start, end, kind])[kept],
        np.where(kept < len(graph), kept, -1),
        new_node[: len(graph)],
    )
    rebuilt.form[nodes[own < 0]] = PROP
    return Discourse(discourse.segments, discourse.syntax, rebuilt), nodes

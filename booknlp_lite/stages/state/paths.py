"""Where the linker's pointers lead, summed over all paths, so that one wrong link need not spoil a chain."""

import numpy as np

from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.stages.state.beliefs import WIDTH, Beliefs
from booknlp_lite.stages.state.discourse import Discourse

_N_ENDS, _MOST_ROUNDS = 6, 12
_AT_ONCE = 4096  # Nodes. Each has 30 votes, which for a whole book would be its largest arrays.
_FAINT = 0.003  # A path weaker than this is not followed.
_OTHER_SEX = 0.01  # What is left of a path from "she" to a man.


def anchored(anchor: Ints) -> Beliefs:
    return Beliefs.summed(len(anchor), np.arange(len(anchor)), anchor, np.ones(len(anchor)))


def follow_pointers(discourse: Discourse, anchor: Ints, is_she: Floats | None = None) -> Beliefs:
    """A first guess for every node: the chance that its pointers end at each character's anchor."""
    is_open = (anchor < 0) & (discourse.is_person | (discourse.graph.kind == QUOTE))
    return carried_forward(discourse, anchored(anchor), is_open, is_she)


def carried_forward(discourse: Discourse, known: Beliefs, is_open: Bools, is_she: Floats | None) -> Beliefs:
    """`known`, with each open node given the beliefs of the nodes that it points at.

    With `is_she`, for each character, a "she" shifts its weight from the men on its paths to the women.
    """
    graph = discourse.graph
    nodes = np.flatnonzero(is_open)
    weights = graph.pointer[nodes] * (graph.pointer_offset[nodes] != 0)
    return _carried(discourse, known, nodes, graph.pointer_node[nodes], weights, is_she)


def carried_back(discourse: Discourse, known: Beliefs, is_open: Bools) -> Beliefs:
    """Likewise from the nodes that point at each open one: a name or a speech tag may end a chain too."""
    graph, n = discourse.graph, len(discourse.graph)
    sources = np.repeat(np.arange(n)[:, None], graph.pointer.shape[1], 1)
    pointing = Beliefs.summed(n, graph.pointer_node, sources, graph.pointer * (graph.pointer_offset != 0))
    nodes = np.flatnonzero(is_open)
    weights = pointing.weight[nodes] / pointing.weight[nodes].sum(1, keepdims=True).clip(min=1)
    return _carried(discourse, known, nodes, pointing.character[nodes], weights, None)


def _carried(
    discourse: Discourse, known: Beliefs, nodes: Ints, sources: Ints, weights: Floats, is_she: Floats | None
) -> Beliefs:
    """Each open node holds some ends: characters, and open nodes that stand for their own ends.

    Putting those in their place doubles the length of the paths, so a few rounds finish them all.
    """
    first_node = int(known.character.max()) + 1  # Ends from here on are open nodes.
    ends = np.pad(known.character, ((0, 0), (0, _N_ENDS - WIDTH)), constant_values=-1)
    shares = np.pad(known.weight, ((0, 0), (0, _N_ENDS - WIDTH)))
    ends[nodes], shares[nodes] = -1, 0
    ends[nodes, 0], shares[nodes, 0] = first_node + nodes, 1
    sex = discourse.is_pronoun("she") + 2 * discourse.is_pronoun("he")
    fits = np.ones((3, first_node + 1), np.float32)
    if is_she is not None:
        fits[1:, :-1] = np.clip([is_she[:first_node], 1 - is_she[:first_node]], _OTHER_SEX, 1)

    def doubled(rows: Ints, sources: Ints, weights: Floats) -> Beliefs:
        row, place = np.nonzero(weights > _FAINT)
        source = sources[row, place]
        amount = shares.take(source, 0) * weights[row, place, None]
        step = np.flatnonzero(amount > _FAINT)
        at, found, amount = row[step // _N_ENDS], ends.take(source, 0).take(step), amount.take(step)
        fitted = amount * fits[sex[rows][at], np.minimum(found, first_node)]
        before, after = (np.bincount(at, part, len(rows)) for part in (amount, fitted))
        fitted = fitted * (before / (0.97 * after + 0.03 * before + 1e-9))[at]
        own = ends.take(rows, 0)
        settled = np.flatnonzero((own >= 0) & (own < first_node))
        return Beliefs.summed(
            len(rows),
            np.concatenate([settled // _N_ENDS, at]),
            np.concatenate([own.take(settled), found]),
            np.concatenate([shares.take(rows, 0).take(settled), fitted]),
            _N_ENDS,
        )

    rows = nodes
    for _ in range(_MOST_ROUNDS):
        parts = [slice(start, start + _AT_ONCE) for start in range(0, len(rows), _AT_ONCE)]
        held = [doubled(rows[part], sources[part], weights[part]) for part in parts]
        for part, beliefs in zip(parts, held, strict=True):
            ends[rows[part]], shares[rows[part]] = beliefs.character[:-1], beliefs.weight[:-1]
        if not len(rows := rows[(ends[rows] >= first_node).any(1)]):
            break
        sources = ends[rows] - first_node
        weights = shares[rows] * (sources >= 0)
    return known.with_rows(nodes, ends[nodes], shares[nodes] * (ends[nodes] < first_node))

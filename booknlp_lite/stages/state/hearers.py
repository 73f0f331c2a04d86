"""Whom the linker takes each quote to be spoken to."""

import numpy as np

from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.stages.state.beliefs import WIDTH, Beliefs
from booknlp_lite.stages.state.graph import REACH, Graph, probability_of


def heard_by(graph: Graph, who: Beliefs) -> Beliefs:
    """Its scores, averaged over each character's nodes."""
    quotes, offsets = np.flatnonzero(graph.kind == QUOTE), np.arange(-32, 33)
    others = (quotes[:, None] + offsets).clip(0, len(graph) - 1)
    steps = graph.addressee[:, REACH + offsets]
    weight = (steps > 0) * (offsets != 0) * who.confidence[others] / (1 + np.abs(offsets) / 12)
    rows = np.repeat(quotes[:, None], len(offsets), 1)
    heard = Beliefs.summed(len(graph), rows, who.best[others], weight * probability_of(steps))
    for rank in range(WIDTH):
        support = (weight * (who.best[others] == heard.character[quotes, rank, None])).sum(1)
        heard.weight[quotes, rank] /= support + 0.2
    return heard

"""Whom the linker takes each quote to be spoken to."""

import numpy as np

from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.stages.state.beliefs import WIDTH, Beliefs
from booknlp_lite.stages.state.graph import REACH, Graph, probability_of

_AT_ONCE = 2048  # Quotes. Each has 65 votes.


def heard_by(graph: Graph, who: Beliefs) -> Beliefs:
    """Its scores, averaged over each character's nodes."""
    all_quotes, offsets = np.flatnonzero(graph.kind == QUOTE), np.arange(-32, 33)
    heard = Beliefs.none(len(graph))
    for start in range(0, len(all_quotes), _AT_ONCE):
        quotes = all_quotes[start : start + _AT_ONCE]
        others = (quotes[:, None] + offsets).clip(0, len(graph) - 1)
        steps, characters = graph.addressee[start : start + _AT_ONCE, REACH + offsets], who.best[others]
        weight = (steps > 0) * (offsets != 0) * who.confidence[others] / (1 + np.abs(offsets) / 12)
        rows = np.repeat(np.arange(len(quotes))[:, None], len(offsets), 1)
        own = Beliefs.summed(len(quotes), rows, characters, weight * probability_of(steps))
        for rank in range(WIDTH):
            support = (weight * (characters == own.character[:-1, rank, None])).sum(1)
            own.weight[:-1, rank] /= support + 0.2
        heard.character[quotes], heard.weight[quotes] = own.character[:-1], own.weight[:-1]
    return heard

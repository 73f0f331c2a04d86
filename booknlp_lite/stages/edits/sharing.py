"""Whose each use is of a name that a cast file lists for several."""

from dataclasses import replace

import numpy as np

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.decode import softmax
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.graph import REACH, probability_of
from booknlp_lite.stages.state.pairs import pair_keys
from booknlp_lite.stages.state.paths import follow_pointers
from booknlp_lite.stages.state.ranker import Features, Questions

_REACHES = {"sentence": 12, "scene": 1000, "chapter": 5000, "part": 25_000}  # Tokens.
# Log-odds, from `python -m training.edit_weights`. The other rankers never saw a cast file, and would give
# every use to whichever bearer had it to begin with.
WEIGHTS = {
    "names": 0.1,
    "has_no_other_name": -0.73,
    "sentence.names": -0.15,
    "sentence.expected": 0.37,
    "scene.names": 0.22,
    "scene.expected": -0.29,
    "chapter.names": 0.92,
    "chapter.expected": -0.66,
    "part.names": 0.43,
    "part.expected": -0.52,
    "linked": 1.27,
}


class ShareNames(BookStage):
    """The evidence is where each bearer's other names stand, so no guess can confirm itself."""

    requires = frozenset({Layer.CAST})

    def run(self, book: Analysis) -> Analysis:
        if not len((questions := shared_uses(book)).rows):
            return book
        nodes, bearers, _ = questions
        odds = questions.stacked(list(WEIGHTS)) @ np.array(list(WEIGHTS.values()))
        chances, anchor = softmax(np.where(bearers >= 0, odds, -1e4)), book.anchor.copy()
        anchor[nodes] = bearers[np.arange(len(nodes)), chances.argmax(1)]
        pairs = np.column_stack([nodes[np.nonzero(bearers >= 0)[0]], bearers[bearers >= 0]])
        pins = replace(book.pins, likely=pairs, chances=chances[bearers >= 0])
        return replace(book, anchor=anchor, who=follow_pointers(book.discourse, anchor), pins=pins).pinned()


def shared_uses(book: Analysis) -> Questions:
    name, row = book.names.listed.T
    n_bearers = np.bincount(name, minlength=len(book.names.names) + 1)
    nodes = np.flatnonzero(n_bearers[book.names.of_node] > 1)
    if not len(nodes):
        return Questions(nodes, np.zeros((0, 1), int), {})
    of_name = np.full((len(n_bearers), n_bearers.max()), -1)
    of_name[name, np.arange(len(name)) - np.searchsorted(name, name)] = row
    bearers = of_name[book.names.of_node[nodes]]
    return Questions(nodes, bearers, _features(book, nodes, bearers))


def _features(book: Analysis, nodes: Ints, bearers: Ints) -> Features:
    discourse, start = book.discourse, book.discourse.graph.start_token
    sole = book.anchor.copy()
    sole[nodes] = -1
    named = np.flatnonzero(sole >= 0)
    name, whole = book.names.of_node[nodes], len(discourse.tokens)

    def near(keys: Ints, of: Ints, wanted: Ints, reach: int) -> Floats:
        known, at = np.sort(pair_keys(keys, start[of])), pair_keys(wanted, start[nodes, None])
        return (np.searchsorted(known, at + reach) - np.searchsorted(known, at - reach)).astype(np.float32)

    n_sole, n_uses = near(sole[named], named, bearers, whole), near(name, nodes, name[:, None], whole)
    features: Features = {"names": np.log1p(n_sole), "has_no_other_name": n_sole == 0}
    for scope, reach in _REACHES.items():
        own, uses = near(sole[named], named, bearers, reach), near(name, nodes, name[:, None], reach)
        features[f"{scope}.names"] = np.log1p(own)
        # Where the name is much used and a bearer's other names are not, it is someone else's.
        features[f"{scope}.expected"] = np.log1p(n_sole * uses / n_uses)
    return features | {"linked": _linked(book, nodes, bearers, sole)}


def _linked(book: Analysis, nodes: Ints, bearers: Ints, sole: Ints) -> Floats:
    """How far the linker takes each bearer's other names nearby for this person, or for another."""
    graph, gaps = book.discourse.graph, np.arange(1, REACH + 1)
    others = np.hstack([nodes[:, None] - gaps, nodes[:, None] + gaps]).clip(0, len(graph) - 1)
    gap = np.abs(others - nodes[:, None])
    steps = graph.same[np.maximum(others, nodes[:, None]), (REACH - gap).clip(max=REACH - 1)]
    weight = ((steps > 0) & (gap > 0))[:, None] * (sole[others][:, None] == bearers[..., None])
    return (weight * (2 * probability_of(steps)[:, None] - 1)).sum(2) / (weight.sum(2) + 0.5)

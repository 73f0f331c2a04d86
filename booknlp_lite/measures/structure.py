"""The shape of a network, and each character's place in it.

As in Sims and Bamman (2020), measures ignore weights, and here direction too. Only communities,
`strength` and `pagerank` use the weights.
"""

from collections.abc import Iterator
from statistics import fmean

import networkx as nx
import numpy as np
import pandas as pd

from booknlp_lite.measures.communities import louvain, modularity
from booknlp_lite.measures.network import Network
from booknlp_lite.measures.paths import betweenness, closeness, mean_path_length, steps_between

_N_RANDOM_GRAPHS = 20
_DAMPING = 0.85
STUDY_MEASURES = [
    "betweenness", "closeness", "neighbour_degree", "triangles", "effective_size", "efficiency",
]  # fmt: skip
NODE_MEASURES = [
    "degree", "in_degree", "out_degree", "strength", "pagerank", *STUDY_MEASURES,
    "constraint", "clustering", "community",
]  # fmt: skip
GRAPH_MEASURES = [
    "n_characters", "n_ties", "density", "mean_degree", "centralization",
    "clustering", "random_clustering", "path_length", "random_path_length", "path_length_ratio",
    "n_communities", "modularity", "efficiency", "constraint",
]  # fmt: skip


def node_measures(graph: Network | nx.Graph, *, seed: int = 0) -> pd.DataFrame:
    """`NODE_MEASURES`, indexed by `character_id`. Community 0 is the largest. Every node needs a tie."""
    network = Network.of(graph)
    index, directed = network.people.index, network.weights()
    if not len(index):
        return pd.DataFrame(columns=NODE_MEASURES, index=index, dtype=float).astype({"community": int})
    weights = _both_ways(network)
    ties = weights > 0
    degree, triangles, steps = ties.sum(axis=1), _triangles(ties), steps_between(ties)
    effective_size = degree - 2 * triangles / degree  # Borgatti's (1997) form of Burt's measure.
    invested = ties / degree[:, None]
    columns = {
        "degree": degree,
        "in_degree": np.count_nonzero(directed, axis=0),
        "out_degree": np.count_nonzero(directed, axis=1),
        "strength": weights.sum(axis=1).astype(network.ties["weight"].dtype),
        "pagerank": _pagerank(directed),
        "betweenness": betweenness(ties, steps),
        "closeness": closeness(steps),
        "neighbour_degree": invested @ degree,
        "triangles": triangles.astype(int),
        "effective_size": effective_size,
        "efficiency": effective_size / degree,
        "constraint": ((invested + invested @ invested) ** 2 * ties).sum(axis=1),
        "clustering": _clustering(degree, triangles),
        "community": louvain(weights, seed),
    }
    return pd.DataFrame(columns, index=index)


def graph_measures(graph: Network | nx.Graph, nodes: pd.DataFrame, *, seed: int = 0) -> dict[str, float]:
    """`GRAPH_MEASURES`, given the graph's `node_measures`. What a graph is too small to have is NaN."""
    weights = _both_ways(Network.of(graph))
    ties = weights > 0
    n, n_ties = len(ties), int(ties.sum()) // 2
    values = dict.fromkeys(GRAPH_MEASURES, np.nan) | {"n_characters": n, "n_ties": n_ties}
    if not n:
        return values
    chance = [
        (_clustering(other.sum(axis=1), _triangles(other)).mean(), mean_path_length(other))
        for other in _random_graphs(ties, seed)
    ]
    random_clustering, random_path_length = map(fmean, zip(*chance, strict=True))
    path_length, degree = mean_path_length(ties), nodes["degree"]
    return values | {
        "density": 2 * n_ties / (n * (n - 1)),
        "mean_degree": degree.mean(),
        "centralization": (degree.max() - degree).sum() / ((n - 1) * (n - 2)) if n > 2 else np.nan,
        "clustering": nodes["clustering"].mean(),
        "random_clustering": random_clustering,
        "path_length": path_length,
        "random_path_length": random_path_length,
        "path_length_ratio": path_length / random_path_length,
        "n_communities": nodes["community"].nunique(),
        "modularity": modularity(weights, nodes["community"].to_numpy()),
        "efficiency": nodes["efficiency"].mean(),
        "constraint": nodes["constraint"].mean(),
    }


def _both_ways(network: Network) -> np.ndarray:
    """With the weights of both directions added."""
    weights = network.weights()
    return weights + weights.T if network.is_directed else weights


def _pagerank(weights: np.ndarray) -> np.ndarray:
    """Solved exactly. Whoever has no tie outward passes their share to all alike."""
    onward = weights / weights.sum(axis=1, keepdims=True).clip(min=1e-300)
    rank = np.linalg.solve(np.eye(len(weights)) - _DAMPING * onward.T, np.ones(len(weights)))
    return rank / rank.sum()


def _random_graphs(ties: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Erdős–Rényi graphs with as many nodes and edges."""
    rng, is_upper = np.random.default_rng(seed), ~np.tri(len(ties), dtype=bool)
    pairs = ties[is_upper]
    for _ in range(1 if pairs.all() else _N_RANDOM_GRAPHS):
        half = np.zeros_like(ties)
        half[is_upper] = rng.permutation(pairs)
        yield half | half.T


def _triangles(ties: np.ndarray) -> np.ndarray:
    counts = ties.astype(np.float32)  # Exact up to 16 million, and twice as quick.
    return ((counts @ counts.T) * counts).sum(axis=1, dtype=float) / 2


def _clustering(degree: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    return 2 * triangles / np.maximum(degree * (degree - 1), 1)

"""The shape of a network, and each character's place in it.

As in Sims and Bamman (2020), measures ignore weights, and here direction too. Only communities,
`strength` and `pagerank` use the weights.
"""

from statistics import fmean

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csgraph, csr_array

_N_RANDOM_GRAPHS = 20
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


def node_measures(graph: nx.Graph, *, seed: int = 0) -> pd.DataFrame:
    """`NODE_MEASURES`, indexed by `character_id`. Community 0 is the largest. Every node needs a tie."""
    index = pd.Index(list(graph), name="character_id", dtype=int)
    if not graph:
        return pd.DataFrame(columns=NODE_MEASURES, index=index, dtype=float).astype({"community": int})
    plain = _undirected(graph)
    ties = nx.to_numpy_array(plain, weight=None)
    degree = ties.sum(axis=1)
    triangles = ((ties @ ties) * ties).sum(axis=1) / 2
    effective_size = degree - 2 * triangles / degree  # Borgatti's (1997) form of Burt's measure.
    invested = ties / degree[:, None]
    found = nx.community.louvain_communities(plain, seed=seed)
    communities = sorted(found, key=lambda members: (-len(members), min(members)))
    columns = {
        "degree": degree.astype(int),
        "in_degree": dict(graph.in_degree if graph.is_directed() else graph.degree),
        "out_degree": dict(graph.out_degree if graph.is_directed() else graph.degree),
        "strength": dict(plain.degree(weight="weight")),
        "pagerank": nx.pagerank(graph, max_iter=1000),
        "betweenness": nx.betweenness_centrality(plain),
        "closeness": nx.closeness_centrality(plain),
        "neighbour_degree": invested @ degree,
        "triangles": triangles.astype(int),
        "effective_size": effective_size,
        "efficiency": effective_size / degree,
        "constraint": ((invested + invested @ invested) ** 2 * ties).sum(axis=1),
        "clustering": _clustering(ties),
        "community": {person: rank for rank, members in enumerate(communities) for person in members},
    }
    return pd.DataFrame(columns, index=index)


def graph_measures(graph: nx.Graph, nodes: pd.DataFrame, *, seed: int = 0) -> dict[str, float]:
    """`GRAPH_MEASURES`, given the graph's `node_measures`. What a graph is too small to have is NaN."""
    plain = _undirected(graph)
    n, n_ties = len(plain), plain.number_of_edges()
    values = dict.fromkeys(GRAPH_MEASURES, np.nan) | {"n_characters": n, "n_ties": n_ties}
    if not graph:
        return values
    ties = nx.to_numpy_array(plain, weight=None)
    rng = np.random.default_rng(seed)
    shuffled = (_shuffle(ties, rng) for _ in range(_N_RANDOM_GRAPHS))
    chance = [(_clustering(other).mean(), _path_length(other)) for other in shuffled]
    random_clustering, random_path_length = map(fmean, zip(*chance, strict=True))
    path_length, degree = _path_length(ties), nodes["degree"]
    return values | {
        "density": nx.density(plain),
        "mean_degree": degree.mean(),
        "centralization": (degree.max() - degree).sum() / ((n - 1) * (n - 2)) if n > 2 else np.nan,
        "clustering": nodes["clustering"].mean(),
        "random_clustering": random_clustering,
        "path_length": path_length,
        "random_path_length": random_path_length,
        "path_length_ratio": path_length / random_path_length,
        "n_communities": nodes["community"].nunique(),
        "modularity": nx.community.modularity(plain, map(set, nodes.groupby("community").groups.values())),
        "efficiency": nodes["efficiency"].mean(),
        "constraint": nodes["constraint"].mean(),
    }


def _undirected(graph: nx.Graph) -> nx.Graph:
    """With the weights of both directions added; NetworkX's own conversion keeps only one."""
    plain = nx.Graph()
    plain.add_nodes_from(graph)
    for a, b, weight in graph.edges(data="weight", default=1):
        plain.add_edge(a, b, weight=weight + plain.get_edge_data(a, b, {"weight": 0})["weight"])
    return plain


def _shuffle(ties: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An Erdős–Rényi graph with as many nodes and edges."""
    upper = np.triu_indices(len(ties), 1)
    half = np.zeros_like(ties)
    half[upper] = rng.permutation(ties[upper])
    return half + half.T


def _clustering(ties: np.ndarray) -> np.ndarray:
    degree = ties.sum(axis=1)
    return ((ties @ ties) * ties).sum(axis=1) / np.maximum(degree * (degree - 1), 1)


def _path_length(ties: np.ndarray) -> float:
    """The mean over the pairs that some path joins."""
    steps = csgraph.shortest_path(csr_array(ties), directed=False, unweighted=True)
    return float(steps[np.isfinite(steps) & (steps > 0)].mean())

"""Louvain communities (Blondel et al. 2008), on a symmetric (n, n) matrix of weights.

NetworkX's copies a dictionary for each tie several times, which is a gigabyte for a crowd of a thousand.
"""

import random

import numpy as np
from scipy.sparse import csr_array


def louvain(weights: np.ndarray, seed: int) -> np.ndarray:
    """Each node's community. They are numbered by size, the largest first, and then by their first node."""
    community, draw = np.arange(len(weights)), random.Random(seed)
    while (joined := _moved(weights, draw)).max() + 1 < len(weights):
        members = csr_array((np.ones(len(joined)), (joined, np.arange(len(joined)))))
        community, weights = joined[community], members @ weights @ members.T
    _, first, size = np.unique(community, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first, -size)))[community]


def modularity(weights: np.ndarray, community: np.ndarray) -> float:
    total = weights.sum()
    inside = weights.sum(where=community[:, None] == community)
    return float(inside / total - ((np.bincount(community, weights.sum(axis=1)) / total) ** 2).sum())


def _moved(weights: np.ndarray, draw: random.Random) -> np.ndarray:
    """Nodes move in turn to the neighbouring community that gains most, until none gains."""
    community, strength, total = np.arange(len(weights)), weights.sum(axis=1), weights.sum()
    held, order, has_moved = strength.copy(), list(range(len(weights))), True
    draw.shuffle(order)
    while has_moved:
        has_moved = False
        for node in order:
            own = community[node]
            held[own] -= strength[node]
            shared = np.bincount(community, weights[node], len(weights))
            shared[own] -= weights[node, node]
            gain = total * shared - held * strength[node]  # Whole numbers, so that equal gains are equal.
            best = np.where(shared > 0, gain, -np.inf).argmax()
            if shared[best] > 0 and gain[best] > gain[own]:
                community[node], has_moved = best, True
            held[community[node]] += strength[node]
    return np.unique(community, return_inverse=True)[1]

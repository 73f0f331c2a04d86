"""Shortest paths, from every node at once. `ties` is a symmetric (n, n) matrix of booleans.

A crowd scene ties everyone to everyone, and a search from each node in turn then takes minutes.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

_DENSE = 0.03  # Above this share of ties, a full product is quicker than a sparse one.


def steps_between(ties: np.ndarray) -> np.ndarray:
    """(n, n), with 0 where no path joins two nodes."""
    steps, is_reached = np.zeros(ties.shape, np.int32), np.ones(ties.shape, bool)
    for reached in _spreading(ties):
        bits = np.ascontiguousarray(reached.T).view(np.uint8)
        is_reached = np.unpackbits(bits, axis=1, count=len(ties)).view(bool)
        steps += ~is_reached
    return steps * is_reached


def mean_path_length(ties: np.ndarray) -> float:
    """Over the pairs that some path joins."""
    n_new = np.diff([int(np.bitwise_count(reached).sum()) for reached in _spreading(ties)])
    return float(np.average(np.arange(len(n_new)) + 1, weights=n_new))


def closeness(steps: np.ndarray) -> np.ndarray:
    """Scaled by the share of the others that a node can reach (Wasserman and Faust), as in NetworkX."""
    return np.count_nonzero(steps, axis=1) ** 2 / (steps.sum(axis=1) * (len(steps) - 1))


def betweenness(ties: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Brandes's (2001) two sweeps, over the pairs at each distance. From 0 to 1."""
    n, is_dense = len(ties), ties.mean() > _DENSE
    onward = ties.astype(float) if is_dense else csr_array(ties, dtype=float)
    order = np.argsort(steps, axis=None, kind="stable")
    rings = np.split(order, np.cumsum(np.bincount(steps.ravel()))[:-1])[1:]

    def passed_on(values: np.ndarray, ring: np.ndarray, to_ring: np.ndarray) -> np.ndarray:
        held = csr_array((values, np.divmod(ring, n)), shape=ties.shape)
        return ((held.toarray() if is_dense else held) @ onward)[np.divmod(to_ring, n)]

    n_paths = [np.ones(len(rings[0]))]
    for i in range(1, len(rings)):
        n_paths.append(passed_on(n_paths[-1], rings[i - 1], rings[i]))
    total, dependency = np.zeros(n), np.zeros(len(rings[-1]))
    for i in range(len(rings) - 1, 0, -1):
        dependency = n_paths[i - 1] * passed_on((1 + dependency) / n_paths[i], rings[i], rings[i - 1])
        total += np.bincount(rings[i - 1] % n, dependency, n)
    return total / max((n - 1) * (n - 2), 1)


def _spreading(ties: np.ndarray) -> Iterator[np.ndarray]:
    """Who is within 0 steps of each node, then 1, until nothing changes: (n_words, n), 64 nodes to a word."""
    itself = np.eye(len(ties), dtype=bool)
    near = ties | itself
    yield _packed(itself)
    yield (reached := _packed(near))
    if near.all():
        return
    node, neighbour = np.divmod(np.flatnonzero(near), len(near))
    firsts = np.searchsorted(node, np.arange(len(near)))
    while np.bitwise_count(reached).sum() < near.size:
        further = np.array([np.bitwise_or.reduceat(word[neighbour], firsts) for word in reached])
        if np.array_equal(further, reached):
            return
        yield (reached := further)


def _packed(matrix: np.ndarray) -> np.ndarray:
    padded = np.zeros((len(matrix), -(-len(matrix) // 64) * 8), np.uint8)
    padded[:, : -(-len(matrix) // 8)] = np.packbits(matrix, axis=1)
    return padded.view(np.uint64).T

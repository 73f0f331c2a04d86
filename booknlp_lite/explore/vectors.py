"""Word vectors from the collection itself: positive mutual information, reduced by SVD (Levy et al. 2015)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from booknlp_lite.explore.exploration import Exploration, conclude, require_positive
from booknlp_lite.explore.frequency import find_terms, plain_words
from booknlp_lite.explore.matrix import count_terms
from booknlp_lite.explore.words import CONTENT, Options, choose
from booknlp_lite.figures import label

WINDOW_WORDS, WITH_VECTORS = 20, (*CONTENT, "PROPN")
_TERMS, _DIMENSIONS, _UNASKED = 10_000, 100, 200
_ENOUGH_WORDS = 1_000_000


def neighbours(
    out: str | Path, words: str | Sequence[str] = (), *, n_words: int = 10, **options: Unpack[Options]
) -> Exploration:
    """The lemmas nearest each of `words` (by default, the commonest), and a `graph` of them all.

    Details: the vectors of the words in the graph (`vectors`).
    """
    require_positive(n_words=n_words)
    selection, chosen = choose(out, options)
    matrix = count_terms(
        selection,
        chosen,
        unit="block",
        block_words=WINDOW_WORDS,
        lemmas=True,
        parts_of_speech=WITH_VECTORS,
    )
    asked = plain_words(words)
    terms = find_terms(matrix, asked, "Give nouns, verbs or adjectives in their dictionary form.")
    # An asked word may be rare, and has a vector all the same. Only the common are offered as neighbours.
    common = pd.Index(matrix.terms).get_indexer(matrix.common(_TERMS).terms)
    columns = pd.Index(dict.fromkeys([*common, *terms]))
    names = matrix.terms[columns]
    vectors = learn_vectors(matrix.counts[:, columns], selection.scope.seed)

    def nearest(term: int) -> list[tuple[int, float]]:
        cosine = vectors[: len(common)] @ vectors[term]
        ranked = np.argsort(-cosine, kind="stable")[: n_words + 1]
        return [(other, float(cosine[other])) for other in ranked if other != term and cosine[other] > 0][
            :n_words
        ]

    centres = columns.get_indexer(terms) if asked else range(min(_UNASKED, len(common)))
    ties = [(term, rank, *tie) for term in centres for rank, tie in enumerate(nearest(term), 1)]
    table = pd.DataFrame(
        [(names[term], rank, names[other], cosine) for term, rank, other, cosine in ties],
        columns=["word", "rank", "neighbour", "similarity"],
    )
    nodes = dict.fromkeys([*centres, *(other for _, _, other, _ in ties)])
    uses = matrix.counts.sum(axis=0)[columns]
    graph = nx.Graph()
    graph.add_nodes_from((int(t), {"label": label(names[t], 60), "count": int(uses[t])}) for t in nodes)
    graph.add_weighted_edges_from(
        (int(t), int(o), cosine) for t in nodes for o, cosine in nearest(t) if o in nodes
    )
    listed = pd.DataFrame(vectors[list(nodes)], pd.Index(names[list(nodes)], name="word")).add_prefix("d")
    n_read = matrix.units["n_words"].sum()
    notes = [f"Learned from {n_read:,} words. Neighbours are unsteady below a million."] * bool(
        n_read < _ENOUGH_WORDS
    )
    settings, details = {"words": asked, "n_words": n_words}, {"vectors": listed.reset_index()}
    return conclude(
        "neighbours", selection, chosen, settings, table, details=details, notes=notes, graph=graph
    )


def learn_vectors(counts: sparse.csr_array, seed: int) -> np.ndarray:
    """(n_windows, n_terms) -> (n_terms, n_dimensions), of length 1, or 0 for a word that keeps no company."""
    present = (counts > 0).astype(np.float32)
    together = (present.T @ present).tocoo()
    together.data[together.row == together.col] = 0
    together.eliminate_zeros()
    totals = together.sum(axis=1)
    smoothed = totals**0.75  # Or rare contexts would be everyone's closest.
    expected = totals[together.row] * smoothed[together.col] / smoothed.sum()
    together.data = np.log(together.data / expected).clip(0)
    together.eliminate_zeros()
    left, strengths, _ = randomized_svd(together.tocsr(), min(_DIMENSIONS, len(totals)), random_state=seed)
    return normalize(left * np.sqrt(strengths) * (totals > 0)[:, None])

"""MUC, B³ and CEAF-e (Pradhan et al. 2014), shared out among mentions so that they can be resampled."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping

import numpy as np
from scipy.optimize import linear_sum_assignment

Span = tuple[int, int]
METRICS = MUC, B_CUBED, CEAF = "MUC", "B³", "CEAF-e"


def paired(weights: Mapping[tuple[Hashable, Hashable], float]) -> dict[Hashable, Hashable]:
    """The one-to-one pairs with most weight in all."""
    rows, columns = (
        {name: i for i, name in enumerate(dict.fromkeys(p[side] for p in weights))} for side in (0, 1)
    )
    matrix = np.zeros((len(rows), len(columns)))
    for (one, other), weight in weights.items():
        matrix[rows[one], columns[other]] = weight
    ones, others = list(rows), list(columns)
    best = zip(*linear_sum_assignment(matrix, maximize=True), strict=True)
    return {ones[i]: others[j] for i, j in best if matrix[i, j]}


def recall_shares(
    key: Mapping[Span, Hashable], response: Mapping[Span, Hashable]
) -> Iterator[tuple[str, Span, float, float]]:
    """(metric, mention, numerator, denominator). Swap the two for precision."""
    size, other_size = Counter(key.values()), Counter(response.values())
    shared = Counter((chain, response[span]) for span, chain in key.items() if span in response)
    likeness = {(k, r): 2 * n / (size[k] + other_size[r]) for (k, r), n in shared.items()}
    best = {k: likeness[k, r] for k, r in paired(likeness).items()}
    kept_links: dict[Hashable, int] = defaultdict(int)
    for (chain, _), n in shared.items():
        kept_links[chain] += n - 1
    for span, chain in key.items():
        n = size[chain]
        yield MUC, span, kept_links[chain] / n, (n - 1) / n
        yield B_CUBED, span, shared[chain, response.get(span)] / n, 1
        yield CEAF, span, best.get(chain, 0) / n, 1 / n

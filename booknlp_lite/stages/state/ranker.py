"""The small networks that make whole-book decisions: which of these candidates, if any?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from booknlp_lite.book.text import Floats, Ints


class Questions(NamedTuple):
    rows: Ints  # (n,) what each is about.
    candidates: Ints  # (n, n_candidates), -1 at padding.
    features: Floats  # (n, n_candidates, n_features)


def stack_features(columns: Sequence[Any], shape: tuple[int, ...]) -> Floats:
    """Each column is (n, n_candidates), or (n,) if it is the same for all candidates."""
    features = np.empty((len(columns), *shape), np.float32)
    for target, column in zip(features, columns, strict=True):
        target[:] = column[:, None] if np.ndim(column) == 1 else column
    return np.moveaxis(features, 0, -1)


def rank(weights: Mapping[str, Any], features: Any, is_real: Any, xp: Any = np) -> Any:
    """Logits (n, n_candidates + 1), the last for none of them. Training passes torch as `xp`.

    Each candidate is scored beside the strongest of its rivals' evidence.
    """
    n, n_candidates, n_features = features.shape
    seen = (features.reshape(-1, n_features) @ weights["see"] + weights["see_bias"]).clip(min=0)
    seen = seen * is_real.reshape(-1, 1)
    field = xp.amax(seen.reshape(n, n_candidates, -1), 1) @ weights["field"] + weights["field_bias"]
    weighed = ((seen @ weights["weigh"]).reshape(n, n_candidates, -1) + field[:, None]).clip(min=0)
    scores = weighed @ weights["score"] - 1e4 * ~is_real
    return xp.concatenate([scores, (field.clip(min=0) @ weights["none"])[:, None]], axis=1)


@dataclass(frozen=True)
class Ranker:
    weights: Mapping[str, Floats]

    @staticmethod
    def named(name: str, stored: Mapping[str, Floats]) -> "Ranker":
        return Ranker(
            {key.split("/")[1]: value for key, value in stored.items() if key.startswith(f"{name}/")}
        )

    def logits(self, questions: Questions) -> Floats:
        return rank(self.weights, questions.features, questions.candidates >= 0).astype(np.float32)

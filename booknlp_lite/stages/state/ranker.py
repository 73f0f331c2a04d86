"""The small networks that make whole-book decisions: which of these candidates, if any?"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.decode import softmax

SHIPPED_RANKERS = Path(__file__).parents[1] / "rankers"
_CANDIDATES_AT_ONCE = 1536  # Their hidden layers fit in a processor's cache.
Features = dict[str, Any]  # Each is (n, n_candidates), or (n,) if it is the same for all candidates.


class Questions(NamedTuple):
    rows: Ints  # (n,) what each is about.
    candidates: Ints  # (n, n_candidates), -1 at padding.
    features: Features

    def stacked(self, names: Sequence[str]) -> Floats:
        """(n, n_candidates, n_names)."""
        stack = np.empty((len(names), *self.candidates.shape), np.float32)
        for target, name in zip(stack, names, strict=True):
            column = self.features[name]
            target[:] = column[:, None] if np.ndim(column) == 1 else column
        return np.moveaxis(stack, 0, -1)


def yes_or_no(features: Features) -> Questions:
    """One question for each entry of the features, with one candidate."""
    n = len(next(iter(features.values())))
    return Questions(np.arange(n), np.zeros((n, 1), int), features)


def prefixed(prefix: str, features: Features) -> Features:
    return {f"{prefix}.{name}": column for name, column in features.items()}


def rank(weights: Mapping[str, Any], features: Any, is_real: Any, xp: Any = np) -> Any:
    """Logits (n, n_candidates + 1), the last for none of them. Training passes torch as `xp`.

    Each candidate is scored beside the strongest of its rivals' evidence.
    """
    n, n_candidates, n_features = features.shape
    hidden = (features.reshape(-1, n_features) @ weights["hidden"] + weights["hidden_bias"]).clip(min=0)
    hidden = hidden * is_real.reshape(-1, 1)
    rivals = xp.amax(hidden.reshape(n, n_candidates, -1), 1) @ weights["rivals"] + weights["rivals_bias"]
    joint = ((hidden @ weights["joint"]).reshape(n, n_candidates, -1) + rivals[:, None]).clip(min=0)
    scores = joint @ weights["output"] - 1e4 * ~is_real
    return xp.concatenate([scores, (rivals.clip(min=0) @ weights["none"])[:, None]], axis=1)


@dataclass(frozen=True)
class Ranker:
    """A committee, whose logits are averaged. It picks its features by name."""

    features: Sequence[str] = ()
    members: Sequence[Mapping[str, Floats]] = ()

    def logits(self, questions: Questions) -> Floats:
        features, is_real = questions.stacked(self.features), questions.candidates >= 0
        step = max(1, _CANDIDATES_AT_ONCE // is_real.shape[1])
        logits = np.zeros((len(is_real), is_real.shape[1] + 1))
        for start in range(0, len(is_real), step):
            part = slice(start, start + step)
            logits[part] = sum(rank(weights, features[part], is_real[part]) for weights in self.members)
        return (logits / len(self.members)).astype(np.float32)

    def choice(self, questions: Questions) -> Floats:
        """The probability of each candidate, where at most one is right."""
        return softmax(self.logits(questions))[:, :-1]

    def odds(self, questions: Questions) -> Floats:
        """The log-odds of each candidate, where any number may be right."""
        logits = self.logits(questions)
        return logits[:, :-1] - logits[:, -1:]

    def to_bytes(self) -> bytes:
        stacked = {name: np.stack([member[name] for member in self.members]) for name in self.members[0]}
        return save(stacked, {"features": json.dumps(list(self.features))})


def load_ranker(path: Path) -> Ranker:
    with safe_open(path, "numpy") as file:
        stacked = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        features = json.loads(file.metadata()["features"])
    members = [dict(zip(stacked, weights, strict=True)) for weights in zip(*stacked.values(), strict=True)]
    return Ranker(features, members)


def load_rankers(folder: Path) -> dict[str, Ranker]:
    return {path.stem: load_ranker(path) for path in folder.glob("*.safetensors")}


@cache
def shipped_rankers() -> Mapping[str, Ranker]:
    """They go with the code that computes their features, and serve every model."""
    return load_rankers(SHIPPED_RANKERS)

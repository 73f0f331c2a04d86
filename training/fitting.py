"""Fitting one ranker to questions whose answers are known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from booknlp_lite.book.text import Bools, Floats
from booknlp_lite.stages.state.ranker import Questions, Ranker, rank

_BATCH = 128


class Lessons(NamedTuple):
    names: Sequence[str]
    features: Floats  # (n, n_candidates, n_names)
    is_real: Bools  # (n, n_candidates)
    is_right: Bools
    weight: Floats  # (n,), or (n, n_candidates) where each candidate is a question of its own.


def lessons_of(questions: Questions, is_right: Bools, weight: Floats) -> Lessons:
    """Without the questions that have no weight."""
    names, is_real = list(questions.features), questions.candidates >= 0
    kept = weight.reshape(len(weight), -1).any(1) if len(weight) else np.zeros(0, bool)
    features = questions.stacked(names)[kept]
    return Lessons(
        names, features, is_real[kept], (is_right & is_real)[kept], weight[kept].astype(np.float32)
    )


def weighed(lessons: Lessons, weight: float) -> Lessons:
    return lessons._replace(weight=lessons.weight * np.float32(weight))


@dataclass(frozen=True, kw_only=True)
class Fit:
    width: int
    epochs: int
    decay: float
    blur: float  # Noise on the features, so that the ranker cannot lean on the fine detail of a few novels.
    n_members: int = 1


def fit_ranker(lessons: Iterable[Lessons], fit: Fit) -> Ranker:
    names, *parts = zip(*lessons, strict=True)
    n_candidates = max(part.shape[1] for part in parts[1])
    features, is_real, is_right, weight = (
        torch.from_numpy(np.concatenate([_widened(array, n_candidates) for array in part])) for part in parts
    )
    seen = features[:: 1 + len(features) // 20_000][is_real[:: 1 + len(features) // 20_000]]
    mean, spread = seen.mean(0), seen.std(0, correction=0).clamp(min=0.1)
    features.sub_(mean).div_(spread)
    members = []
    for seed in range(fit.n_members):
        weights = _fitted(features, is_real, is_right, weight * len(weight) / weight.sum(), fit, seed)
        weights["hidden"] = weights["hidden"] / spread[:, None]
        weights["hidden_bias"] = weights["hidden_bias"] - mean @ weights["hidden"]
        members.append({name: value.numpy() for name, value in weights.items()})
    return Ranker(names[0], members)


def _widened(array: np.ndarray, n_candidates: int) -> np.ndarray:
    if array.ndim == 1 or array.shape[1] == n_candidates:
        return array
    return np.pad(array, [(0, 0), (0, n_candidates - array.shape[1]), *[(0, 0)] * (array.ndim - 2)])


def _fitted(
    features: Tensor, is_real: Tensor, is_right: Tensor, weight: Tensor, fit: Fit, seed: int
) -> dict[str, Tensor]:
    random, width = torch.Generator().manual_seed(seed), fit.width
    shapes = {
        "hidden": (features.shape[2], width),
        "rivals": (width, width),
        "joint": (width, width),
        "output": (width,),
        "none": (width,),
    }
    weights = {
        name: torch.randn(shape, generator=random) * 0.6 / shape[0] ** 0.5 for name, shape in shapes.items()
    }
    weights |= {"hidden_bias": torch.zeros(width), "rivals_bias": torch.zeros(width)}
    batches = [
        rows
        for _ in range(fit.epochs)
        for rows in torch.randperm(len(features), generator=random).split(_BATCH)
    ]
    optimizer = torch.optim.AdamW(
        [w.requires_grad_() for w in weights.values()], weight_decay=fit.decay, fused=True
    )
    rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, len(batches) + 20, pct_start=0.1)
    # Drawing noise afresh would take longer than the step.
    noise = fit.blur * torch.randn((_BATCH + 4096, *features.shape[1:]), generator=random)
    for rows in batches:
        first = int(torch.randint(4096, (), generator=random))
        logits = rank(weights, features[rows] + noise[first : first + len(rows)], is_real[rows], torch)
        right = is_right[rows]
        if weight.dim() == 2:
            odds = logits[:, :-1] - logits[:, -1:]
            loss = binary_cross_entropy_with_logits(odds, right.float(), reduction="none") * is_real[rows]
        else:
            right = torch.cat([right, ~right.any(1, keepdim=True)], 1)
            loss = -logits.log_softmax(1).masked_fill(~right, -1e4).logsumexp(1)
        optimizer.zero_grad()
        ((loss * weight[rows]).sum() / _BATCH).backward()
        optimizer.step()
        rates.step()
    return {name: value.detach() for name, value in weights.items()}

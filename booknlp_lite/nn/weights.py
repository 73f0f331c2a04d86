"""Weights as they are stored: by torch's parameter names, with matrices in int8 and a scale per channel."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[Any]]

# Without VNNI, x86 adds two products of an 8-bit activation and a weight in 16 bits. With weights of
# 7 bits that sum cannot saturate, so results hold on every processor.
LINEAR_LEVELS = 63
EMBEDDING_LEVELS = 127
SCALE = "_scale"


def quantize(name: str, matrix: NDArray[Any], *, is_linear: bool) -> Weights:
    """A row of `matrix` is a channel. A linear one is stored (in, out), and its scale multiplies that."""
    largest = np.maximum(np.abs(matrix).max(1), np.float32(1e-8))
    scale = largest / np.float32(LINEAR_LEVELS if is_linear else EMBEDDING_LEVELS)
    levels = (matrix / scale[:, None]).round().astype(np.int8)
    if is_linear:
        return {name: np.ascontiguousarray(levels.T), name + SCALE: scale}
    return {name: levels, name + SCALE: scale[:, None]}


def dequantize(stored: Mapping[str, NDArray[Any]]) -> Weights:
    weights = {name: value.astype(np.float32) for name, value in stored.items() if not name.endswith(SCALE)}
    for name in weights:
        if (scale := stored.get(name + SCALE)) is not None:
            weights[name] = (weights[name] * scale).T if scale.ndim == 1 else weights[name] * scale
    return weights


def in_full_precision(stored: Weights) -> Weights:
    """Some weights are shipped in half precision, which the graphs do not read."""
    return {name: v.astype(np.float32) if v.dtype == np.float16 else v for name, v in stored.items()}

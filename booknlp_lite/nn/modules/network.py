"""The whole network, and its weights as they are stored."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from booknlp_lite.nn.config import Config
from booknlp_lite.nn.modules.encoder import Encoder
from booknlp_lite.nn.modules.linker import Linker
from booknlp_lite.nn.modules.tagger import Tagger

# Without VNNI, x86 adds two products of an 8-bit activation and a weight in 16 bits. With weights of
# 7 bits that sum cannot saturate, so results hold on every processor.
LINEAR_LEVELS = 63
EMBEDDING_LEVELS = 127
SCALE = "_scale"


class Network(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder = Encoder(config)
        self.tagger = Tagger(config)
        self.linker = Linker(config)

    def stored_weights(self) -> dict[str, Tensor]:
        """By parameter name. Matrices are int8 with a scale per channel; a linear one is (in, out)."""
        stored = {name: value.detach().float().cpu() for name, value in self.state_dict().items()}
        for name, module in self.named_modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                stored |= quantize(f"{name}.weight", stored[f"{name}.weight"], isinstance(module, nn.Linear))
        return stored

    def save(self, path: Path) -> None:
        path.write_bytes(
            save(self.stored_weights())
        )  # `save_file` would make it readable by its owner alone.

    def load(self, path: Path) -> "Network":
        self.load_state_dict(dequantize(load_file(path)))
        return self


def quantize(name: str, matrix: Tensor, is_linear: bool) -> dict[str, Tensor]:
    """A row of `matrix` is a channel. A scale keeps the shape that multiplies its stored matrix."""
    scale = matrix.abs().amax(1).clamp(min=1e-8) / (LINEAR_LEVELS if is_linear else EMBEDDING_LEVELS)
    levels = (matrix / scale[:, None]).round().to(torch.int8)
    if is_linear:
        return {name: levels.T.contiguous(), name + SCALE: scale}
    return {name: levels, name + SCALE: scale[:, None]}


def dequantize(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    weights = {name: value.float() for name, value in stored.items() if not name.endswith(SCALE)}
    for name in weights:
        if (scale := stored.get(name + SCALE)) is not None:
            weights[name] = (weights[name] * scale).T if scale.dim() == 1 else weights[name] * scale
    return weights

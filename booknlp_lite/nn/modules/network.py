"""The whole network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from torch import nn

from booknlp_lite.nn.config import Config
from booknlp_lite.nn.modules.encoder import Encoder, FrozenEncoder
from booknlp_lite.nn.modules.linker import Committee, Linker
from booknlp_lite.nn.modules.tagger import Tagger
from booknlp_lite.nn.weights import Weights, dequantize, quantize


class Network(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder = (FrozenEncoder if config.is_frozen else Encoder)(config)
        self.tagger = Tagger(config)
        self.linker = (Committee if config.n_linkers > 1 else Linker)(config)

    def stored_weights(self) -> Weights:
        stored = {
            name: value.float().contiguous().numpy(force=True) for name, value in self.state_dict().items()
        }
        for name, module in self.named_modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                key = f"{name}.weight"
                stored |= quantize(key, stored[key], is_linear=isinstance(module, nn.Linear))
        return stored

    def save(self, path: Path) -> None:
        # `save_file` would make it readable by its owner alone.
        path.write_bytes(save(self.stored_weights()))

    def load(self, path: Path) -> "Network":
        self.load_state_dict({name: torch.from_numpy(v) for name, v in dequantize(load_file(path)).items()})
        return self

    def update(self, weights: Mapping[str, NDArray[Any]]) -> None:
        """Replace some of the weights."""
        self.load_state_dict(self.state_dict() | {name: torch.tensor(v) for name, v in weights.items()})

"""Starting from a hub encoder, and low-rank adapters (Hu et al. 2021) that leave it unchanged."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils import parametrize

from booknlp_lite.nn.modules.encoder import Encoder
from booknlp_lite.nn.modules.network import Network, dequantize, quantize

_FROZEN = ("encoder.pieces.weight", "encoder.positions.weight")


def load_pretrained(encoder: Encoder, weights_file: Path, *, first_position: int) -> None:
    """Fill in a BERT or RoBERTa checkpoint. RoBERTa's positions count from 2."""
    hub = {
        name.removeprefix("roberta.").removeprefix("bert."): v for name, v in load_file(weights_file).items()
    }
    positions = hub["embeddings.position_embeddings.weight"][first_position:][
        : encoder.positions.num_embeddings
    ]
    weights = {
        "pieces.weight": hub["embeddings.word_embeddings.weight"],
        "positions.weight": positions + hub["embeddings.token_type_embeddings.weight"][0],
        "norm.weight": hub["embeddings.LayerNorm.weight"],
        "norm.bias": hub["embeddings.LayerNorm.bias"],
        **{f"bert.{name}": hub[f"encoder.{name}"] for name in encoder.bert.state_dict()},
    }
    encoder.load_state_dict(encoder.state_dict() | weights)


class LowRank(nn.Module):
    """Added to the matrix, not to its output: with long batches that is the cheaper order."""

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = nn.Linear(linear.in_features, rank, bias=False)
        self.up = nn.Linear(rank, linear.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, weight: Tensor) -> Tensor:
        return weight + self.up.weight @ self.down.weight


def add_adapters(network: Network, rank: int) -> None:
    """Freeze the encoder's matrices. Its biases and norms, the adapters and the heads still train."""
    for name in _FROZEN:
        network.get_parameter(name).requires_grad_(False)
    for module in list(network.encoder.bert.modules()):
        if isinstance(module, nn.Linear):
            module.weight.requires_grad_(False)
            parametrize.register_parametrization(module, "weight", LowRank(module, rank))


def stored_adapters(network: Network) -> dict[str, Tensor]:
    """All that was trained, with its matrices in int8."""
    stored: dict[str, Tensor] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            value = parameter.detach().float().cpu()
            stored |= quantize(name, value, is_linear=False) if value.numel() > 20_000 else {name: value}
    return stored


def load_adapters(network: Network, stored: Mapping[str, Tensor]) -> None:
    """Turn a network that holds the hub encoder into the trained one."""
    weights = dequantize(stored)
    add_adapters(network, next(len(value) for name, value in weights.items() if name.endswith("down.weight")))
    network.load_state_dict(network.state_dict() | weights)
    with torch.no_grad():
        for module in list(network.modules()):
            if parametrize.is_parametrized(module):
                parametrize.remove_parametrizations(module, "weight")
    network.requires_grad_(True)

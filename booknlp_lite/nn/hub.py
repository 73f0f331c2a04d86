"""The hub encoders that the shipped models start from, and their weights under our names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import safe_open

from booknlp_lite.nn.config import Config
from booknlp_lite.nn.weights import Weights, quantize

HUB_WEIGHTS = "model.safetensors"


@dataclass(frozen=True, kw_only=True)
class HubEncoder:
    repository: str
    revision: str
    prefix: str  # Of the names in its weights file.
    first_position: int


MINILM = HubEncoder(
    repository="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    prefix="",
    first_position=0,
)
ROBERTA = HubEncoder(
    repository="FacebookAI/roberta-base",
    revision="e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    prefix="roberta.",
    first_position=2,
)


def hub_weights(hub: HubEncoder, file: Path, config: Config) -> Iterator[tuple[str, NDArray[Any]]]:
    """The embeddings, and as many of the lower layers as `config` has."""
    layers = tuple(f"{hub.prefix}encoder.layer.{i}." for i in range(config.bert["num_hidden_layers"]))
    with safe_open(file, "numpy") as weights:

        def embedding(name: str) -> NDArray[Any]:
            return weights.get_tensor(f"{hub.prefix}embeddings.{name}")

        positions = embedding("position_embeddings.weight")[hub.first_position :][: config.window_slots]
        yield "encoder.pieces.weight", embedding("word_embeddings.weight")
        yield "encoder.positions.weight", positions + embedding("token_type_embeddings.weight")[0]
        yield "encoder.norm.weight", embedding("LayerNorm.weight")
        yield "encoder.norm.bias", embedding("LayerNorm.bias")
        for name in weights.keys():  # noqa: SIM118
            if name.startswith(layers):
                yield name.replace(f"{hub.prefix}encoder.", "encoder.bert."), weights.get_tensor(name)


def stored_hub_weights(hub: HubEncoder, file: Path, config: Config, own: Mapping[str, Any]) -> Weights:
    """A frozen encoder's part of a model. It takes only exactly rounded steps, so it is the same anywhere."""
    stored: Weights = {}
    for name, value in hub_weights(hub, file, config):
        if (gain := own.get(name.removesuffix("weight") + "input_gain")) is not None:
            stored |= quantize(name, value / gain, is_linear=True)
        else:
            stored |= quantize(name, value, is_linear=False) if value.ndim == 2 else {name: value}
    return stored

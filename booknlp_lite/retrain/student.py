"""The network to be retrained: room for new entity types, and only the parts that may move."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.numpy import load_file

from booknlp_lite.annotation.record import ADDRESSEES, COREFERENCE, ENTITIES, EVENTS, SPEAKERS, SYNTAX
from booknlp_lite.nn.config import N_ENTITY_LAYERS, Config, Labels, n_span_tags
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.weights import dequantize

_HEADS = {
    ENTITIES: ("tagger.entities.",),
    EVENTS: ("tagger.event.",),
    SYNTAX: ("tagger.upos.", "tagger.xpos.", "tagger.lemma.", "tagger.parser."),
    COREFERENCE: ("linker.",),
    SPEAKERS: ("linker.",),
    ADDRESSEES: ("linker.",),
}
_ENTITIES = "tagger.entities."
_HANDICAP = 1.0  # In logits. A new type starts just behind the old one that it is copied from.


def student_of(
    weights_file: Path,
    config: Config,
    *,
    name: str,
    labels: Labels,
    likest: Sequence[int],
    layers: Collection[str],
) -> Network:
    """`likest` gives the old type from which each new one starts."""
    network = Network(replace(config, name=name, labels=labels))
    n_old = n_span_tags(config.labels.entity)
    tags = torch.tensor([*range(n_old), *(1 + 2 * kind + inside for kind in likest for inside in (0, 1))])
    weights = {key: torch.from_numpy(value) for key, value in dequantize(load_file(weights_file)).items()}
    for key, value in weights.items():
        if key.startswith(_ENTITIES):
            weights[key] = _widened(key.removeprefix(_ENTITIES), value, tags, n_old)
    network.load_state_dict(weights)
    # A few pages cannot improve the lower layers, and leaving them halves the backward pass.
    n_layers = config.bert["num_hidden_layers"]
    moving = [f"encoder.bert.layer.{i}." for i in range(n_layers // 2, n_layers)]
    if config.is_frozen:
        moving = ["tagger.adapter."] * any(head.startswith("tagger.") for n in layers for head in _HEADS[n])
    moving += [head for layer in layers for head in _HEADS[layer]]
    for key, parameter in network.named_parameters():
        parameter.requires_grad_(key.startswith(tuple(moving)))
    return network


def _widened(key: str, value: torch.Tensor, tags: torch.Tensor, n_old: int) -> torch.Tensor:
    if key.startswith("direct."):
        by_layer = value.unflatten(0, (N_ENTITY_LAYERS, n_old))[:, tags]
        if key.endswith("bias"):
            by_layer[:, n_old:] -= _HANDICAP
        return by_layer.flatten(0, 1)
    if key == "crf.transitions":
        return value[tags][:, tags]
    if key.startswith("feed.") and key.endswith("weight"):
        return value[:, tags]
    return value[tags] if key.startswith(("emit.", "crf.")) else value

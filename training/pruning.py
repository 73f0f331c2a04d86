"""Slimming MiniLM before training. Whole, its encoder alone is only 17 times as fast as BookNLP."""

from dataclasses import replace

import torch

from booknlp_lite.nn.modules.network import Network
from training.calibration import Sample, inputs_of_linears

KEPT_NEURONS = 768  # Of 1,536 in each layer.
KEPT_HEADS = 8  # Of 12.


@torch.no_grad()
def pruned(network: Network, sample: Sample) -> Network:
    """Keep the neurons and heads that move the output most. The rest leave their mean in the bias."""
    config = network.config
    head_width = config.bert["hidden_size"] // config.bert["num_attention_heads"]
    inputs = inputs_of_linears(network, sample)[0]
    weights = network.state_dict()
    for layer in range(config.bert["num_hidden_layers"]):
        for reader, writers, unit, n_kept in (
            ("output.dense", ["intermediate.dense"], 1, KEPT_NEURONS),
            (
                "attention.output.dense",
                [f"attention.self.{p}" for p in ("query", "key", "value")],
                head_width,
                KEPT_HEADS,
            ),
        ):
            prefix = f"encoder.bert.layer.{layer}."
            active, matrix = inputs[prefix + reader], weights[f"{prefix}{reader}.weight"]
            effect = (active.var(0) * matrix.square().sum(0)).view(-1, unit).sum(1)
            channels = (effect.argsort(descending=True)[:, None] * unit + torch.arange(unit)).flatten()
            kept, dropped = channels[: n_kept * unit], channels[n_kept * unit :]
            weights[f"{prefix}{reader}.bias"] += matrix[:, dropped] @ active.mean(0)[dropped]
            weights[f"{prefix}{reader}.weight"] = matrix[:, kept]
            for name in (f"{prefix}{writer}.{part}" for writer in writers for part in ("weight", "bias")):
                weights[name] = weights[name][kept]
    bert = config.bert | {"intermediate_size": KEPT_NEURONS}
    smaller = Network(replace(config, bert=bert, attention_width=KEPT_HEADS * head_width))
    smaller.load_state_dict(weights)
    return smaller

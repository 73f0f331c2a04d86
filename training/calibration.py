"""Measuring a hub encoder's activations on fiction, to fit it for int8."""

import torch
from torch import Tensor, nn

from booknlp_lite.nn.learning.examples import Pack
from booknlp_lite.nn.modules.encoder import BalancedLinear, FrozenEncoder
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.passage import PieceCutter

Sample = tuple[Tensor, Tensor]  # The encoder's pieces and flags.


def sample_windows(network: Network, tokenizer_json: str, examples: Pack) -> Sample:
    config = network.config
    cutter = PieceCutter(tokenizer_json, pools_pieces=config.pools_pieces)
    n = 10 if config.is_frozen else 40
    windows = [cutter.windows(examples[i].passage, config.window_slots) for i in range(n)]
    pieces, flags = (torch.stack([torch.from_numpy(w[part][1]) for w in windows]) for part in (0, 1))
    return pieces, flags


@torch.no_grad()
def inputs_of_linears(network: Network, sample: Sample) -> tuple[dict[str, Tensor], list[Tensor]]:
    """What each linear module reads, and what each layer gives; both (n_slots in use, width)."""
    in_use = sample[0][..., -1] >= 0
    inputs: dict[str, Tensor] = {}
    hooks = [
        module.register_forward_pre_hook(lambda _, args, name=name: inputs.update({name: args[0][in_use]}))
        for name, module in network.named_modules()
        if isinstance(module, nn.Linear)
    ]
    states = network.eval().encoder.states_by_layer(*sample)
    for hook in hooks:
        hook.remove()
    return inputs, [layer[in_use] for layer in states]


@torch.no_grad()
def calibrated(network: Network, sample: Sample) -> Network:
    encoder = network.encoder
    assert isinstance(encoder, FrozenEncoder)
    inputs, states = inputs_of_linears(network, sample)
    for name, module in network.named_modules():
        if isinstance(module, BalancedLinear):
            largest = inputs[name].abs().amax(0)
            module.input_gain.copy_((largest / largest.median()).clamp(min=1).rsqrt())
            module.weight /= module.input_gain
    read = torch.cat([states[layer] for layer in encoder.read_layers], -1)
    encoder.mean.copy_(read.mean(0))
    encoder.spread.copy_(read.std(0))
    return network

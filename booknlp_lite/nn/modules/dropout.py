import torch
from torch import Tensor, nn

_N_MASKS = 64


class ChannelDropout(nn.Dropout):
    """Each vector gets one of a few fresh masks. On a CPU, a draw for each value is slow."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p):
            return input
        masks = super().forward(input.new_ones(_N_MASKS, input.shape[-1]))
        return input * masks[torch.randint(_N_MASKS, input.shape[:-1], device=input.device)]

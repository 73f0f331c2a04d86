import torch
from torch import Tensor, nn
from transformers import BertConfig
from transformers.models.bert.modeling_bert import BertEncoder

from booknlp_lite.nn.config import FLAG_WIDTH, Config
from booknlp_lite.nn.decode import FORBIDDEN
from booknlp_lite.nn.modules.dropout import ChannelDropout
from booknlp_lite.nn.passage import N_FLAGS

LARGEST_VALUE = 5.0  # Of a frozen encoder's vectors, in standard deviations.


class Encoder(nn.Module):
    """BERT's layers over word pieces, positions and the flags of each token."""

    linear: type[nn.Linear] = nn.Linear

    def __init__(self, config: Config) -> None:
        super().__init__()
        bert = BertConfig.from_dict(dict(config.bert), attn_implementation="sdpa")
        width = bert.hidden_size
        self.pieces = nn.Embedding(bert.vocab_size, width)
        self.positions = nn.Embedding(config.window_slots, width)
        self.flags = nn.Embedding.from_pretrained(torch.zeros(N_FLAGS, width), freeze=False)
        # Tells a pooled word's last piece, its ending, from the others.
        self.piece_gains = nn.Parameter(torch.ones(4 if config.pools_pieces else 1, width))
        self.norm = nn.LayerNorm(width, eps=bert.layer_norm_eps)
        self.dropout = ChannelDropout(bert.hidden_dropout_prob)
        self.bert = BertEncoder(bert)
        shapes = {f"attention.self.{n}": (width, config.attention_width) for n in ("query", "key", "value")}
        shapes["attention.output.dense"] = (config.attention_width, width)
        shapes["intermediate.dense"] = (width, bert.intermediate_size)
        shapes["output.dense"] = (bert.intermediate_size, width)
        for layer in self.bert.layer:
            for name, shape in shapes.items():
                layer.set_submodule(name, self.linear(*shape))
            layer.attention.output.dropout = layer.output.dropout = self.dropout

    def forward(self, pieces: Tensor, flags: Tensor) -> Tensor:
        """
        pieces:  int   (n_windows, n_slots, pieces per slot), -1 at padding
        flags:   int   (n_windows, n_slots)
        returns: float (n_windows, n_slots, width)
        """
        return self.states_by_layer(pieces, flags)[-1]

    def states_by_layer(self, pieces: Tensor, flags: Tensor) -> list[Tensor]:
        """The embeddings, then each layer's output."""
        is_real = (pieces >= 0).unsqueeze(-1).float()
        words = (self.pieces(pieces.clamp(min=0)) * is_real * self.piece_gains).sum(2)
        words = words * is_real.sum(2).clamp(min=1).rsqrt()
        positions = self.positions(torch.arange(pieces.shape[1], device=pieces.device))
        states = [self.dropout(self.norm(words + positions + self.flags(flags)))]
        padding = (1 - is_real[:, None, None, :, -1, 0]) * FORBIDDEN
        if torch.is_autocast_enabled(pieces.device.type):  # Or it would widen every attention score.
            padding = padding.to(torch.get_autocast_dtype(pieces.device.type))
        for layer in self.bert.layer:
            states.append(layer(states[-1], padding))
        return states


class BalancedLinear(nn.Linear):
    """Int8 gives a window's activations one scale, and a few of RoBERTa's are twenty times the rest.

    The gain moves part of their size into the weights (Xiao et al. 2023), which halves the error.
    """

    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__(in_features, out_features)
        self.input_gain = nn.Buffer(torch.ones(in_features))

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input * self.input_gain)


class FrozenEncoder(Encoder):
    """A hub encoder as published, so that a corpus is encoded once for all of training.

    A token's vector is some layers' outputs, standardized, and the token's flags.
    """

    linear = BalancedLinear

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.read_layers = config.read_layers
        self.mean = nn.Buffer(torch.zeros(config.vector_width - FLAG_WIDTH))
        self.spread = nn.Buffer(torch.ones(config.vector_width - FLAG_WIDTH))
        flag = torch.arange(N_FLAGS)
        marks = [*(flag % 4 == case for case in range(4)), *(flag & bit > 0 for bit in (4, 8, 16))]
        self.marks = nn.Buffer(LARGEST_VALUE * torch.stack(marks, 1))
        self.requires_grad_(False)

    def forward(self, pieces: Tensor, flags: Tensor) -> Tensor:
        states = self.states_by_layer(pieces, flags)
        read = (torch.cat([states[layer] for layer in self.read_layers], -1) - self.mean) / self.spread
        return torch.cat([read.clamp(-LARGEST_VALUE, LARGEST_VALUE), self.marks[flags]], -1)

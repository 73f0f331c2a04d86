import torch
from torch import Tensor, nn
from transformers import BertConfig
from transformers.models.bert.modeling_bert import BertEncoder

from booknlp_lite.nn.config import Config
from booknlp_lite.nn.decode import FORBIDDEN
from booknlp_lite.nn.passage import N_FLAGS


class Encoder(nn.Module):
    """BERT's layers over word pieces, positions and the flags of each token."""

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
        self.dropout = nn.Dropout(bert.hidden_dropout_prob)
        self.bert = BertEncoder(bert)
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            shape = (
                (config.attention_width, width) if name == "output.dense" else (width, config.attention_width)
            )
            for layer in self.bert.layer:
                layer.set_submodule(f"attention.{name}", nn.Linear(*shape))

    def forward(self, pieces: Tensor, flags: Tensor) -> Tensor:
        """
        pieces:  int   (n_windows, n_slots, pieces per slot), -1 at padding
        flags:   int   (n_windows, n_slots)
        returns: float (n_windows, n_slots, width)
        """
        is_real = (pieces >= 0).unsqueeze(-1).float()
        words = (self.pieces(pieces.clamp(min=0)) * is_real * self.piece_gains).sum(2)
        words = words * is_real.sum(2).clamp(min=1).rsqrt()
        positions = self.positions(torch.arange(pieces.shape[1], device=pieces.device))
        states = self.dropout(self.norm(words + positions + self.flags(flags)))
        padding = (1 - is_real[:, None, None, :, -1, 0]) * FORBIDDEN
        return self.bert(states, attention_mask=padding).last_hidden_state

"""A two-layer GRU over words, small enough to train on a laptop's processor."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, _DROPOUT = 160, 0.15
_STREAMS, _STEP_TOKENS = 32, 24
RATE, _DECAY, _WARM_UP = 6e-3, 0.1, 0.03
_COMMON_WORDS, _SAMPLED_WORDS = 512, 512
_TRAINED_TOKENS = 3_000  # To a stream. In full batches, a short text would be over in a few steps.
_SCORED_TOKENS = 2_000  # The least that a stream holds in scoring, where each starts without context.


class WordGRU(nn.Module):
    """A word's vector serves both to read it and to predict it, which halves what there is to learn."""

    def __init__(self, n_ids: int, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(n_ids, width) * 0.5 / math.sqrt(width))
        self.bias = nn.Parameter(torch.zeros(n_ids))
        self.layers = nn.ModuleList(nn.GRU(width, width) for _ in range(2))
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, width)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, ids: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """ids: (n_steps, n_streams). Returns (n_steps, n_streams, width), and the state to go on from."""
        hidden = self.dropout(self.norm(functional.embedding(ids, self.vectors)))
        states = []
        for depth, layer in enumerate(self.layers):
            found, last = layer(hidden, None if state is None else state[depth])
            hidden = hidden + found if depth else found
            states.append(last.detach())
        return self.output(self.dropout(hidden)), torch.stack(states)

    def logits(self, hidden: Tensor) -> Tensor:
        return functional.linear(hidden, self.vectors, self.bias)


def train(
    network: WordGRU, ids: np.ndarray, epochs: int, rate: float, advance: Callable[[int], None]
) -> None:
    """`advance` is told how many more tokens have been read."""
    n_streams = min(_STREAMS, len(ids) // _TRAINED_TOKENS + 1)
    length = (len(ids) - 1) // n_streams
    n_steps = epochs * math.ceil(length / _STEP_TOKENS)
    groups = [
        {"params": [weights], "weight_decay": _DECAY * (weights.ndim > 1)} for weights in network.parameters()
    ]
    optimizer = torch.optim.AdamW(groups, rate, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * n_steps), 1 - step / n_steps)
    )
    network.train()
    for _ in range(epochs):
        text, state = torch.from_numpy(ids).roll(int(torch.randint(len(ids), ()))), None
        read, wanted = (text[at : at + n_streams * length].view(n_streams, -1).T for at in (0, 1))
        for inputs, targets in zip(read.split(_STEP_TOKENS), wanted.split(_STEP_TOKENS), strict=True):
            with _fast_products():
                hidden, state = network(inputs, state)
                loss = _sampled_loss(network, hidden.flatten(0, 1), targets.flatten())
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            advance(inputs.numel())
    network.eval()


def _sampled_loss(network: WordGRU, hidden: Tensor, targets: Tensor) -> Tensor:
    """The softmax over the commonest words, this batch's, and a sample weighted to stand for the rest."""
    n_ids = len(network.bias)
    lots = torch.rand(n_ids)
    lots[:_COMMON_WORDS] = lots[targets] = -1
    n_sure = int((lots < 0).sum())
    # Most batches get the same number, since the matrix library compiles a kernel for each shape.
    columns = lots.argsort()[: max(_COMMON_WORDS + _SAMPLED_WORDS, n_sure + _SAMPLED_WORDS // 4)]
    bias = network.bias[columns]
    if len(columns) < n_ids:
        bias[n_sure:] += math.log((n_ids - n_sure) / (len(columns) - n_sure))
    places = torch.zeros(n_ids, dtype=torch.long).index_put((columns,), torch.arange(len(columns)))
    logits = functional.linear(hidden, functional.embedding(columns, network.vectors), bias)
    return functional.cross_entropy(logits, places[targets])


@torch.no_grad()
def chances(network: WordGRU, ids: np.ndarray) -> np.ndarray:
    """The probability of each id after those before it, by the whole softmax. The first follows id 0."""
    n_streams = min(_STREAMS, len(ids) // _SCORED_TOKENS + 1)
    text = torch.from_numpy(np.pad(ids, (1, -len(ids) % n_streams)))
    read, wanted = (part.view(n_streams, -1).T for part in (text[:-1], text[1:]))
    # Filled in place: small results kept between the large logits would stop their memory from being reused.
    found, state = torch.empty(read.shape), None
    for at in range(0, len(read), _STEP_TOKENS):
        step = slice(at, at + _STEP_TOKENS)
        with _fast_products():
            hidden, state = network(read[step], state)
            logits = network.logits(hidden)
        found[step] = logits.float().log_softmax(-1).gather(-1, wanted[step, :, None])[..., 0]
    return found.T.flatten()[: len(ids)].double().exp().numpy()


def _fast_products() -> torch.autocast:
    """bfloat16 is twice as fast where the processor has it, and crawls elsewhere."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())

"""The coreference head: a small transformer over a passage's mentions and quotes.

There is one node to every five tokens, so it can look across 2,000 tokens for a tenth of what the
encoder costs on 200. That reach is what turn-taking and far antecedents need.
"""

import torch
from torch import Tensor, nn

from booknlp_lite.nn.config import Config
from booknlp_lite.nn.decode import FORBIDDEN
from booknlp_lite.nn.modules.dropout import ChannelDropout
from booknlp_lite.nn.nodes import FORMS, GENDERS, Trait

N_RELATIONS, N_FINE_RELATIONS = 20, 10
N_HEADS = 4


def relations(traits: Tensor, dtype: torch.dtype, *, with_fine: bool) -> Tensor:
    """(batch, node, relation, other node): how each node stands to each other one."""

    def gap(trait: Trait, other: Trait | None = None) -> Tensor:
        return traits[:, :, None, trait] - traits[:, None, :, trait if other is None else other]

    order = torch.ones_like(traits[:, :, 0]).cumsum(1)
    back = order[:, :, None] - order[:, None, :]
    turn_gap = gap(Trait.TURN)
    distance, paragraphs, turns = back.abs(), gap(Trait.PARAGRAPH), turn_gap.abs()
    starts, ends = gap(Trait.START), gap(Trait.END)
    recent_turn = (turns / -8).exp()
    shares_name = gap(Trait.NAME_WORD, Trait.HEAD_WORD) == 0
    features = [
        back == 0,
        back > 0,
        back == 1,
        back == -1,
        (distance / -4).exp(),
        (distance / -16).exp(),
        (distance + 1).log() / 4,
        gap(Trait.SENTENCE) == 0,
        paragraphs == 0,
        paragraphs == 1,
        paragraphs == -1,
        paragraphs.abs() == 2,
        recent_turn,
        recent_turn * (1 - 2 * (turns - 2 * (turns / 2).floor())),  # Speakers alternate.
        (gap(Trait.QUOTE) == 0) & (traits[:, :, None, Trait.QUOTE] >= 0),
        (starts <= 0) & (ends >= 0),
        (starts >= 0) & (ends <= 0),
        gap(Trait.HEAD_WORD) == 0,
        gap(Trait.WORDING) == 0,
        (gap(Trait.NAME_WORD) == 0) | shares_name | shares_name.transpose(1, 2),
    ]
    if with_fine:  # Counting nodes misleads wherever a speech full of mentions comes between.
        narrated = ((traits[:, :, Trait.QUOTE] < 0) & (traits[:, :, Trait.KIND] == 2)).float().cumsum(1)
        narrated_between = (narrated[:, :, None] - narrated[:, None, :]).abs()
        tokens_between = gap(Trait.START, Trait.END)
        follows = (tokens_between >= 0) * (tokens_between.abs() / -3).exp()
        features += [follows, follows.transpose(1, 2), gap(Trait.SENTENCE) == 1]
        features += [(narrated_between / -scale).exp() for scale in (2, 8)]
        features += [turn_gap == n for n in range(-2, 3)]
    return torch.stack([feature.to(dtype) for feature in features], 2)


class PairScorer(nn.Module):
    """Scores for each pair of nodes: a product of the two, plus the first one's taste in relations."""

    def __init__(self, width: int, n_scores: int, inner: int, n_relations: int) -> None:
        super().__init__()
        self.shape = (n_scores, inner)
        self.query = nn.Linear(width, n_scores * inner)
        self.key = nn.Linear(width, n_scores * inner)
        self.taste = nn.Linear(width, n_scores * n_relations)

    def forward(self, states: Tensor, related: Tensor) -> Tensor:
        """Returns (batch, n_scores, node, other node)."""
        batch, n = states.shape[:2]
        query = self.query(states).reshape(batch, n, *self.shape).transpose(1, 2) * self.shape[1] ** -0.5
        key = self.key(states).reshape(batch, n, *self.shape).permute(0, 2, 3, 1)
        taste = self.taste(states).reshape(batch, n, self.shape[0], related.shape[2])
        return query @ key + (taste @ related).transpose(1, 2)


class LinkerLayer(nn.Module):
    def __init__(self, width: int, n_relations: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.attention = PairScorer(width, N_HEADS, width // N_HEADS, n_relations)
        self.value = nn.Linear(width, width)
        self.mix = nn.Linear(width, width)
        self.think = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.dropout = ChannelDropout(dropout)
        with torch.no_grad():  # Begin by attending to neighbours, which small corpora are slow to teach.
            self.attention.taste.bias.view(N_HEADS, -1)[:, 6] = torch.tensor([-2.0, -4.0, -6.0, -8.0])

    def forward(self, states: Tensor, related: Tensor, padding: Tensor) -> Tensor:
        normed = self.norm(states)
        weights = (self.attention(normed, related) + padding).softmax(-1)
        values = self.value(normed).reshape(*states.shape[:2], N_HEADS, -1).transpose(1, 2)
        states = states + self.dropout(self.mix((weights @ values).transpose(1, 2).flatten(2)))
        return states + self.dropout(self.think(states))


class Linker(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width, dropout = config.linker_width, config.bert["hidden_dropout_prob"]
        self.with_fine = config.has_fine_relations
        n_relations = N_RELATIONS + N_FINE_RELATIONS * self.with_fine
        self.narrow = nn.Linear(3 * config.vector_width, width)
        self.kinds = nn.Embedding.from_pretrained(torch.zeros(4, width), freeze=False)
        self.dropout = ChannelDropout(dropout)
        self.layers = nn.ModuleList(
            LinkerLayer(width, n_relations, dropout) for _ in range(config.linker_layers)
        )
        self.norm = nn.LayerNorm(width)
        self.pairs = PairScorer(width, 3, width // 2, n_relations)
        self.node = nn.Linear(width, len(FORMS) + len(GENDERS) + 1)

    def forward(self, vectors: Tensor, traits: Tensor) -> tuple[Tensor, ...]:
        """
        vectors: float (batch, n_nodes, 3 * width), each node's first, head and last token
        traits:  float (batch, n_nodes, len(Trait)), 0 at padding
        returns logits, the first three (batch, node, other node):
            pointer    a mention's antecedent, or a mention in narration of a quote's speaker; else itself
            same       whether the two are one entity
            addressee  whether the quote is spoken to the other
            form, gender, is_speech   (batch, n_nodes, ...)
        """
        kind = traits[:, :, Trait.KIND]
        narrowed = self.narrow(self.dropout(vectors))
        related = relations(traits, narrowed.dtype, with_fine=self.with_fine)
        states = narrowed + self.kinds(kind.long())
        padding = ((kind == 0) * FORBIDDEN).to(narrowed.dtype)[:, None, None, :]
        for layer in self.layers:
            states = layer(states, related, padding)
        states = self.norm(states)
        pointer, same, addressee = self.pairs(states, related).unbind(1)
        is_mention, is_narration = kind > 1, traits[:, :, Trait.QUOTE] < 0
        is_itself, is_earlier = related[:, :, 0] > 0, related[:, :, 1] > 0
        reachable = (is_mention[:, :, None] & is_earlier) | (~is_mention[:, :, None] & is_narration[:, None])
        pointer = pointer.masked_fill(~(is_itself | (reachable & is_mention[:, None])), FORBIDDEN)
        form, gender, is_speech = self.node(states).split([len(FORMS), len(GENDERS), 1], -1)
        return pointer, (same + same.transpose(1, 2)) / 2, addressee, form, gender, is_speech[..., 0]


class Committee(nn.Module):
    """Several linkers, answering as one."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.members = nn.ModuleList(Linker(config) for _ in range(config.n_linkers))

    def forward(self, vectors: Tensor, traits: Tensor) -> tuple[Tensor, ...]:
        answers = (member(vectors, traits) for member in self.members)
        return tuple(torch.stack(logits).mean(0) for logits in zip(*answers, strict=True))

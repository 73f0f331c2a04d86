"""The heads that label tokens: parts of speech, lemmas, the parse, supersenses, events and entities."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu
from torchcrf import CRF

from booknlp_lite.nn.config import N_ENTITY_LAYERS, Config, n_span_tags
from booknlp_lite.nn.decode import FORBIDDEN
from booknlp_lite.nn.modules.dropout import ChannelDropout


class Adapter(nn.Module):
    """Two BiLSTM layers that all the heads share. They do what fine-tuning does for a small encoder."""

    def __init__(self, width: int, inner: int, dropout: float) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, inner)
        self.norms = nn.ModuleList(nn.LayerNorm(inner) for _ in range(3))
        self.lstms = nn.ModuleList(
            nn.LSTM(inner, inner // 2, batch_first=True, bidirectional=True) for _ in range(2)
        )
        self.dropout = ChannelDropout(dropout)

    def forward(self, vectors: Tensor) -> Tensor:
        states = self.norms[0](gelu(self.narrow(self.dropout(vectors)))).float()
        with torch.autocast(states.device.type, enabled=False):
            for lstm, norm in zip(self.lstms, self.norms[1:], strict=True):
                states = norm(states + 2 * lstm(self.dropout(states))[0])
        return states


class LayeredEntities(nn.Module):
    """A layered BiLSTM-CRF after Ju, Miwa and Ananiadou (2018), tagging from the inside out.

    Each layer reads the states and tag beliefs of the one below, rather than its decoded spans,
    so that all layers run in one pass and are decoded together.
    """

    def __init__(self, width: int, inner: int, n_tags: int) -> None:
        super().__init__()
        layers = range(N_ENTITY_LAYERS)
        self.narrow = nn.Linear(width, inner)
        self.direct = nn.Linear(width, N_ENTITY_LAYERS * n_tags)
        self.lstms = nn.ModuleList(
            nn.LSTM(inner, inner // 2, batch_first=True, bidirectional=True) for _ in layers
        )
        self.emit = nn.ModuleList(nn.Linear(inner, n_tags) for _ in layers)
        self.feed = nn.ModuleList(nn.Linear(n_tags, inner) for _ in layers[1:])
        self.crf = CRF(n_tags, batch_first=True)

    def forward(self, vectors: Tensor) -> Tensor:
        states = self.narrow(vectors).float()
        emissions: list[Tensor] = []
        for layer, direct in enumerate(self.direct(vectors).chunk(N_ENTITY_LAYERS, -1)):
            if layer:
                states = states + self.feed[layer - 1](emissions[-1].softmax(-1))
            with torch.autocast(states.device.type, enabled=False):  # cuDNN's LSTM is no faster in halves.
                states = states + self.lstms[layer](states)[0]
            emissions.append(self.emit[layer](states) + direct)
        return torch.stack(emissions, 2)


class Parser(nn.Module):
    """Dozat and Manning's (2017) arc scorer, with a learned preference for each distance."""

    def __init__(self, width: int, inner: int, n_relations: int) -> None:
        super().__init__()
        self.roles = nn.Linear(width, 4 * inner)
        self.bilinear = nn.Linear(inner, inner)
        self.nearness = nn.Linear(inner, 5)
        self.relation = nn.Linear(3 * inner, n_relations)

    def forward(self, vectors: Tensor, sentences: Tensor, heads: Tensor | None) -> tuple[Tensor, Tensor]:
        dependent, head, labelled, labeller = gelu(self.roles(vectors)).chunk(4, -1)
        cell = torch.arange(sentences.shape[1], device=vectors.device)
        offset = (cell - cell[:, None]).float()
        distance = (offset.abs() + 1).log()
        shapes = torch.stack([offset == 0, offset == 1, offset == -1], 1).float()
        shapes = torch.cat([shapes, torch.stack([distance * (offset > 0), distance * (offset < 0)], 1)], 1)
        arcs = self.bilinear(dependent) @ head.transpose(1, 2) / head.shape[-1] ** 0.5
        arcs = arcs + (self.nearness(dependent).transpose(0, 1) @ shapes).transpose(0, 1)
        arcs = arcs.masked_fill(sentences[:, :, None] != sentences[:, None, :], FORBIDDEN)
        chosen = arcs.argmax(-1) if heads is None else heads
        labeller = labeller.gather(1, chosen[..., None].expand_as(labeller))
        return arcs, self.relation(torch.cat([labelled, labeller, labelled * labeller], -1))


class Tagger(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width, labels = config.adapter_width or config.vector_width, config.labels
        dropout = config.bert["hidden_dropout_prob"]
        self.adapter = Adapter(config.vector_width, width, dropout) if config.adapter_width else nn.Identity()
        self.dropout = ChannelDropout(dropout)
        self.upos = nn.Linear(width, len(labels.upos))
        self.xpos = nn.Linear(width, len(labels.xpos))
        self.lemma = nn.Linear(width, len(labels.lemma))
        self.supersense = nn.Linear(width, n_span_tags(labels.supersense))
        self.event = nn.Linear(width, 1)
        self.parser = Parser(width, config.parser_width, len(labels.relation))
        self.entities = LayeredEntities(width, config.entity_width, n_span_tags(labels.entity))

    def states(self, vectors: Tensor, sentences: Tensor) -> Tensor:
        """What every head reads.

        vectors:   float (n_rows, n_cells, width), anything at padding
        sentences: int   (n_rows, n_cells), -1 at padding
        """
        return self.dropout(self.adapter(vectors * (sentences >= 0)[..., None]))

    def forward(self, vectors: Tensor, sentences: Tensor) -> tuple[Tensor, ...]:
        """Each (n_rows, n_cells, ...), with the plain choices already made.

        Lemmas keep three choices, since one may not fit. Arcs score the head's cell, and a root's head is
        itself. Entities have scores for each layer and tag.
        """
        states = self.states(vectors, sentences)
        arcs, relation = self.parser(states, sentences, None)
        return (
            self.upos(states).argmax(-1),
            self.xpos(states).argmax(-1),
            self.lemma(states).topk(3)[1],
            self.supersense(states).argmax(-1),
            self.event(states)[..., 0],
            arcs,
            relation.topk(2)[1],
            self.entities(states),
        )

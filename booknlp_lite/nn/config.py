"""A network's shape and label sets, as stored in its folder's `model.json`."""

from dataclasses import dataclass, field
from typing import Any

N_ENTITY_LAYERS = 4  # Pronouns, then innermost phrases, then two levels of phrases around them.
FLAG_WIDTH = 7  # What a frozen encoder adds to a token's vector: four cases and three other flags.


@dataclass(frozen=True, kw_only=True)
class Labels:
    upos: list[str]
    xpos: list[str]
    lemma: list[str]  # Edit scripts; see `lemmas.py`.
    relation: list[str]
    supersense: list[str]  # Tagged as 0 for none, then a beginning and an inside tag for each.
    entity: list[str]  # Likewise. PER comes first.


@dataclass(frozen=True, kw_only=True)
class Config:
    name: str
    bert: dict[str, Any]  # Arguments of transformers' BertConfig.
    attention_width: int  # Less than the encoder's width where heads were pruned.
    pools_pieces: bool  # One encoder position per token, not per word piece: a ninth less work.
    window_slots: int
    entity_width: int
    parser_width: int
    linker_width: int
    linker_layers: int
    labels: Labels
    # With these, the encoder stays as the hub has it, and a token's vector joins these layers' outputs.
    read_layers: list[int] = field(default_factory=list)
    adapter_width: int = 0  # Of the BiLSTM between a frozen encoder and the tagger's heads.
    has_fine_relations: bool = False  # More ways for the linker's nodes to stand to each other.
    n_linkers: int = 1  # Their scores are averaged.

    @property
    def is_frozen(self) -> bool:
        return bool(self.read_layers)

    @property
    def vector_width(self) -> int:
        width: int = self.bert["hidden_size"]
        return width * len(self.read_layers) + FLAG_WIDTH if self.is_frozen else width

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Config":
        return cls(**{**values, "labels": Labels(**values["labels"])})


def n_span_tags(labels: list[str]) -> int:
    return 1 + 2 * len(labels)

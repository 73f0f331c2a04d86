"""A network's shape and label sets, as stored in its folder's `config.json`."""

from dataclasses import dataclass
from typing import Any

N_ENTITY_LAYERS = 4  # Pronouns, then innermost phrases, then two levels of phrases around them.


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

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Config":
        return cls(**{**values, "labels": Labels(**values["labels"])})


def n_span_tags(labels: list[str]) -> int:
    return 1 + 2 * len(labels)

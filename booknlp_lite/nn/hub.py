"""The hub encoders that the shipped models start from, at pinned revisions."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class HubEncoder:
    repository: str
    revision: str
    first_position: int


MINILM = HubEncoder(
    repository="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    first_position=0,
)
ROBERTA = HubEncoder(
    repository="FacebookAI/roberta-base",
    revision="e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    first_position=2,
)

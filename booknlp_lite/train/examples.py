"""Labelled passages, and the packs that hold them."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.passage import Passage

UNKNOWN = -1
LOGIT_STEPS = 8  # A teacher's logits are stored as int8, in eighths.


@dataclass(frozen=True, kw_only=True)
class Example:
    """A layer that is None, or an entry that is UNKNOWN, teaches nothing; it is never a negative example."""

    passage: Passage
    # One entry per token, as in `Tags`.
    upos: Ints | None = None
    xpos: Ints | None = None
    lemma: Ints | None = None
    supersense: Ints | None = None
    event: Floats | None = None
    head: Ints | None = None
    relation: Ints | None = None
    mentions: Ints | None = None  # (n_mentions, 3) start token, end token, type.
    has_every_mention: bool = False  # If so they teach the entity tagger, and `entity` has every link.
    # One entry for each mention, then one for each of the passage's quotes.
    entity: Ints | None = None  # For a quote, its speaker.
    addressees: Ints | None = None  # (n, 4) entities, padded with UNKNOWN.
    form: Floats | None = None  # (n, 3) probabilities, all 0 if unknown.
    gender: Floats | None = None  # Likewise.
    is_speech: Floats | None = None
    teacher_links: Ints | None = None  # (3, n, n) pointer, same and addressee logits, in the nodes' order.


_ARRAYS = [field.name for field in fields(Example) if field.name != "passage"]
_SCHEMA = pa.schema(
    [("forms", pa.string()), *((name, pa.binary()) for name in ("flags", "quotes", *_ARRAYS))]
)


def write_pack(path: Path, examples: Iterable[Example]) -> None:
    """An Arrow file that appears only when it is whole."""
    partial = path.with_suffix(".partial")
    rows = map(_row, examples)
    with pa.ipc.new_file(str(partial), _SCHEMA) as writer:
        while batch := list(islice(rows, 64)):
            writer.write(pa.RecordBatch.from_pylist(batch, _SCHEMA))
    partial.replace(path)


class Pack(Sequence[Example]):
    """Examples mapped from disk, so that loader processes share one copy."""

    def __init__(self, *paths: Path) -> None:
        self._table = pa.concat_tables(
            pa.ipc.open_file(pa.memory_map(str(path))).read_all() for path in paths
        )

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, index: Any) -> Any:
        row = {name: self._table[name][index].as_py() for name in self._table.column_names}
        forms = row.pop("forms").split(" ")
        arrays = {name: np.load(io.BytesIO(data)) for name, data in row.items() if data is not None}
        arrays["has_every_mention"] = bool(arrays["has_every_mention"])
        return Example(passage=Passage(forms, arrays.pop("flags"), arrays.pop("quotes")), **arrays)


def _row(example: Example) -> dict[str, Any]:
    arrays = {"flags": example.passage.flags, "quotes": example.passage.quotes}
    arrays |= {name: getattr(example, name) for name in _ARRAYS}
    row: dict[str, Any] = {"forms": " ".join(example.passage.forms)}
    for name, array in arrays.items():
        if array is not None:
            np.save(buffer := io.BytesIO(), array)
            row[name] = buffer.getvalue()
    return row

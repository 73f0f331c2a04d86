"""Labelled passages, and the packs that hold them."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.passage import Passage, lines_of

UNKNOWN = -1
OUTSIDER = -2  # As an entity: none of the labelled ones, though its own links are unknown.
LOGIT_STEPS = 8  # A teacher's logits are stored as int8, in eighths.
VECTOR_STEPS = 25  # Likewise a frozen encoder's vectors, which lie within 5 of zero.
_BY_TOKEN = ("vectors", "upos", "xpos", "lemma", "supersense", "event", "head", "relation")
_BY_NODE = ("entity", "addressees", "form", "gender", "is_speech")


@dataclass(frozen=True, kw_only=True)
class Example:
    """A layer that is None, or an entry that is UNKNOWN, teaches nothing; it is never a negative example."""

    passage: Passage
    vectors: Ints | None = None  # (n_tokens, width) from `stored_vectors`, if the encoder is frozen.
    # One entry per token, as in `Tags`.
    upos: Ints | None = None
    xpos: Ints | None = None
    lemma: Ints | None = None
    supersense: Ints | None = None
    event: Floats | None = None
    head: Ints | None = None
    relation: Ints | None = None
    mentions: Ints | None = None  # (n_mentions, 3) start token, end token, type.
    has_every_mention: bool = False  # If so they teach the entity tagger, and `entity` has every link...
    lacks_links: bool = False  # ...unless this.
    # One entry for each mention, then one for each of the passage's quotes.
    entity: Ints | None = None  # For a quote, its speaker.
    addressees: Ints | None = None  # (n, 4) entities, padded with UNKNOWN.
    form: Floats | None = None  # (n, 3) probabilities, all 0 if unknown.
    gender: Floats | None = None  # Likewise.
    is_speech: Floats | None = None
    teacher_links: Ints | None = None  # (3, n, n) pointer, same and addressee logits, in the nodes' order.


def part_of(example: Example, start: int, end: int) -> Example:
    """A run of its sentences."""
    layers = {name: v[start:end] for name in _BY_TOKEN if (v := getattr(example, name)) is not None}
    if (head := layers.get("head")) is not None:
        layers["head"] = np.where((head >= start) & (head < end), head - start, UNKNOWN)
    if (mentions := example.mentions) is not None:
        inside, opens = (mentions[:, 0] >= start) & (mentions[:, 1] <= end), example.passage.quotes[:, 0]
        nodes = np.append(inside, (opens >= start) & (opens < end))
        layers["mentions"] = mentions[inside] - (start, start, 0)
        layers |= {name: v[nodes] for name in _BY_NODE if (v := getattr(example, name)) is not None}
    return replace(example, passage=example.passage.part(start, end), teacher_links=None, **layers)


def short_parts(example: Example, n_tokens: int) -> Iterator[Example]:
    """Whole sentences, without their links. Many short parts make a more varied batch than one long one."""
    edges = np.flatnonzero(lines_of(example.passage, n_tokens)[1] == 0).tolist()
    for start, end in pairwise([*edges, len(example.passage)]):
        yield replace(part_of(example, start, end), entity=None)


def stored_vectors(vectors: Floats) -> Ints:
    return (vectors * VECTOR_STEPS).round().clip(-127, 127).astype(np.int8)


def restored_vectors(stored: Ints) -> Floats:
    return stored.astype(np.float32) / VECTOR_STEPS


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
        arrays = {name: array if array.ndim else bool(array) for name, array in arrays.items()}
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

"""Examples from corpora with different layers, stacked so that one pass trains every head."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from booknlp_lite.book.text import Ints
from booknlp_lite.nn.config import N_ENTITY_LAYERS, Config
from booknlp_lite.nn.learning.examples import UNKNOWN, Example
from booknlp_lite.nn.nodes import PRON, nodes_of
from booknlp_lite.nn.passage import ROW_TOKENS, PieceCutter, Rows, rows_of

Batch = dict[str, Tensor]
TOKEN_LAYERS = ("upos", "xpos", "lemma", "supersense", "event", "relation")
_NODE_LAYERS = {  # Each one's shape for a node, and its value when unlabelled.
    "entity": ((), UNKNOWN),
    "addressees": ((4,), UNKNOWN),
    "form": ((3,), 0.0),
    "gender": ((3,), 0.0),
    "is_speech": ((), float(UNKNOWN)),
}


class Batches:
    """Step `n` always gives the same batch, so a resumed run goes on where it stopped."""

    def __init__(
        self, config: Config, tokenizer_json: str, mix: Sequence[tuple[Sequence[Example], float]], seed: int
    ) -> None:
        """`mix` pairs each corpus with how many of its examples a batch holds on average."""
        self._config, self._mix, self._seed = config, mix, seed
        self._cutter = PieceCutter(tokenizer_json, pools_pieces=config.pools_pieces)

    def _examples(self, step: int) -> Iterator[Example]:
        for corpus, (examples, rate) in enumerate(self._mix):
            for draw in range(int(step * rate), int((step + 1) * rate)):
                epoch, position = divmod(draw, len(examples))
                order = np.random.default_rng([self._seed, corpus, epoch]).permutation(len(examples))
                yield examples[int(order[position])]

    def _inputs(
        self, example: Example, random: np.random.Generator
    ) -> tuple[dict[str, NDArray[Any]], Ints, int]:
        """The encoder's input or its stored output; each token's slot in that output; the number of slots."""
        n_tokens, n_slots = len(example.passage), self._config.window_slots
        if example.vectors is not None:
            return {"vectors": example.vectors}, np.arange(n_tokens), n_tokens
        first_slots = int(random.integers(n_slots // 3, n_slots - 1)) if n_tokens > n_slots else None
        windows = self._cutter.windows(example.passage, n_slots, first_slots)
        return {"pieces": windows.pieces, "flags": windows.flags}, windows.token_slots, windows.flags.size

    def __getitem__(self, step: int) -> Batch:
        random = np.random.default_rng([self._seed, step])
        joined: dict[str, list[NDArray[Any]]] = defaultdict(list)
        padded: dict[str, list[NDArray[Any]]] = defaultdict(list)
        slots_before = 0
        for example in self._examples(step):
            arrays, token_slots, n_slots = self._inputs(example, random)
            slots = token_slots + slots_before
            slots_before += n_slots
            rows = rows_of(example.passage)
            arrays["row_slots"] = slots[rows.tokens]
            for name, array in (arrays | _row_labels(example, rows)).items():
                joined[name].append(array)
            for name, array in _node_labels(example, slots).items():
                padded[name].append(array)
        batch = {name: np.concatenate(arrays) for name, arrays in joined.items()}
        batch |= {name: _stack(arrays, _NODE_LAYERS.get(name, ((), 0))[1]) for name, arrays in padded.items()}
        return {name: torch.from_numpy(array) for name, array in batch.items()}


def _row_labels(example: Example, rows: Rows) -> dict[str, NDArray[Any]]:
    n = len(example.passage)
    unknown = np.full(n, UNKNOWN)
    labels = {name: unknown if (v := getattr(example, name)) is None else v for name in TOKEN_LAYERS}
    labels["head"] = unknown
    if example.head is not None:
        sentence_id, row = example.passage.sentence_id, rows.token_cells // ROW_TOKENS
        reachable = (
            (example.head >= 0) & (sentence_id[example.head] == sentence_id) & (row[example.head] == row)
        )
        labels["head"] = np.where(reachable, rows.token_cells[example.head] % ROW_TOKENS, UNKNOWN)
        labels["relation"] = np.where(reachable, labels["relation"], UNKNOWN)
    labels["entity_tags"] = entity_tags(example)
    cells = {}
    for name, values in labels.items():
        cells[name] = values[rows.tokens].astype(np.float32 if name == "event" else np.int64)
        cells[name][rows.sentences < 0] = UNKNOWN
    return cells | {"sentences": rows.sentences}


def entity_tags(example: Example) -> Ints:
    """(n_tokens, n_layers). A phrase lies one layer above the highest phrase in it."""
    tags = np.zeros((len(example.passage), N_ENTITY_LAYERS), int)
    if not example.has_every_mention or example.mentions is None:
        return tags + UNKNOWN
    mentions = example.mentions
    for row in np.argsort(mentions[:, 1] - mentions[:, 0], kind="stable").tolist():
        start, end, kind = mentions[row].tolist()
        is_pronoun = end - start == 1 and example.form is not None and example.form[row, PRON] > 0.5
        layer = 0 if is_pronoun else 1 + int(np.flatnonzero(tags[start:end].any(0)).max(initial=0))
        if layer < N_ENTITY_LAYERS:
            tags[start:end, layer] = 2 + 2 * kind
            tags[start, layer] = 1 + 2 * kind
    return tags


def _node_labels(example: Example, slots: Ints) -> dict[str, NDArray[Any]]:
    has_links = example.entity is not None or example.teacher_links is not None
    if example.mentions is None or not len(example.mentions) or not has_links:
        return {}
    nodes = nodes_of(example.passage, example.mentions)
    n = len(nodes.source)
    labels = {"node_slots": slots[nodes.tokens], "traits": nodes.traits}
    for name, (shape, unknown) in _NODE_LAYERS.items():
        values = getattr(example, name)
        values = np.full((n, *shape), unknown) if values is None else values[nodes.source]
        labels[name] = values.astype(np.float32 if isinstance(unknown, float) else np.int64)
    links = example.teacher_links
    return labels | {
        "has_every_link": np.array([example.has_every_mention and not example.lacks_links]),
        "has_teacher": np.array([links is not None]),
        "teacher_links": np.zeros((3, 1, 1), np.int8) if links is None else links,
    }


def _stack(arrays: list[NDArray[Any]], padding: float) -> NDArray[Any]:
    stacked = np.full((len(arrays), *np.max([a.shape for a in arrays], 0)), padding, arrays[0].dtype)
    for target, array in zip(stacked, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return stacked

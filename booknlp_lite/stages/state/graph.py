"""A book's mentions and quotes, with the linker's scores between neighbours."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.decode import sigmoid, softmax
from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.nn.predictor import Links

REACH = 96  # Nodes either side whose pair scores are kept: about 500 tokens.
N_POINTERS = 4


@dataclass(frozen=True, kw_only=True)
class Graph:
    """One entry per node, in reading order, outer before inner."""

    start_token: Ints
    end_token: Ints
    kind: Ints  # An entity type, or QUOTE.
    form: Ints
    gender: Floats  # (n, 3) probabilities of she, he and they.
    is_speech: Floats
    pointer_offset: Ints  # (n, N_POINTERS) from the node to its likeliest antecedents or tags; 0 for none.
    pointer: Floats  # Their probabilities.
    # Probabilities in steps of 1 to 255, with 0 for a pair that was not scored.
    same: Ints  # (n, REACH); column d is about the node REACH - d places earlier.
    addressee: Ints  # (n_quotes, 2 * REACH + 1), centred on the quote.

    def __len__(self) -> int:
        return len(self.kind)

    @cached_property
    def pointer_node(self) -> Ints:
        return np.maximum(np.arange(len(self))[:, None] + self.pointer_offset, 0)

    def rebuilt(self, spans: Ints, source: Ints, new_node: Ints) -> "Graph":
        """With other nodes: `spans` is (n, 3), start, end and kind. The quotes must stay.

        Each has the links of its `source`, or with -1 none. `new_node` says where each old node went.
        """
        nodes, is_old = np.arange(len(spans)), source >= 0

        def taken(values: Any, for_new: Any) -> Any:
            return np.concatenate([values, np.full((1, *values.shape[1:]), for_new, values.dtype)])[source]

        target = np.append(new_node, 0)[taken(self.pointer_node, -1)]
        offset = np.where(taken(self.pointer_offset, 0) != 0, target - nodes[:, None], 0)
        same, addressee = taken(self.same, 0), self.addressee.copy()
        quotes, padded = np.flatnonzero(spans[:, 2] == QUOTE), np.pad(source, REACH, constant_values=-1)
        n_changes = np.cumsum(np.pad(~is_old | (np.diff(source, prepend=-1) != 1), (REACH + 1, REACH)))
        for band, rows, after in ((same, nodes, -1), (addressee, quotes, REACH)):
            changed = np.flatnonzero(n_changes[rows + 2 * REACH + 1] > n_changes[rows])
            for part in np.array_split(changed, len(changed) // 4096 + 1):  # Bounds the memory.
                others = padded[rows[part, None] + np.arange(REACH + after + 1)]
                column = others - source[rows[part], None] + REACH
                is_scored = (others >= 0) & (column >= 0) & (column <= REACH + after)
                band[part] = np.take_along_axis(band[part], column * is_scored, 1) * is_scored
        return Graph(
            **dict(zip(("start_token", "end_token", "kind"), spans.T.astype(np.int32), strict=True)),
            form=taken(self.form, 0),
            gender=taken(self.gender, [0.5, 0.5, 0]),
            is_speech=taken(self.is_speech, 0),
            pointer_offset=offset.astype(np.int32),
            pointer=taken(self.pointer, np.eye(N_POINTERS)[0]),
            same=same,
            addressee=addressee,
        )

    @staticmethod
    def joined(parts: list["Graph"]) -> "Graph":
        parts = parts or [Graph.empty()]
        return Graph(
            **{f.name: np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Graph)}
        )

    @staticmethod
    def empty() -> "Graph":
        none = np.zeros(0, np.int32)
        return Graph(
            start_token=none,
            end_token=none,
            kind=none,
            form=none,
            gender=np.zeros((0, 3), np.float32),
            is_speech=np.zeros(0, np.float32),
            pointer_offset=np.zeros((0, N_POINTERS), np.int32),
            pointer=np.zeros((0, N_POINTERS), np.float32),
            same=np.zeros((0, REACH), np.uint8),
            addressee=np.zeros((0, 2 * REACH + 1), np.uint8),
        )


def graph_of(links: Links, spans: Ints, first_new: int) -> Graph:
    """The nodes from `first_new` on. `spans` is (n_nodes, 3): start and end in the book, and kind."""
    n = len(spans)
    if first_new == n:
        return Graph.empty()
    new = np.arange(first_new, n)
    pointer = np.pad(softmax(links.pointer[new]), ((0, 0), (0, N_POINTERS)))
    best = np.argpartition(-pointer, N_POINTERS, axis=1)[:, :N_POINTERS]
    best = np.take_along_axis(best, np.argsort(-np.take_along_axis(pointer, best, 1), axis=1), 1)
    probability = np.take_along_axis(pointer, best, 1)

    def band(logits: Floats, rows: Ints, offsets: Ints) -> Ints:
        columns = rows[:, None] + offsets
        steps = 1.5 + 254 * sigmoid(logits[rows[:, None], columns.clip(0, n - 1)])
        return (steps * ((columns >= 0) & (columns < n))).astype(np.uint8)

    return Graph(
        start_token=spans[new, 0].astype(np.int32),
        end_token=spans[new, 1].astype(np.int32),
        kind=spans[new, 2].astype(np.int32),
        form=links.form[new].argmax(1).astype(np.int32),
        gender=softmax(links.gender[new]),
        is_speech=sigmoid(links.is_speech[new]),
        pointer_offset=np.where(probability > 0, best - new[:, None], 0).astype(np.int32),
        pointer=probability,
        same=band(links.same, new, np.arange(-REACH, 0)),
        addressee=band(links.addressee, new[spans[new, 2] == QUOTE], np.arange(-REACH, REACH + 1)),
    )


def probability_of(steps: Ints) -> Floats:
    return (steps - (steps > 0)) / np.float32(254)

"""Candidates for a node, and the evidence for each that is the same whatever is being asked."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import as_strided

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.graph import REACH, probability_of
from booknlp_lite.stages.state.pairs import pair_keys
from booknlp_lite.stages.state.ranker import Features, prefixed

_BLOCK = 160  # Nodes scored together.
_SCENE = 400  # Nodes either side from which a block draws its candidates.
_SOURCES = ("anchors", "narrated_mentions", "spoken_mentions", "quotes")
_N_SOURCES = len(_SOURCES)
_ORDER = np.arange(_BLOCK + 2 * REACH)
_GAP = np.abs(_ORDER[REACH:-REACH, None] - _ORDER)
_NEARNESS = (((_GAP > 0) & (_GAP <= REACH)) / (1 + _GAP / 12) ** 1.5).astype(np.float32)


class Occurrences:
    """Where in the book each character's nodes of some kind stand."""

    def __init__(self, nodes: Ints, characters: Ints) -> None:
        known = characters >= 0
        self._keys = np.concatenate(
            [[-1 << 40], np.sort(pair_keys(characters[known], nodes[known])), [1 << 62]]
        )

    def gaps(self, rows: Ints, candidates: Ints) -> dict[str, Floats]:
        """The log of the nodes back to each candidate's last occurrence, and on to its next."""
        at = pair_keys(candidates, rows[:, None])
        last = self._places(at, 0)[0] - 1
        following = last + 1 + (self._keys[last + 1] == at)
        gaps = {"gap_before": at - self._keys[last], "gap_after": self._keys[following] - at}
        return {name: np.log(np.minimum(gap, 3000, dtype=np.float32)) for name, gap in gaps.items()}

    def count(self, rows: Ints, candidates: Ints, before: int, after: int) -> Floats:
        first, end = self._places(pair_keys(candidates, rows[:, None]), -before, after)
        return np.log1p(end - first, dtype=np.float32)

    def _places(self, at: Ints, *offsets: int) -> list[Ints]:
        """Where keys would stand, for each offset. Searching for them in order is five times as quick."""
        order = at.argsort(None)
        in_order, places = at.take(order), np.empty((len(offsets), at.size), np.intp)
        for own, offset in zip(places, offsets, strict=True):
            own[order] = self._keys.searchsorted(in_order + offset)
        return list(places.reshape(len(offsets), *at.shape))

    def last_node(self, rows: Ints, characters: Ints) -> Ints:
        """The nearest occurrence before each row, else the first after it, else -1."""
        at = pair_keys(characters, rows)
        place = np.searchsorted(self._keys, at)
        found = np.where(self._keys[place - 1] >> 32 == characters, self._keys[place - 1], self._keys[place])
        return np.where((found >> 32 == characters) & (characters >= 0), found & 0xFFFFFFFF, -1)


class Evidence:
    """A view of the book's present beliefs."""

    def __init__(self, book: Analysis) -> None:
        self.book, self.discourse, self.graph = book, book.discourse, book.discourse.graph
        is_anchor = book.is_naming
        self.anchors = np.flatnonzero(is_anchor)
        in_speech = self.discourse.quote >= 0
        self._source = np.select([self.graph.kind == QUOTE, is_anchor, in_speech], [3, 0, 2], 1)
        self._anchored = Occurrences(self.anchors, book.anchor[self.anchors])
        narrated = self.anchors[~in_speech[self.anchors]]
        self._narrated = Occurrences(narrated, book.anchor[narrated])
        self._pointer_node = self.graph.pointer_node

    @cached_property
    def _profiles(self) -> dict[str, Floats]:
        """What is true of each character throughout the book, and last of nobody."""
        book, bearer = self.book, self.book.anchor[self.anchors]
        n_anchors, speakers = book.count(bearer), book.who.best[self.discourse.quotes]
        narrates = book.count(bearer[self.discourse.is_pronoun("i")[self.anchors]]) > 0
        columns = {
            "fame": np.log((n_anchors + 1) / (len(bearer) + 20)),
            "talkativeness": np.log((book.count(speakers) + 0.5) / (len(speakers) + 20)),
            "anchors": np.log1p(n_anchors).clip(max=3),
            "narrated_share": (book.count(bearer[self.discourse.quote[self.anchors] < 0]) + 0.5)
            / (n_anchors + 1),
            "is_named": np.maximum(book.of_cast("is_named")[:-1], narrates),
            "narrates": narrates,
        }
        return {name: np.append(column, 0).astype(np.float32) for name, column in columns.items()}

    def gather(self, rows: Ints, n_candidates: int, favoured: Ints) -> tuple[Ints, Features]:
        """The likeliest characters for some nodes, in order, and features of each.

        `favoured` is (n_rows, any): characters that are candidates whatever the links say.
        """
        candidates = np.empty((len(rows), n_candidates), np.int32)
        mass, support = np.empty((2, _N_SOURCES, len(rows), n_candidates), np.float32)
        favoured = np.column_stack([self.book.who.best[self._pointer_node[rows, :2]], favoured])
        edges = np.flatnonzero(np.diff(rows // _BLOCK, prepend=-1, append=-1)).tolist()
        for part in map(slice, edges, edges[1:]):
            candidates[part], mass[:, part], support[:, part] = self._block(
                rows[part], n_candidates, favoured[part]
            )
        graph, who = self.graph, self.book.who
        outward = graph.pointer[rows] * (graph.pointer_offset[rows] != 0)
        targets = zip(self._pointer_node[rows].T, outward.T, strict=True)
        pointed = [who.of(nodes, candidates) * weight[:, None] for nodes, weight in targets]
        is_she, gender = self.book.of_cast("is_she", 0.5)[candidates], graph.gender[rows]
        features: Features = {}
        for source, own_mass, own_support in zip(_SOURCES, mass, support, strict=True):
            features[f"{source}.same"] = own_mass / (own_support + 0.02)
            features[f"{source}.linked"] = np.log(own_mass + 0.003)
            features[f"{source}.near"] = np.log(own_support + 0.01)
        return candidates, features | {
            "linked.share": mass.sum(0) / (mass.sum((0, 2))[:, None] + 0.02),
            "pointed": sum(pointed),
            "pointed.log": np.log(sum(pointed) + 0.01),
            "pointed.at_an_anchor": pointed[0] * (self.book.anchor[self._pointer_node[rows, :1]] >= 0),
            "pointer.to_itself": (graph.pointer[rows] * (graph.pointer_offset[rows] == 0)).sum(1),
            "pointer.strongest": graph.pointer[rows, 0],
            "gender.agrees": np.log(gender[:, :1] * is_she + gender[:, 1:2] * (1 - is_she) + 0.02),
            "gender.plural": gender[:, 2],
            **{f"character.{name}": column[candidates] for name, column in self._profiles.items()},
            **prefixed("named", self._anchored.gaps(rows, candidates)),
            **prefixed("named_in_narration", self._narrated.gaps(rows, candidates)),
            "named_in_narration.count": self._narrated.count(rows, candidates, 200, 100),
        }

    def _block(self, rows: Ints, n_candidates: int, favoured: Ints) -> tuple[Ints, Floats, Floats]:
        """How strongly the linker ties each row to each character's nodes nearby, and how many those are."""
        who, n = self.book.who, len(self.graph)
        first = int(rows[0]) // _BLOCK * _BLOCK
        scene = who.best[max(0, first - _SCENE) : first + _BLOCK + _SCENE]
        local, n_seen = np.unique(np.concatenate([[-1], scene, favoured.ravel()]), return_counts=True)
        around = np.arange(max(0, first - REACH), min(n, first + _BLOCK + REACH))
        column = np.searchsorted(local, who.character[around]).clip(max=len(local) - 1)
        beliefs = np.zeros((len(_ORDER), _N_SOURCES, len(local)), np.float32)
        place = around - first + REACH
        for rank in reversed(range(column.shape[1])):
            is_local = local[column[:, rank]] == who.character[around, rank]
            beliefs[place, self._source[around], column[:, rank] * is_local] = (
                who.weight[around, rank] * is_local
            )

        # Skewing the rows of the band lays them out as the lower half of a square.
        square = np.zeros((len(_ORDER), len(_ORDER) + REACH), np.uint8)
        skewed = as_strided(square, (len(_ORDER), REACH), (square.strides[0] + 1, 1))
        skewed[place[0] : place[-1] + 1] = self.graph.same[around[0] : around[-1] + 1]
        lower, at = square[:, REACH:], rows - first + REACH
        steps = lower[at] | lower[:, at].T
        nearness = _NEARNESS[at - REACH] * (steps > 0)
        weights = np.concatenate([nearness * probability_of(steps), nearness])
        mass, support = (weights @ beliefs.reshape(len(_ORDER), -1)).reshape(2, len(rows), _N_SOURCES, -1)

        promise = mass.sum(1) + 0.02 * support.sum(1) + 1e-3 * np.log(n_seen)
        promise[np.arange(len(rows))[:, None], np.searchsorted(local, favoured)] += 1
        promise[:, 0] = -1
        chosen = np.argsort(-promise, axis=1, kind="stable")[:, :n_candidates]
        chosen = np.pad(chosen, ((0, 0), (0, n_candidates - chosen.shape[1])))
        row = np.arange(len(rows))[:, None]
        return (
            local[chosen],
            np.moveaxis(mass[row, :, chosen], -1, 0),
            np.moveaxis(support[row, :, chosen], -1, 0),
        )

    def by_turn(self, beliefs: Beliefs, nodes: Ints, *, mean: bool = False) -> Beliefs:
        turn, n = self.discourse.turn[nodes], self.discourse.n_turns
        return beliefs.pooled(nodes, turn, n, 1 / np.bincount(turn)[turn] if mean else 1.0)

    def turn_after(self, turn: Ints, offset: int) -> Ints:
        return np.where(
            (turn >= 0) & (turn + offset >= 0) & (turn + offset < self.discourse.n_turns), turn + offset, -1
        )

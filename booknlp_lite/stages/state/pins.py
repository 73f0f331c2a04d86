"""What a reader has fixed. No ranker may change it, and every ranker sees it."""

from dataclasses import dataclass, field, fields, replace

import numpy as np

from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.stages.state.beliefs import WIDTH, Beliefs


def _none() -> Ints:
    return np.zeros((0, 2), int)


@dataclass(frozen=True, kw_only=True)
class Pins:
    """Each is (n, 2): a node, and a character or -1 for nobody."""

    who: Ints = field(default_factory=_none)
    not_who: Ints = field(default_factory=_none)
    addressees: Ints = field(default_factory=_none)  # A quote may have several.
    tellers: Ints = field(default_factory=_none)  # With paragraphs of tales for nodes, as in `not_tellers`.
    not_tellers: Ints = field(default_factory=_none)
    narrators: Ints = field(default_factory=_none)  # In order: an "I", and who narrates from there on.
    likely: Ints = field(default_factory=_none)  # A shared name's bearers, and what follows from corrections.
    chances: Floats = field(default_factory=lambda: np.zeros(0))  # The chance of each of those.

    @property
    def characters(self) -> set[int]:
        return set(np.vstack([self.who, self.addressees, self.tellers])[:, 1].tolist())

    def is_corrected(self, nodes: Ints) -> Bools:
        return np.isin(nodes, np.vstack([self.who, self.not_who, self.addressees])[:, 0])

    def is_told_anew(self, paragraphs: Ints) -> Bools:
        return np.isin(paragraphs, np.vstack([self.tellers, self.not_tellers])[:, 0])

    def renumbered(self, new_id: Ints) -> "Pins":
        """`new_id` ends in an entry of -1."""
        pairs = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "chances"}
        return replace(
            self, **{name: np.column_stack([p[:, 0], new_id[p[:, 1]]]) for name, p in pairs.items()}
        )


def pinned(beliefs: Beliefs, pins: Ints, weights: Floats | float = 1.0) -> Beliefs:
    """With each of these rows given to its character, or its several."""
    if not len(pins):
        return beliefs
    rows, row = np.unique(pins[:, 0], return_inverse=True)
    own = Beliefs.summed(len(rows), row, pins[:, 1], np.ones(len(pins)) * weights)
    return beliefs.with_rows(rows, own.character[:-1], own.weight[:-1].clip(max=1))


def ruled_out(beliefs: Beliefs, pins: Ints) -> Beliefs:
    """The other candidates share what the one ruled out had, as does the chance that it is none of them."""
    if not len(pins):
        return beliefs
    rows, row = np.unique(pins[:, 0], return_inverse=True)
    is_out = np.zeros((len(rows), WIDTH), bool)
    np.logical_or.at(is_out, row, beliefs.character[pins[:, 0]] == pins[:, 1:])
    weight = beliefs.weight[rows]
    left = np.maximum(1 - (weight * is_out).sum(1), (weight * ~is_out).sum(1)).clip(min=1e-3)
    return beliefs.with_rows(rows, beliefs.character[rows], weight * ~is_out / left[:, None])

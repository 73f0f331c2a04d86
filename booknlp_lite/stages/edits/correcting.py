"""The stages that apply corrections."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from booknlp_lite.book.text import Bools, Ints
from booknlp_lite.stages.edits.following import Followers, Neighbours
from booknlp_lite.stages.edits.narrating import HoldNarrators
from booknlp_lite.stages.edits.pinning import with_pins
from booknlp_lite.stages.ranking import RankingStage
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.graph import N_POINTERS, REACH
from booknlp_lite.stages.state.pins import Pins


class CorrectNarration(BookStage):
    """Who narrates, or tells a tale, bears on the cast itself. So it is fixed before anything is resolved."""

    requires = frozenset({Layer.CAST})

    def run(self, book: Analysis) -> Analysis:
        book = with_pins(book, of_narration=True)
        return HoldNarrators().run(book) if len(book.pins.narrators) else book


@dataclass(frozen=True)
class CorrectAnswers(BookStage):
    """It starts from the answers that the reader saw, and changes none that is far from a correction."""

    requires = frozenset({Layer.CAST})
    again: Sequence[RankingStage] = ()  # They are asked once more about what is near.

    def run(self, book: Analysis) -> Analysis:
        book = with_pins(book, of_narration=False)
        is_corrected = book.pins.is_corrected(np.arange(len(book.anchor)))
        if not is_corrected.any():
            return book
        followers = Neighbours(book).followers()
        book = replace(book, pins=_with_followers(book.pins, followers))
        book = _relinked(book, np.vstack([book.pins.who, np.column_stack(followers[:2])])).pinned()
        for stage in self.again:
            book = stage.run(book, _near(is_corrected))
        return book


def _near(is_corrected: Bools) -> Bools:
    return np.convolve(is_corrected, np.ones(2 * REACH + 1))[REACH:-REACH] > 0


def _with_followers(pins: Pins, followers: Followers) -> Pins:
    kept = ~np.isin(pins.likely[:, 0], followers.nodes)
    return replace(
        pins,
        likely=np.vstack([pins.likely[kept], np.column_stack(followers[:2])]),
        chances=np.append(pins.chances[kept], followers.chances),
    )


def _relinked(book: Analysis, pins: Ints) -> Analysis:
    """Each of these nodes points at its character's last anchor, so that paths through it lead there."""
    graph = book.discourse.graph
    offset, pointer = graph.pointer_offset.copy(), graph.pointer.copy()
    offset[pins[:, 0]], pointer[pins[:, 0]] = 0, np.eye(N_POINTERS)[0]
    for who in np.unique(pins[pins[:, 1] >= 0, 1]).tolist():
        if len(anchors := np.flatnonzero(book.anchor == who)):
            nodes = pins[pins[:, 1] == who, 0]
            offset[nodes, 0] = anchors[(np.searchsorted(anchors, nodes) - 1).clip(min=0)] - nodes
    graph = replace(graph, pointer_offset=offset, pointer=pointer)
    return replace(book, discourse=replace(book.discourse, graph=graph))

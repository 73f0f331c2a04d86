"""What a reader has said of who tells a tale."""

import numpy as np

from booknlp_lite.book.text import Ints
from booknlp_lite.stages.edits.narrating import Mark, narrator_marks
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.pins import pinned, ruled_out

_SCENE = 150  # Nodes before a tale, among which its teller is to be found: about 800 tokens.
_A_GUESS = 0.3  # The confidence in one who is merely the most named of those present.
_MOST_USES = 2  # Of a teller's name in their own tale, outside speech: a missed mark can leave one or two.


def given_tellers(book: Analysis, tellers: Beliefs, tale: Ints) -> Beliefs:
    """`tellers` and `tale` have a row for each told paragraph. A correction outranks the cast file."""
    if book.given_cast is None:
        return tellers
    marks, told = list(narrator_marks(book)), book.discourse.segments.told
    chapter = book.discourse.tokens.chapter_id[told[:, 0]]
    for number in np.unique(tale).tolist():
        own = _Tale(book, np.flatnonzero(tale == number))
        tellers = own.as_corrected(own.as_marked(tellers, marks, chapter))
    return tellers


class _Tale:
    def __init__(self, book: Analysis, paragraphs: Ints) -> None:
        self._book, self._paragraphs, discourse = book, paragraphs, book.discourse
        opener = discourse.openers[paragraphs[0]]
        self._tagged = int(np.append(book.anchor, -1)[discourse.tag[opener]])
        start, end = np.searchsorted(
            discourse.graph.start_token, discourse.segments.told[paragraphs[[0, -1]], [0, 1]]
        )
        within = np.arange(start, end)
        is_told_of = (
            (book.names.of_node[within] >= 0)
            & (discourse.told_row[within] >= 0)
            & ~discourse.is_in_marks[within]
        )
        self._may_tell = book.count(book.anchor[within[is_told_of]]) <= _MOST_USES
        self._presence = book.count(book.anchor[max(0, opener - _SCENE) : opener]) * self._may_tell

    def as_marked(self, tellers: Beliefs, marks: list[Mark], chapter: Ints) -> Beliefs:
        """A tale leaves one who is no narrator, or is dropped, unless its speech tag names them."""
        rows = self._paragraphs
        dropped = [i for i, c in enumerate(self._book.cast) if c.is_dropped and i != self._tagged]
        barred = [m.row for m in marks if not m.line.is_narrator and m.chapters[chapter[rows]].any()]
        tellers = self._without(tellers, dropped + barred)
        # With no chapters to say which tale is theirs, it is any that they are present at and no other opens.
        is_free = self._tagged < 0 or self._tagged in dropped + barred
        at_large = [m.row for m in marks if m.is_of_tales and m.line.chapters is None]
        present = [row for row in at_large if row == self._tagged or (is_free and self._presence[row])]
        if present and tellers.best[rows[0]] not in present:
            present.sort(key=lambda row: -self._presence[row])
        elif present:
            present = [tellers.best[rows[0]]]
        tellers = pinned(tellers, _pairs(rows, present[:1]))
        limited = [m for m in marks if m.is_of_tales and m.line.chapters is not None]
        for i in np.unique(chapter[rows]).tolist():
            own, claimants = rows[chapter[rows] == i], [m.row for m in limited if m.chapters[i]]
            claimants.sort(key=lambda row: (row != tellers.best[own[0]], -self._presence[row]))
            tellers = pinned(tellers, _pairs(own, claimants[:1]))
        return tellers

    def as_corrected(self, tellers: Beliefs) -> Beliefs:
        """A correction holds for the whole tale or, if it has several, until the next."""
        rows, pins = self._paragraphs, self._book.pins
        tellers = self._without(tellers, pins.not_tellers[np.isin(pins.not_tellers[:, 0], rows), 1].tolist())
        for nth, (row, who) in enumerate(sorted(pins.tellers[np.isin(pins.tellers[:, 0], rows)].tolist())):
            tellers = pinned(tellers, _pairs(rows[rows >= row] if nth else rows, [who]))
        return tellers

    def _without(self, tellers: Beliefs, characters: list[int]) -> Beliefs:
        lost = self._paragraphs[np.isin(tellers.best[self._paragraphs], characters)]
        tellers, presence = ruled_out(tellers, _pairs(lost, characters)), self._presence.copy()
        presence[[i for i in characters if i >= 0]] = 0
        unsure = lost[tellers.confidence[lost] < _A_GUESS]
        return (
            pinned(tellers, _pairs(unsure, [int(presence.argmax())]), _A_GUESS) if presence.any() else tellers
        )


def _pairs(rows: Ints, characters: list[int]) -> Ints:
    return np.column_stack([np.repeat(rows, len(characters)), np.tile(np.array(characters, int), len(rows))])

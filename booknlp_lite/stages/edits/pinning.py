"""From corrections to pins."""

from dataclasses import replace

import numpy as np

from booknlp_lite.book.corrections import NOT, Correction
from booknlp_lite.book.text import Ints, covering
from booknlp_lite.stages.edits.locating import Letters, Unapplied
from booknlp_lite.stages.edits.marking import mention_at, passage_corrections, quotes_over
from booknlp_lite.stages.edits.naming import Roll
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import WIDTH
from booknlp_lite.stages.state.graph import N_POINTERS
from booknlp_lite.stages.state.pins import Pins


class PinCorrections(BookStage):
    """It runs once every kind of character is found. Of two corrections of one place, the later holds."""

    requires = frozenset({Layer.CAST})

    def run(self, book: Analysis) -> Analysis:
        if not (corrections := list(passage_corrections(book))):
            return book
        board, unapplied = _Board(book), []
        for correction in corrections:
            try:
                board.pin(correction)
            except Unapplied as reason:
                unapplied.append(f"{correction.place}: {reason}.")
        book = replace(book, cast=board.roll.cast, pins=board.pins(), unapplied=(*book.unapplied, *unapplied))
        return _relinked(book).pinned()


class _Board:
    def __init__(self, book: Analysis) -> None:
        self._discourse, self._letters, self.roll = book.discourse, Letters(book.discourse.tokens), Roll(book)
        self._pins: dict[str, dict[int, list[int]]] = {name: {} for name in Pins.__annotations__}

    def pins(self) -> Pins:
        pairs = {
            name: [(row, who) for row, own in rows.items() for who in own]
            for name, rows in self._pins.items()
        }
        return Pins(**{name: np.array(own, int).reshape(-1, 2) for name, own in pairs.items()})

    def pin(self, correction: Correction) -> None:
        assert correction.passage is not None
        span, name = self._letters.locate(correction.passage), correction.name
        nodes, told = self._marked(correction.kind, span)
        if correction.kind == "addressee":
            hearers = [self.roll.character(n.strip(), nodes[0]) for n in name.split(";") if n.strip()]
            if not 1 <= len(hearers) <= WIDTH:
                raise Unapplied(f"a quote has from 1 to {WIDTH} addressees. Name the chief ones")
            self._pins["addressees"] |= dict.fromkeys(nodes, hearers)
            return
        is_denied = name.startswith(NOT)
        who = self.roll.character(name.removeprefix(NOT), nodes[0])
        if len(told) and self._discourse.graph.end_token[nodes[0]] <= span[0]:
            nodes = []  # Another teller may take over within a tale.
        for rows, of in ((nodes, "who"), (told.tolist(), "tellers")):
            held, denied = self._pins[of], self._pins[f"not_{of}"]
            for row in rows:
                if not is_denied:
                    held[row], denied[row] = [who], []
                    continue
                denied.setdefault(row, []).append(who)
                if held.get(row) == [who]:
                    del held[row]

    def _marked(self, kind: str, span: tuple[int, int]) -> tuple[list[int], Ints]:
        """The nodes, and any paragraph of a tale. A tale's node is the quote that opens it."""
        discourse, none = self._discourse, np.zeros(0, int)
        if kind == "mention":
            if (node := mention_at(discourse, span)) < 0:
                raise Unapplied("the words in [[ ]] are no mention")
            return [node], none
        quotes = np.intersect1d(quotes_over(discourse, span), discourse.quotes)
        told = covering(discourse.segments.told, np.array(span[:1]))
        if told[0] >= 0 and (not len(quotes) or discourse.graph.start_token[quotes[0]] > span[0]):
            return discourse.openers[told].tolist(), told
        if not len(quotes):
            raise Unapplied("the words in [[ ]] are not in a quote")
        if discourse.turn[quotes[0]] != discourse.turn[quotes[-1]]:
            raise Unapplied("the words in [[ ]] run over several speeches. Mark one")
        return quotes.tolist(), np.flatnonzero(np.isin(discourse.openers, quotes))[:1]


def _relinked(book: Analysis) -> Analysis:
    """Each pinned node points at its character's nearest anchor, so that paths through it lead there."""
    graph = book.discourse.graph
    offset, pointer = graph.pointer_offset.copy(), graph.pointer.copy()
    for node, who in book.pins.who.tolist():
        anchors = np.flatnonzero((book.anchor == who) & (who >= 0))
        offset[node], pointer[node] = 0, np.eye(N_POINTERS)[0]
        if len(anchors):
            offset[node, 0] = anchors[max(0, np.searchsorted(anchors, node) - 1)] - node
    graph = replace(graph, pointer_offset=offset, pointer=pointer)
    return replace(book, discourse=replace(book.discourse, graph=graph))

"""From corrections to pins."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from booknlp_lite.book.corrections import NOT, Correction
from booknlp_lite.book.text import Ints, covering
from booknlp_lite.stages.edits.locating import Letters, Unapplied
from booknlp_lite.stages.edits.marking import mention_at, passage_corrections, quotes_over
from booknlp_lite.stages.edits.naming import Roll
from booknlp_lite.stages.edits.narrating import own_pronouns
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import WIDTH
from booknlp_lite.stages.state.pins import Pins


def with_pins(book: Analysis, *, of_narration: bool) -> Analysis:
    """For the corrections of narrators and tellers, or for the rest. Of two alike, the later holds."""
    if not (corrections := list(passage_corrections(book))):
        return book
    board, letters, unapplied = _Board(book), Letters(book.discourse.tokens), []
    for correction, passage in corrections:
        is_wanted = not of_narration  # A passage that is not found is reported once.
        try:
            span = letters.locate(passage)
            if is_wanted := board.is_of_narration(correction.kind, span) == of_narration:
                board.pin(correction, span)
        except Unapplied as reason:
            unapplied += [f"{correction.place}: {reason}."] * is_wanted
    return replace(
        book, cast=board.roll.cast, pins=board.pins(book.pins), unapplied=(*book.unapplied, *unapplied)
    )


class _Board:
    def __init__(self, book: Analysis) -> None:
        self._discourse, self.roll = book.discourse, Roll(book)
        self._pins: dict[str, dict[int, list[int]]] = defaultdict(dict)

    def pins(self, others: Pins) -> Pins:
        pairs = {
            name: [(row, who) for row, own in rows.items() for who in own]
            for name, rows in self._pins.items()
        }
        return replace(
            others,
            **{
                name: np.array(sorted(own, key=lambda pair: pair[0]), int).reshape(-1, 2)
                for name, own in pairs.items()
            },
        )

    def is_of_narration(self, kind: str, span: tuple[int, int]) -> bool:
        return kind == "narrator" or (kind == "speaker" and len(self._marked(kind, span)[1]) > 0)

    def pin(self, correction: Correction, span: tuple[int, int]) -> None:
        name = correction.name
        if correction.kind == "narrator" and covering(self._discourse.segments.told, np.array(span[:1])) < 0:
            node = self._next_own_pronoun(span[0])
            self._pins["narrators"][node] = [self.roll.kept_apart(name, node)]
            return
        nodes, told = self._marked(correction.kind, span)
        if correction.kind == "addressee":
            hearers = [self.roll.character(n.strip(), nodes[0]) for n in name.split(";") if n.strip()]
            if not 1 <= len(hearers) <= WIDTH:
                raise Unapplied(f"a quote has from 1 to {WIDTH} addressees. Name the chief ones")
            self._pins["addressees"] |= dict.fromkeys(nodes, hearers)
            return
        is_denied = name.startswith(NOT)
        find = self.roll.kept_apart if len(told) and not is_denied else self.roll.character
        who = find(name.removeprefix(NOT), nodes[0])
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

    def _next_own_pronoun(self, token: int) -> int:
        own, chapter = own_pronouns(self._discourse), self._discourse.tokens.chapter_id
        start = self._discourse.graph.start_token[own]
        if not len(own := own[(start >= token) & (chapter[start] == chapter[token])]):
            raise Unapplied('the narration has no "I" from there to the end of the chapter')
        return int(own[0])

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

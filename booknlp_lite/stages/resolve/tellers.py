"""Who tells each long tale in quotation marks. Its "I" is theirs."""

from dataclasses import replace

import numpy as np

from booknlp_lite.book.text import run_ids
from booknlp_lite.stages.edits.tales import given_tellers
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import WIDTH, Beliefs
from booknlp_lite.stages.state.pairs import pair_keys
from booknlp_lite.stages.state.paths import carried_forward

_LONGEST_ASIDE = 400  # Tokens of the frame between two parts of one tale.
_TAGGED = 4.0  # The weight of an opening paragraph with a speech tag, beside 1 for one without.


class FindTellers(BookStage):
    """A tale is broken off at chapters and by its hearers. All its openings vote, the tagged ones most."""

    requires = frozenset({Layer.SPEAKERS})

    def run(self, book: Analysis) -> Analysis:
        discourse, told = book.discourse, book.discourse.segments.told
        if not len(told):
            return book
        openers, part = np.unique(discourse.openers, return_inverse=True)
        last = np.searchsorted(part, np.arange(len(openers)), "right")
        aside = discourse.graph.start_token[openers[1:]] - told[last[:-1] - 1, 1]
        tale = run_ids(np.append(True, aside > _LONGEST_ASIDE))
        is_tagged = np.isin(discourse.turn[openers], discourse.turn[discourse.tag >= 0])
        weight = np.where(is_tagged, _TAGGED, 1)
        pooled = book.who.pooled(openers, tale, tale[-1] + 1, weight / np.bincount(tale, weight)[tale])
        candidates = np.hstack([book.who.character[openers], pooled.character[tale]])
        votes = np.hstack([book.who.weight[openers] * weight[:, None], 2 * pooled.weight[tale]])
        # A teller is called by name in the tale, and is never told of in it.
        row = discourse.told_row
        named = np.flatnonzero((row >= 0) & (book.names.of_node >= 0) & ~discourse.is_in_marks)
        keys, wanted = (
            np.sort(pair_keys(tale[part[row[named]]], book.anchor[named])),
            pair_keys(tale[:, None], candidates),
        )
        votes = votes / (
            1 + (np.searchsorted(keys, wanted, "right") - np.searchsorted(keys, wanted)) ** 2 / 4
        )
        votes = votes / (votes.sum(1, keepdims=True) + 0.05)
        tellers = Beliefs.summed(
            len(openers), np.repeat(np.arange(len(openers))[:, None], 2 * WIDTH, 1), candidates, votes
        )
        tellers = given_tellers(book, tellers.pooled(part, np.arange(len(told)), len(told)), tale[part])
        own = np.flatnonzero((row >= 0) & discourse.is_pronoun("i") & ~discourse.is_in_marks)
        anchor = book.anchor.copy()
        anchor[own] = tellers.best[row[own]]
        who = book.who.with_rows(own, tellers.character[row[own]], tellers.weight[row[own]])
        is_within = (row >= 0) & (anchor < 0) & (discourse.is_person | (discourse.quote >= 0))
        who = carried_forward(discourse, who, is_within, book.of_cast("is_she", 0.5))
        return replace(book, anchor=anchor, who=who, tellers=tellers).pinned()

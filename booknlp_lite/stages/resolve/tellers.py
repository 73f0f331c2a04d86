"""Who tells each long tale in quotation marks. Its "I" is theirs."""

from dataclasses import replace

import numpy as np

from booknlp_lite.book.english import SPEECH_VERBS, word_set
from booknlp_lite.book.text import Ints, run_ids
from booknlp_lite.stages.edits.tales import given_tellers
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import WIDTH, Beliefs
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.pairs import pair_keys
from booknlp_lite.stages.state.paths import carried_forward

_LONGEST_ASIDE = 400  # Tokens of the frame between two parts of one tale.
_TAGGED = 4.0  # The weight of an opening paragraph with a speech tag, beside 1 for one without.
_ANNOUNCING = SPEECH_VERBS | word_set("commenced proceeded related told narrated recounted")
_LONGEST_PAUSE = 60  # Tokens from "he thus began" to the tale. A chapter's heading may come between.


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
        announcers = np.where(is_tagged, -1, _announcers(book.discourse, openers))
        voters, weights = np.append(openers, announcers), np.append(weight, _TAGGED * (announcers >= 0))
        pooled = book.who.pooled(
            voters, tales := np.tile(tale, 2), tale[-1] + 1, weights / np.bincount(tales, weights)[tales]
        )
        candidates = np.hstack([*np.split(book.who.character[voters], 2), pooled.character[tale]])
        votes = np.hstack([*np.split(book.who.weight[voters] * weights[:, None], 2), 2 * pooled.weight[tale]])
        # A teller is called by name in the tale, and is never told of in it.
        row = discourse.told_row
        named = np.flatnonzero(
            (row >= 0) & (book.anchor >= 0) & ~discourse.is_pronoun() & ~discourse.is_in_marks
        )
        keys, wanted = (
            np.sort(pair_keys(tale[part[row[named]]], book.anchor[named])),
            pair_keys(tale[:, None], candidates),
        )
        votes = votes / (
            1 + (np.searchsorted(keys, wanted, "right") - np.searchsorted(keys, wanted)) ** 2 / 4
        )
        votes = votes / (votes.sum(1, keepdims=True) + 0.05)
        tellers = Beliefs.summed(
            len(openers), np.repeat(np.arange(len(openers))[:, None], 3 * WIDTH, 1), candidates, votes
        )
        tellers = given_tellers(book, tellers.pooled(part, np.arange(len(told)), len(told)), tale[part])
        own = np.flatnonzero((row >= 0) & discourse.is_pronoun("i") & ~discourse.is_in_marks)
        anchor = book.anchor.copy()
        anchor[own] = tellers.best[row[own]]
        who = book.who.with_rows(own, tellers.character[row[own]], tellers.weight[row[own]])
        is_within = (row >= 0) & (anchor < 0) & (discourse.is_person | (discourse.quote >= 0))
        who = carried_forward(discourse, who, is_within, book.of_cast("is_she", 0.5))
        return replace(book, anchor=anchor, who=who, tellers=tellers).pinned()


def _announcers(discourse: Discourse, openers: Ints) -> Ints:
    """The subject of the narration's last verb of speaking, if it has no speech of its own."""
    verb = discourse.syntax.head[discourse.head_token]
    verbs = np.flatnonzero(discourse.tokens.among(_ANNOUNCING))
    subjects = np.flatnonzero(discourse.is_subject & discourse.is_in_frame)
    subject_of = np.full(len(discourse.tokens), -1)
    subject_of[verb[subjects]] = subjects
    # In "he put it back, and said what follows", the subject hangs on the first verb.
    shared = np.where(
        discourse.syntax.has_relation("conj")[verbs], subject_of[discourse.syntax.head[verbs]], -1
    )
    subject = np.where(subject_of[verbs] >= 0, subject_of[verbs], shared)
    verbs, subject = np.append(verbs[subject >= 0], -_LONGEST_PAUSE), np.append(subject[subject >= 0], -1)
    start = discourse.graph.start_token[openers]
    last = np.searchsorted(verbs[:-1], start) - 1
    is_free = (start - verbs[last] < _LONGEST_PAUSE) & (discourse.tagged_quote[subject[last]] < 0)
    return np.where(is_free, subject[last], -1)

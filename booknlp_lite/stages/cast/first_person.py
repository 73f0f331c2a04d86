"""Which stretches of a book are told by an "I": not an author's asides, nor a letter that lost its marks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.book.cast import Character
from booknlp_lite.book.text import Bools
from booknlp_lite.stages.cast.stretches import SCOPES, Stretches
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.ranker import Features, Questions, yes_or_no

_FULL_WORDS = 300  # A stretch with less narration, such as a heading or a tale, says less.


class FindFirstPerson(LearnedStage):
    """Each such "I" is anchored to a new character, last in the cast, whom the next stage names."""

    requires = frozenset({Layer.CAST})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        if _is_own(book.discourse).any():
            yield _questions(book.discourse, Stretches(book))

    def run(self, book: Analysis) -> Analysis:
        if not (is_own := _is_own(book.discourse)).any():
            return book
        if not any(character.is_narrator for character in book.cast):  # A cast file's word is enough.
            stretches = Stretches(book)
            odds = self.ranker.odds(_questions(book.discourse, stretches))[:, 0].clip(-6, 6)
            odds *= np.minimum(1, stretches.n_words / _FULL_WORDS + stretches.count(is_own) / 5)
            is_own &= stretches.best_path(np.column_stack([0 * odds, odds]))[stretches.of_node] > 0
        if not is_own.any():
            return book
        cast = [*book.cast, Character(is_named=False, is_narrator=True)]
        return replace(book, cast=cast, anchor=np.where(is_own, len(book.cast), book.anchor))


def _is_own(discourse: Discourse) -> Bools:
    return (
        discourse.is_pronoun("i") & discourse.is_in_frame & (discourse.paragraph_words > 2)
    )  # Not "CHAPTER I".


def _questions(discourse: Discourse, stretches: Stretches) -> Questions:
    own, is_tag, syntax = _is_own(discourse), discourse.tagged_quote >= 0, discourse.syntax
    kinds = {
        "i": own,
        "i_did": own & discourse.is_subject & syntax.has_xpos("VBD")[syntax.head[discourse.head_token]],
        "i_said": own & is_tag,
        "they_said": is_tag & ~own,
        "he_or_she": discourse.is_pronoun("he", "she"),
        "we": discourse.is_pronoun("we"),
        "you": discourse.is_pronoun("you"),
    }
    features: Features = {}
    for scope, kept in SCOPES.items():
        n_words = stretches.spread(stretches.n_words, kept)
        for name, is_so in kinds.items():
            count = stretches.spread(stretches.count(is_so & discourse.is_in_frame), kept)
            features[f"{scope}.{name}"] = np.log((count + 0.05) / (n_words + 50) + 1e-4)
    return yes_or_no(features)

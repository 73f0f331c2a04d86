"""How far each character can be trusted to be one whole person."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.nn.decode import sigmoid
from booknlp_lite.stages.cast.presence import Presence
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.ranker import Features, Questions

FAULTY, LESSER = range(2)  # The two things asked of each character.


class DoubtCast(LearnedStage):
    """The close calls of the earlier stages are only features here, so the chances are calibrated."""

    requires = frozenset({Layer.CAST, Layer.REFERENTS})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        if not (n := len(book.cast)):
            return
        discourse, who, is_name = book.discourse, book.who, book.names.of_node >= 0
        uses, n_names = book.count(book.anchor[book.is_naming]), book.count(book.anchor[is_name])
        n_mentions = book.count(who.best)
        titles = np.array([*(name.title for name in book.names.names), ""])[book.names.of_node]
        n_words = np.array([*(len(name.words) for name in book.names.names), 0])[book.names.of_node]
        is_kept = who.best == book.anchor
        shares = {
            "doubtful": 1 - who.confidence * is_kept,
            "titled": titles != "",
            "only_a_title": n_words == 0,
            "in_full": n_words > 1,
            "married": titles == "mrs",
            "after_the": np.append(False, discourse.tokens.among({"the"}))[discourse.head_token],
            "called": discourse.is_vocative,
            "narrated": ~discourse.is_in_marks,
        }
        is_she, spellings = book.of_cast("is_she")[:-1], np.unique(book.names.of_node, return_index=True)[1]
        features: Features = {
            **{
                f"names.{k}": book.count(book.anchor[is_name], v[is_name]) / (n_names + 1)
                for k, v in shares.items()
            },
            **{trait: book.of_cast(trait)[:-1] for trait in ("is_named", "is_narrator", "is_alluded")},
            **{trait: np.sqrt(book.of_cast(trait)[:-1]) for trait in ("doubt", "misplaced")},
            **Presence.of(book).own_features(),
            "uses": np.log1p(uses),
            "fame": np.log((uses + 1) / (uses.max() + 1)),
            "n_names": np.log1p(book.count(book.anchor[spellings])),
            "names_drawn": book.count(who.best[is_name & ~is_kept]) / (n_names + 1),
            "mentions_to_a_use": np.log((n_mentions + 1) / (uses + 1)),
            "confidence": book.count(who.best, who.confidence) / (n_mentions + 1),
            "gender_doubt": np.sqrt(np.minimum(is_she, 1 - is_she)),
            "asks_if_lesser": np.tile([0, 1], (n, 1)),
        }
        yield Questions(np.arange(n), np.tile([FAULTY, LESSER], (n, 1)), features)

    def run(self, book: Analysis) -> Analysis:
        for questions in self.questions(book):
            chances = sigmoid(self.ranker.odds(questions)) * (1 - book.of_cast("is_given")[:-1, None])
            cast = [
                replace(character, doubt=own[FAULTY], misplaced=own[LESSER])
                for character, own in zip(book.cast, chances.tolist(), strict=True)
            ]
            book = replace(book, cast=cast)
        return book

"""The Shakespeares, Napoleons and saints: people whom a book names, and who take no part in it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.book.english import NO_KIN
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.ranker import Features, Questions, yes_or_no

_LEAST_ODDS = (
    -0.5
)  # On the dev novels, 14 of the 16 above this are right, and they are half of all there are.
_LEAST_USES = 3  # Of a name used once or twice there is no telling.


class FindAllusions(LearnedStage):
    requires = frozenset({Layer.CAST, Layer.SPEAKERS})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        if not book.cast:
            return
        discourse, syntax, who = book.discourse, book.discourse.syntax, book.who.best
        is_name, head = book.names.of_node >= 0, discourse.head_token
        titles = np.array([*(name.title for name in book.names.names), ""])[book.names.of_node]
        is_full = np.array([*(len(name.words) > 1 for name in book.names.names), False])[book.names.of_node]
        before = discourse.graph.start_token - 1
        of_names = {
            "narrated": ~discourse.is_in_marks,
            "called": discourse.is_vocative,
            "tagged": discourse.tagged_quote >= 0,
            "subject": discourse.is_subject,
            "acts": discourse.is_subject & (book.event[syntax.head[head]] > 0.5),
            "present_tense": discourse.is_subject & syntax.has_xpos("VBZ")[syntax.head[head]],
            "owns": syntax.has_relation("nmod:poss")[head],
            "listed": syntax.has_relation("conj")[head],
            "saint": titles == "saint",
            "titled": np.isin(titles, ["mr", "mrs", "miss", "dr", "aunt", "uncle", "captain", "lady"]),
            "in_full": is_full,
            **{
                f"after_{word}": discourse.tokens.among({word})[before] for word in ("of", "like", "by", "to")
            },
        }
        n_names = book.count(book.anchor[is_name])
        features: Features = {
            k: book.count(book.anchor[is_name & v]) / (n_names + 1) for k, v in of_names.items()
        }
        others = {
            "pronouns": who[discourse.is_pronoun("he", "she")],
            "quotes": who[discourse.quotes],
            "addressed": book.addressees.best[discourse.quotes],
            "kin": who[discourse.relation != NO_KIN],
        }
        features |= {
            name: np.log((book.count(found) + 0.5) / (n_names + 1)) for name, found in others.items()
        }
        chapters = np.unique(
            np.column_stack([book.anchor, discourse.tokens.chapter_id[head]])[is_name], axis=0
        )
        features["scattered"] = book.count(chapters[:, 0]) / (n_names + 1)
        yield yes_or_no(
            features | {"uses": np.log1p(n_names).clip(min=2), "is_she": book.of_cast("is_she")[:-1]}
        )

    def run(self, book: Analysis) -> Analysis:
        for questions in self.questions(book):
            is_alluded = self.ranker.odds(questions)[:, 0] > _LEAST_ODDS
            is_alluded &= book.count(book.anchor[book.names.of_node >= 0]) >= _LEAST_USES
            cast = [
                replace(c, is_alluded=is_so and not (c.is_given or c.is_narrator))
                for c, is_so in zip(book.cast, is_alluded.tolist(), strict=True)
            ]
            book = replace(book, cast=cast)
        return book

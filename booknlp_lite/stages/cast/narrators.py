"""Who narrates each stretch: the one whom others call by name, and the narration never does."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.book.english import common_words
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.decode import softmax
from booknlp_lite.stages.cast.stretches import SCOPES, Stretches
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.graph import REACH, probability_of
from booknlp_lite.stages.state.names import is_given_name
from booknlp_lite.stages.state.paths import follow_pointers
from booknlp_lite.stages.state.ranker import Features, Questions

_MOST_CANDIDATES = 14
# In log-odds: for the writer whom a heading or a signature names, and for that of the last heading where
# several take turns, since a chapter's numbered parts do not repeat it.
_BYLINE, _SIGNATURE, _LAST_BYLINE = 9.0, 7.0, 5.0
_LEAST_SHARE = 0.08  # Of the narrating pronouns, to be called a narrator: more than a letter or two.


class Narration:
    """The evidence about each stretch. Where no candidate is right, its narrator has no name."""

    def __init__(self, book: Analysis) -> None:
        self.stretches, discourse = Stretches(book), book.discourse
        self.is_own = discourse.is_pronoun("i") & (book.anchor >= 0)
        named = np.flatnonzero((book.anchor >= 0) & ~discourse.is_pronoun() & (discourse.told_row < 0))
        signs, bearer = _signs(book, named, np.flatnonzero(self.is_own)), book.anchor[named]
        signs["signs"] = self.stretches.signatures[named].astype(float)
        signs["heads"] = self.stretches.bylines[named].astype(float)
        rows = book.given_cast.rows if book.given_cast else ()
        self.given = [i for i, row in enumerate(rows) if row.is_narrator]
        support = book.count(bearer, _for_them(signs) + 20 * signs["heads"])
        support[[i for i, row in enumerate(rows) if row.is_narrator is False]] = 0
        likeliest = np.argsort(-support, kind="stable")[:_MOST_CANDIDATES]
        self.candidates = np.array(self.given or likeliest[support[likeliest] > 0].tolist() or [-1])
        column = np.full(len(book.cast) + 1, len(self.candidates))
        column[self.candidates] = np.arange(len(self.candidates))
        # A narrator who is twice called "Madman!" still has no name.
        is_word = [
            not name.title and all(w in common_words() and not is_given_name(w) for w in name.words)
            for name in book.names.names
        ]
        n_words = book.count(bearer, np.array([*is_word, False])[book.names.of_node[named]])
        self._is_word = np.append(n_words / (book.count(bearer) + 0.1), 0)[self.candidates]
        n, width = len(self.stretches), len(self.candidates) + 1
        cell = self.stretches.of_node[named] * width + column[bearer]
        self._counts = {
            name: np.bincount(cell, sign, n * width).reshape(n, width)[:, :-1].astype(float)
            for name, sign in signs.items()
        }

    @property
    def uses(self) -> Floats:
        """(n_stretches, n_candidates) of their names."""
        return self._counts["called"] + self._counts["spoken_of"] + self._counts["narrated"]

    def questions(self) -> Questions:
        features: Features = {}
        support = _for_them(self._counts)
        # One call among thousands of "I" is a stray, and a disguise lasts for only some stretches.
        counts = self._counts | {"own": self.stretches.count(self.is_own), "stretches": support.clip(max=1)}
        for scope, kept in SCOPES.items():
            totals = {name: self.stretches.spread(n, kept) for name, n in counts.items() if name != "heads"}
            for_them, against = (
                _for_them(totals),
                totals["narrated"] + totals["acts"] + totals["named_by_the_narrator"],
            )
            features |= {f"{scope}.{name}": np.log1p(total) for name, total in totals.items()}
            features[f"{scope}.balance"] = (for_them - against) / (for_them + against + 1)
            features[f"{scope}.share"] = for_them / (for_them.sum(1, keepdims=True) + 1)
        n = len(self.stretches)
        so_far, to_come = support.cumsum(0), support[::-1].cumsum(0)[::-1]
        features["name.on_both_sides"] = np.log1p(np.minimum(so_far, to_come))
        features["name.is_a_common_word"] = np.tile(self._is_word, (n, 1))
        return Questions(np.arange(n), np.tile(self.candidates, (n, 1)), features)

    def narrators(self, chances: Floats) -> Ints:
        """For each stretch, a column of the chances, of which the last is for someone nameless."""
        stretches, scores = self.stretches, np.log(chances + 1e-4)
        headed, signed = np.zeros((2, stretches.part[-1] + 1, len(self.candidates)))
        np.add.at(headed, stretches.part, self._counts["heads"])
        np.add.at(signed, stretches.part, self._counts["signs"])
        last_headed = np.maximum.accumulate(np.arange(len(headed)) * headed.any(1))
        take_turns = (headed.sum(0) >= 2).sum() >= 2
        named = _BYLINE * (headed > 0) + _LAST_BYLINE * take_turns * (headed[last_headed] > 0)
        named += (
            _SIGNATURE * (signed > 0) * (np.bincount(stretches.part) <= 2)[:, None]
        )  # Else a quoted letter's.
        scores[:, :-1] += named[stretches.part]
        scores[:, -1] -= 100 * bool(self.given)
        return stretches.best_path(scores * np.minimum(1, stretches.count(self.is_own) / 5)[:, None])


def _for_them(signs: dict[str, Floats]) -> Floats:
    return signs["linked"] + signs["called_in_reply"] + 0.3 * signs["called"] + signs["signs"]


def _signs(book: Analysis, named: Ints, own: Ints) -> dict[str, Floats]:
    """What each named mention shows."""
    discourse, graph = book.discourse, book.discourse.graph
    is_own = np.zeros(len(graph) + REACH, bool)
    is_own[own] = True
    is_own[discourse.quotes] = is_own[discourse.tag[discourse.quotes]]
    offsets = np.arange(1, REACH // 2)
    earlier, later = named[:, None] - offsets, named[:, None] + offsets
    steps = np.hstack(
        [
            graph.same[named[:, None], REACH - offsets] * is_own[earlier],
            graph.same[later.clip(max=len(graph) - 1), REACH - offsets] * is_own[later],
        ]
    )
    weight = (steps > 0) / np.tile(1 + offsets / 8, 2)
    same = (weight * probability_of(steps)).sum(1) / (weight.sum(1) + 1e-6)
    is_own_turn = np.zeros(discourse.n_turns + 2, bool)
    is_own_turn[discourse.turn[discourse.quotes[is_own[discourse.quotes]]]] = True
    turn, is_called, is_narrated = (
        discourse.turn[named],
        discourse.is_vocative[named],
        ~discourse.is_in_marks[named],
    )
    signs = {
        "linked": same,
        "called": is_called,
        "called_in_reply": is_called & (is_own_turn[turn - 1] | is_own_turn[turn + 1]) & ~is_own_turn[turn],
        "named_by_the_narrator": is_own_turn[turn] & (turn >= 0),
        "spoken_of": ~is_narrated & ~is_called,
        "narrated": is_narrated * (1 - same),
        "acts": is_narrated & discourse.is_subject[named],
    }
    return {name: sign.astype(np.float32) for name, sign in signs.items()}


class NameNarrators(LearnedStage):
    """The narrator who is last in the cast becomes those who have names, and one without for each story."""

    requires = frozenset({Layer.CAST})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        if _has_narrator(book):
            yield Narration(book).questions()

    def run(self, book: Analysis) -> Analysis:
        if not _has_narrator(book):
            return book
        narration, (*cast, nameless) = Narration(book), book.cast
        chances = softmax(self.ranker.logits(narration.questions()))
        at = narration.stretches.of_node[narration.is_own]
        column = narration.narrators(chances)[at]
        told_by = np.append(narration.candidates, -1)[column]
        stories, nth = np.unique(narration.stretches.story[at[told_by < 0]], return_inverse=True)
        told_by[told_by < 0] = len(cast) + nth
        # A narrator may go by several names, of which the path took one. Grouping can join the others.
        called = narration.uses / (narration.uses.sum(0) + 1)
        for character, chance in zip(
            narration.candidates.tolist(), (chances[:, :-1] * called).sum(0), strict=True
        ):
            if character >= 0:
                cast[character] = replace(cast[character], seems_to_narrate=float(chance))
        cast += [nameless] * len(stories)
        n_told = np.bincount(told_by, minlength=len(cast)).clip(min=1)
        doubts = np.bincount(told_by, 1 - chances[at, column], len(cast)) / n_told
        cast = [replace(c, doubt=max(c.doubt, doubt)) for c, doubt in zip(cast, doubts.tolist(), strict=True)]
        for character in np.flatnonzero(np.bincount(told_by) >= _LEAST_SHARE * len(told_by)).tolist():
            cast[character] = replace(cast[character], is_narrator=True)
        anchor = book.anchor.copy()
        anchor[narration.is_own] = told_by
        book = replace(book, cast=cast, anchor=anchor)
        return replace(book, who=follow_pointers(book.discourse, anchor, book.of_cast("is_she")))


def _has_narrator(book: Analysis) -> bool:
    return bool((book.anchor[book.discourse.is_pronoun("i")] >= 0).any())

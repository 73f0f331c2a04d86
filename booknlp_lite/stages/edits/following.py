"""What follows from a correction: errors run along an exchange, and down a chain of pronouns."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.nn.decode import sigmoid
from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.graph import REACH, probability_of
from booknlp_lite.stages.state.ranker import Features

# Log-odds that a neighbour is wrong in the same way, from `python -m training.edit_weights`.
WEIGHTS = {
    "bias": 1.7,
    "linked": 2.68,
    "gap": 0.04,
    "in_the_paragraph": 0.32,
    "sureness": -0.79,
    "sureness.of_the_error": 0.43,
    "sureness.differs": -0.36,
    "second_choice": -0.47,
    "names_between.of_the_wrong": -0.23,
    "names_between.of_the_right": -0.73,
    "error_is_a_description": 0.61,
    "in_or_out_of_speech": -0.77,
    "is_i_or_you": 0.51,
    "is_a_quote": -0.26,
    "quote.has_a_name_in_its_tag": 0.32,
    "quote.is_on_the_same_side": -0.13,
    "quote.alternates": 0.84,
    "quote.swaps": -1.7,
    "quote.swaps.and_alternates": 1.23,
}
_ALL_BUT_CERTAIN = 0.95
_LEAST_CHANCE = 0.75  # On the dev novels, a lower bar mends few more and breaks several times as many.


class Followers(NamedTuple):
    nodes: Ints
    characters: Ints
    chances: Floats


class Neighbours:
    """A book's answers before its corrections."""

    def __init__(self, book: Analysis) -> None:
        self._book, self._discourse = book, (discourse := book.discourse)
        self._is_quote = (discourse.graph.kind == QUOTE) & (discourse.turn >= 0)
        self._is_she, self._is_he = discourse.is_pronoun("she"), discourse.is_pronoun("he")
        self._is_i, self._is_you = discourse.is_pronoun("i"), discourse.is_pronoun("you")
        self._is_phrase = discourse.is_person & ~discourse.is_pronoun()
        self._womanhood = book.of_cast("is_she", 0.5)
        # For each turn: 0 with no speech tag, 2 with a name in one, and else 1.
        self._tagged = np.zeros(discourse.n_turns + 1, int)
        tags = discourse.tag[discourse.quotes]
        np.maximum.at(
            self._tagged, discourse.turn[discourse.quotes], (tags >= 0) * (1 + (book.anchor[tags] >= 0))
        )
        self._speaker = book.who.best[discourse.turn_edges[0]]
        sure = book.who.confidence.clip(0.02, 0.98)
        self._sureness = np.log(sure / (1 - sure))

    def followers(self) -> Followers:
        """Each node once, with the likeliest of the answers that the corrections give it."""
        pins = self._book.pins.who
        found = [
            Followers(*np.zeros((3, 0), int)),
            *(own for node, who in pins[pins[:, 1] >= 0].tolist() for own in self._followers(node, who)),
            *self._hearers(),
        ]
        nodes, characters, chances = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(-chances, kind="stable")
        order = order[np.unique(nodes[order], return_index=True)[1]]
        order = order[(chances[order] > _LEAST_CHANCE) & ~np.isin(nodes[order], pins[:, 0])]
        return Followers(nodes[order], characters[order], chances[order])

    def _followers(self, node: int, who: int) -> Iterator[Followers]:
        book, discourse, near = self._book, self._discourse, self._around(node)
        # A speech, its tag and its "I" are one person.
        quote = (
            discourse.quote[node]
            if self._is_quote[node] or self._is_i[node]
            else discourse.tagged_quote[node]
        )
        if quote >= 0:
            is_one = (
                (near == quote)
                | (near == discourse.tag[quote])
                | (self._is_i[near] & (discourse.quote[near] == quote))
            )
            yield _alike(
                near[is_one & (book.anchor[near] < 0) & self._may_be(near, who)], who, _ALL_BUT_CERTAIN
            )
        if (name := book.names.of_node[node]) >= 0 and [node, who] in book.pins.likely.tolist():
            yield _alike(near[book.names.of_node[near] == name], who, _ALL_BUT_CERTAIN)
        if book.who.best[node] not in (-1, who):
            others, instead, features = self.questions(node, who)
            yield Followers(
                others, instead, sigmoid(np.sum([w * features[f] for f, w in WEIGHTS.items()], 0))
            )

    def _hearers(self) -> Iterator[Followers]:
        quotes, n_hearers = np.unique(self._book.pins.addressees[:, 0], return_counts=True)
        for quote, who in self._book.pins.addressees.tolist():
            if who >= 0 and n_hearers[np.searchsorted(quotes, quote)] == 1:
                near = self._around(quote)
                yield _alike(
                    near[self._is_you[near] & (self._discourse.quote[near] == quote)], who, _ALL_BUT_CERTAIN
                )

    def _around(self, node: int) -> Ints:
        return np.arange(max(0, node - REACH), min(len(self._is_quote), node + REACH + 1))

    def _may_be(self, nodes: Ints, who: Ints | int) -> Bools:
        is_she = self._womanhood[who]
        return ~(self._is_she[nodes] & (is_she < 0.1)) & ~(self._is_he[nodes] & (is_she > 0.9))

    def questions(self, node: int, who: int) -> tuple[Ints, Ints, Features]:
        """Given that `node` is `who`: the nodes that may have to change too, to whom, and the evidence.

        Those with the same wrong answer would take the right one. In an exchange, the other side would swap.
        """
        book, discourse, near = self._book, self._discourse, self._around(node)
        best, was = book.who.best, book.who.best[node]
        confirmed = book.pins.who[(best[book.pins.who[:, 0]] == was) & (book.pins.who[:, 0] != node), 0]
        near = near[np.searchsorted(np.sort(confirmed), near) == np.searchsorted(np.sort(confirmed), node)]
        turn, own_turn = discourse.turn[near], discourse.turn[node]
        exchange = np.append(discourse.exchange, -1)
        # A speech tag stands for its quote.
        if discourse.tagged_quote[node] >= 0:
            own_turn = discourse.turn[discourse.tagged_quote[node]]
        speaks = self._is_quote[node] or discourse.tagged_quote[node] >= 0
        in_exchange = speaks & self._is_quote[near] & (exchange[turn] == exchange[own_turn])
        swaps = in_exchange & (best[near] == who) & ((turn - own_turn) % 2 == 1) & (self._tagged[turn] == 0)
        instead = np.where(swaps, was, who)
        is_asked = (
            (swaps | (best[near] == was))
            & (book.anchor[near] < 0)
            & (near != node)
            & self._may_be(near, instead)
        )
        others, turn, swaps, in_exchange = (
            near[is_asked],
            turn[is_asked],
            swaps[is_asked],
            in_exchange[is_asked],
        )

        def between(is_so: Bools) -> Floats:
            before = np.cumsum(is_so)
            return np.log1p(np.abs(before[others - near[0]] - before[node - near[0]]))

        gap, is_quote = np.abs(others - node), self._is_quote[others]
        steps = discourse.graph.same[np.maximum(others, node), REACH - gap]
        same = np.where(steps > 0, probability_of(steps), 0.5) - 0.5
        alternates = in_exchange & np.array([self._alternates(own_turn, t, was) for t in turn.tolist()], bool)
        features = {
            "bias": np.ones(len(others)),
            "linked": same * ~swaps,
            "gap": np.log(gap),
            "in_the_paragraph": discourse.paragraph[others] == discourse.paragraph[node],
            "sureness": self._sureness[others],
            "sureness.of_the_error": np.full(len(others), self._sureness[node]),
            "sureness.differs": np.abs(self._sureness[others] - self._sureness[node]),
            "second_choice": book.who.character[others, 1] == instead[is_asked],
            "names_between.of_the_wrong": between((book.anchor[near] == was) & ~discourse.is_in_marks[near]),
            "names_between.of_the_right": between((book.anchor[near] == who) & ~discourse.is_in_marks[near]),
            "error_is_a_description": np.full(len(others), self._is_phrase[node]),
            "in_or_out_of_speech": (discourse.is_in_marks[others] & ~is_quote)
            != (discourse.is_in_marks[node] and not speaks),
            "is_i_or_you": self._is_i[others] | self._is_you[others],
            "is_a_quote": is_quote,
            "quote.has_a_name_in_its_tag": is_quote & (self._tagged[turn] == 2),
            "quote.is_on_the_same_side": in_exchange & ((turn - own_turn) % 2 == 0),
            "quote.alternates": alternates,
            "quote.swaps": swaps,
            "quote.swaps.and_alternates": swaps & alternates,
        }
        return others, instead[is_asked], features

    def _alternates(self, turn: int, other: int, was: int) -> bool:
        """Whether the turns from one to the other were given to two people by turns, with no tag between."""
        turns = np.arange(turn, other, 1 if other > turn else -1) + (1 if other > turn else -1)
        if min(turn, other) < 0 or self._tagged[turns].any():
            return False
        speakers = self._speaker[turns]
        return bool(
            (speakers[1::2] == was).all()
            and (speakers[::2] == speakers[:1]).all()
            and was not in speakers[:1]
        )


def _alike(nodes: Ints, who: int, chance: float) -> Followers:
    return Followers(nodes, np.full(len(nodes), who), np.full(len(nodes), chance))

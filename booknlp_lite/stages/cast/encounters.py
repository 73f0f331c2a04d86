"""What the text shows of two names, or two groups of names, wherever they come near each other."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.english import NO_KIN
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.stages.cast.descriptions import follow_pointers
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.graph import REACH, probability_of

_N_SECTIONS = 12


class Meeting(NamedTuple):
    nearness: float = 0  # How much the two stand together.
    linked: float = 0  # The part of that in which the linker takes them for one.
    sure_links: float = 0
    sentences: float = 0  # That name both.
    apposed: float = 0  # "Mr. Vane, the curate".
    partners: float = 0  # They share a verb or an "and".
    # One is called out, and the other speaks just before or after: "Miss Vane!" Ann turned.
    answers: float = 0
    names_other: float = 0  # One, speaking, names the other. People seldom name themselves.
    alternate: float = 0  # They speak turn about.
    resume: float = 0  # One takes up the other's side of a conversation.
    tagged_apart: float = 0  # `names_other` and `alternate`, where speech tags give the very names.
    kin: float = 0  # One is the other's father, say.

    @property
    def same(self) -> float:
        return (self.linked + 0.05) / (self.nearness + 0.5)


class Encounters:
    def __init__(self, discourse: Discourse, label: Ints, n: int) -> None:
        """`label` gives each node one of `n` names or groups, or -1."""
        self._discourse, self._label, self._n = discourse, label, n
        self._nodes = np.flatnonzero(label >= 0)
        self.count = np.bincount(label[self._nodes], minlength=n)
        totals: dict[tuple[int, int], dict[str, float]] = defaultdict(dict)
        for field, (one, other, weight) in (self._nearby() | self._in_conversation()).items():
            both = (one >= 0) & (other >= 0) & (one != other) & (weight > 0)
            keys, row = np.unique(
                (np.minimum(one, other).astype(np.int64) * n + np.maximum(one, other))[both],
                return_inverse=True,
            )
            for key, total in zip(keys.tolist(), np.bincount(row, weight[both]).tolist(), strict=True):
                totals[divmod(key, n)][field] = total
        self.meetings = {pair: Meeting(**fields) for pair, fields in totals.items()}
        self._best_same, self._all_answers = [0.0] * n, [0.0] * n
        for pair, meeting in self.meetings.items():
            for one_of_them in pair:
                self._best_same[one_of_them] = max(self._best_same[one_of_them], meeting.same)
                self._all_answers[one_of_them] += meeting.answers

    def _nearby(self) -> dict[str, tuple[Ints, Ints, Floats]]:
        graph, nodes = self._discourse.graph, self._nodes
        later = np.concatenate([nodes[step:] for step in range(1, 13)])
        earlier = np.concatenate([nodes[:-step] for step in range(1, 13)])
        later, earlier = later[later - earlier <= REACH], earlier[later - earlier <= REACH]
        steps = graph.same[later, REACH - (later - earlier)]
        nearness, same = (steps > 0) / (1 + (later - earlier) / 16), probability_of(steps)
        sentence = self._discourse.segments.sentence_id[graph.start_token]
        syntax, word = self._discourse.syntax, self._discourse.head_token
        hangs_on = syntax.head[word[later]] == word[earlier]
        is_said_of = hangs_on & syntax.has_relation("appos")[word[later]]
        is_said_of |= (syntax.head[word[earlier]] == word[later]) & self._discourse.is_subject[earlier]
        is_argument = syntax.has_relation("nsubj", "nsubj:pass", "obj", "iobj", "obl")[word]
        share_a_verb = syntax.head[word[later]] == syntax.head[word[earlier]]
        weights = {
            "apposed": is_said_of,
            "partners": (share_a_verb & is_argument[later] & is_argument[earlier])
            | (hangs_on & syntax.has_relation("conj")[word[later]]),
            "nearness": nearness,
            "linked": nearness * same,
            "sure_links": same > 0.7,
            "sentences": (sentence[later] == sentence[earlier])
            & (self._discourse.quote[later] == self._discourse.quote[earlier]),
        }
        return {
            field: (self._label[later], self._label[earlier], weight) for field, weight in weights.items()
        }

    def _in_conversation(self) -> dict[str, tuple[Ints, Ints, Floats]]:
        """Goes only by turns whose paragraph says who speaks."""
        discourse, label = self._discourse, self._label
        guess, quotes, source = follow_pointers(discourse, label), discourse.quotes, discourse.tag.copy()
        pointed = discourse.graph.pointer_node[quotes, 0]
        is_beside = (discourse.paragraph[pointed] == discourse.paragraph[quotes]) & (pointed != quotes)
        source[quotes] = np.where((source[quotes] < 0) & is_beside, pointed, source[quotes])
        speakers = guess.pooled(source[quotes], discourse.turn[quotes], discourse.n_turns + 2)
        speaker, sure = speakers.character[:, 0].astype(np.int64), speakers.weight[:, 0].clip(max=1)
        exchange = np.append(discourse.exchange, [-1] * 3)
        spoken = self._nodes[(discourse.quote[self._nodes] >= 0)]
        called = spoken[discourse.is_vocative[spoken]]
        turn, all_turns = np.tile(discourse.turn[called], 2), np.arange(discourse.n_turns)
        beside = turn + np.repeat([-1, 1], len(called))
        is_answer = (exchange[beside] == exchange[turn]) & (speaker[beside] != speaker[turn])

        def turns_apart(gap: int) -> tuple[Ints, Ints, Floats]:
            weight = (
                sure[all_turns] * sure[all_turns + gap] * (exchange[all_turns] == exchange[all_turns + gap])
            )
            return speaker[all_turns], speaker[all_turns + gap], weight

        is_named = np.zeros(discourse.n_turns + 2, bool)
        is_named[discourse.turn[quotes[np.append(label, -1)[discourse.tag[quotes]] >= 0]]] = True
        names_other = label[spoken], speaker[discourse.turn[spoken]], sure[discourse.turn[spoken]]
        alternate = turns_apart(1)
        ones, others = np.append(names_other[0], alternate[0]), np.append(names_other[1], alternate[1])
        weight = np.append(names_other[2], alternate[2])
        are_named = np.append(is_named[discourse.turn[spoken]], is_named[all_turns] & is_named[all_turns + 1])
        relatives = np.flatnonzero((discourse.relation != NO_KIN) & (discourse.possessor >= 0))
        owners = discourse.possessor[relatives]
        return {
            "tagged_apart": (ones, others, weight * are_named),
            "kin": (
                guess.best[relatives],
                guess.best[owners],
                (guess.confidence[relatives] * guess.confidence[owners]),
            ),
            "answers": (np.tile(label[called], 2), speaker[beside], sure[beside] * is_answer),
            "names_other": names_other,
            "alternate": alternate,
            "resume": turns_apart(2),
        }

    @cached_property
    def _spread(self) -> Floats:
        """Each one's share of its mentions in each twelfth of the book, and then in speech."""
        nodes, discourse = self._nodes, self._discourse
        counts = np.zeros((self._n, _N_SECTIONS + 1))
        np.add.at(counts, (self._label[nodes], nodes * _N_SECTIONS // max(1, len(discourse.graph))), 1)
        np.add.at(counts[:, -1], self._label[nodes], discourse.is_in_marks[nodes])
        return counts / np.maximum(self.count, 1)[:, None]

    def suggestive(self) -> set[tuple[int, int]]:
        return {
            pair
            for pair, m in self.meetings.items()
            if m.same > 0.25 or m.answers > 1.5 + m.names_other or m.apposed > m.partners
        }

    def features(self, one: int, other: int) -> list[float]:
        m = self.meetings.get((min(one, other), max(one, other)), Meeting())
        fewer = min(self.count[one], self.count[other])
        apart = m.names_other + m.alternate + m.sentences
        features = [
            np.log(m.same / (1 - m.same)),
            m.same,
            *np.log1p(
                [m.nearness, m.sure_links, m.sentences, m.answers, m.names_other, m.alternate, m.resume]
            ),
            min(2, m.apposed),
            np.log1p(m.tagged_apart),
            np.log1p(m.kin),
            np.log((m.tagged_apart + m.partners + m.kin + 0.3) / (m.nearness + 6)),
            np.log((m.sentences + 0.3) / (m.nearness + 6)),
            np.log1p(m.partners),
            m.partners / (m.partners + 0.1 * m.nearness + 1),
            min(2, m.sure_links / (fewer + 1)),
            min(1, m.sentences / (fewer + 1)),
            apart / (m.nearness + apart + 2),
            m.answers / (m.answers + 2 * apart + 2),
            m.answers / (min(self._all_answers[one], self._all_answers[other]) + 2),
            m.resume / (m.resume + 2 * m.alternate + 1),
            float(np.sqrt(self._spread[one, :-1] * self._spread[other, :-1]).sum()),
        ]
        for i in (one, other):
            features += [np.log(self.count[i] + 0.5), self._spread[i, -1], m.same - self._best_same[i]]
            features.append(self._spread[i, : _N_SECTIONS // 3].sum())  # A married name comes late.
        return features

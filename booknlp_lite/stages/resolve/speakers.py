"""Speakers and addressees, from speech tags, turn-taking, vocatives and who is present."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from booknlp_lite.book.english import SPEECH_VERBS
from booknlp_lite.book.text import Bools, Floats, Ints, run_ids
from booknlp_lite.nn.decode import sigmoid
from booknlp_lite.stages.ranking import RankingStage, asked_in_parts
from booknlp_lite.stages.resolve.evidence import Evidence, Occurrences
from booknlp_lite.stages.resolve.habits import Habits
from booknlp_lite.stages.segment.tales import is_unclosed
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.graph import REACH, probability_of
from booknlp_lite.stages.state.hearers import heard_by
from booknlp_lite.stages.state.ranker import Questions, prefixed

_N_CANDIDATES = 10


class Conversation:
    """The book's turns, and what is believed of each."""

    def __init__(self, book: Analysis) -> None:
        self.evidence = evidence = Evidence(book)
        self._book, self._discourse = book, (discourse := book.discourse)
        graph, quotes, who = discourse.graph, discourse.quotes, book.who
        spoken = discourse.is_person & (discourse.quote >= 0)
        self.speaker = evidence.by_turn(who, quotes, mean=True)
        self._called = evidence.by_turn(who, np.flatnonzero(discourse.is_vocative))
        self._you = evidence.by_turn(who, np.flatnonzero(spoken & discourse.is_pronoun("you")), mean=True)
        spoken_of = spoken & ~discourse.is_vocative & ~discourse.is_pronoun("i", "you", "we")
        self._spoken_of = evidence.by_turn(who, np.flatnonzero(spoken_of))
        tagged = quotes[discourse.tag[quotes] >= 0]
        turn = discourse.turn[tagged]
        self._tag = who.pooled(discourse.tag[tagged], turn, discourse.n_turns, 1 / np.bincount(turn)[turn])
        self._heard = heard_by(graph, who)
        self._turn_heard = evidence.by_turn(self._heard, quotes, mean=True)
        self._says = Habits(*discourse.spoken_words, self.speaker, prior_items=1000)
        self._is_told = Habits(*discourse.spoken_words, self._turn_heard, prior_items=1000)
        speakers = np.pad(self.speaker.best + 1, 1)
        partners = np.column_stack([speakers[:-2], speakers[2:]]).ravel()
        self._talks_with = Habits(np.arange(len(partners)) // 2, partners, self.speaker, prior_items=20)
        self._subjects = np.flatnonzero(discourse.is_subject & (discourse.quote < 0))
        self._as_subject = Occurrences(self._subjects, who.best[self._subjects])
        self._as_tag = Occurrences(tagged, who.best[discourse.tag[tagged]])
        first, last = discourse.turn_edges
        self._first = np.append(first, -1)
        # Between each turn and the one before. The last entry is for the book's two ends.
        chapter = discourse.tokens.chapter_id[graph.start_token[first]]
        paragraphs = np.diff(discourse.paragraph[first], prepend=-50) + 50 * np.diff(chapter, prepend=0)
        self._paragraphs_before = np.log(np.append(paragraphs, 50).clip(1, 50))
        between = graph.start_token[first] - np.append(0, graph.end_token[last][:-1])
        self._tokens_before = np.log1p(np.append(between, 1000).clip(0, 1000))
        self._runs_on = np.append(is_unclosed(discourse.tokens, discourse.spans[last]), False)
        self._speech_verb = discourse.tokens.among(SPEECH_VERBS)[discourse.syntax.head[discourse.head_token]]

    def questions(self, rows: Ints) -> Questions:
        discourse, who, evidence = self._discourse, self._book.who, self.evidence
        turn, tag = discourse.turn[rows], discourse.tag[rows]
        near = {offset: evidence.turn_after(turn, offset) for offset in range(-12, 13)}
        favoured = [who.character[tag, :2], self._heard.character[rows, :1], self._called.character[turn, :1]]
        favoured += [self.speaker.character[near[offset], :1] for offset in (-2, -1, 1, 2)]
        candidates, features = evidence.gather(rows, _N_CANDIDATES, np.hstack(favoured))
        speaks = {offset: self.speaker.of(turns, candidates) for offset, turns in near.items()}
        features |= {f"speaks{offset:+}": speaks[offset] for offset in (-4, -3, -2, -1, 1, 2, 3, 4)}
        for name, around in {
            "even": (-6, -4, 4, 6),
            "odd": (-5, -3, 3, 5),
            "any": sorted({*speaks} - {0}),
        }.items():
            features[f"speaks.{name}_turns"] = sum(speaks[offset] for offset in around)
        for name, (beliefs, reach) in {
            "tagged": (self._tag, 2),
            "called": (self._called, 3),
            "spoken_of": (self._spoken_of, 2),
            "you": (self._you, 1),
            "hears": (self._turn_heard, 2),
        }.items():
            for offset in range(-reach, reach + 1):
                features[f"{name}{offset:+}"] = beliefs.of(near[offset], candidates).clip(max=1.5)
        features |= self._by_parity(turn, near, candidates)
        features |= self._by_habit(turn, near, candidates)
        for offset in (-1, 0, 1, 2):
            features[f"paragraphs_before{offset:+}"] = self._paragraphs_before[near[offset]]
            features[f"tokens_before{offset:+}"] = self._tokens_before[near[offset]]
        for offset in (-2, -1, 1, 2):
            same = self._same(rows, self._first[near[offset]])
            features |= {
                f"same_as{offset:+}": same,
                f"same_as{offset:+}.speaks": same[:, None] * speaks[offset],
            }
        anchor = np.append(self._book.anchor, -1)
        features |= dict(self._neighbours(rows, candidates)) | {
            "tag": who.of(tag, candidates),
            "tag.names_them": anchor[tag, None] == candidates,
            "tag.exists": tag >= 0,
            "tag.is_an_anchor": anchor[tag] >= 0,
            "tag.leads": (tag >= 0) & (tag < rows),
            "tag.has_a_speech_verb": (tag >= 0) & self._speech_verb[tag],
            "turn.has_a_tag": self._tag.weight[turn, 0] > 0,
            "hears": self._heard.of(rows, candidates),
            "runs_on-1": self._runs_on[near[-1]],
            "runs_on": self._runs_on[turn],
            "opens_its_turn": self._first[turn] == rows,
            "length": np.log(discourse.graph.end_token[rows] - discourse.graph.start_token[rows]),
            "is_speech": discourse.graph.is_speech[rows],
            **prefixed("as_subject", self._as_subject.gaps(rows, candidates)),
            **prefixed("as_tag", self._as_tag.gaps(rows, candidates)),
            "as_tag.count": self._as_tag.count(rows, candidates, 300, 300),
        }
        return Questions(rows, candidates, features)

    def _by_parity(self, turn: Ints, near: dict[int, Ints], candidates: Ints) -> Iterator[tuple[str, Floats]]:
        """In a long exchange the last tag may be a dozen turns back, and it still says whose turn this is."""
        exchange = np.append(self._discourse.exchange, -1)
        for name, beliefs in (("tagged", self._tag), ("called", self._called)):
            for first, step in ((-1, -2), (-2, -2), (1, 2), (2, 2)):
                total, left = np.zeros(candidates.shape, np.float32), np.ones(len(turn), np.float32)
                for offset in range(first, 13 * step // 2, step):
                    left *= exchange[near[offset]] == exchange[turn]
                    total += left[:, None] * beliefs.of(near[offset], candidates).clip(max=1)
                    left *= 0.9 - 0.7 * beliefs.weight[near[offset], 0].clip(max=1)
                yield f"{name}.every_other_turn_from{first:+}", total

    def _by_habit(self, turn: Ints, near: dict[int, Ints], candidates: Ints) -> Iterator[tuple[str, Floats]]:
        """One turn's words say little of its speaker, but a whole exchange's say who has which side."""
        exchange = np.append(self._discourse.exchange, -1)
        yield "habit.partners", self._talks_with.of(turn, candidates)
        for name, habits in (("says", self._says), ("is_told", self._is_told)):
            yield f"habit.{name}", habits.of(turn, candidates)
            for offsets in ((-1, 1), (-2, 2), (-5, -3, 3, 5), (-6, -4, 4, 6)):
                turns = (np.where(exchange[near[o]] == exchange[turn], near[o], -1) for o in offsets)
                yield (
                    f"habit.{name}.within{offsets[-1]}",
                    np.sum([habits.of(others, candidates) for others in turns], 0),
                )

    def _same(self, nodes: Ints, others: Ints) -> Floats:
        gap = np.abs(nodes - others)
        steps = self._discourse.graph.same[np.maximum(nodes, others), (REACH - gap).clip(0, REACH - 1)]
        return np.where((others >= 0) & (gap <= REACH) & (steps > 0), probability_of(steps), 0.5)

    def _neighbours(self, rows: Ints, candidates: Ints) -> Iterator[tuple[str, Any]]:
        """The subjects and the quotes on either side, and whether they share the paragraph."""
        discourse = self._discourse
        for kind, nodes in (("subject", self._subjects), ("quote", discourse.quotes)):
            places = {"last": np.searchsorted(nodes, rows) - 1, "next": np.searchsorted(nodes, rows, "right")}
            for side, place in places.items():
                other = np.append(nodes, -1)[place]
                belief = self._book.who.of(other, candidates)
                is_here = (other >= 0) & (discourse.paragraph[other] == discourse.paragraph[rows])
                yield f"{side}_{kind}", belief
                yield f"{side}_{kind}.in_the_paragraph", belief * is_here[:, None]
                yield f"{side}_{kind}.is_in_the_paragraph", is_here


class RankSpeakers(RankingStage):
    requires = frozenset({Layer.CAST})
    provides = frozenset({Layer.SPEAKERS})

    def questions(self, book: Analysis, only: Bools | None = None) -> Iterator[Questions]:
        quotes = book.discourse.quotes
        if len(quotes := quotes if only is None else quotes[only[quotes]]):
            yield from asked_in_parts(book, Conversation(book).questions, quotes)

    def record(self, book: Analysis, rows: Ints, candidates: Ints, probabilities: Floats) -> Analysis:
        book = super().record(book, rows, candidates, probabilities)
        who, label = _one_speaker_to_a_speech(book), book.discourse.label
        named = np.flatnonzero((label >= 0) & ~book.discourse.is_pronoun()[label])  # As in a play.
        who = who.with_rows(named, who.character[label[named]], who.weight[label[named]])
        tellers, told = book.tellers, np.flatnonzero(book.tellers.best >= 0)
        return replace(
            book,
            who=who.with_rows(book.discourse.openers[told], tellers.character[told], tellers.weight[told]),
        )


def _one_speaker_to_a_speech(book: Analysis) -> Beliefs:
    """A speech's paragraphs look like turns, and would alternate.

    The first has the best evidence, so it weighs as much as all the others, and with a tag it decides.
    """
    discourse = book.discourse
    quotes, speech = discourse.quotes, run_ids(~discourse.carries_on)
    n_paragraphs = np.bincount(speech)[speech]
    is_tagged = np.isin(discourse.paragraph[quotes], discourse.paragraph[quotes[discourse.tag[quotes] >= 0]])
    weight = np.where(discourse.carries_on, 1 / (n_paragraphs - 1).clip(min=1), np.where(is_tagged, 20, 1))
    pooled = book.who.pooled(quotes, speech, len(quotes), weight / np.bincount(speech, weight)[speech])
    long = n_paragraphs > 1
    return book.who.with_rows(quotes[long], pooled.character[speech[long]], pooled.weight[speech[long]])


class RankAddressees(RankSpeakers):
    """Several can be addressed at once, so each candidate is weighed against nobody, not its rivals."""

    requires = frozenset({Layer.SPEAKERS})
    provides = frozenset({Layer.ADDRESSEES})

    def questions(self, book: Analysis, only: Bools | None = None) -> Iterator[Questions]:
        for rows, candidates, features in super().questions(book, only):
            yield Questions(rows, candidates, features | {"speaks": book.who.of(rows, candidates)})

    def probabilities(self, questions: Questions) -> Floats:
        return sigmoid(self.ranker.odds(questions))

    def record(self, book: Analysis, rows: Ints, candidates: Ints, probabilities: Floats) -> Analysis:
        others = probabilities * (candidates != book.who.best[rows, None])
        return replace(book, addressees=book.addressees.with_rows(rows, candidates, others))

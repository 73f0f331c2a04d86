"""How each mention and quote stands in the text: speech tags, vocatives, turns and possessors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from booknlp_lite.book.english import KIN, NO_KIN, PRONOUNS, SPEECH_VERBS, bare
from booknlp_lite.book.text import Bools, Ints, Tokens, covering, is_among, run_ids, starts_run
from booknlp_lite.nn.nodes import PERSON, QUOTE
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.segment.tales import is_left_open
from booknlp_lite.stages.state.graph import Graph
from booknlp_lite.stages.state.pairs import pair_keys
from booknlp_lite.stages.state.syntax import Syntax

PERSONS = ("", "i", "you", "he", "she", "we", "they")
_LONG_SPEECH = 40  # Tokens.


@dataclass(frozen=True)
class Discourse:
    """Arrays have one entry per node of the graph, unless they say otherwise. A missing node is -1."""

    segments: Segments
    syntax: Syntax
    graph: Graph

    @property
    def tokens(self) -> Tokens:
        return self.segments.tokens

    def words(self, node: int) -> list[str]:
        return self.tokens.words(self.graph.start_token[node], self.graph.end_token[node])

    @cached_property
    def is_person(self) -> Bools:
        return self.graph.kind == PERSON

    @cached_property
    def head_token(self) -> Ints:
        return self.syntax.heads_of(self.graph.start_token, self.graph.end_token)

    @cached_property
    def paragraph(self) -> Ints:
        return self.tokens.paragraph_id[self.graph.start_token]

    @cached_property
    def paragraph_words(self) -> Ints:
        return np.bincount(self.tokens.paragraph_id, self.tokens.is_word)[self.paragraph]

    @cached_property
    def _person(self) -> Ints:
        graph = self.graph
        by_spelling = np.array([PERSONS.index(PRONOUNS.get(bare(w), "")) for w in self.tokens.spellings], int)
        is_one_word = graph.end_token - graph.start_token == 1
        return by_spelling[self.tokens.spelling_id[graph.start_token]] * (is_one_word & self.is_person)

    def is_pronoun(self, *persons: str) -> Bools:
        """Whether a node is any case of these pronouns: "my" is a case of "i". With none given, of any."""
        return is_among(PERSONS, persons or PERSONS[1:], self._person)

    @cached_property
    def is_plural(self) -> Bools:
        """Pronouns apart, since "they" can be one person."""
        graph, syntax = self.graph, self.syntax
        conjunct = np.flatnonzero(syntax.has_relation("conj") & syntax.has_upos("NOUN", "PROPN", "PRON"))
        next_conjunct = np.full(len(syntax.head), len(syntax.head))
        next_conjunct[syntax.head[conjunct[::-1]]] = conjunct[::-1]
        is_many = syntax.has_xpos("NNS", "NNPS")[self.head_token] & (graph.gender[:, 2] > 0.2)
        is_pair = (next_conjunct[self.head_token] < graph.end_token) & (graph.gender[:, 2] > 0.2)
        return (is_many | is_pair | (graph.gender[:, 2] > 0.9)) & ~self.is_pronoun() & self.is_person

    @cached_property
    def is_subject(self) -> Bools:
        """The parser can take the subject of "said he" for an object, so the word order counts too."""
        follows_verb = np.append(False, self.tokens.among(SPEECH_VERBS))[self.graph.start_token]
        follows_verb &= np.isin(self.graph.start_token - 1, self.segments.quotes[:, 1])
        return self.is_person & (
            self.syntax.has_relation("nsubj", "nsubj:pass")[self.head_token] | follows_verb
        )

    @cached_property
    def possessor(self) -> Ints:
        """The person that a mention opens with: "*her* father", "*Mr. Vane*'s sister"."""
        graph = self.graph
        opens = (graph.start_token[1:] == graph.start_token[:-1]) & self.is_person[1:]
        opens &= self.syntax.has_relation("nmod:poss")[self.head_token[1:]]
        return np.append(np.where(opens, np.arange(1, len(graph)), -1), -1)[: len(graph)]

    @cached_property
    def relation(self) -> Ints:
        """The kin that a mention's head word names."""
        by_spelling = np.array([KIN.get(bare(word), NO_KIN) for word in self.tokens.spellings], int)
        return by_spelling[self.tokens.spelling_id[self.head_token]] * self.is_person

    @cached_property
    def spans(self) -> Ints:
        """(n_nodes, 2) token ranges."""
        return np.column_stack([self.graph.start_token, self.graph.end_token])

    @cached_property
    def told_row(self) -> Ints:
        """The paragraph of a tale that a node stands in."""
        return covering(self.segments.told, self.graph.start_token)

    @cached_property
    def openers(self) -> Ints:
        """For each paragraph of a tale, the quote that it carries on."""
        outer = np.flatnonzero((self.graph.kind == QUOTE) & (self.told_row < 0))
        return outer[np.searchsorted(self.graph.start_token[outer], self.segments.told[:, 0]) - 1]

    @cached_property
    def _is_announced(self) -> Bools:
        """Whether a node follows a colon: "Mrs. Lowe turned to Simon and said:"."""
        return np.append(False, self.tokens.among({":"}))[self.graph.start_token]

    @cached_property
    def _quotation(self) -> Ints:
        """Equal for the paragraphs of one quotation; -1 for mentions.

        Printers leave all but its last paragraph unclosed. But half of the marks missing from short lines
        were lost in copying, so the paragraphs must be long, or two in a row must be unclosed, or the first
        must be announced by a colon.
        """
        nodes = np.flatnonzero(self.graph.kind == QUOTE)
        start, end = self.spans[nodes].T
        follows = is_left_open(self.tokens, self.spans[nodes])
        is_long, around = end - start >= _LONG_SPEECH, np.pad(follows, 1)
        follows &= around[:-2] | around[2:] | (is_long[:-1] & is_long[1:]) | self._is_announced[nodes[:-1]]
        quotation = np.full(len(self.graph), -1)
        quotation[nodes] = run_ids(np.append(True, ~follows))[: len(nodes)]
        return quotation

    @cached_property
    def quotes(self) -> Ints:
        """The nodes that are speech, not quoted titles, terms or letters. A quotation is judged whole."""
        nodes = np.flatnonzero(self._quotation >= 0)
        quotation = self._quotation[nodes]
        is_speech = np.maximum(self.graph.is_speech[nodes], self._cue[nodes] >= 0)
        return nodes[(np.bincount(quotation, is_speech - 0.5)[quotation] >= 0) | np.isin(nodes, self.openers)]

    @cached_property
    def _cue(self) -> Ints:
        """The row of `segments.cues` that a node stands in."""
        return covering(self.segments.cues[:, :2], self.graph.start_token)

    @cached_property
    def label(self) -> Ints:
        """For a quote in a play, or one without marks, the mention that gives it its speaker."""
        people = np.append(np.flatnonzero(self.is_person), -1)
        start, end = np.vstack([self.segments.cues[:, 2:], [0, 0]])[self._cue].T
        first = people[np.searchsorted(self.graph.start_token[people[:-1]], start)]
        return np.where((self.graph.kind == QUOTE) & (self.graph.start_token[first] < end), first, -1)

    @cached_property
    def is_in_marks(self) -> Bools:
        return covering(self.segments.quotes, self.graph.start_token) >= 0

    @cached_property
    def is_in_frame(self) -> Bools:
        """Whether a node is in the book's own narration, and not in a quote or a tale."""
        return ~self.is_in_marks & (self.told_row < 0)

    @cached_property
    def is_narrated_word(self) -> Bools:
        """The same for each token, if it is a word."""
        token = np.arange(len(self.tokens))
        is_outside = (covering(self.segments.quotes, token) < 0) & (covering(self.segments.told, token) < 0)
        return self.tokens.is_word & is_outside

    def quote_at(self, token: Ints) -> Ints:
        """The row of `quotes` that covers each token."""
        return covering(self.spans[self.quotes], token)

    @cached_property
    def quote(self) -> Ints:
        """The speech that a node stands in, or is."""
        return np.append(self.quotes, -1)[self.quote_at(self.graph.start_token)]

    @cached_property
    def carries_on(self) -> Bools:
        """For each of `quotes`, whether it is a further paragraph of one speech. A tag starts afresh."""
        return ~starts_run(self._quotation[self.quotes]) & (self.tag[self.quotes] < 0)

    @cached_property
    def turn(self) -> Ints:
        """A turn is one paragraph's speech, with any paragraphs that carry it on. Narration has none."""
        turn = np.full(len(self.graph) + 1, -1)
        turn[self.quotes] = run_ids(starts_run(self.paragraph[self.quotes]) & ~self.carries_on)
        return turn[self.quote]

    @cached_property
    def n_turns(self) -> int:
        return int(self.turn.max(initial=-1)) + 1

    @cached_property
    def turn_edges(self) -> tuple[Ints, Ints]:
        """For each turn, its first quote and its last."""
        turn, turns = self.turn[self.quotes], np.arange(self.n_turns)
        first, end = (np.searchsorted(turn, turns, side) for side in ("left", "right"))
        return self.quotes[first], self.quotes[end - 1]

    @cached_property
    def exchange(self) -> Ints:
        """For each turn, its conversation: a run of turns with at most a little narration between them."""
        first, last = self.turn_edges
        between = self.graph.start_token[first[1:]] - self.graph.end_token[last[:-1]]
        is_new = (between > 120) | (np.diff(self.tokens.chapter_id[self.graph.start_token[first]]) > 0)
        return run_ids(np.append(True, is_new))[: self.n_turns]

    @cached_property
    def is_vocative(self) -> Bools:
        graph, is_word = self.graph, np.pad(self.tokens.is_word, 1)
        is_set_off = ~is_word[graph.start_token] & ~is_word[graph.end_token + 1]
        is_called = is_set_off | self.syntax.has_relation("vocative")[self.head_token]
        return is_called & self.is_person & (self.quote >= 0) & ~self.is_pronoun()

    @cached_property
    def tag(self) -> Ints:
        """For a quote, the subject of the clause that it hangs on: "*she* said", "cried *Mr. Vane*"."""
        graph, tags = self.graph, self.label.copy()
        subjects = np.flatnonzero(self.is_subject & (self.quote < 0))
        if not len(subjects):
            return tags
        start, end = graph.start_token[self.quotes], graph.end_token[self.quotes]
        sentence = self.segments.sentence_id
        at = graph.start_token[subjects]
        speaks = self.tokens.among(SPEECH_VERBS)[self.syntax.head[self.head_token[subjects]]]
        after = np.searchsorted(at, end).clip(max=len(subjects) - 1)
        follows = (at[after] >= end) & (at[after] - end <= 3) & (at[after] < np.append(start[1:], 2**30))
        follows &= sentence[at[after]] == sentence[end - 1]
        before = (np.searchsorted(at, start) - 1).clip(min=0)
        leads = (at[before] < start) & (sentence[at[before]] == sentence[start])
        leads &= speaks[before] | (start - at[before] <= 6)
        # After a colon it is the subject of the whole sentence, even from the paragraph before.
        verb = self.syntax.head[self.head_token[subjects]]
        main = subjects[self.syntax.head[verb] == verb]
        subject_of = np.full(sentence[-1] + 1, -1)
        subject_of[sentence[graph.start_token[main]]] = main
        announcer = np.where(self._is_announced[self.quotes], subject_of[sentence[start - 1]], -1)
        tags[self.quotes] = np.select([follows, leads], [subjects[after], subjects[before]], announcer)
        return np.where(self.label >= 0, self.label, tags)

    @cached_property
    def tagged_quote(self) -> Ints:
        """The inverse of `tag`: the first quote that a mention is the tag of."""
        quotes = np.full(len(self.graph) + 1, -1)
        quotes[self.tag[self.quotes[::-1]]] = self.quotes[::-1]
        return quotes[:-1]

    @cached_property
    def word_id(self) -> Ints:
        """For each token. Equal for one word in any case."""
        ids: dict[str, int] = {}
        by_spelling = [ids.setdefault(word.lower(), len(ids)) for word in self.tokens.spellings]
        return np.array(by_spelling, np.int32)[self.tokens.spelling_id]

    @cached_property
    def head_word(self) -> Ints:
        return self.word_id[self.head_token]

    @cached_property
    def spoken_words(self) -> tuple[Ints, Ints]:
        """Turns, in order, and ids of their distinct words and stops. Rare words are left out."""
        graph, quotes = self.graph, self.quotes
        quote = self.quote_at(np.arange(len(self.tokens)))
        quote[graph.start_token[quotes]] = quote[graph.end_token[quotes] - 1] = -1  # The marks.
        pairs = np.sort(pair_keys(self.turn[quotes[quote[quote >= 0]]], self.word_id[quote >= 0]))
        pairs = pairs[starts_run(pairs)]
        turn, word = pairs >> 32, pairs & 0xFFFFFFFF
        is_common = np.bincount(word) >= 4
        return turn[is_common[word]], (np.cumsum(is_common) - 1)[word[is_common[word]]]

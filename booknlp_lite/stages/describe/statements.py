"""Whom a noun such as "mother" or "curate" is said of, and whether the text asserts it."""

from functools import cached_property

import numpy as np

from booknlp_lite.book.english import word_set
from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.stages.describe.clauses import Clauses
from booknlp_lite.stages.describe.roles import with_conjuncts
from booknlp_lite.stages.state.analysis import Analysis

_BECOMING = word_set("become becomes became becoming remain remains remained made make appointed elected")
_HEDGES = word_set(
    """future intended prospective supposed pretended would-be sham possible imaginary reputed affianced
    promised betrothed destined perhaps maybe possibly probably almost nearly like"""
)
_NEIGHBOURS, _NEAR_TOKENS = 4, 120  # Names on each side of a noun.
_LONGEST_NAME = 4  # Tokens.
_WORKING = word_set("work works worked working serve served employed engaged")


class Statements:
    """Methods take the tokens of some nouns. They give rows of those, and the person's node for each row."""

    def __init__(self, book: Analysis) -> None:
        self._book, self._tokens, self._syntax = book, book.discourse.tokens, book.discourse.syntax
        self.clauses = Clauses(book.discourse)
        self._has = self.clauses.has
        discourse = book.discourse
        people = np.flatnonzero(discourse.is_person)
        # These have one more entry, for the index -1. Of nested mentions with one head, the innermost stays.
        self.node_at = np.full(len(self._tokens) + 1, -1)
        self.node_at[discourse.head_token[people]] = people
        self.who: Ints = book.who.character[:, 0]
        self.sure: Floats = book.who.weight[:, 0]
        self.name_at = np.full(len(self._tokens) + 1, -1)
        names = np.flatnonzero(book.names.of_node >= 0)
        start, end = discourse.spans[names].T
        for step in range(_LONGEST_NAME):
            self.name_at[np.maximum(end - 1 - step, start)] = names

    def person_at(self, tokens: Ints) -> Ints:
        """The name that each token is in, else the person's mention that it heads, else -1."""
        return np.where(self.name_at[tokens] >= 0, self.name_at[tokens], self.node_at[tokens])

    def people_at(self, heads: Ints) -> tuple[Ints, Ints]:
        """The people whom some phrases mean: both of "Ann and Tom", and for "who" its noun. -1 is none."""
        head, rows = self._syntax.head, np.flatnonzero(heads >= 0)
        heads = heads[rows]
        heads = np.where(self._is_relative[heads], head[head[heads]], heads)
        of_row, heads = with_conjuncts(rows, heads, self._conjuncts, head)
        nodes = self.person_at(heads)
        return of_row[self.who[nodes] >= 0], nodes[self.who[nodes] >= 0]

    def apposed(self, nouns: Ints) -> tuple[Ints, Ints]:
        """As in "her brother Tom", "her brother, Tom" and "Tom, her brother"."""
        head, is_apposed = self._syntax.head, self._has("appos")
        is_before_name = (self.name_at[nouns + 1] >= 0) & ~self._tokens.starts_paragraph[nouns]
        other = np.select(
            [is_before_name, is_apposed[nouns]],
            [nouns + 1, head[nouns]],
            self.clauses.child(is_apposed)[nouns],
        )
        return self.people_at(other)

    def predicated(self, nouns: Ints) -> tuple[Ints, Ints]:
        """As in "Tom was a smith", "she became his wife" and "the smith was Tom"."""
        head, subject, clause = self._syntax.head, self.clauses.subject, self._clause[nouns]
        is_inverted = self._is_inverted(nouns)
        theirs = np.where(self._object[clause] >= 0, self._object[clause], subject[clause])  # "Made her his".
        return self.people_at(np.select([is_inverted, self.is_predicate[nouns]], [head[nouns], theirs], -1))

    def _is_inverted(self, nouns: Ints) -> Bools:
        head = self._syntax.head[nouns]
        return self._has("nsubj")[nouns] & self.clauses.has_copula[head] & (self.name_at[head] >= 0)

    def neighbours(self, nouns: Ints) -> tuple[Ints, Ints, Floats]:
        """Rows of the nouns, the characters who are named around each, and how near, from 0 to 1."""
        book, names = self._book, np.flatnonzero(self._book.is_naming)
        at = book.discourse.graph.start_token[names]
        place = (np.searchsorted(at, nouns)[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS)).clip(-1, len(at))
        distance = abs(np.append(at, 2**30)[place] - nouns[:, None])
        row, column = np.nonzero(distance < _NEAR_TOKENS)
        return row, book.anchor[names[place[row, column]]], 1 / (1 + distance[row, column] / 20)

    @cached_property
    def is_predicate(self) -> Bools:
        is_so = self.clauses.has_copula & ~self._syntax.has_child(
            self._has("case") & ~self._tokens.among({"like"})
        )
        is_so |= self._is_complement
        return is_so | (self._has("conj") & is_so[self._syntax.head] & (self.clauses.own_subject < 0))

    def is_unasserted(self, words: Ints) -> Bools:
        """Whether a noun or verb is only wished, denied, supposed or asked about.

        "If my father comes" takes the father for granted, so the clause counts only for its predicate.
        """
        is_inverted = self._is_inverted(words)
        is_stated = self.is_predicate[words] | self._syntax.has_upos("VERB")[words] | is_inverted
        clause = np.where(is_inverted, self._syntax.head[words], self._clause[words])
        return self._is_hedged[words] | (is_stated & np.any([*self.clauses.doubts(clause).values()], 0))

    @cached_property
    def _is_hedged(self) -> Bools:
        return self.clauses.is_negated | self._syntax.has_child(self._tokens.among(_HEDGES))

    @cached_property
    def _is_complement(self) -> Bools:
        """What someone became, or served as."""
        follows = self._tokens.among(_BECOMING)[self._syntax.head] & self._has("xcomp")
        follows |= self._tokens.among({"become", "became"})[self._syntax.head] & self._has("obj")
        after_as = self._syntax.has_child(self._has("case") & self._tokens.among({"as"}))
        works = self._tokens.among(_WORKING)
        return follows | (after_as & works[self._syntax.head])

    @cached_property
    def _clause(self) -> Ints:
        """The word that a predicate's subject hangs on."""
        return np.where(self._is_complement, self._syntax.head, np.arange(len(self._tokens)))

    @cached_property
    def _object(self) -> Ints:
        return self.clauses.child(
            self._has("obj") & ~self._is_complement & ~self.clauses.has_copula[self._syntax.head]
        )

    @cached_property
    def _is_relative(self) -> Bools:
        return self._tokens.among({"who", "whom", "that"}) & self._has("acl:relcl")[self._syntax.head]

    @cached_property
    def _conjuncts(self) -> Ints:
        return np.flatnonzero(self._has("conj") & (self.name_at[:-1] >= 0))

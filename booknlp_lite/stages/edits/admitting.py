"""What a reader gives to someone is speech, or a person's mention, whatever the network made of it."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np

from booknlp_lite.book.corrections import NOBODY, NOT
from booknlp_lite.book.english import bare
from booknlp_lite.book.text import Ints, covering
from booknlp_lite.nn.nodes import NOM, PERSON, PRON, QUOTE
from booknlp_lite.stages.cast.aliases import words_of
from booknlp_lite.stages.cast.given import GivenCast
from booknlp_lite.stages.cast.name_nodes import own_mentions
from booknlp_lite.stages.cast.runs import name_runs
from booknlp_lite.stages.edits.locating import Letters, Unapplied
from booknlp_lite.stages.edits.marking import mention_at, passage_corrections, quotes_over
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.discourse import Discourse


class AdmitGiven(BookStage):
    requires = frozenset({Layer.TAGS, Layer.LINKS})

    def run(self, book: Analysis) -> Analysis:
        if book.given_cast is None:
            return book
        discourse, listed = book.discourse, _listed_phrases(book)
        kind, is_speech = discourse.graph.kind.copy(), discourse.graph.is_speech.copy()
        own = own_mentions(discourse, listed)
        kind[own[own >= 0]] = PERSON
        missing = {(start, end) for start, end in listed[own < 0].tolist()}
        for span, of_kind in _marked(book):
            if of_kind in ("speaker", "addressee"):
                is_speech[quotes_over(discourse, span)] = 1
            elif of_kind == "mention" and (node := mention_at(discourse, span)) >= 0:
                kind[node] = PERSON
            elif of_kind == "mention" and discourse.tokens.is_word[slice(*span)].any():
                missing.add(span)
        discourse = replace(discourse, graph=replace(discourse.graph, kind=kind, is_speech=is_speech))
        if missing:
            discourse = _with_mentions(discourse, np.array(sorted(missing)))
        return Analysis.begin(discourse, book.event, book.given_cast)


def _marked(book: Analysis) -> list[tuple[tuple[int, int], str]]:
    corrections, marked = list(passage_corrections(book)), []
    if not corrections:
        return []
    letters = Letters(book.discourse.tokens)
    for correction, passage in corrections:
        if correction.name.casefold() != NOBODY and not correction.name.startswith(NOT):
            with suppress(Unapplied):  # `with_pins` reports it.
                marked.append((letters.locate(passage), correction.kind))
    return marked


def _listed_phrases(book: Analysis) -> Ints:
    """(n, 2) token ranges of the aliases that are no names: "the dog", "Number 7", a rare "Hope"."""
    discourse, tokens, syntax = book.discourse, book.discourse.tokens, book.discourse.syntax
    given, phrases = GivenCast(book.given_cast, tokens), defaultdict(list)
    for alias in filter(given.must_be_in_the_book, given.aliases):
        if words := list(map(bare, words_of(alias.text))):
            phrases[words[-1]].append((words, alias))
    if not phrases:
        return np.zeros((0, 2), int)
    may_end = tokens.bare_among(phrases) & syntax.has_upos("NOUN", "PROPN", "NUM")
    may_end &= ~syntax.has_relation("compound", "amod", "nummod") | np.append(~tokens.is_word[1:], True)
    last = np.flatnonzero(may_end)
    found = set()
    for end in (last[covering(name_runs(discourse).spans, last) < 0] + 1).tolist():
        for words, alias in phrases[bare(tokens.word(end - 1))]:
            written = tokens.words(max(0, end - len(words)), end)
            is_in_its_case = alias.name is None or not any(map(str.islower, written[-1:]))
            if list(map(bare, written)) == words and is_in_its_case:
                found.add((end - len(words), end))
    return np.array(sorted(found), int).reshape(-1, 2)


def _with_mentions(discourse: Discourse, spans: Ints) -> Discourse:
    graph, n = discourse.graph, len(discourse.graph)
    nodes = np.vstack([np.column_stack([discourse.spans, graph.kind]), np.insert(spans, 2, PERSON, axis=1)])
    order = np.lexsort((nodes[:, 2] != QUOTE, -nodes[:, 1], nodes[:, 0]))
    rebuilt = graph.rebuilt(nodes[order], np.where(order < n, order, -1), np.argsort(order)[:n])
    discourse = replace(discourse, graph=rebuilt)
    rebuilt.form[order >= n] = np.where(discourse.is_pronoun()[order >= n], PRON, NOM)
    return discourse

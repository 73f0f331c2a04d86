"""Training examples: the starting model's own labels, with the annotators' laid over them.

Whatever was not annotated is thus rehearsed, so that the shared encoder does not drift away from it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from booknlp_lite.annotation.record import (
    COREFERENCE,
    ENTITIES,
    EVENTS,
    SPEAKERS,
    SYNTAX,
    M,
    Mention,
    Quote,
    starting_in,
)
from booknlp_lite.book.text import Bools, Ints
from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.learning.distil import tag_layers
from booknlp_lite.nn.learning.examples import UNKNOWN, Example, stored_vectors
from booknlp_lite.nn.learning.partial_labels import with_links_of
from booknlp_lite.nn.lemmas import script_of
from booknlp_lite.nn.nodes import FORMS, PERSON, head_of
from booknlp_lite.nn.passage import form_of
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.retrain.alignment import Aligned
from booknlp_lite.retrain.identities import Identities, identities_of

# Half of what the linker sees at run time: a small project needs steps more than reach.
EXAMPLE_TOKENS = 1024
_MOST_ADDRESSEES = 4

Range = tuple[int, int]


def lessons(start: Pipeline, document: Aligned, labels: Labels) -> Iterator["Lesson"]:
    """`labels` are the new model's: the starting model's, then any new entity types."""
    identities = identities_of(document, start)
    for cut in document.segments.cuts(EXAMPLE_TOKENS):
        yield Lesson(start.predictor, document, identities, labels, cut)


class Lesson:
    """One passage's `example`. Token positions count from the passage's start."""

    def __init__(
        self, teacher: Predictor, document: Aligned, identities: Identities, labels: Labels, cut: Range
    ) -> None:
        self._document, self._key, self._labels = document, document.key, labels
        self._start, self._passage = cut[0], document.segments.passage(*cut)
        tokens = document.segments.tokens
        self._chars = int(tokens.start_char[cut[0]]), int(tokens.end_char[cut[1] - 1])
        self._marked: dict[Range, Mention] = dict(self._within(self._key.mentions))
        vectors = teacher.encode(self._passage)
        tags, mentions = teacher.tag(self._passage, vectors)
        found = {(first, stop): kind for first, stop, kind in mentions.tolist()}
        self._kinds = self._corrected(found) if ENTITIES in self._key.layers else found
        # What the teacher takes each mention for: (annotated type, its own).
        by_head = {self._head(at): kind for at, kind in found.items()}
        self.confusions = [
            (k, by_head[h]) for at, k in self._kinds.items() if (h := self._head(at)) in by_head
        ]
        links, is_firm = self._links(identities)
        example = Example(
            passage=self._passage,
            vectors=stored_vectors(vectors) if teacher.config.is_frozen else None,
            mentions=np.array([(*at, kind) for at, kind in self._kinds.items()], int).reshape(-1, 3),
            has_every_mention=True,
            **tag_layers(tags),
            **links,
        )
        example = replace(with_links_of(teacher, example, is_firm), vectors=example.vectors)
        steps = {ENTITIES: self._forms, EVENTS: self._events, SYNTAX: self._syntax}
        for layer in self._key.layers & steps.keys():
            example = replace(example, **steps[layer](example))
        self.example = example

    def _within(self, marks: tuple[M, ...]) -> Iterator[tuple[Range, M]]:
        for mark in starting_in(marks, *self._chars):
            start, end = (at - self._start for at in self._document.tokens_of(mark))
            if end <= len(self._passage):
                yield (start, end), mark

    def _head(self, at: Range) -> int:
        return at[0] + head_of(self._passage.forms[at[0] : at[1]])

    def _corrected(self, found: dict[Range, int]) -> dict[Range, int]:
        """The marked mentions, and the teacher's of the kinds that nobody was marking."""
        kinds = {at: self._labels.entity.index(m.type) for at, m in self._marked.items() if m.type}
        heads, marked = set(map(self._head, kinds)), list(kinds)
        tokens = self._document.segments.tokens
        for (start, end), kind in found.items():
            wording = " ".join(tokens.words(self._start + start, self._start + end))
            crosses = any(a < start < b < end or start < a < end < b for a, b in marked)
            is_denied = self._key.would_mark(wording, self._labels.entity[kind])
            if not (crosses or is_denied or self._head((start, end)) in heads):
                kinds[start, end] = kind
        return kinds

    def _forms(self, example: Example) -> dict[str, Any]:
        assert example.form is not None
        form = example.form.copy()
        for row, at in enumerate(self._kinds):
            if (mention := self._marked.get(at)) and mention.form:
                form[row] = np.array(FORMS) == mention.form
        return {"form": form}

    def _events(self, example: Example) -> dict[str, Any]:
        event = np.zeros(len(self._passage), np.float32)
        event[[start for (start, _), _ in self._within(self._key.events)]] = 1
        return {"event": event}

    def _syntax(self, example: Example) -> dict[str, Any]:
        """A tag that the model does not have leaves the teacher's in place."""
        layers = {
            name: getattr(example, name).copy() for name in ("upos", "xpos", "lemma", "relation", "head")
        }
        words = self._key.words[self._start : self._start + len(self._passage)]
        token_at: dict[int | None, int] = {word.start_char: i for i, word in enumerate(words)}
        for i, word in enumerate(words):
            relation = word.relation or ""
            choices: dict[str, list[str | None]] = {
                "upos": [word.upos],
                "xpos": [word.xpos],
                "lemma": [word.lemma and script_of(form_of(self._key.wording(word)), form_of(word.lemma))],
                "relation": [relation, relation.partition(":")[0]],
            }
            if word.head_char is not None:
                layers["head"][i], layers["relation"][i] = token_at.get(word.head_char, UNKNOWN), UNKNOWN
            for name, wanted in choices.items():
                known = getattr(self._labels, name)
                layers[name][i] = next((known.index(x) for x in wanted if x in known), layers[name][i])
        return layers

    def _quotes(self, marked: tuple[Quote, ...]) -> list[Quote | None]:
        """For each quote that the rules found, the marked one that holds its middle, or None."""
        middles = self._document.segments.tokens.start_char[self._start + self._passage.quotes.sum(1) // 2]
        near = [q for q in starting_in(marked, 0, self._chars[1]) if q.end_char > self._chars[0]]
        return [next((q for q in near if q.start_char <= at < q.end_char), None) for at in middles]

    def _links(self, identities: Identities) -> tuple[dict[str, Any], Bools]:
        """The labels of each mention and then each quote, and whether an annotator drew its link."""
        chained = {at: m.entity for at, m in self._within(identities.mentions)}
        # A mention with other edges than the marked one goes by its head.
        by_head = {self._head(at): entity for at, entity in chained.items() if at not in self._kinds}
        meant = [chained.get(at) or by_head.get(self._head(at)) for at in self._kinds]
        quotes, n = self._quotes(identities.quotes), len(meant)
        speakers = [quote.speaker if quote else None for quote in quotes]
        ids: dict[str | None, int] = {None: UNKNOWN}

        def ids_of(names: Iterable[str | None]) -> Ints:
            return np.array([ids.setdefault(name, len(ids)) for name in names], int)

        addressees = np.full((n + len(quotes), _MOST_ADDRESSEES), UNKNOWN)
        for row, quote in zip(addressees[n:], quotes, strict=True):
            if quote and len(quote.addressees) <= len(row):  # Part of a crowd would rule out the rest.
                row[: len(quote.addressees)] = ids_of(quote.addressees)
        labels = {"entity": ids_of(meant + speakers), "addressees": addressees}
        if SPEAKERS in self._key.layers:
            labels["is_speech"] = np.array([*[UNKNOWN] * n, *(quote is not None for quote in quotes)], int)
        is_firm = [COREFERENCE in self._key.layers] * n + [who in identities.pointed_at for who in speakers]
        return labels, np.array(is_firm, bool)


def likest_types(all_lessons: Sequence[Lesson], n_old: int, n_types: int) -> list[int]:
    """For each new type, the old one that the teacher most often takes it for: VEH for SHIP."""
    counts = np.zeros((n_types, n_old))
    counts[:, PERSON] = 0.5
    for lesson in all_lessons:
        for kind, taken_for in lesson.confusions:
            counts[kind, taken_for] += 1
    return counts[n_old:].argmax(1).tolist()

"""Training examples: the starting model's own labels, with the annotators' laid over them.

Whatever was not annotated is thus rehearsed, so that the shared encoder does not drift away from it.
"""

from collections.abc import Iterator, Sequence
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
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.learning.distil import labelled_by
from booknlp_lite.nn.learning.examples import LOGIT_STEPS, UNKNOWN, Example
from booknlp_lite.nn.lemmas import script_of
from booknlp_lite.nn.nodes import FORMS, PERSON, POINTER, SAME, Trait, head_of, nodes_of
from booknlp_lite.nn.parallel import InParallel
from booknlp_lite.nn.passage import Passage, form_of
from booknlp_lite.nn.predictor import Predictor, Tags
from booknlp_lite.retrain.alignment import Aligned

EXAMPLE_TOKENS = (
    1024  # Half of what the linker sees at run time: a small project needs steps more than reach.
)
_CERTAIN, _RULED_OUT = 6 * LOGIT_STEPS, -127

Range = tuple[int, int]


class _Prompted(Predictor):
    """A teacher that has read one passage, and is told which mentions to link."""

    def __init__(self, teacher: Predictor, passage: Passage) -> None:
        vars(self).update(vars(teacher))
        self._vectors = teacher.encode(passage)
        self._tags, self.mentions = teacher.tag(passage, self._vectors)

    def encode(self, passage: Passage, in_parallel: InParallel | None = None) -> Floats:
        return self._vectors

    def tag(self, passage: Passage, vectors: Floats) -> tuple[Tags, Ints]:
        return self._tags, self.mentions


def lessons(teacher: Predictor, document: Aligned, labels: Labels) -> Iterator["Lesson"]:
    """`labels` are the new model's: the teacher's, then any new entity types."""
    return (Lesson(teacher, document, labels, *cut) for cut in document.segments.cuts(EXAMPLE_TOKENS))


class Lesson:
    """One passage's `example`. Token positions count from the passage's start."""

    def __init__(self, teacher: Predictor, document: Aligned, labels: Labels, start: int, end: int) -> None:
        self._document, self._key, self._labels = document, document.key, labels
        self._start, self._passage = start, document.segments.passage(start, end)
        tokens = document.segments.tokens
        self._chars = int(tokens.start_char[start]), int(tokens.end_char[end - 1])
        self._marked: dict[Range, Mention] = dict(self._within(self._key.mentions))
        prompted = _Prompted(teacher, self._passage)
        found = {(first, stop): kind for first, stop, kind in prompted.mentions.tolist()}
        self._kinds = self._corrected(found) if ENTITIES in self._key.layers else found
        # What the teacher takes each mention for: (annotated type, its own).
        by_head = {self._head(at): kind for at, kind in found.items()}
        self.confusions = [
            (k, by_head[h]) for at, k in self._kinds.items() if (h := self._head(at)) in by_head
        ]
        prompted.mentions = np.array([(*at, kind) for at, kind in self._kinds.items()], int).reshape(-1, 3)
        example = labelled_by(prompted, Example(passage=self._passage))
        steps = {ENTITIES: self._forms, EVENTS: self._events, SYNTAX: self._syntax, SPEAKERS: self._speech}
        for layer in self._key.layers & steps.keys():
            example = replace(example, **steps[layer](example))
        if self._key.layers & {COREFERENCE, SPEAKERS} and self._kinds:
            example = replace(example, teacher_links=self._links(example))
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

    def _quotes(self) -> list[Quote | None]:
        """For each quote that the rules found, the marked one that holds its middle, or None."""
        middles = self._document.segments.tokens.start_char[self._start + self._passage.quotes.sum(1) // 2]
        near = [q for q in starting_in(self._key.quotes, 0, self._chars[1]) if q.end_char > self._chars[0]]
        return [next((q for q in near if q.start_char <= at < q.end_char), None) for at in middles]

    def _speech(self, example: Example) -> dict[str, Any]:
        is_speech = [quote is not None for quote in self._quotes()]
        return {"is_speech": np.array([*[UNKNOWN] * len(self._kinds), *is_speech], np.float32)}

    def _entities(self) -> Ints:
        """For each mention, then each quote. One with other edges than the marked one goes by its head."""
        chained = {at: m.entity for at, m in self._marked.items() if m.entity}
        by_head = {self._head(at): entity for at, entity in chained.items() if at not in self._kinds}
        names = [chained.get(at) or by_head.get(self._head(at)) for at in self._kinds]
        speakers = [quote.speaker if quote else None for quote in self._quotes()]
        if SPEAKERS not in self._key.layers:
            speakers = [None] * len(speakers)
        elif COREFERENCE in self._key.layers:  # A speaker named in another file may be any of these chains.
            speakers = [name if name in chained.values() else None for name in speakers]
        names += speakers
        ids: dict[str, int] = {}
        return np.array([ids.setdefault(name, len(ids)) if name else UNKNOWN for name in names])

    def _links(self, example: Example) -> Ints:
        """The teacher's logits, with what the annotations rule out taken away."""
        assert example.teacher_links is not None and example.mentions is not None
        links, nodes = example.teacher_links.astype(int), nodes_of(self._passage, example.mentions)
        entity, order = self._entities()[nodes.source], np.arange(len(nodes.source))
        is_quote, is_narration = nodes.traits[:, Trait.KIND] == 1, nodes.traits[:, Trait.QUOTE] < 0
        has_chains = COREFERENCE in self._key.layers
        is_known = entity != UNKNOWN
        is_judged = is_known[:, None] & is_known
        is_same = is_judged & (entity[:, None] == entity)
        if not has_chains:  # Two speakers' mentions may be one person's, unless the speakers have names.
            is_judged = is_same | (is_judged & (not self._key.mentions))
        links[SAME] = np.where(is_judged, np.where(is_same, _CERTAIN, -_CERTAIN), links[SAME])
        is_right = is_same & ~is_quote & np.where(is_quote[:, None], is_narration, order < order[:, None])
        has_answer = is_right.any(1) | (is_known & has_chains)
        is_right[order, order] = ~is_right.any(1)
        best = np.where(is_right, links[POINTER], _RULED_OUT).max(1, keepdims=True)
        links[POINTER, has_answer] = np.where(is_right, links[POINTER] - best, _RULED_OUT)[has_answer]
        return links.astype(np.int8)


def likest_types(all_lessons: Sequence[Lesson], n_old: int, n_types: int) -> list[int]:
    """For each new type, the old one that the teacher most often takes it for: VEH for SHIP."""
    counts = np.zeros((n_types, n_old))
    counts[:, PERSON] = 0.5
    for lesson in all_lessons:
        for kind, taken_for in lesson.confusions:
            counts[kind, taken_for] += 1
    return counts[n_old:].argmax(1).tolist()

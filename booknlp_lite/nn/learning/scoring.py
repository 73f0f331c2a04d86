"""Quick scores of the bare network on examples, to watch a run and to choose between runs."""

from collections import defaultdict
from collections.abc import Iterable, Set

import numpy as np

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.decode import FORBIDDEN, spans_of
from booknlp_lite.nn.learning.examples import UNKNOWN, Example, restored_vectors
from booknlp_lite.nn.nodes import PRON, Trait
from booknlp_lite.nn.predictor import Links, Predictor


class Tally:
    """Accuracies and F1 scores, pooled over documents."""

    def __init__(self) -> None:
        self._counts: dict[str, Ints] = defaultdict(lambda: np.zeros(2, int))

    def accuracy(self, name: str, is_right: Iterable[object]) -> None:
        verdicts = np.fromiter(is_right, bool)
        self._counts[name] += (verdicts.sum(), len(verdicts))

    def f1(self, name: str, found: Set[object], wanted: Set[object]) -> None:
        self._counts[name] += (2 * len(found & wanted), len(found) + len(wanted))

    def percentages(self) -> dict[str, float]:
        return {name: round(float(100 * right / n), 1) for name, (right, n) in self._counts.items() if n}


def vectors_of(predictor: Predictor, example: Example) -> Floats:
    if example.vectors is None:
        return predictor.encode(example.passage)
    return restored_vectors(example.vectors)


def score_examples(predictor: Predictor, examples: Iterable[Example]) -> dict[str, float]:
    tally = Tally()
    for example in examples:
        vectors = vectors_of(predictor, example)
        tags, mentions = predictor.tag(example.passage, vectors)
        if example.upos is not None and example.head is not None:
            tally.accuracy("upos", tags.upos == example.upos)
            tally.accuracy("lemma", tags.lemma[:, 0] == example.lemma)
            tally.accuracy("las", (tags.head == example.head) & (tags.relation == example.relation))
        if example.supersense is not None:
            tally.f1("supersenses", _rows(spans_of(tags.supersense)), _rows(spans_of(example.supersense)))
        if example.event is not None:
            tally.f1("events", _rows(np.argwhere(tags.event > 0.5)), _rows(np.argwhere(example.event > 0.5)))
        if example.mentions is None:
            continue
        if example.has_every_mention and example.form is not None:
            found, wanted = _rows(mentions), _rows(example.mentions)
            pronouns = _rows(example.mentions[example.form[: len(example.mentions), PRON] > 0.5])
            tally.f1("mentions", found, wanted)
            tally.f1("mentions but gold pronouns", found - pronouns, wanted - pronouns)
        if example.entity is not None and len(example.mentions):
            _score_links(tally, predictor.link(example.passage, vectors, example.mentions), example.entity)
    return tally.percentages()


def _score_links(tally: Tally, links: Links, entities: Ints) -> None:
    """How often a node points at its own entity, among labelled nodes that have a right answer."""
    entity = entities[links.nodes.source]
    open_to = (links.pointer > FORBIDDEN / 2) & (entity != UNKNOWN) & ~np.eye(len(entity), dtype=bool)
    can_be_right = (open_to & (entity[:, None] == entity)).any(1)
    is_right = entity[np.where(open_to, links.pointer, FORBIDDEN).argmax(1)] == entity
    is_quote = links.nodes.traits[:, Trait.KIND] == 1
    tally.accuracy("antecedents", is_right[can_be_right & ~is_quote])
    tally.accuracy("speakers", is_right[can_be_right & is_quote])


def _rows(array: Ints) -> set[tuple[object, ...]]:
    return set(map(tuple, array.tolist()))

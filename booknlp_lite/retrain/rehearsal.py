"""Dialogue for the new model to rehearse, labelled by the starting model.

A project may have little speech of its own, and training on it alone makes a model forget who speaks.
"""

import random
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from booknlp_lite.annotation.record import COREFERENCE, ENTITIES, EVENTS, SPEAKERS, SYNTAX
from booknlp_lite.book.document import Document
from booknlp_lite.nn.learning.distil import labelled_by
from booknlp_lite.nn.learning.examples import Example
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.readers import SAMPLE
from booknlp_lite.stages.segment.chunks import segment

_SCENES = Path(__file__).with_name("scenes.txt")
_RUNS, _RUN_PARAGRAPHS, _KEPT_SHARE = 3, 14, 0.8
_LEFT_TO_THE_ANNOTATORS: dict[frozenset[str], dict[str, Any]] = {
    frozenset({ENTITIES}): {"has_every_mention": False},
    frozenset({EVENTS}): {"event": None},
    frozenset({SYNTAX}): dict.fromkeys(("upos", "xpos", "lemma", "head", "relation")),
    frozenset({COREFERENCE, SPEAKERS}): {"teacher_links": None},
}


def rehearsal(
    teacher: Predictor, retrained: Collection[str], n_passages: int, seed: int
) -> Iterator[Example]:
    """Runs of paragraphs with gaps in them: a new mixture each time, so that none is learned by heart."""
    paragraphs = [p for path in (_SCENES, SAMPLE) for p in path.read_text(encoding="utf-8").split("\n\n")]
    coin = random.Random(seed)
    for _ in range(n_passages):
        starts = coin.sample(range(len(paragraphs)), _RUNS)
        runs = (paragraph for start in starts for paragraph in paragraphs[start : start + _RUN_PARAGRAPHS])
        text = "\n\n".join(paragraph for paragraph in runs if coin.random() < _KEPT_SHARE)
        segments = segment(Document(book_id="", text=text))
        example = labelled_by(teacher, Example(passage=segments.passage(0, len(segments.tokens))))
        for layers, blanks in _LEFT_TO_THE_ANNOTATORS.items():
            if layers <= set(retrained):
                example = replace(example, **blanks)
        yield example

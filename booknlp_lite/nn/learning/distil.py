"""Model-labelled examples: what a teacher makes of unlabelled passages."""

from typing import Any

import numpy as np

from booknlp_lite.nn.decode import sigmoid, softmax
from booknlp_lite.nn.learning.examples import LOGIT_STEPS, UNKNOWN, Example, stored_vectors
from booknlp_lite.nn.learning.scoring import vectors_of
from booknlp_lite.nn.predictor import Links, Predictor, Tags


def tag_layers(tags: Tags) -> dict[str, Any]:
    return tags._replace(lemma=tags.lemma[:, 0])._asdict()


def link_layers(links: Links, n_mentions: int) -> dict[str, Any]:
    by_source = np.argsort(links.nodes.source)
    is_quote = np.arange(len(by_source)) >= n_mentions
    pointer = links.pointer - links.pointer.max(1, keepdims=True, initial=-1e4)
    logits = np.stack([pointer, links.same, links.addressee]) * LOGIT_STEPS
    return {
        "form": softmax(links.form[by_source]) * ~is_quote[:, None],
        "gender": softmax(links.gender[by_source]),
        "is_speech": np.where(is_quote, sigmoid(links.is_speech[by_source]), UNKNOWN),
        "teacher_links": logits.round().clip(-127, 127).astype(np.int8),
    }


def labelled_by(teacher: Predictor, example: Example) -> Example:
    """Tags and mentions are the teacher's choices; events and links keep its doubts too."""
    passage = example.passage
    vectors = vectors_of(teacher, example)
    tags, mentions = teacher.tag(passage, vectors)
    return Example(
        passage=passage,
        vectors=stored_vectors(vectors) if teacher.config.is_frozen else None,
        mentions=mentions,
        has_every_mention=True,
        **tag_layers(tags),
        **link_layers(teacher.link(passage, vectors, mentions), len(mentions)),
    )

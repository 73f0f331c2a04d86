"""Model-labelled examples: what a teacher makes of unlabelled passages."""

from dataclasses import replace

import numpy as np

from booknlp_lite.nn.decode import sigmoid, softmax
from booknlp_lite.nn.nodes import head_of
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.train.examples import LOGIT_STEPS, UNKNOWN, Example


def labelled_by(teacher: Predictor, example: Example) -> Example:
    """Tags and mentions are the teacher's choices; events and links keep its doubts too."""
    passage = example.passage
    vectors = teacher.encode(passage)
    tags, mentions = teacher.tag(passage, vectors)
    links = teacher.link(passage, vectors, mentions)
    by_source = np.argsort(links.nodes.source)
    is_quote = np.arange(len(by_source)) >= len(mentions)
    pointer = links.pointer - links.pointer.max(1, keepdims=True, initial=-1e4)
    logits = np.stack([pointer, links.same, links.addressee]) * LOGIT_STEPS
    return Example(
        passage=passage,
        upos=tags.upos.astype(np.int16),
        xpos=tags.xpos.astype(np.int16),
        lemma=tags.lemma[:, 0].astype(np.int16),
        supersense=tags.supersense.astype(np.int16),
        event=tags.event,
        head=tags.head.astype(np.int16),
        relation=tags.relation.astype(np.int16),
        mentions=mentions,
        has_every_mention=True,
        form=softmax(links.form[by_source]) * ~is_quote[:, None],
        gender=softmax(links.gender[by_source]),
        is_speech=np.where(is_quote, sigmoid(links.is_speech[by_source]), UNKNOWN),
        teacher_links=logits.round().clip(-127, 127).astype(np.int8),
    )


def with_mentions_of(teacher: Predictor, example: Example) -> Example:
    """Put the links of a corpus that marks only some mentions onto all those that the teacher finds.

    Otherwise the linker would take any description in narration for a speaker, as all marked ones are.
    """
    assert example.mentions is not None and example.entity is not None
    passage, marked = example.passage, example.mentions
    _, found = teacher.tag(passage, teacher.encode(passage))
    heads = np.array([start + head_of(passage.forms[start:end]) for start, end, _ in found.tolist()])
    mentions, rows = found.tolist(), [UNKNOWN] * len(found)
    for row in np.flatnonzero(example.entity[: len(marked)] != UNKNOWN).tolist():
        start, end, _ = marked[row].tolist()
        alike = np.flatnonzero(heads == start + head_of(passage.forms[start:end]))
        if len(alike):
            rows[alike[np.abs(found[alike, :2] - (start, end)).sum(1).argmin()]] = row
        else:
            mentions.append(marked[row].tolist())
            rows.append(row)
    source = np.array([*rows, *range(len(marked), len(example.entity))])
    layers = {}
    for name, unknown in (
        ("entity", UNKNOWN),
        ("addressees", UNKNOWN),
        ("is_speech", UNKNOWN),
        ("gender", 0),
    ):
        layers[name] = getattr(example, name)[source]
        layers[name][source == UNKNOWN] = unknown
    return replace(example, mentions=np.array(mentions), **layers)

"""Where only some links are labelled, a teacher supplies the rest."""

from dataclasses import replace

import numpy as np

from booknlp_lite.book.text import Bools
from booknlp_lite.nn.learning.distil import link_layers
from booknlp_lite.nn.learning.examples import OUTSIDER, UNKNOWN, Example
from booknlp_lite.nn.learning.scoring import vectors_of
from booknlp_lite.nn.nodes import PRON
from booknlp_lite.nn.predictor import Predictor

# All are logits. A right pointer gains little, since an unlabelled mention that is nearer may be right too.
_RIGHT, _CERTAIN, _DECISIVE = 2.0, 6.0, 60.0


def with_links_of(teacher: Predictor, example: Example, is_firm: Bools | None = None) -> Example:
    """The teacher's links between all nodes, held to those that are labelled. It drops any stored vectors.

    `is_firm` has an entry for each mention, then each quote. It marks those whose own link somebody drew:
    they point to a labelled node wherever they can, however sure the teacher is of another.
    """
    assert example.mentions is not None and example.entity is not None and example.addressees is not None
    links = teacher.link(example.passage, vectors_of(teacher, example), example.mentions)
    source = links.nodes.source
    entity, hearers = example.entity[source], example.addressees[source]
    is_known, is_same = entity != UNKNOWN, entity[:, None] == entity
    is_judged = is_known[:, None] & is_known & ~(is_same & (entity == OUTSIDER))
    is_heard = (hearers[:, :, None] == entity).any(1)
    pull = np.where(is_same, _RIGHT, -_CERTAIN)
    if is_firm is not None:
        pull = np.where(is_firm[source, None], np.where(is_same, _DECISIVE, -_DECISIVE), pull)
    links = links._replace(
        pointer=links.pointer + np.where(is_judged & ~np.eye(len(entity), dtype=bool), pull, 0),
        same=np.where(is_judged, np.where(is_same, _CERTAIN, -_CERTAIN), links.same),
        addressee=np.where(
            (hearers[:, :1] != UNKNOWN) & is_known, np.where(is_heard, _CERTAIN, -_CERTAIN), links.addressee
        ),
    )
    layers = link_layers(links, len(example.mentions))
    if (is_speech := example.is_speech) is not None:
        layers["is_speech"] = np.where(is_speech >= 0, is_speech, layers["is_speech"])
    if (gender := example.gender) is not None:
        layers["gender"] = np.where(gender.any(1, keepdims=True), gender, layers["gender"])
    if example.form is not None:
        # The form of a pronoun decides its entity layer, so it stays as the tagger's labels have it.
        layers["form"][:, PRON] = example.form[:, PRON] * 100
        layers["form"] /= layers["form"].sum(1, keepdims=True).clip(1e-6)
    return replace(example, vectors=None, lacks_links=False, **layers)

from types import SimpleNamespace

import numpy as np

from training.fitting import LabelledBook


def test_rankers_are_not_blamed_for_a_split_or_a_merge():
    """Person 0 is split into characters 0 and 1; people 1 and 2 are merged into character 2."""
    counts = [20, 5, 20, 10]
    entity, anchor = np.repeat([0, 0, 1, 2], counts), np.repeat([0, 1, 2, 2], counts)
    book = SimpleNamespace(anchor=anchor, name_id=anchor, who=SimpleNamespace(best=anchor), cast=range(3))
    labelled = LabelledBook(book=book, entity=entity, addressees=None, weight=np.ones(len(entity)))
    entity_of, weight = labelled.forgiving_the_cast()
    assert entity_of[:3].tolist() == [0, 0, 1] and entity_of[-1] < 0
    assert np.array_equal(weight, entity != 2)

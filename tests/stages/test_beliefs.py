from collections import Counter

import numpy as np
import pytest

from booknlp_lite.stages.resolve.evidence import Occurrences
from booknlp_lite.stages.state.beliefs import WIDTH, Beliefs


def test_summed_beliefs_are_each_row_s_largest_totals():
    random = np.random.default_rng(0)
    rows, characters, weights = random.integers(-1, 20, 200), random.integers(-1, 6, 200), random.random(200)
    beliefs = Beliefs.summed(20, rows, characters, weights)
    for row in range(20):
        totals = Counter()
        for i in np.flatnonzero((rows == row) & (characters >= 0)):
            totals[characters[i]] += weights[i]
        best = dict(totals.most_common(WIDTH))
        found = beliefs.of(np.array([row]), np.arange(6)[None])[0]
        assert found.tolist() == pytest.approx([best.get(c, 0) for c in range(6)])
    assert not beliefs.of(np.array([-1]), np.arange(6)[None]).any()


def test_occurrences_belong_to_one_character_only():
    seen = Occurrences(np.array([2, 5, 9, 11]), np.array([0, 1, 0, -1]))
    back, onward = np.exp([*seen.gaps(np.array([5]), np.array([[0, 1, 2]])).values()]).round()
    assert (back.tolist(), onward.tolist()) == ([[3, 3000, 3000]], [[4, 3000, 3000]])
    assert seen.last_node(np.array([10, 1, 10, 10]), np.array([0, 1, 2, -1])).tolist() == [9, 5, -1, -1]

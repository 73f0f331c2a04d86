from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from booknlp_lite.measures.bootstrap import Bootstrap


def bootstrap(tops, bottoms, groups=None, units=None, seed=0, n_draws=10_000):
    groups = groups or ["a"] * len(tops)
    codes, names = pd.factorize(pd.Series(groups), sort=True)
    works = pd.DataFrame({"group": codes, "unit": units or range(len(tops))})
    parts = pd.DataFrame({"top": tops, "bottom": bottoms})
    labels = pd.DataFrame({"name": names})
    return Bootstrap(labels, works, parts, {"share": ("top", "bottom")}, n_draws=n_draws, seed=seed)


def test_the_interval_is_that_of_all_possible_resamples():
    tops, bottoms = np.array([1, 5, 2, 9, 4]), np.array([10, 12, 30, 11, 8])
    every = [tops[list(draw)].sum() / bottoms[list(draw)].sum() for draw in product(range(5), repeat=5)]
    row = bootstrap(tops, bottoms, n_draws=200_000).table().iloc[0]
    assert row.value == pytest.approx(21 / 71)
    assert (row.low, row.high) == pytest.approx(np.quantile(every, [0.025, 0.975]), abs=0.004)


def test_a_mean_of_coin_tosses_has_the_binomial_interval():
    row = bootstrap([1] * 30 + [0] * 70, [1] * 100).table().iloc[0]
    assert (row.low, row.high) == pytest.approx(stats.binom.ppf([0.025, 0.975], 100, 0.3) / 100, abs=0.011)


def test_a_difference_agrees_with_scipy():
    rng = np.random.default_rng(1)
    a, b = rng.normal(5, 1, 40), rng.normal(6, 2, 25)
    expected = stats.bootstrap(
        (b, a), lambda x, y, axis: x.mean(axis) - y.mean(axis), method="percentile", rng=rng
    ).confidence_interval
    row = bootstrap([*a, *b], [1] * 65, ["a"] * 40 + ["b"] * 25).differences().iloc[0]
    assert (row["name"], row.versus_name, row.n_books) == ("b", "a", 65)
    assert row.value == pytest.approx(b.mean() - a.mean())
    assert (row.low, row.high) == pytest.approx(tuple(expected), abs=0.05)


def test_an_author_in_both_groups_is_drawn_for_both():
    # The authors differ widely, but each one's second book is higher by exactly 1.
    row = bootstrap([0, 10, 20, 1, 11, 21], [1] * 6, list("aaabbb"), [0, 1, 2] * 2).differences().iloc[0]
    assert (row.value, row.low, row.high) == pytest.approx((1, 1, 1))


def test_an_interval_depends_on_the_seed_and_not_on_other_groups():
    tops = list(np.random.default_rng(0).random(20))
    alone = bootstrap(tops, [1] * 20, ["b"] * 20).table().iloc[0]
    beside = bootstrap([3, 4, *tops], [1] * 22, ["a"] * 2 + ["b"] * 20).table().iloc[1]
    assert (alone.low, alone.high) == (beside.low, beside.high)
    assert bootstrap(tops, [1] * 20, ["b"] * 20, seed=1).table().iloc[0].low != alone.low


def test_no_data_gives_no_value_and_one_work_no_interval():
    table = bootstrap([0, 0, 1, 0, 1, 3, 0], [0, 0, 4, 0, 4, 4, 0], list("aabbccc")).table()
    expected = [[np.nan, np.nan, np.nan, 0], [0.25, np.nan, np.nan, 1], [0.5, 0.25, 0.75, 2]]
    np.testing.assert_allclose(table[["value", "low", "high", "n_books"]], expected)


def test_many_groups_are_each_compared_with_the_one_before():
    table = bootstrap(range(13), [1] * 13, list(range(13))).differences()
    assert list(zip(table["name"], table.versus_name, strict=True)) == [(i + 1, i) for i in range(12)]

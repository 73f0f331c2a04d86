import numpy as np
import pandas as pd
import pytest
from scipy import stats

from booknlp_lite.measures.bootstrap import Bootstrap
from scripts import interval_coverage as simulated


def bootstrap(tops, bottoms, groups=None, units=None, seed=0, n_draws=10_000):
    groups = groups or ["a"] * len(tops)
    codes, names = pd.factorize(pd.Series(groups), sort=True)
    works = pd.DataFrame({"group": codes, "unit": units or range(len(tops))})
    parts = pd.DataFrame({"top": tops, "bottom": bottoms})
    labels = pd.DataFrame({"name": names})
    return Bootstrap(labels, works, parts, {"share": ("top", "bottom")}, n_draws=n_draws, seed=seed)


def test_a_mean_of_twelve_has_nearly_students_interval():
    values = 50 + stats.norm.ppf(np.linspace(0.04, 0.96, 12))
    row = bootstrap(values, [1] * 12, n_draws=100_000).table().iloc[0]
    assert (row.low, row.high) == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval()), abs=0.02
    )


def test_a_mean_of_coin_tosses_has_the_binomial_interval():
    row = bootstrap([1] * 30 + [0] * 70, [1] * 100).table().iloc[0]
    assert (row.low, row.high) == pytest.approx(stats.binom.ppf([0.025, 0.975], 100, 0.3) / 100, abs=0.011)


@pytest.mark.parametrize(
    ("kind", "n_works"), [(simulated.share, 10), (simulated.share, 20), (simulated.mean, 10)]
)
def test_intervals_hold_their_level(kind, n_works):
    given, held = simulated.coverage(kind, n_works)
    assert given > 0.7 and 0.93 <= held <= 0.97


def test_intervals_hold_their_level_for_a_word_that_comes_in_bursts():
    given, held = simulated.coverage(simulated.word(0.3), 40)
    assert given > 0.7 and 0.93 <= held <= 0.98


def test_an_interval_reaches_far_towards_a_burst_but_not_past_every_work():
    row = bootstrap([90] * 19 + [100], [100] * 20).table().iloc[0]
    assert row.high - row.value > 4 * (row.value - row.low)
    # With no bound, this would reach 1.08.
    row = bootstrap([90] * 4 + [20] * 6, [100] * 4 + [20] * 6).table().iloc[0]
    assert row.high == 1


def test_a_difference_agrees_with_scipy():
    rng = np.random.default_rng(1)
    a, b = rng.normal(5, 1, 40), rng.normal(6, 2, 25)
    expected = stats.bootstrap(
        (b, a),
        lambda x, y, axis: x.mean(axis) - y.mean(axis),
        method="percentile",
        rng=rng,
        confidence_level=2 * stats.norm.cdf(stats.t.ppf(0.975, 24) * (25 / 24) ** 0.5) - 1,
    ).confidence_interval
    row = bootstrap([*a, *b], [1] * 65, ["a"] * 40 + ["b"] * 25).differences().iloc[0]
    assert (row["name"], row.versus_name, row.n_books) == ("b", "a", 65)
    assert row.value == pytest.approx(b.mean() - a.mean())
    assert (row.low, row.high) == pytest.approx(tuple(expected), abs=0.05)


def test_an_author_in_both_groups_is_drawn_for_both():
    # The authors differ widely, but each one's second book is higher by 1, give or take a tenth.
    first = np.arange(100, 220, 10)
    second = first + np.tile([0.9, 1.1], 6)
    row = (
        bootstrap([*first, *second], [1] * 24, ["a"] * 12 + ["b"] * 12, [*range(12)] * 2)
        .differences()
        .iloc[0]
    )
    assert 0.9 < row.low < row.value == pytest.approx(1) and 1 < row.high < 1.1


def test_an_interval_depends_on_the_seed_and_not_on_other_groups():
    tops = list(np.random.default_rng(0).random(20))
    alone = bootstrap(tops, [1] * 20, ["b"] * 20).table().iloc[0]
    beside = bootstrap([3, 4, *tops], [1] * 22, ["a"] * 2 + ["b"] * 20).table().iloc[1]
    assert (alone.low, alone.high) == (beside.low, beside.high)
    assert bootstrap(tops, [1] * 20, ["b"] * 20, seed=1).table().iloc[0].low != alone.low


def test_no_data_gives_no_value_and_few_works_no_interval():
    table = bootstrap([0, 0, 1, 0, 1, 3, 0], [0, 0, 4, 0, 4, 4, 0], list("aabbccc")).table()
    expected = [[np.nan, np.nan, np.nan, 0], [0.25, np.nan, np.nan, 1], [0.5, np.nan, np.nan, 2]]
    np.testing.assert_allclose(table[["value", "low", "high", "n_books"]], expected)


@pytest.mark.parametrize(
    ("tops", "bottoms", "has_interval"),
    [
        ([1, 2] * 5, [4] * 10, True),
        ([1, 2, 3] * 3, [4] * 9, False),
        ([1, 2] * 10 + [50], [4] * 20 + [200], False),  # One long book.
        ([1, 2] * 10 + [50], [100] * 21, False),  # One book's favourite word.
        ([0, 1, 2] * 13, [100] * 39, False),
        ([0, 1, 2] * 14, [100] * 42, True),
        ([0] * 50, [4] * 50, False),
        ([4] * 50, [4] * 50, False),
    ],
)
def test_an_interval_is_given_only_where_it_can_hold(tops, bottoms, has_interval):
    assert bootstrap(tops, bottoms, n_draws=200).table()["low"].notna()[0] == has_interval


def test_many_groups_are_each_compared_with_the_one_before():
    table = bootstrap(range(13), [1] * 13, list(range(13))).differences()
    assert list(zip(table["name"], table.versus_name, strict=True)) == [(i + 1, i) for i in range(12)]

"""Figures, trends and paragraphs of methods."""

import json

import numpy as np
import pandas as pd
import pytest

from booknlp_lite import __version__, measures, store
from booknlp_lite.errors import BadInput
from scripts import interval_coverage as simulated

N_BOOKS = 16


@pytest.fixture(scope="module")
def out(module_shelf):
    """Women's share rises by about two points a decade. The first book is told by a man."""
    for i in range(N_BOOKS):
        hers, length = 30 + i + i % 3, 1 + i % 2
        cast = [
            {"gender": gender, "n_agent": n * length, "n_spoken_words": n}
            for gender, n in (("she", hers), ("he", 100 - hers))
        ]
        cast += [{"gender": "he", "n_agent": 100, "is_narrator": True}] * (i == 0)
        about = {"year": 1800 + 5 * i, "author_gender": "man" if i < 13 else "woman"}
        module_shelf.counts(f"b{i:02}", *cast, n_tokens=20, events=range(1 + i % 4), **about)
    store.settle(module_shelf.out)
    return module_shelf.out


def words_of(figure):
    texts = figure.findobj(lambda artist: hasattr(artist, "get_text"))
    return " ".join(" ".join(text.get_text() for text in texts).split())


@pytest.mark.parametrize("by", ["", "decade"])
def test_a_trend_is_the_weighted_line_through_the_works(out, by):
    result = measures.measure_gender(out, by=by)
    [row] = result.trend(["attention"]).itertuples()
    books = result.books
    slope, _ = np.polyfit(books.year.to_numpy(float) / 10, books.attention, 1, w=books.attention_counted**0.5)
    assert (row.value, row.n_books, row.first_year, row.last_year) == pytest.approx((slope, 16, 1800, 1875))
    assert 0.015 < row.low < slope < row.high < 0.025


def test_each_group_has_its_trend_and_a_small_one_no_interval(out):
    trend = measures.measure_gender(out, by="decade,author_gender").trend("attention")
    assert trend.assign(low=trend.low.notna())[["author_gender", "n_books", "low"]].values.tolist() == [
        ["man", 13, True],
        ["woman", 3, False],
    ]
    with pytest.raises(BadInput, match="three works"):
        measures.measure_gender(out, where="year < 1810").trend()


def test_a_trends_interval_holds_its_level():
    given, held = simulated.coverage(simulated.share, 20, "trend", n_trials=100)
    assert given > 0.9 and held >= 0.93


def test_a_figure_has_each_groups_size_and_says_who_is_left_out(out):
    result = measures.measure_gender(out, by="author_gender")
    for words in map(words_of, (result.figure(), result.trend_figure())):
        assert "man (n = 13)" in words and "woman (n = 3)" in words and "narrators are left out" in words
        assert "Women’s share of characterization, with narrators" in words
    assert any("b00, from 30% to 15%" in note for note in result.notes)
    words = words_of(measures.measure_gender(out, by="period", period=50, where="year > 1800").figure())
    assert "narrators are left out" in words and "with narrators" not in words and "(n = 6–9)" in words
    with pytest.raises(BadInput, match=r"no `speach`.* speech"):
        result.figure(["speach"])


def test_the_methods_give_versions_settings_omissions_and_references(out):
    result = measures.measure_gender(out, by="period", where="year < 1875", seed=7, n_words=3, min_mentions=0)
    paragraph, *references = result.methods.split("\n\n")
    for fact in (
        "15 works",
        f"booknlp-lite {__version__}",
        "model “toy” (hash toy)",
        "not matching `year < 1875`: 1 of 16",
        "left out first-person narrators",
        f"{100 / 2300:.1%} of the casts’ characterization",
        "period of 20 years",
        "10,000 bootstrap draws of works",
        "seed 7",
    ):
        assert fact in paragraph
    assert [reference.split()[0] for reference in references] == [
        "Hesterberg,",
        "Monroe,",
        "The",
        "Underwood,",
    ]


@pytest.mark.parametrize(
    ("name", "cited"),
    [
        ("differentiation", "Underwood"),
        ("events", "Jong Ho Park"),
        ("networks", "EMNLP"),
        ("propagation", "EMNLP"),
    ],
)
def test_every_measure_has_a_figure_and_methods(out, cli, tmp_path, name, cited):
    files = ["--figure", tmp_path / "f.svg", "--methods", tmp_path / "m.txt", "-o", tmp_path / "t.csv"]
    cli("measure", name, out, "--by", "author_gender", "--draws", 50, *files)
    methods = (tmp_path / "m.txt").read_text("utf-8")
    assert (
        cited in methods and json.loads((tmp_path / "t.csv.json").read_text())["methods"] == methods.strip()
    )
    assert "woman (n = " in (tmp_path / "f.svg").read_text("utf-8")


def test_the_command_writes_the_trend_of_the_measures_asked_for(out, cli, tmp_path):
    files = ["--trend", tmp_path / "t.csv", "--trend-figure", tmp_path / "t.pdf"]
    cli("measure", "events", out, "--show", "event_distance", *files)
    assert pd.read_csv(tmp_path / "t.csv").measure.tolist() == ["event_distance"]
    assert (tmp_path / "t.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(BadInput, match=r"\.svg, \.png or \.pdf"):
        cli("measure", "events", "nowhere", "--figure", tmp_path / "f.jpg")

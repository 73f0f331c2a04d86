import random

import pandas as pd
import pytest

from booknlp_lite.measures import measure_differentiation
from booknlp_lite.measures.spelling import british

COMMON = [f"word{i}" for i in range(40)]


def fill(shelf, telltale, *, n_books=6, n_each=8, length=lambda gender, i: 40 + 30 * (i % 2), **about):
    """`telltale(gender, book)` gives the words that a character has beside common ones."""
    rng = random.Random(0)
    for book in range(n_books):
        cast = [
            {
                "gender": gender,
                "words": [("agent", word) for word in rng.choices(COMMON, k=length(gender, i))]
                + telltale(gender, book) * 5,
            }
            for gender in ("she", "he")
            for i in range(n_each)
        ]
        shelf.counts(f"{about}{book}", *cast, **({"author": f"Author {book}"} | about))


def accuracy(shelf, **settings):
    return measure_differentiation(shelf.out, n_samples=1, **settings).table.value[0]


def test_a_period_with_telltale_words_is_told_apart_and_one_without_is_not(shelf, cli, tmp_path):
    hers = [("poss", "color"), ("poss", "Colour")]
    size = {"n_books": 12, "n_each": 4}
    fill(
        shelf,
        lambda gender, book: [hers[book % 2]] if gender == "she" else [("patient", "shot")],
        year=1850,
        **size,
    )
    fill(shelf, lambda gender, book: [], year=1950, **size)
    tidy, words, samples = (tmp_path / f"{name}.csv" for name in "abc")
    files = ["-o", tidy, "--words", words, "--samples", samples]
    cli("measure", "differentiation", shelf.out, "--by", "decade", "--n-samples", 2, *files)
    early, late = pd.read_csv(tidy).itertuples()
    assert early.value > 0.95 and late.low < 0.5 < late.high
    assert pd.read_csv(words).query("decade == 1850 and rank == 1")[["word", "n_works"]].values.tolist() == [
        ["colour", 12],
        ["was-shot", 12],
    ]
    assert pd.read_csv(samples).n_each.tolist() == [48] * 4


def test_giveaways_are_no_help(shelf):
    fill(shelf, lambda gender, book: [("poss", "Husband" if gender == "she" else "wife")])
    assert accuracy(shelf) < 0.65


def test_an_authors_private_habit_is_no_help(shelf):
    fill(shelf, lambda gender, book: [("mod", f"{gender}{book}")])
    assert accuracy(shelf) < 0.65


def test_one_authors_habit_is_not_listed(shelf):
    fill(shelf, lambda gender, book: [("agent", "harpoon")] * (gender == "he" and book == 0))
    words = measure_differentiation(shelf.out, n_samples=1).details["words"]
    assert len(words) and "harpoon" not in set(words.word)


def test_samples_are_matched_in_length_and_steered_to_the_median(shelf):
    lengths = {"she": [10, 20, 20, 20, 20, 20, 90, 90], "he": [10, 20, 20, 90, 90, 90, 90, 90]}
    fill(shelf, lambda gender, book: [], length=lambda gender, i: lengths[gender][i])
    for size, n_each in ((800, 24), (20, 20)):
        result = measure_differentiation(shelf.out, n_samples=1, sample_size=size)
        assert result.details["samples"][["n_each", "median_words"]].values.tolist() == [[n_each, 55]]
        assert any("as few as 24" in note for note in result.notes) == (size == 800)
    assert accuracy(shelf, sample_size=20) == result.table.value[0]


@pytest.mark.parametrize("lack", [{"author": "The Same"}, {"n_books": 2, "n_each": 4}, {"n_each": 0}])
def test_too_little_to_learn_from_gives_no_value(shelf, lack):
    fill(shelf, lambda gender, book: [("mod", gender * 2)], **lack)
    result = measure_differentiation(shelf.out, n_samples=1)
    assert result.table.value.isna().all()
    assert any("two authors or more" in note for note in result.notes)


def test_spelling():
    american = "honored favorite realized traveled center gray offense pretenses analyze skillful"
    expected = "honoured favourite realised travelled centre grey offence pretences analyse skilful"
    assert list(map(british, american.split())) == expected.split()
    alike = "seized prize size horror doctor laborious sense entered revealed honour"
    assert list(map(british, alike.split())) == alike.split()

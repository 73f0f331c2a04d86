from math import log, sqrt

import pytest

from booknlp_lite import store
from booknlp_lite.measures import measure_gender

CAST = (
    {"gender": "she", "n_agent": 1, "n_patient": 2, "n_poss": 3, "n_mod": 4, "n_spoken_words": 30},
    {"gender": "he", "n_agent": 25, "n_spoken_words": 10, "n_mentions": 5},
    {"gender": "he", "n_agent": 5},
    {"gender": "she", "n_agent": 20, "n_spoken_words": 10, "is_narrator": True},
    {"gender": "he", "n_agent": 15, "is_named": False},
    {"gender": "unknown", "n_agent": 20},
    {"gender": "they", "n_agent": 5},
)


def test_by_default_only_named_women_and_men_other_than_the_narrator_count(shelf, values):
    shelf.counts("a", *CAST)
    result = measure_gender(shelf.out)
    assert list(result.table) == ["measure", "value", "low", "high", "n_books"]
    assert values(result) == pytest.approx(
        {"attention": 10 / 40, "characters": 1 / 3, "speech": 30 / 40}
        | {"attention_left_out": 60 / 100, "characters_left_out": 4 / 7, "speech_left_out": 10 / 50}
        | {
            "attention_with_narrator": 30 / 60,
            "characters_with_narrator": 2 / 4,
            "speech_with_narrator": 40 / 50,
        }
    )


@pytest.mark.parametrize(
    ("switch", "attention", "left_out"),
    [
        ({"narrator": True}, 30 / 60, 0.40),
        ({"unnamed": True}, 10 / 55, 0.45),
        ({"ungendered": True}, 10 / 65, 0.35),
        ({"min_mentions": 5}, 0, 0.75),
    ],
)
def test_switches(shelf, values, switch, attention, left_out):
    shelf.counts("a", *CAST)
    found = values(measure_gender(shelf.out, **switch))
    assert (found["attention"], found["attention_left_out"]) == pytest.approx((attention, left_out))


def test_pooling_is_a_ratio_of_sums_so_a_long_book_weighs_more(shelf, values):
    shelf.counts("long", {"gender": "she", "n_agent": 90}, {"gender": "he", "n_agent": 10})
    shelf.counts("short", {"gender": "he", "n_agent": 20})
    shelf.counts("unpeopled")
    result = measure_gender(shelf.out)
    assert values(result)["attention"] == 90 / 120
    assert result.table.n_books[0] == 2
    assert list(result.books.attention) == pytest.approx([0.9, 0, float("nan")], nan_ok=True)


def test_a_group_with_nobody_to_count_has_no_value_and_says_so(shelf):
    shelf.counts("a", {"gender": "she", "n_agent": 1, "n_spoken_words": 1}, year=1851)
    shelf.counts("b", {"gender": "unknown", "n_agent": 1}, year=1862)
    result = measure_gender(shelf.out, by="decade")
    assert result.table.query("measure == 'attention'").value.isna().tolist() == [False, True]
    assert any("attention" in note and "decade 1860" in note for note in result.notes)


@pytest.mark.parametrize("is_text_free", [False, True])
def test_marking_words_are_scored_by_log_odds_within_a_role(shelf, is_text_free):
    store.create(shelf.out, is_text_free=is_text_free)
    hers = [("poss", "Hair")] * 8 + [("poss", "pipe")] * 2 + [("agent", "smile", True), ("agent", "go")]
    his = [("poss", "hair")] * 5 + [("poss", "pipe")] * 15 + [("agent", "go")]
    narrator = {"gender": "he", "is_narrator": True, "words": [("poss", "hair")] * 50}
    shelf.counts("a", {"gender": "she", "words": hers}, {"gender": "he", "words": his}, narrator)
    words = measure_gender(shelf.out, n_words=5).details["words"]
    assert words[["role", "marks", "lemma", "n_women", "n_men"]].values.tolist() == [
        ["agent", "women", "not smile", 1, 0],
        ["agent", "men", "go", 1, 1],
        ["poss", "women", "hair", 8, 5],
        ["poss", "men", "pipe", 2, 15],
    ]
    hair, pipe = 1000 * 13 / 30, 1000 * 17 / 30
    log_odds = log((8 + hair) / (2 + pipe)) - log((5 + hair) / (15 + pipe))
    assert words.z[2] == pytest.approx(log_odds / sqrt(1 / (8 + hair) + 1 / (5 + hair)))


@pytest.mark.parametrize("n_books", [1, 3])
def test_no_one_book_or_author_can_make_a_marker(shelf, n_books):
    def write(book_id, author, hers, his):
        people = (("she", ["go"] * 20 + hers), ("he", ["go"] * 20 + his))
        cast = [{"gender": gender, "words": [("agent", w) for w in words]} for gender, words in people]
        shelf.counts(book_id, *cast, author=author)

    for i in range(n_books):
        write(f"whales{i}", "Ames", ["sew"], ["harpoon"] * 40)
    for author in ("Bly", "Cole", "Dunn"):
        write(author, author, ["sew"] * 2, ["ride"] * 2)
    words = measure_gender(shelf.out, n_words=5).details["words"]
    assert words[["lemma", "n_works"]].values.tolist() == [["sew", 3 + n_books], ["ride", 3]]
    # Among one author's works, it takes more than one of them.
    words = measure_gender(shelf.out, n_words=5, where="author = 'Ames'").details["words"]
    assert words.query("marks == 'men'")[["lemma", "n_works"]].values.tolist() == [["harpoon", n_books]]

import pytest

from booknlp_lite import store
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.explore import document_terms
from scripts.benchmarks.report import toy_rows, write_rows

STORY = "CHAPTER\n\nAda walked. “Tea, Ben? Tea!” Ada asked.\n\nCHAPTER\n\n“Cake,” Ben answered."


def bags(out, **options):
    matrix = document_terms(out, **options)
    return [
        {term: n for term, n in zip(matrix.terms, row, strict=True) if n} for row in matrix.counts.toarray()
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [{"chapter": 2, "walked": 1, "tea": 2, "asked": 1, "cake": 1, "answered": 1}]),
        ({"source": "narration"}, [{"chapter": 2, "walked": 1, "asked": 1, "answered": 1}]),
        ({"source": "speech", "keep_names": True}, [{"tea": 2, "ben": 1, "cake": 1}]),
        ({"source": "speech", "unit": "chapter"}, [{"tea": 2}, {"cake": 1}]),
        ({"source": "speech", "unit": "block", "block_words": 2}, [{"tea": 1}, {"tea": 1, "cake": 1}]),
        ({"unit": "character"}, [{"tea": 2}, {"cake": 1}]),
        ({"unit": "character", "min_words": 2}, [{"tea": 2}]),
        ({"unit": "character", "source": "agent"}, [{"walked": 1, "asked": 1}, {"answered": 1}]),
    ],
)
def test_units_and_sources(shelf, options, expected):
    assert bags(shelf(story=STORY), **options) == expected


def test_a_book_with_none_of_the_words_keeps_its_row_unless_a_minimum_is_set(shelf):
    out = shelf(mute="Nobody spoke.", story=STORY)
    assert bags(out, source="speech") == [{}, {"tea": 2, "cake": 1}]
    assert bags(out, source="speech", min_words=1) == [{"tea": 2, "cake": 1}]
    assert document_terms(out, unit="character").labels()["name"].tolist() == ["Ada", "Ben"]


def test_a_name_is_left_out_even_when_missed_but_a_place_and_a_common_noun_stay(tmp_path):
    text = "Rose picked a rose in Bath. Rose sang."
    rows = toy_rows(text, {"Rose": "she", "Bath": "unknown"})
    rows["characters"].pop()
    rows["mentions"][1]["type"] = "GPE"
    rows["tokens"][rows["mentions"].pop()["start_token"]]["upos"] = "NOUN"
    write_rows(tmp_path, "rose", text, rows)
    assert bags(tmp_path) == [{"picked": 1, "a": 1, "rose": 1, "in": 1, "bath": 1, "sang": 1}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "page"}, "Choose from: book"),
        ({"source": "song"}, "Choose from: all"),
        ({"source": "poss"}, "no words of the kind"),
        ({"unit": "character", "source": "narration"}, "speech or their roles"),
        ({"unit": "block", "block_words": 0}, "at least one word"),
    ],
)
def test_mistakes_get_a_message(shelf, options, message):
    with pytest.raises(BadInput, match=message):
        document_terms(shelf(story=STORY), **options)


def test_text_free_tables_are_refused(shelf, tmp_path):
    store.create(tmp_path / "out", is_text_free=True)
    with pytest.raises(BadOutput, match="text-free"):
        document_terms(shelf(story=STORY))

"""The scorers, on a story whose right and wrong answers are known."""

import csv
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from booknlp_lite import Pipeline
from booknlp_lite.book.document import Document
from booknlp_lite.errors import BadInput
from booknlp_lite.readers import SAMPLE, read_book
from training.corpora.gold import lay_out
from training.corpora.litbank import Excerpt
from training.scoring.annotating import Shelf
from training.scoring.answers import Answers, calibration_error
from training.scoring.casts import CastComparison
from training.scoring.dialogues import dialogue_figures
from training.scoring.labelled import doubt_figures
from training.scoring.names import renamed
from training.scoring.passages import passage_figures, passage_verdicts
from training.scoring.pdnc import Gold

TEXT = (
    "I met Ann and Mr. Vane by Vane Hall.\n\n“You are\nlate, Watson,” she said, “and wet.”\n\n"
    "“Yes.”\n\nNan laughed at Vane, and so did a porter."
)
LABEL = {
    "book_id": "story",
    "point_of_view": "first",
    "characters": [
        {"name": "Ann", "gender": "she", "aliases": ["Ann", "Nan"]},
        {"name": "Vane", "gender": "he", "aliases": ["Mr. Vane", "Vane"]},
        {"name": "Watson", "gender": "he", "aliases": ["Watson"]},
    ],
    "narrators": [{"from": "START", "who": "Watson"}],
    **{key: [] for key in ("tales", "relations", "alluded_to")},
    "not_people": ["Vane Hall"],
}
CAST = [("Watson", "he"), ("Ann", "she"), ("Vane", "he")]
MEANT = {"I": 0, "Ann": 1, "Mr. Vane": 2, "Watson": 0, "she": 1, "Nan": 1, "Vane(?=,)": 2, "a porter": None}
SAID = {"“You.*?”": (1, [0]), "“and wet.”": (1, [0]), "“Yes.”": (0, [1])}


def span(pattern, text=TEXT):
    return re.search(pattern, text, re.DOTALL).span()


def answers(cast=CAST, meant=MEANT, said=SAID, **about):
    def rows(who, columns):
        return pa.Table.from_pylist(
            [
                {"start_char": a, "end_char": b, "text": TEXT[a:b], "confidence": 0.9} | columns(value)
                for pattern, value in who.items()
                for a, b in [span(pattern)]
            ]
        )

    characters = [
        {"character_id": i, "name": name, "gender": gender, "is_narrator": i == 0}
        | {"n_mentions": 1, "n_spoken_words": {0: 1, 1: 6}.get(i, 0)}
        for i, (name, gender) in enumerate(cast)
    ]
    tables = {
        "characters": pa.Table.from_pylist(characters).replace_schema_metadata(about),
        "mentions": rows(meant, lambda who: {"character_id": who, "quote_id": None}),
        "quotes": rows(said, lambda who: {"speaker_id": who[0], "addressee_ids": who[1], "n_words": 2}),
    }
    return Answers(Document(book_id="story", text=TEXT), tables)


def test_a_right_cast_is_clean():
    figures = CastComparison(LABEL, answers(point_of_view="first", cast_doubt="0.25")).figures()
    assert {figures[name] for name in ("main_cast", "clean", "names", "narrator", "point_of_view")} == {100}
    assert (figures["intruders"], figures["leads of the wrong gender"], figures["cast_doubt"]) == (0, 0, 0.25)


def test_splits_genders_and_intruders_cost():
    cast = [("Watson", "she"), *CAST[1:], ("Nan", "she"), ("Vane Hall", "he")]
    comparison = CastComparison(LABEL, answers(cast, MEANT | {"Nan": 3}, point_of_view="third"))
    assert comparison.faults == {"Ann": "split (Ann 1, Nan 1)", "Watson": "gender (she)"}
    wanted = {"main_cast": 100 / 3, "names": 80, "clean": 0, "point_of_view": 0, "intruders": 1}
    wanted |= {"leads of the wrong gender": 1}
    assert {name: comparison.figures()[name] for name in wanted} == pytest.approx(wanted)


def test_two_people_made_one_are_both_wrong():
    faults = CastComparison(LABEL, answers(meant=MEANT | {"Watson": 2, "I": 2})).faults
    assert faults == {"Vane": "holds another (Watson 1)", "Watson": "missing or merged (Vane 1)"}


def test_a_passage_is_found_whatever_its_wrapping_and_marks():
    text = '"You are late, Watson," she said, "and wet."\n"Yes."\nNan laughed at Vane, and so did a porter.'
    marks = [
        ("quote", '"You.*?"', "Ann", "Watson"),
        ("pronoun", "she", "Ann", None),
        ("quote", '"Yes."', "Watson", "Ann"),
        ("description", "porter", "~porter", None),
    ]
    keys = ("kind", "start", "end", "who", "to")
    passage = {
        "text": text,
        "marks": [dict(zip(keys, (k, *span(p, text), *w), strict=True)) for k, p, *w in marks],
    }
    ours = answers(meant=MEANT | {"a porter": 2}, said=SAID | {"“Yes.”": (2, [1])})
    figures = passage_figures(passage_verdicts([passage], ours, CastComparison(LABEL, ours).meetings))
    assert [figures[kind] for kind in ("speakers", "addressees", "pronouns", "strays")] == [50, 100, 100, 100]


def test_a_pdnc_quotation_that_is_not_found_is_wrong(tmp_path):
    def write(name, *rows):
        with open(tmp_path / name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)

    (tmp_path / "novel_text.txt").write_text(TEXT, encoding="utf-8", newline="")
    write(
        "character_info.csv", ("Main Name", "Aliases", "Gender"), ("Ann", [], "F"), ("John", ["Watson"], "M")
    )
    write(
        "quotation_info.csv",
        (
            "quoteText",
            "quoteByteSpans",
            "speaker",
            "addressees",
            "quoteType",
            "referringExpression",
            "mentionSpansList",
            "mentionEntitiesList",
        ),
        (
            "You are late, Watson, and wet.",
            [span("You.*?son,"), span("and wet")],
            "Ann",
            ["John"],
            "Anaphoric",
            "she said",
            [[span("Watson")], []],
            [[["John"]], []],
        ),
        ("Yes.", [span("Yes")], "Watson", ["Ann"], "Implicit", "", [], []),
    )
    figures, _ = Gold(tmp_path).compared(answers(said={"“You.*?”": (1, [0]), "Vane Hall": (2, [])}))
    wanted = {"speakers": 50, "anaphoric": 100, "implicit": 0, "answered": 100, "stray": 50, "addressees": 50}
    wanted |= {"names": 100, "pronouns": 100, "share_error": 0}
    assert {name: figures[name] for name in wanted} == pytest.approx(wanted)


def test_a_line_runs_across_its_tag_and_counts_once_for_all_its_receivers():
    rows = [
        (1, "You are late, Watson, and wet.", "Ann", "Vane"),
        (1, "You are late, Watson, and wet.", "Ann", "Watson"),
        (1, "Nan laughed", "Vane", ""),
        (1, "Yes.", "Watson", "Vane"),
    ]
    rows = pd.DataFrame(rows, columns=["chapter", "dialogue", "speaker", "receiver"])
    figures = dialogue_figures(rows, answers())
    assert figures == pytest.approx({"speakers": 100, "addressees": 50, "lines placed": 200 / 3})


def test_calibration_error_weighs_each_bin_by_its_rows():
    verdicts = pd.DataFrame({"confidence": [1, 0.9, 0.2, np.nan], "right": [True, False, True, False]})
    assert calibration_error(verdicts) == pytest.approx((0.9 + 0.8) / 3)


def test_doubt_is_good_if_it_ranks_wrong_casts_first():
    books = pd.DataFrame({"cast_doubt": [0.5, 0.9, 0.1], "main_cast": [80, 60, 100]})
    assert list(doubt_figures(books).values()) == pytest.approx([-1, 60, 100])


def test_a_name_is_swapped_throughout_and_its_title_kept():
    words = "Miss Ann Harrow left Bath and Ann wept"
    document, segments = lay_out("story", [[(" ", word) for word in words.split()]])
    excerpt = Excerpt(
        document=document,
        segments=segments,
        mentions=np.array([(0, 3, 0), (4, 5, 2), (6, 7, 0)]),
        forms=["PROP"] * 3,
        chains=[0, 1, 0],
        events=np.zeros(8),
        quotes=np.zeros((0, 3), int),
    )
    text = renamed(excerpt, 0)[0].text
    assert re.fullmatch(r" Miss (?!Ann)([A-Z]\w+) (?!Harrow)[A-Z]\w+ left Bath and \1 wept", text)


def test_a_stored_reading_gives_the_pipeline_s_own_answers(tmp_path):
    pipeline, document = Pipeline(threads=1), read_book(SAMPLE).document
    Shelf(pipeline, tmp_path).reading(document.book_id, lambda: document)
    shelf = Shelf(pipeline, tmp_path)
    stored = shelf.answers(shelf.reading(document.book_id, lambda: pytest.fail("It was read again."))).tables
    direct = pipeline.tables(document)
    for name in ("characters", "mentions", "quotes"):
        assert stored[name].equals(direct[name], check_metadata=True)
    pipeline.model_hash = "another"
    with pytest.raises(BadInput, match="another model's"):
        Shelf(pipeline, tmp_path)

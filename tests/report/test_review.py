"""What the review list asks, and in what order."""

import numpy as np
import pandas as pd

from booknlp_lite.book.schema import TABLES
from booknlp_lite.report.review import Tables, review_items
from scripts.benchmarks.report import CAST, toy_rows

FAR = "\n\n" + "Rain. " * 100 + "\n\n"
TALK = "“Come,” Ada said.\n\n“No,” Ben said.\n\n"


def review(text, change=lambda tables: None, cast=CAST):
    """Each item, with the words that it points at."""
    rows = toy_rows(text, cast)
    frames = {
        name: pd.DataFrame(rows[name], columns=[column.name for column in TABLES[name].columns])
        for name in ("characters", "mentions", "quotes", "sections")
    }
    frames["characters"] = frames["characters"].assign(is_narrator=False, is_corrected=False)
    change(frames)
    tables = Tables(**frames, paragraph_id=np.array([token["paragraph_id"] for token in rows["tokens"]]))
    words = [token["word"] for token in rows["tokens"]]
    return [(item, " ".join(words[item.start_token : item.end_token])) for item in review_items(tables)]


def of_kind(items, kind):
    return [(item, words) for item, words in items if item.kind == kind]


def test_a_turn_in_a_doubtful_exchange_comes_before_a_lone_one_and_is_not_asked_of_twice():
    items = review(TALK + "“Lone.”" + FAR + TALK + "“Long.”\n\n" * 4)
    assert [words for _, words in of_kind(items, "speaker")][:2] == ["“ Long . ”", "“ Lone . ”"]
    stakes = [item.stake for item, _ in items]
    assert stakes == sorted(stakes, reverse=True)


def test_a_chain_of_pronouns_comes_before_a_single_one():
    (chain, first), (single, second), *_ = of_kind(
        review("Ada ran, she did." + FAR + "Ben ran, he did, he said, he swore."), "mention"
    )
    assert (first, chain.n_rows, second, single.n_rows) == ("he", 3, "she", 1)


def test_a_tale_is_one_question_that_weighs_all_its_paragraphs():
    def one_teller(tables):
        tables["quotes"].loc[3:, ["speaker_id", "confidence"]] = 2, 0.8

    (tale, words), *rest = of_kind(
        review(TALK + "“Lone.”" + FAR + "“Once.”\n\n" + "“Then.”\n\n" * 9, one_teller), "speaker"
    )
    assert (words, tale.n_rows) == ("“ Once . ”", 10) and "“ Then . ”" not in dict(rest).values()


def test_a_corrected_row_is_not_asked_of():
    def correct(tables):
        tables["quotes"]["is_corrected"] = True

    assert of_kind(review(TALK + "“Who?”"), "speaker") and not of_kind(
        review(TALK + "“Who?”", correct), "speaker"
    )


def test_questions_about_the_cast_come_first_when_much_hangs_on_them():
    def doubt(tables):
        mentions = tables["mentions"]
        mentions.loc[mentions.character_id == 1, "confidence"] = 0.5
        tables["characters"].loc[2, "gender"] = "unknown"
        mentions.loc[mentions.character_id == 3, "text"] = "I"
        tables["sections"].loc[0, ["chapter_id", "start_token", "end_token", "narrator_id"]] = 0, 0, 999, 3

    cast = {"Thomas": "he", "Tom": "he", "Kim": "she", "Nell": "she"}
    text = "Thomas ran, he did. " + "Thomas, Tom, Kim, Nell. " * 20
    items = review(text, doubt, cast)
    (gender, _), (merge, _), [(narrator, _)] = *items[:2], of_kind(items, "narrator")
    assert (gender.kind, gender.who) == ("gender", 2)
    assert (merge.kind, merge.who, merge.others) == ("merge", 1, (0,))
    assert (narrator.kind, narrator.who, narrator.chapters) == ("narrator", 3, (0,))


def test_a_book_with_no_one_in_it_has_no_questions():
    assert review("Rain.", cast={}) == []

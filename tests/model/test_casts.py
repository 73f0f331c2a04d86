"""Stories of our own, each built round one kind of mistake in a cast."""

import re
from functools import cache
from pathlib import Path

import pytest

import booknlp_lite
from booknlp_lite.book.document import Document


@cache
def story(name):
    return booknlp_lite.annotate(
        text=(Path(__file__).parent / f"stories/{name}.txt").read_text(encoding="utf-8")
    )


def bearers(book, pattern):
    """Who is meant at each match of the pattern."""
    by_end = {m.end_char: m.character for m in sorted(book.mentions, key=lambda m: m.start_char)}
    return [(who := by_end.get(use.end())) and who.name for use in re.finditer(pattern, book.text)]


def test_surnames_that_are_words_and_a_senior_and_junior_are_four_men():
    men = [set(bearers(story("namesakes"), name)) for name in ("Young", "Little", "Senior", "Junior")]
    assert men == [{"John Young"}, {"John Little"}, {"Tom Vane Senior"}, {"Tom Vane Junior"}]


@pytest.mark.parametrize(("name", "gender"), [("Bo", "she"), ("Will", "he"), ("May", "she")])
def test_every_use_of_a_short_name_is_a_mention(name, gender):
    book = story("short_names")
    assert set(bearers(book, rf"\b{name}\b(?! you)")) == {name}
    assert book.character(name).gender == gender
    assert bearers(book, r"Will(?= you)") == [None]


def test_a_narrator_has_his_name_and_none_of_the_women_s_pronouns():
    book = story("narrator")
    assert [(c.name, c.gender) for c in book.characters if c.is_narrator] == [("Mr. Fenwick", "he")]
    assert "Mr. Fenwick" not in bearers(book, r"\b[Ss]he\b")
    assert book.character("Lucy") is book.character("Lucy Orchard")


def test_an_unfamiliar_name_takes_the_gender_of_its_pronouns():
    book = story("unfamiliar")
    assert {c.name: c.gender for c in book.characters if c.is_named} == {"Oruvan": "she", "Teshka": "he"}
    assert set(bearers(book, r"\b[Ss]he\b")) == {"Oruvan"}


def test_a_name_that_is_only_dropped_has_no_gender_unless_it_shows_one(annotate):
    book = annotate(
        "The talk was of Grimsdale and of Mr. Quill, and later of Margaret.",
        "Then Harbin came in. He shook the rain from his hat, and he sat down.",
    )
    genders = {c.name: c.gender for c in book.characters if c.is_named}
    assert genders == {"Grimsdale": "unknown", "Mr. Quill": "he", "Margaret": "she", "Harbin": "he"}


def test_a_mr_and_a_mrs_are_two_however_seldom_they_are_named(annotate):
    book = annotate(
        "Mr. Villars kept the school. Mrs. Villars kept the accounts, and Villars never saw them."
    )
    assert [book.character(name).gender for name in ("Mr. Villars", "Mrs. Villars")] == ["he", "she"]


def test_a_tale_is_its_teller_s_and_the_speech_within_it_has_speakers_of_its_own():
    book = story("frame")
    said = {quote.text.strip("\"' "): quote.speaker.name for quote in book.quotes}
    assert {name for text, name in said.items() if len(text) > 300} == {"Captain Rook"}
    assert said["There is a light ahead, sir,"] == "Garrow"
    assert said["There is no land for two hundred miles,"] == "Captain Rook"
    assert bearers(book, r"I(?= went on deck| looked at the fire)") == ["Captain Rook", "the narrator"]


def test_no_word_of_a_tale_counts_twice():
    book = story("frame")
    assert all(
        one.end_char <= other.start_char for one, other in zip(book.quotes, book.quotes[1:], strict=False)
    )
    tale = book.text[book.text.index("though you will not") : book.text.index("Dr. Pell looked")]
    within = [quote for quote in book.quotes if quote.text.strip('"') in tale]
    assert sum(quote.n_words for quote in within) == len(re.findall(r"\w+", tale))


def test_a_speech_announced_by_a_colon_is_all_the_announcer_s(annotate):
    book = annotate(
        "Simon came in late, and he sat down by the fire.",
        "Mrs. Lowe turned to Simon and said:",
        '"I have sold the house.',
        '"We leave on Friday."',
    )
    assert [quote.speaker.name for quote in book.quotes] == ["Mrs. Lowe"] * 2


def test_sections_say_who_tells_each_chapter(pipeline):
    days = "I rose early, and I walked to the mill. I was tired when I came home, and I went to my room. " * 4
    text = f"CHAPTER I\n\nEdith Harrow's Journal.\n\n{days}\n\nDr. Finch's Diary.\n\n{days}\n\nCHAPTER II\n\n"
    text += "The mill stood empty all that winter. Dr. Finch rode past it twice, and he did not stop. " * 4
    tables = pipeline.tables(Document(book_id="test", text=text))
    names, sections = tables["characters"]["name"].to_pylist(), tables["sections"].to_pylist()
    assert [
        (s["chapter_id"], s["narrator_id"] is not None and names[s["narrator_id"]]) for s in sections[-3:]
    ] == [
        (0, "Edith Harrow"),
        (0, "Dr. Finch"),
        (1, False),
    ]
    assert [s["title"] for s in sections[-2:]] == ["Dr. Finch's Diary.", "CHAPTER II"]
    assert tables["characters"].schema.metadata[b"point_of_view"] == b"mixed"


def test_a_pet_name_joins_the_one_who_answers_to_it():
    book = story("pet_name")
    assert set(bearers(book, "Essie|Esther(?! Craven)")) == {book.character("Esther").name}
    assert book.character("Jack") is not book.character("Esther")

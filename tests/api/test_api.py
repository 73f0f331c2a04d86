import gc
import pickle
import weakref
from dataclasses import replace
from pathlib import Path

import pytest

from booknlp_lite import api
from booknlp_lite.book.document import Span
from booknlp_lite.errors import BadInput, UnreadableBook


def test_quotes_lead_to_their_speakers_and_back(book):
    first, second, third = book.quotes
    assert (first.text, first.speaker.name) == ("“I missed the\r\ncoach,”", "Miss Harrow")
    assert [who.name for who in first.addressees] == ["Mr. Vane"]
    assert second.speaker_mention.text == "Mr. Vane"
    assert (third.speaker, third.addressees) == (None, [])
    assert book.character("mr. vane").quotes == [second]


def test_a_character_has_their_mentions_events_and_words(book):
    harrow = book.characters[0]
    assert [m.text for m in harrow.mentions] == ["Miss Harrow", "She", "her", "I", "she", "You"]
    assert [e.lemma for e in harrow.events] == ["meet", "miss", "say"]
    assert harrow.events[0].agent.name == "Mr. Vane"
    assert harrow.words("poss") == ["father"]


def test_an_unknown_name_table_or_role_is_answered_with_the_known_ones(book):
    with pytest.raises(BadInput, match=r"Miss Harrow, Mr\. Vane"):
        book.character("Emma")
    with pytest.raises(BadInput, match="quotes"):
        book.to_pandas("quote")
    with pytest.raises(BadInput, match="agent"):
        book.characters[0].words("agents")


def test_dataframes_keep_ids_as_integers(book):
    assert str(book.quotes.to_pandas()["speaker_id"].dtype) == "Int32"
    assert list(book.to_pandas("tokens")["token_id"]) == list(range(46))


def test_passages_join_into_the_text(book):
    passages = book.passages()
    assert "".join(p.text for p in passages) == book.text
    assert [p.kind for p in passages] == ["narration", "speech"] * 3 + ["narration"]
    assert [p.speaker.name for p in passages if p.speaker] == ["Miss Harrow", "Mr. Vane"]


def test_matter_left_out_is_read_by_nobody_even_inside_a_speech(book):
    inside = book.text.index("\r\ncoach")
    document = replace(book.document, left_out=(Span(0, 4), Span(inside, inside + 2)))
    passages = api.Book(document, book.tables).passages()
    assert "".join(p.text for p in passages) == book.text
    assert [p.kind for p in passages[:5]] == ["left_out", "narration", "speech", "left_out", "speech"]
    assert passages[3].speaker is None and passages[4].speaker is passages[2].speaker


def test_the_display_names_speakers_and_keeps_the_text_as_text(book):
    page = book._repr_html_()
    assert "<sub> Mr. Vane</sub>" in page and "None &lt;b&gt;" in page
    assert "None &lt;b&gt;" in book.quotes._repr_html_()


def test_a_path_a_file_name_and_the_text_give_one_book(pipeline, story, story_file):
    books = [api.annotate(story_file), api.annotate(str(story_file))]
    books += [api.annotate(story, book_id="the coach é"), api.annotate(text=story, book_id="the coach é")]
    assert all(book.tables == books[0].tables and book.text == story for book in books)


@pytest.mark.parametrize(
    "name",
    [
        "emma.txt",
        "emma",
        "Pride and Prejudice",
        "Mr. Britling Sees It Through.epub",
        "emma.txt\n",
        "C:\novels\\emma.txt",
        '"C:\\My Books\\emma.txt"',
        "my books/emma",
        "Can You Forgive Her?",
    ],
)
def test_a_mistyped_file_name_is_not_annotated(pipeline, name):
    with pytest.raises(UnreadableBook, match=r"no such file.*text="):
        api.annotate(name)


@pytest.mark.parametrize(
    "text",
    [
        "She ran.",
        "“Go!”",
        "“Go,” said Jane",
        "He waited...then he left.",
        "She ran\nand ran",
        "so on " * 3000,
    ],
)
def test_prose_is_not_taken_for_a_file_name(text):
    assert api.annotating._read(text, None, None).document.text == text


@pytest.mark.parametrize("given", [{}, {"source": b"She ran."}, {"source": "a.txt", "text": "She ran."}])
def test_annotate_takes_exactly_one_book(given):
    with pytest.raises(BadInput, match="one book"):
        api.annotate(**given)


def test_a_dropped_book_frees_its_tables_without_the_cycle_collector(pipeline, story):
    book = api.annotate(story)
    assert book.quotes[0].speaker.quotes
    tokens = weakref.ref(book.tables["tokens"])
    gc.disable()
    try:
        del book
        assert tokens() is None
    finally:
        gc.enable()


def test_a_book_survives_pickling(book):
    assert book.quotes
    assert pickle.loads(pickle.dumps(book)).quotes[1].speaker.name == "Mr. Vane"


def test_a_stored_book_loads_as_it_was_annotated(book, write_out):
    loaded = api.load_book(write_out("other", "text"), "text")
    assert (loaded.text, loaded.tables) == (book.text, book.tables)
    assert (loaded.point_of_view, loaded.cast_doubt) == ("third", 0.123)


def test_a_book_says_how_it_is_told_and_by_whom(pipeline, story):
    assert api.annotate(story).sections[0].narrator is None
    pipeline.narrator = 1
    book = pickle.loads(pickle.dumps(api.annotate(story)))
    assert (book.point_of_view, book.cast_doubt) == ("first", 0.123)
    [section] = book.sections
    assert section.narrator is book.character("Mr. Vane")
    assert book.text[section.start_char : section.end_char] == story.strip()
    assert [character.is_alluded for character in book.characters] == [False, False]


@pytest.mark.parametrize("folder", ["loose", "compacted"])
def test_a_book_from_the_first_release_loads_without_what_came_later(folder):
    book = api.load_book(Path(__file__).parents[1] / "store/format1" / folder, "ferry")
    assert (book.sections, book.point_of_view, book.cast_doubt) == ([], None, None)
    assert {character.is_alluded for character in book.characters} == {None}

import csv
import warnings

import pytest

SCENE = (
    "Miss Harrow met Mr. Vane and Captain Oakley at the gate.",
    "“Good morning,” said Miss Harrow.",
    "“Good morning to you,” said Mr. Vane, and he bowed.",
    "“I shall not stay,” he went on. He put on his hat.",
    "A carter went by.",
    "“Mind the wheel!”",
)


@pytest.fixture
def corrected(annotate, tmp_path):
    def annotate_scene(*rows, scene=SCENE, cast=None):
        with (path := tmp_path / "fixes.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(
                [("book_id", "passage", "kind", "name"), *(("text", *r) for r in rows)]
            )
        if cast:
            (tmp_path / "cast.csv").write_text(f"book_id,name,aliases\ntext,{cast}\n")
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            book = annotate(*scene, corrections=path, cast=cast and tmp_path / "cast.csv")
        return book, [str(note.message).replace(f"text: {path}: ", "") for note in notes]

    return annotate_scene


def mention(book, text):
    return next(m for m in book.mentions if m.text == text)


def test_a_corrected_speaker_is_certain_and_marked(corrected):
    book, notes = corrected(("[[I shall not stay]] he went", "speaker", "captain oakley"))
    quote = book.quotes[2]
    assert (quote.speaker.name, quote.confidence, notes) == ("Captain Oakley", 1, [])
    assert [quote.is_corrected for quote in book.quotes] == [False, False, True, False]
    assert book.character("Captain Oakley").n_quotes >= 1


def test_addressees_and_mentions_can_be_corrected(corrected):
    book, _ = corrected(
        ("[[“Good morning,”]] said Miss", "addressee", "Captain Oakley; Mr. Vane"),
        ("and [[he]] bowed", "mention", "Captain Oakley"),
        ("put on [[his]] hat", "mention", "nobody"),
    )
    assert {hearer.name for hearer in book.quotes[0].addressees} == {"Captain Oakley", "Mr. Vane"}
    assert (mention(book, "he").character.name, mention(book, "his").character) == ("Captain Oakley", None)
    assert [m.text for m in book.mentions if m.is_corrected] == ["he", "his"]


def test_a_name_can_be_ruled_out(corrected):
    book, _ = corrected(("and [[he]] bowed", "mention", "not Mr. Vane"))
    assert mention(book, "he").character is not book.character("Mr. Vane")


def test_the_later_of_two_corrections_of_one_quote_holds(corrected):
    book, _ = corrected(
        ("[[Mind the wheel]]", "speaker", "Mr. Vane"), ("by. [[“Mind]]", "speaker", "Miss Harrow")
    )
    assert book.quotes[3].speaker.name == "Miss Harrow"


@pytest.mark.parametrize(("name", "cast"), [("a carter", None), ("Old Joe", "Old Joe,")])
def test_someone_new_can_speak(corrected, name, cast):
    book, notes = corrected(("[[Mind the wheel]]", "speaker", name), cast=cast)
    assert (book.quotes[3].speaker.name, notes) == (name, [])


def test_words_that_the_tagger_missed_become_a_mention(corrected):
    book, _ = corrected(("Mind [[the wheel]]", "mention", "Mr. Vane"))
    assert mention(book, "the wheel").character.name == "Mr. Vane"


def test_what_has_no_effect_is_reported_with_its_line_and_the_rest_applied(corrected):
    book, notes = corrected(
        ("[[Good morning]]", "speaker", "Mr. Vane"),
        ("[[Good evening]]", "speaker", "Mr. Vane"),
        ("[[A carter]] went", "speaker", "Mr. Vane"),
        ("[[Mind the wheel]]", "speaker", "Captain Oakly"),
        ("[[Mind the wheel]]", "speaker", "Miss Harrow"),
    )
    assert [note.split(". ")[0] for note in notes] == [
        "line 2: the passage is in this book twice",
        "line 3: the passage is not in this book",
        "line 4: the words in [[ ]] are not in a quote.",
        "line 5: nobody in the cast is called 'Captain Oakly'",
    ]
    assert "Did you mean 'Captain Oakley'" in notes[3]
    assert book.quotes[3].speaker.name == "Miss Harrow"


def test_the_exchange_and_its_pronouns_follow_one_corrected_turn(corrected, annotate):
    scene = (
        "Tom and Ned walked down to the boat.",
        "“Is it sound?”",
        "“It was last year.”",
        "“Then I will row.”",
        "“You never could.”",
        "“Give me the oars.”",
        "“Take them.”",
    )
    first, second = (quote.speaker.name for quote in annotate(*scene).quotes[:2])
    book, _ = corrected(("[[Is it sound]]", "speaker", second), scene=scene)
    assert {first, second} == {"Tom", "Ned"}
    assert [quote.speaker.name for quote in book.quotes] == [second, first] * 3
    assert [mention(book, word).character.name for word in ("I", "You", "me")] == [second] * 3
    assert sum(quote.is_corrected for quote in book.quotes) == 1


def test_a_speech_tag_and_its_chain_follow_their_quote(corrected):
    book, _ = corrected(("[[I shall not stay]]", "speaker", "Captain Oakley"))
    after = [
        m.character.name
        for m in book.mentions
        if m.start_token > book.quotes[2].start_token and m.form == "PRON"
    ]
    assert after == ["Captain Oakley"] * 4

"""Short passages, and what any reader knows about them."""

import pytest

from booknlp_lite.readers import SAMPLE


def speakers(book):
    return [quote.speaker and quote.speaker.name for quote in book.quotes]


def character_at(book, phrase, word):
    start = book.text.index(phrase) + phrase.index(word)
    return next(m.character for m in book.mentions if (m.start_char, m.text) == (start, word))


@pytest.mark.parametrize("marks", ["“”", '""', "‘’", "''"])
def test_an_untagged_reply_goes_to_the_other_speaker(annotate, marks):
    lines = (
        "<You have missed the coach,> said Miss Harrow.",
        "<I meant to miss it,> said Mr. Vane.",
        "<Then you may walk, sir.>",
        "<I shall be glad to, Miss Harrow.>",
    )
    book = annotate(*(line.translate(str.maketrans("<>", marks)) for line in lines))
    assert speakers(book) == ["Miss Harrow", "Mr. Vane"] * 2
    assert [quote.addressees[0].name for quote in book.quotes] == ["Mr. Vane", "Miss Harrow"] * 2
    assert character_at(book, "I meant", "I").name == "Mr. Vane"
    assert character_at(book, "you may walk", "you").name == "Mr. Vane"


def test_a_pronoun_in_a_tag_finds_its_speaker_by_gender(annotate):
    book = annotate(
        "Mrs. Oakley met Mr. Finch at the gate. She had been waiting for him since noon.",
        "“You are late,” she said.",
        "“The road was flooded,” he answered.",
    )
    assert speakers(book) == ["Mrs. Oakley", "Mr. Finch"]
    assert {c.name: c.gender for c in book.characters} == {"Mrs. Oakley": "she", "Mr. Finch": "he"}


def test_the_four_roles_and_negation(annotate):
    book = annotate("Alice opened her bag. She was tired, and Mr. Vane helped her. She did not thank him.")
    assert [(a.role, a.lemma, a.is_negated) for a in book.character("Alice").attributes] == [
        ("agent", "open", False),
        ("poss", "bag", False),
        ("mod", "tired", False),
        ("patient", "help", False),
        ("agent", "thank", True),
    ]


def test_only_what_happens_is_an_event(annotate):
    book = annotate(
        "Tom opened the door and kissed Mary. He did not speak. To-morrow he would sail for Lisbon."
    )
    found = [(e.lemma, e.agent.name, e.patient and e.patient.name) for e in book.events]
    assert found == [("open", "Tom", None), ("kiss", "Tom", "Mary")]


def test_mentions_nest_and_places_stay_out_of_the_cast(annotate):
    book = annotate("Margaret went up to London with her father, and they took a small house there.")
    found = {(m.text, m.type, m.form) for m in book.mentions}
    assert found >= {("London", "GPE", "PROP"), ("her father", "PER", "NOM"), ("her", "PER", "PRON")}
    assert [c.name for c in book.characters] == ["Margaret"]


def test_a_narrator_takes_the_name_that_others_call_them(annotate):
    book = annotate(
        "I had hardly taken off my coat when Mrs. Oakley came into my room and looked at me.",
        "“You are wet through, Mr. Garland,” said Mrs. Oakley.",
        "“I walked from the station,” said I.",
        "“And why did you walk, Mr. Garland?”",
        "“Because I had no money,” I answered, and I sat down by the fire.",
        "“Then you shall have some soup, Mr. Garland,” she said, and I thanked her.",
    )
    assert [(c.name, c.gender) for c in book.characters if c.is_narrator] == [("Mr. Garland", "he")]
    assert speakers(book) == ["Mrs. Oakley", "Mr. Garland"] * 2 + ["Mrs. Oakley"]


def test_a_narrator_need_have_no_name(annotate):
    book = annotate("I rose early. I lit my fire, and I ate my bread in silence.")
    assert [(c.name, c.is_narrator, c.gender) for c in book.characters] == [("the narrator", True, "unknown")]


def test_someone_known_only_by_a_description_can_speak(annotate):
    book = annotate(
        "A porter came along the platform with a lamp, and Miss Harrow stopped him.",
        "“Has the train gone?” asked Miss Harrow.",
        "“An hour ago,” said the porter.",
    )
    assert speakers(book) == ["Miss Harrow", "the porter"]


def test_the_sample_has_the_cast_that_a_reader_finds(annotate):
    book = annotate(SAMPLE.read_text(encoding="utf-8"))
    assert book.character("Margaret") is book.character("Miss Ashdown")
    assert book.character("Tom") is book.character("Tom Finch")
    assert [book.character(name).gender for name in ("Margaret", "Tom", "Mr. Crowther")] == [
        "she",
        "he",
        "he",
    ]
    assert not any(c.is_narrator or "Saltby" in c.name for c in book.characters)


def test_each_diary_is_told_by_the_one_whom_its_heading_names(annotate):
    days = "I rose early, and I walked to the mill. I was tired when I came home, and I went to my room. " * 3
    book = annotate(
        "Edith Harrow's Journal.",
        f"My head aches. {days}",
        "Dr. Finch's Diary.",
        f"My horse is lame. {days}",
        "Letter, Edith Harrow to Dr. Finch.",
        f"My thanks are late. {days}",
    )
    tellers = [character_at(book, f"My {word}", "My").name for word in ("head", "horse", "thanks")]
    assert tellers == ["Edith Harrow", "Dr. Finch", "Edith Harrow"]


def test_a_mother_is_found_by_her_daughter_s_surname(annotate):
    book = annotate(
        "Mrs. Oakley and Mrs. Vane sat in the parlour. Mrs. Vane poured the tea, and Mrs. Oakley talked.",
        "Miss Vane came in late. She kissed her mother, and sat down by the window.",
    )
    assert book.character("Miss Vane") is not book.character("Mrs. Vane")
    assert character_at(book, "her mother", "her mother").name == "Mrs. Vane"


@pytest.mark.parametrize(
    ("ending", "narrator"),
    [
        ("Your affectionate sister,\n\nEdith Harrow.", "Edith Harrow"),
        ("Good night.—Your affectionate sister, Edith Harrow.", "Edith Harrow"),
        ("Your affectionate sister, Edith Harrow.\n\nDr. Finch", "Edith Harrow"),
        ("The play began.\n\nEdith Harrow.", "the narrator"),
        ("And so I left with my servant, Edith Harrow.", "the narrator"),
    ],
)
def test_only_the_first_name_after_a_letter_s_close_is_a_signature(annotate, ending, narrator):
    days = "I rose early, and I walked to the mill. I was tired when I came home, and I went to my room. " * 3
    book = annotate(days, "Edith Harrow was a name that I had never liked.", ending)
    assert [c.name for c in book.characters if c.is_narrator] == [narrator]


@pytest.mark.parametrize("marks", ["“”", '""', "‘’"])
def test_the_paragraphs_of_one_speech_have_one_speaker(annotate, marks):
    lines = (
        "<Tell me how it happened,> said Miss Harrow.",
        "<I will,> said Mr. Vane. <I left the inn at six, and took the road over the moor.",
        "<Was it dark by then?",
        "<It was, and I lost my way.",
        "<Could anyone have found it?",
        "<At last I saw a light.>",
        "<You were lucky, Mr. Vane.>",
    )
    book = annotate(*(line.translate(str.maketrans("<>", marks)) for line in lines))
    assert speakers(book) == ["Miss Harrow", *["Mr. Vane"] * 6, "Miss Harrow"]


def test_one_lost_closing_mark_joins_no_turns(annotate):
    book = annotate(
        "“You have missed the coach,” said Miss Harrow.",
        "“I meant to miss it,” said Mr. Vane.",
        "“Then you may walk, sir.",
        "“I shall be glad to, Miss Harrow.”",
    )
    assert speakers(book) == ["Miss Harrow", "Mr. Vane"] * 2


def test_a_stray_pronoun_gives_a_nameless_narrator_no_gender(annotate):
    book = annotate("I rose early, and I lit my fire, and I ate my bread. " * 20 + "He was not there.")
    assert [c.gender for c in book.characters if c.is_narrator] == ["unknown"]


def test_a_rare_fuller_name_that_comes_late_is_not_shown(annotate):
    days = ["Edith walked to the mill, and she came home tired."] * 40
    book = annotate(*days, *["Edith Harrow rose early."] * 2, "Mrs. Harrow was asleep.", *days)
    assert book.characters[0].name == "Edith"


@pytest.mark.parametrize(("other", "shown"), [("The miller", "Edith"), ("Mrs. Harrow", "Edith Harrow")])
def test_a_rare_fuller_name_is_shown_only_if_its_surname_is_known(annotate, other, shown):
    days = ["Edith walked to the mill, and she came home tired."] * 80
    book = annotate(*["Edith Harrow rose early."] * 2, f"{other} was asleep.", *days)
    assert book.characters[0].name == shown


def test_in_a_play_the_label_gives_each_speech_its_speaker(annotate):
    lines = [("King", "Who knocks?"), ("Marit", "I do."), ("Marit", "Let me in."), ("King", "I will not.")]
    book = annotate("CHAP. I.", *(f"{name.upper()}. {said}" for name, said in lines))
    assert [(quote.speaker.name, quote.text) for quote in book.quotes] == lines
    assert {character.name for character in book.characters} == {"King", "Marit"}

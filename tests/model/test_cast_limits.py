"""Chapters, shared names, narrators and tales in a cast file, and what is reported as having no effect."""

import warnings

import pytest

SISTERS = (
    "CHAPTER I",
    "Edith came down early, with the dog. Edith was hungry. “Tea, Miss Harrow?” said the maid.",
    "CHAPTER II",
    "That night Rose had the house to herself. “Good night, Miss Harrow,” said the cook to Rose.",
)
TWO_VOICES = (
    "CHAPTER I",
    "I rode up to the farm at dusk, and I knocked. “Come in, Mr. Lockett,” said Joseph. I went in.",
    "CHAPTER II",
    "I was born at the farm, and I nursed them all. “Fetch the milk, Nelly,” said Joseph. I went for it.",
    "I told him that I was tired. “You are idle, Nelly,” he said. “I am not,” said I, and I sat down.",
)
TALE = (
    "I filled my pipe, and I gave Marlow a light. Marlow thanked me. Then Oakley spoke.",
    *(
        "“" + f"I walked on through the wood for {n} days, and I saw nobody at all. " * 20
        for n in range(2, 7)
    ),
    "“That is how I came home.”",
    "I knocked out my pipe. Marlow was silent, and I left him.",
)


@pytest.fixture
def edited(annotate, tmp_path):
    def annotate_scene(scene, *rows, corrections=()):
        files = {"cast": ("name,aliases,narrator,drop,chapters,found_gender", rows)}
        files["corrections"] = ("passage,kind,name", corrections)
        for name, (header, lines) in files.items():
            (tmp_path / name).write_text("\n".join([f"book_id,{header}", *(f"text,{row}" for row in lines)]))
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            book = annotate(*scene, **{name: tmp_path / name for name in files if files[name][1]})
        return book, [str(note.message).split(": ", 2)[2] for note in notes]

    return annotate_scene


def bearers(book, text):
    return [m.character and m.character.name for m in book.mentions if m.text == text]


def narrators(book):
    return [section.narrator and section.narrator.name for section in book.sections]


def tellers(book):
    return [quote.speaker and quote.speaker.name for quote in book.quotes]


def test_chapters_give_a_name_to_one_sister_and_then_the_other(edited):
    book, notes = edited(SISTERS, "Rose,", "Rose,Miss Harrow,,,0", "Edith,Edith; Miss Harrow,,,1")
    assert (bearers(book, "Miss Harrow"), notes) == (
        ["Rose", "Edith"],
        ["line 4: no one is called 'Edith' in those chapters."],
    )
    assert len([c for c in book.characters if c.name == "Rose"]) == 1


def test_outside_its_chapters_a_name_is_someone_elses(edited):
    book, _ = edited(SISTERS, "Edith,Miss Harrow,,,0")
    assert (bearers(book, "Miss Harrow"), bearers(book, "Edith")) == (["Edith", "Miss Harrow"], ["Edith"] * 2)


def test_a_shared_name_is_decided_by_use_and_is_not_certain(edited):
    filler = "The rain fell on the fields all that day and all the next. " * 500
    book, _ = edited(
        [*SISTERS[:2], filler, *SISTERS[2:]], "Rose,Rose; Miss Harrow", "Edith,Edith; Miss Harrow"
    )
    assert bearers(book, "Miss Harrow") == ["Edith", "Rose"]
    assert all(0.5 < m.confidence < 0.99 for m in book.mentions if m.text == "Miss Harrow")


def test_a_name_that_nothing_tells_apart_is_an_even_chance_and_is_reported(edited):
    book, notes = edited(SISTERS, "The elder,Miss Harrow", "The younger,Miss Harrow")
    assert [m.confidence for m in book.mentions if m.text == "Miss Harrow"] == [0.5, 0.5]
    assert [note[:48] for note in notes] == ["line 3: no mention or quote went to 'The younger"]


def test_old_and_young_tell_namesakes_apart(edited):
    scene = ["“Sit,” said old Jolyon.", "“I will stand,” said young Jolyon.", "Old Jolyon sighed. “Then go.”"]
    book, notes = edited(scene, "Father,old Jolyon", "Son,young Jolyon")
    assert (tellers(book), notes) == (["Father", "Son", "Father"], [])


def test_a_listed_phrase_is_a_mention_though_the_tagger_saw_no_person(edited):
    assert bearers(edited(SISTERS, "Rover,the dog")[0], "the dog") == ["Rover"]


@pytest.mark.parametrize(
    ("rows", "corrections", "expected"),
    [
        (["Mr. Lockett,,yes", "Nelly,,yes"], [], ["Mr. Lockett", "Nelly"]),
        (["Mr. Lockett,,yes,,1", "Nelly,,yes,,0"], [], ["Nelly", "Mr. Lockett"]),
        (["Nelly,,yes", "Mr. Lockett,,yes,,0"], [], ["Mr. Lockett", "Nelly"]),
        (["Nelly,,yes", "Nelly,,no,,0"], [], ["the narrator", "Nelly"]),
        (["Nelly,,yes"], ["[[I rode up]],narrator,Mr. Lockett"], ["Mr. Lockett", "Nelly"]),
    ],
)
def test_each_narrator_gets_their_chapters(edited, rows, corrections, expected):
    book, notes = edited(TWO_VOICES, *rows, corrections=corrections)
    assert (narrators(book), notes) == (expected, [])
    assert book.quotes[-1].speaker.name == expected[1]
    assert [c.name for c in book.characters].count("Nelly") == 1


@pytest.mark.parametrize(
    ("rows", "corrections"),
    [
        (["Marlow,,yes,,0"], []),
        (["Marlow,,yes"], []),
        (["Oakley,,,yes"], []),
        (["Oakley,,no"], []),
        ([], ["spoke. [[I walked on]],speaker,Marlow"]),
        ([], ["[[That is how I came home]],speaker,Marlow"]),
    ],
)
def test_a_tale_moves_whole_and_leaves_the_frame_its_narrator(edited, rows, corrections):
    book, notes = edited(TALE, *rows, corrections=corrections)
    assert (set(tellers(book)), notes) == ({"Marlow"}, [])
    said_by = {(m.quote_id is not None, m.character.name) for m in book.mentions if m.text == "I"}
    assert said_by == {(True, "Marlow"), (False, "the narrator")}


def test_left_alone_the_tale_is_the_other_mans(annotate):
    assert set(tellers(annotate(*TALE))) == {"Oakley"}


def test_what_has_no_effect_is_reported(edited):
    _, notes = edited(
        SISTERS, "Edith,Edith Harrow", "Rose,,yes", "Miss Harrow,,,,7-9", "Rover,the dog,,,,they"
    )
    assert [note.split(". ")[0] for note in notes] == [
        "line 2: no one is called 'Edith Harrow' in this book.",
        "line 3: 'Rose' was found to narrate nothing in this book",
        "line 4: there is no chapter 7",
        "line 5: found_gender is not read, and the gender of 'Rover' is unknown",
    ]


@pytest.mark.parametrize("scene", [["Rain."], ["“Rain!”"], ["I"], ["Rain, rain.", *TWO_VOICES[1:2]]])
def test_a_book_with_next_to_nothing_in_it_takes_any_edit(edited, scene):
    kinds = ("speaker", "addressee", "mention", "narrator")
    rows = "Ann,,yes,,0", "Tom,,no", "Ned,,yes"
    corrections = [f"[[{scene[0]}]]".replace(",", "") + f",{kind},Tom" for kind in kinds]
    book, notes = edited(scene, *rows, corrections=corrections)
    assert notes and all(note.startswith("line ") for note in notes)
    assert {c.name for c in book.characters} <= {"Ann", "Tom", "Ned", "Mr. Lockett", "Joseph"}


def test_a_nameless_narrator_can_be_left_a_small_part(edited):
    book, _ = edited(
        [*TWO_VOICES[:1], "I rode up.", *TWO_VOICES[2:], *TWO_VOICES[3:] * 2], "Nelly,,yes", "Nelly,,no,,0"
    )
    assert narrators(book) == ["the narrator", "Nelly"]

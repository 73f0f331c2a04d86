import pytest

import booknlp_lite
from booknlp_lite.errors import BadInput
from booknlp_lite.export.cast import export_cast
from booknlp_lite.readers import SAMPLE
from booknlp_lite.readers.cast_file import read_cast_file

HEADER = "book_id,name,aliases,gender,narrator,drop"
SCENE = (
    "“Good morning,” said Miss Harrow.",
    "“Good morning to you,” said Mr. Vane, and he bowed.",
    "“I shall not stay,” said Captain Oakley. He put on his hat.",
    "“Nor shall I,” said the stranger.",
)


@pytest.fixture
def with_cast(annotate, tmp_path):
    def annotate_scene(*rows, scene=SCENE):
        (tmp_path / "cast.csv").write_text("\n".join([HEADER, *(f"text,{row}" for row in rows)]))
        return annotate(*scene, cast=tmp_path / "cast.csv")

    return annotate_scene


def speakers(book):
    return [quote.speaker and quote.speaker.name for quote in book.quotes]


def test_merging_and_renaming_carry_speakers_pronouns_and_totals(with_cast):
    book = with_cast("The impostor,Mr. Vane; Captain Oakley; the stranger,,,")
    assert speakers(book) == ["Miss Harrow", *["The impostor"] * 3]
    impostor = book.character("The impostor")
    assert impostor.n_quotes == 3
    assert {"he", "He", "his"} <= {mention.text for mention in impostor.mentions}


def test_a_dropped_character_leaves_no_speech_to_others(with_cast):
    book = with_cast("Captain Oakley,,,,yes")
    assert speakers(book)[:3] == ["Miss Harrow", "Mr. Vane", None]
    assert "Captain Oakley" not in [c.name for c in book.characters]


def test_an_alias_typed_in_lower_case_is_a_name(with_cast):
    book = with_cast("The impostor,mr. vane; captain oakley,,,")
    assert speakers(book)[1:3] == ["The impostor"] * 2


def test_a_senior_and_a_junior_keep_their_rows(with_cast):
    scene = ["“Sit,” said Tom Vane Senior.", "“I will stand,” said Tom Vane Junior."]
    book = with_cast("The father,Tom Vane Senior,,,", "The son,Tom Vane Junior,,,", scene=scene)
    assert speakers(book) == ["The father", "The son"]


def test_a_given_gender_stands(with_cast):
    assert with_cast("Mr. Vane,,they,,").character("Mr. Vane").gender == "they"


def test_two_rows_split_what_the_model_would_join(with_cast):
    book = with_cast("Margaret,,,,", "Miss Ashdown,,,,", scene=[SAMPLE.read_text(encoding="utf-8")])
    assert book.character("Margaret") is not book.character("Miss Ashdown")
    assert "Miss Ashdown" in [mention.text for mention in book.character("Miss Ashdown").mentions]


def test_the_narrator_can_be_named(with_cast):
    book = with_cast("Nell Garland,,she,yes,", scene=["I opened the door.", "“Come in,” said I to Mr. Vane."])
    assert [(c.name, c.gender, c.n_quotes) for c in book.characters if c.is_narrator] == [
        ("Nell Garland", "she", 1)
    ]


def test_a_mistyped_name_is_reported_with_its_line(with_cast):
    with pytest.raises(BadInput, match=r"cast.csv: line 3: 'Oakly'.*Did you mean 'Oakley'"):
        with_cast("Mr. Vane,,,,", "Captain Oakly,,,,")


def test_a_misspelt_column_is_not_passed_over(tmp_path):
    (path := tmp_path / "cast.csv").write_text("book_id,name,alias\nb,Ann,Nan\n")
    with pytest.raises(BadInput, match=r"line 1: .*Did you mean 'aliases'"):
        read_cast_file(path)


def test_all_mistakes_are_reported_together(tmp_path):
    (path := tmp_path / "cast.csv").write_text(
        f"{HEADER}\nb,Ann,,girl,,\n\nb,,,,maybe,\nb,Tom,Thomas,Tommy,,,\n"
    )
    with pytest.raises(
        BadInput, match=r"(?s)line 2: the gender 'girl'.*line 4: its name.*line 4: narrator.*line 5"
    ):
        read_cast_file(path)


@pytest.mark.parametrize(
    "data",
    [
        '\ufeffBook ID;Name;Aliases;Gender\r\nb;Zoë;"Miss Vane; Zo";F\r\n;;;\r\n'.encode(),
        "book_id,name,aliases,gender,remarks\nb,Zoe\u0308,Miss Vane; Zo,she,the heroine\n".encode(),
        "My cast\n\nbook_id\tname\taliases\tgender\nb\t Zoë \tMiss  Vane;Zo;\tShe\n".encode("utf-16"),
    ],
)
def test_a_cast_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (path := tmp_path / "cast.csv").write_bytes(data)
    (row,) = read_cast_file(path)["b"].rows
    assert (row.name, row.aliases, row.gender) == ("Zoë", ("Miss Vane", "Zo"), "she")


def test_an_exported_cast_given_back_keeps_the_cast(tmp_path):
    booknlp_lite.run([SAMPLE], tmp_path / "out")
    export_cast(tmp_path / "out", tmp_path / "cast.csv")
    before = booknlp_lite.read_table(tmp_path / "out", "characters")
    assert booknlp_lite.run([SAMPLE], tmp_path / "out", cast=tmp_path / "cast.csv").n_annotated == 1
    after = booknlp_lite.read_table(tmp_path / "out", "characters")
    casts = [{c.name: (c.gender, list(c.aliases)) for c in rows.itertuples()} for rows in (before, after)]
    assert casts[0] == casts[1]
    with pytest.raises(BadInput, match="exists"):
        export_cast(tmp_path / "out", tmp_path / "cast.csv")


@pytest.mark.parametrize(
    ("text", "bearer"),
    [
        ("“Mind the dog,” said the girl, and she ran off.", "The beggar"),
        ("Mr. Vane asked Edith to stay. “I cannot,” said the girl, and Edith put on her hat.", "Edith"),
    ],
)
def test_a_listed_description_that_fits_anyone_yields_to_a_name(with_cast, text, bearer):
    assert speakers(with_cast("The beggar,the girl,,,", scene=[text])) == [bearer]

import random

import pytest

from booknlp_lite.book.cast import LAST_CHAPTER
from booknlp_lite.book.corrections import Locator
from booknlp_lite.book.document import Document
from booknlp_lite.errors import BadInput
from booknlp_lite.measures.checking import in_context
from booknlp_lite.readers import SAMPLE
from booknlp_lite.readers.cast_file import chapters_cell, read_cast_file
from booknlp_lite.readers.corrections_file import read_corrections_file
from booknlp_lite.stages.edits.locating import Letters
from booknlp_lite.stages.segment.tokens import tokenize


@pytest.fixture
def sheet(tmp_path):
    def write(*lines):
        (tmp_path / "sheet.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "sheet.csv"

    return write


@pytest.mark.parametrize(
    ("cell", "chapters"),
    [
        ("1-3; 32-34", ((1, 3), (32, 34))),
        ("0, 2 – 4", ((0, 0), (2, 4))),
        ("5.0", ((5, 5),)),
        ("17-", ((17, LAST_CHAPTER),)),
    ],
)
def test_chapters_read_as_people_write_them_and_as_we_do(sheet, cell, chapters):
    for written in (cell, chapters_cell(chapters)):
        [row] = read_cast_file(sheet("book_id,name,chapters", f'b,Ann,"{written}"'))["b"].rows
        assert [line.chapters for line in row.lines] == [chapters]


@pytest.mark.parametrize("cell", ["2027-01-03 00:00:00", "3-Jan", "1/3", "4-2", "IV"])
def test_chapters_that_a_spreadsheet_has_spoilt_are_refused(sheet, cell):
    with pytest.raises(BadInput, match=r"line 2: chapters is .* write 1 to 3"):
        read_cast_file(sheet("book_id,name,chapters", f"b,Ann,{cell}"))


def test_rows_of_one_name_are_one_character_only_if_they_have_chapters(sheet):
    cast = read_cast_file(sheet("book_id,name,gender,chapters", "b,Ann,she,2", "b,Ann", "b,Ann"))["b"]
    assert [(row.gender, len(row.lines)) for row in cast.rows] == [("she", 2), (None, 1)]
    moved = read_cast_file(sheet("book_id,name,gender,chapters", "b,Ann,she,3", "b,Ann", "b,Ann"))["b"]
    assert moved.digest != cast.digest


def test_a_column_that_is_not_read_is_reported(sheet, caplog):
    read_cast_file(sheet("book_id,name,sex,n_mentions", "b,Ann,f,12"))
    assert "have no effect: sex." in caplog.text


def test_all_mistakes_in_corrections_are_reported_together(sheet):
    path = sheet(
        "book_id,passage,kind,name", "b,no marks,speaker,Ann", "b,[[he]],pronoun,Tom", "b,[[he]],mention,"
    )
    with pytest.raises(BadInput, match=r"(?s)line 2: its passage.*line 3: the kind.*line 4: its name"):
        read_corrections_file(path)


def test_only_the_wrong_answers_of_a_check_sheet_are_corrections(sheet):
    rows = (f"{judged},is spoken by Tom,[[Go.]],speakers,b" for judged in ("y,", "n,Ann", "?,", "n,", ","))
    read = read_corrections_file(sheet("verdict,name,claim,passage,kind,book_id", *rows))
    assert [(c.line, c.kind, c.name) for c in read["b"]] == [(3, "speaker", "Ann"), (5, "speaker", "not Tom")]


def test_any_sampled_passage_is_found_again_in_another_edition():
    text, draw = SAMPLE.read_text(encoding="utf-8"), random.Random(0)
    tokens = tokenize(Document(book_id="", text=text))
    reset = "A new preface.\n\n" + text.upper().replace("“", '"').replace("”", '"')
    other = tokenize(Document(book_id="", text=reset))
    letters, words = Letters(other), [i for i in range(len(tokens)) if tokens.is_word[i]]
    for _ in range(60):
        first = draw.randrange(len(words))
        last = min(first + draw.choice([0, 3, 600]), len(words) - 1)
        start, end = tokens.start_char[words[first]], tokens.end_char[words[last]]
        passage = Locator.parse(in_context(text, start, end).replace("…", "…misprint ", 1))
        assert Locator.parse(passage.sealed()).windows == passage.windows
        assert other.start_char[letters.locate(passage)[0]] == start + len("A new preface.\n\n")

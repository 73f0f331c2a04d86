import pytest

from booknlp_lite import read_table, run
from booknlp_lite.collection.corrections import remembered_corrections
from booknlp_lite.collection.settings import recall
from booknlp_lite.errors import BadInput, BadOutput
from tests.collection.stand_in import StandIn, write_stories


@pytest.fixture
def shelf(tmp_path):
    return write_stories(tmp_path / "books", 2)


@pytest.fixture
def go(out):
    return lambda *inputs, **options: run(inputs, out, model=StandIn(), workers=1, **options)


@pytest.fixture
def sheet(tmp_path):
    def write(name, *rows):
        lines = (f"{book},the [[{word}]] by the weir,mention,Tom\n" for book, word in map(str.split, rows))
        (tmp_path / name).write_text("book_id,passage,kind,name\n" + "".join(lines))
        return tmp_path / name

    return write


def counts(out):
    return read_table(out, "books").n_corrections.tolist()


def test_corrections_add_up_and_hold_until_they_are_withdrawn(shelf, out, go, sheet, caplog):
    book = shelf / "story0.txt"
    go(book, corrections=sheet("a.csv", "story0 lad", "story0 miller", "story1 maid"))
    assert go(book).n_annotated == 0 and counts(out) == [2]
    assert go(corrections=sheet("b.csv", "story0 boy")).n_annotated == 1 and counts(out) == [3]
    assert go(shelf).n_annotated == 1 and counts(out) == [3, 1]

    go(corrections=sheet("a.csv", "story0 lad"))
    assert counts(out) == [2, 1] and "a.csv no longer has them: 1" in caplog.text
    assert go(withdraw=sheet("back.csv", "story1 maid")).n_annotated == 1 and counts(out) == [2, 0]
    assert go(shelf).n_annotated == 0
    assert go(forget="corrections").n_annotated == 1 and counts(out) == [0, 0]


def test_corrections_for_no_book_are_refused(shelf, go, sheet):
    with pytest.raises(BadInput, match="corrections for none of these books, only for emma"):
        go(shelf, corrections=sheet("a.csv", "emma lad"))


def test_a_lost_copy_undoes_no_correction(shelf, out, go, sheet):
    go(shelf / "story0.txt", corrections=sheet("a.csv", "story0 lad"))
    next(out.glob("remembered/corrected-*")).unlink()
    with pytest.raises(BadOutput, match=r"a\.csv is lost"):
        go(shelf)
    assert go(corrections=sheet("a.csv", "story0 lad")).n_annotated == 0 and counts(out) == [1]


def test_a_text_free_folder_keeps_casts_and_corrections_without_their_wording(shelf, out, go, sheet):
    (cast := out.with_name("cast.csv")).write_text("book_id,name,passage\nstory0,Tom,[[Tom]] by the weir\n")
    corrections = sheet("a.csv", "story1 maid", "story0 miller")
    go(shelf / "story0.txt", cast=cast, corrections=corrections, text_free=True)
    assert not [path for path in out.rglob("*") if path.is_file() and b"weir" in path.read_bytes()]
    assert go(shelf / "story0.txt").n_annotated == 0
    [kept] = remembered_corrections(out, recall(out).corrections)["story0"]
    assert kept.place.endswith("a.csv: line 3")

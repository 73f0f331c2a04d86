import pytest

from booknlp_lite import store
from booknlp_lite.collection import run
from booknlp_lite.collection.metadata import Sheets
from booknlp_lite.collection.settings import GivenFile
from booknlp_lite.errors import BadInput
from booknlp_lite.store.volumes import volume_number
from tests.collection.stand_in import story

BOOKS = {  # The path and the source's id of each.
    "emma": ("/shelf/emma.txt", None),
    "11": ("/shelf/11.txt", "11"),
    "pg11-images": ("/shelf/pg11-images.epub", "11"),
    "loc.ark:/13960/t08": ("/shelf/ark+=13960=t08.zip", None),
    "novel-1": ("/shelf/a/novel.txt", None),
    "novel-2": ("/shelf/b/novel.txt", None),
}


@pytest.fixture
def sheet(tmp_path):
    def sheet(*lines, name="sheet.csv"):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return sheet


def match(*paths):
    return Sheets(list(map(GivenFile.at, paths))).match(
        {}, {i: store.Entry(*names, None, "") for i, names in BOOKS.items()}
    )


@pytest.mark.parametrize(
    ("name", "book_ids"),
    [
        ("Emma.TXT", ["emma"]),
        ("emma.xml", ["emma"]),
        (r"C:\old\shelf\emma.txt", ["emma"]),
        ("00011", ["11", "pg11-images"]),
        ("loc.ark+=13960=t08", ["loc.ark:/13960/t08"]),
        ("ark:/13960/t08", ["loc.ark:/13960/t08"]),
        ("b/novel.txt", ["novel-2"]),
        ("c/novel.txt", []),
        ("uc2.ark:/13960/t08", []),
    ],
)
def test_a_row_finds_its_books(sheet, name, book_ids):
    assert sorted(match(sheet("id,year", f"{name},1900")).values) == book_ids


def test_a_books_own_row_outranks_its_sources_and_a_later_sheet_an_earlier(sheet):
    first = sheet("id,year,genre", "11,1865,comic", "pg11-images,1907,comic")
    values = match(first, sheet("id,year,genre", "pg11-images,,nonsense", name="second.csv")).values
    assert values == {
        "11": {"year": 1865, "genre": "comic"},
        "pg11-images": {"year": 1907, "genre": "nonsense"},
    }


def test_a_serial_number_is_not_taken_for_a_gutenberg_number(sheet):
    found = match(sheet("filename,id,year", "emma.txt,10,1815", "absent.txt,11,1900"))
    assert list(found.values) == ["emma"] and found.rows_without_book == ["absent.txt (sheet.csv, line 3)"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [(["novel,1900"], "could mean novel-1 or novel-2"), (["emma,1815", "emma,1816"], "lines 2 and 3")],
)
def test_an_ambiguous_sheet_is_refused(sheet, rows, message):
    with pytest.raises(BadInput, match=message):
        match(sheet("id,year", *rows))


def test_a_corrected_sheet_applies_without_annotating(shelf, out, model, sheet, notes):
    def books():
        return store.Snapshot(out).books.to_pydict()

    first = sheet("file,date,sex,genre", "story0.txt,1805,F,gothic", "story1,1851,M,", "lost,1900,M,")
    result = run(shelf, out, model=model, workers=1, metadata=first)
    assert result.metadata.books_without_row == ["story2", "story3"]
    assert "lost (sheet.csv, line 4)" in (out / "metadata-unmatched.txt").read_text()
    n_notes = len(notes())
    run(shelf, out, model=model)  # Without a sheet, the last one stands.
    assert (books()["author_gender"][:2], books()["genre"][:2]) == (["woman", "man"], ["gothic", None])
    run(out=out, model=model, metadata=sheet("file,date,genre", "story0.txt,1850,"))
    assert books()["year"] == [1850, 1851, None, None] and books()["author_gender"][0] == "woman"
    assert books()["genre"][0] is None  # Blanked in the file that gave it.
    run(out=out, model=model, metadata=sheet("file,date", "story0.txt,1850"), forget="metadata")
    assert books()["year"] == [1850, None, None, None] and "genre" not in books()
    assert len(notes()) == n_notes


def test_volumes_run_as_one_book_in_their_order(shelf, out, model, sheet):
    rows = ("story0,7,v.10", "story1,7,v.2", "story2,7,v.2 c.2", "story3,8,v.1")
    options = {"model": model, "workers": 1, "metadata": sheet("id,record_id,volume", *rows)}
    assert run(shelf, out, join_volumes=True, **options).book_ids == ["story1", "story2", "story3"]
    assert store.read_text(out, "story1") == story(1) + "\n\n" + story(0)
    assert store.Snapshot(out).books["volume"].to_pylist() == [None, "v.2 c.2", "v.1"]
    (shelf / "story0.txt").write_text(story("revised"))
    assert run(shelf, out, join_volumes=True, **options).n_annotated == 1


@pytest.mark.parametrize(
    ("label", "number"),
    [
        ("v.3-4 1886-87", (3, 4)),
        ("Vol. IV", (4,)),
        ("v. v", (5,)),
        ("VI", (6,)),
        ("v.2 pt.1", (2, 1)),
        ("c.2", ()),
    ],
)
def test_volume_numbers(label, number):
    assert volume_number(label) == number

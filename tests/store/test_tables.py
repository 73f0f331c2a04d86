import json

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

from booknlp_lite import store
from booknlp_lite.book.document import Document
from booknlp_lite.errors import BadOutput
from booknlp_lite.store import upkeep
from booknlp_lite.store.schema import PART_TABLES
from tests.collection.stand_in import StandIn, rows


def names(out):
    """Each book's cast, on which our two readers must agree."""
    rows = store.read_table(out, "characters", columns=["book_id", "name"]).values.tolist()
    sql = "SELECT book_id, name FROM characters ORDER BY book_id, character_id"
    assert [list(row) for row in store.connect(out).execute(sql).fetchall()] == rows
    return [" ".join(row) for row in rows]


def names_read_directly(out):
    return sorted(pd.read_parquet(out / "characters").apply(lambda r: f"{r.book_id} {r['name']}", axis=1))


def test_a_book_comes_back_with_its_counts_text_and_metadata(out, write):
    assert write("o'neill", "Anna walked.\r\nTom waited.", title="A Walk", year=1865) == 4
    [book] = store.read_table(out, "books").to_dict("records")
    assert (book["title"], book["year"], book["work_id"]) == ("A Walk", 1865, "o'neill")
    assert (book["n_tokens"], book["n_words"], book["n_events"]) == (6, 4, 2)
    assert store.read_text(out, "o'neill") == "Anna walked.\r\nTom waited."
    assert names(out) == ["o'neill Anna", "o'neill Tom"]


def test_findings_about_the_whole_book_go_to_books_and_to_no_other_file(out, write):
    name, cast = rows("characters", "a", 1)
    write(
        "a", batches=[(name, cast.replace_schema_metadata({"point_of_view": "first", "cast_doubt": "0.75"}))]
    )
    write("b")
    books = store.Snapshot(out).books.to_pydict()
    assert (books["point_of_view"], books["cast_doubt"]) == (["first", None], [0.75, None])
    assert [pq.read_metadata(path).metadata for path in (out / "characters").iterdir()] == [None, None]


def test_an_empty_folder_and_an_empty_table_have_their_columns(out, write):
    store.create(out)
    for _ in range(2):
        columns = store.ALL_TABLES["quotes"].arrow_schema().names
        assert list(store.read_table(out, "quotes")) == columns
        assert store.connect(out).sql("FROM quotes").columns == columns
        write("a")


def test_ids_that_can_be_null_stay_integers(out, write):
    write("a")
    assert store.read_table(out, "events")["patient_id"].dtype == "Int32"


def test_a_write_that_fails_leaves_the_earlier_book_and_no_files(out, write):
    def broken():
        yield next(StandIn().stream(Document(book_id="a", text="Eve left.")))
        raise KeyboardInterrupt

    write("a")
    before = sorted(out.rglob("*"))
    with pytest.raises(KeyboardInterrupt):
        write("a", batches=broken())
    assert sorted(out.rglob("*")) == before
    assert names(out) == ["a Anna", "a Tom"]


def test_the_files_of_a_killed_writer_are_unseen_and_then_swept(out, write):
    write("a")
    write("b", "Eve left.")
    [listed] = (out / "part-lists").glob("b-*")
    listed.unlink()
    (out / "_work" / listed.stem).mkdir()  # As after a kill just before the last step.
    (out / "characters" / "_my notes.txt").touch()
    assert names(out) == ["a Anna", "a Tom"]
    store.settle(out)
    assert names_read_directly(out) == ["a Anna", "a Tom"]
    assert (out / "characters" / "_my notes.txt").exists() and not (out / "_set_aside").exists()


def test_settling_spares_a_book_that_is_being_written(out, write):
    def interrupted():
        for batch in StandIn().stream(Document(book_id="a", text="Eve left.")):
            yield batch
            store.compact(out)

    write("a", batches=interrupted())
    assert names(out) == ["a Eve"]


@pytest.mark.parametrize("is_compacted", [False, True])
def test_a_book_written_again_replaces_its_old_rows(out, write, is_compacted):
    write("a", "Anna left.")
    write("b", "Bea left.")
    write("c", "Cy left.")
    (store.compact if is_compacted else store.settle)(out)
    write("b", "Ben left.")
    assert names(out) == ["a Anna", "b Ben", "c Cy"]
    store.settle(out)
    assert names(out) == names_read_directly(out) == ["a Anna", "b Ben", "c Cy"]
    assert store.read_text(out, "c") == "Cy left."


def test_compaction_changes_no_table_and_leaves_large_parts_alone(out, write, monkeypatch):
    monkeypatch.setattr(upkeep, "PART_BOOKS", 4)
    for number in range(7):
        write(f"book {number}", f'"Go," Anna{number} called. Tom waited.')
    before = {name: store.Snapshot(out).table(name) for name in store.ALL_TABLES}
    assert store.compact(out) == (7, 7 * len(PART_TABLES), 2 * len(PART_TABLES))
    assert {name: store.Snapshot(out).table(name) for name in store.ALL_TABLES} == before
    assert store.read_table(out, "tokens", book_ids=["book 5"])["book_id"].unique().tolist() == ["book 5"]
    files = set((out / "tokens").iterdir())
    write("later")
    store.compact(out)
    assert files < set((out / "tokens").iterdir())


def test_other_programs_read_every_folder_once_settled(out, write, monkeypatch):
    write("_a", '"Go," Anna called.')
    write("uc1.$b39:/=6", "nothing here", year=1900)
    store.settle(out, metadata={"_a": {"genre": "comic"}})
    monkeypatch.chdir(out)
    for name in store.ALL_TABLES:
        n_rows = len(store.read_table(out, name))
        assert len(pd.read_parquet(name)) == n_rows
        assert duckdb.sql(f"SELECT count(*) FROM '{name}/*.parquet'").fetchall() == [(n_rows,)]


def test_a_sheet_outranks_the_file_until_it_is_corrected(out, write):
    write("a", year=2008, title="Own")
    write("b", year=1900)
    sheet = {
        "a": {
            "year": 1865,
            "title": None,
            "sales": "12.0",
            "shelf": "007",
            "run": "1,200",
            "price": "1,5",
            "N_words": "9",
        }
    }
    store.settle(out, metadata=sheet)
    books = store.Snapshot(out).books.to_pydict()
    assert (books["year"], books["title"]) == ([1865, 1900], ["Own", None])
    assert (books["sales"], books["shelf"], books["sheet_N_words"]) == ([12, None], ["007", None], [9, None])
    assert (books["run"], books["price"]) == ([1200, None], ["1,5", None])
    write("c")  # The sheet also holds between a write and the next settling.
    assert store.read_table(out, "books")["year"].tolist()[:2] == [1865, 1900]
    store.settle(out, metadata={"a": {}})
    books = store.Snapshot(out).books.to_pydict()
    assert books["year"][0] == 2008 and "sales" not in books


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("people", {}, "no table `people`"),
        ("quotes", {"columns": ["who"]}, "no column `who`"),
        ("quotes", {"book_ids": ["z"]}, "no book `z`"),
    ],
)
def test_asking_for_what_is_not_there_names_it(out, write, name, options, message):
    write("a")
    with pytest.raises(BadOutput, match=message):
        store.read_table(out, name, **options)


def test_a_folder_that_is_not_ours_is_refused(tmp_path):
    (tmp_path / "books").mkdir()
    with pytest.raises(BadOutput, match="not a folder of booknlp-lite tables"):
        store.connect(tmp_path)
    with pytest.raises(BadOutput, match="a `books` of its own"):
        store.create(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["books"]


def test_a_later_format_and_a_damaged_file_are_named(out, write):
    write("a")
    [path] = (out / "quotes").iterdir()
    path.write_bytes(b"PAR1")
    with pytest.raises(BadOutput, match=f"{path.name}.*damaged"):
        store.read_table(out, "quotes")
    (out / "booknlp-lite.json").write_text(json.dumps({"format_version": 99, "is_text_free": False}))
    with pytest.raises(BadOutput, match="format 99"):
        store.read_table(out, "books")

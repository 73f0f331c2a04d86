"""`format1/` holds three stories, and what release 0.1.0 made of them: corrected by a cast, and joined."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from booknlp_lite import store
from booknlp_lite.book.schema import FLAG, TABLES, TEXT
from booknlp_lite.book.table import BOOK_ID, Column, Table
from booknlp_lite.errors import BadOutput
from booknlp_lite.store.schema import PART_TABLES
from tests.collection.stand_in import rows

FORMAT_1 = Path(__file__).parent / "format1"


@pytest.fixture(params=["loose", "compacted"], autouse=True)
def released(request, out, monkeypatch):
    """Also adds a table and a column, as a later release would."""
    cast = TABLES["characters"]
    cast = replace(cast, columns=(*cast.columns, Column("is_ghost", FLAG, "")))
    for tables in (TABLES, PART_TABLES, store.ALL_TABLES):
        monkeypatch.setitem(tables, "characters", cast)
        monkeypatch.setitem(tables, "songs", Table("songs", "", (BOOK_ID, Column("tune", TEXT, ""))))
    shutil.copytree(FORMAT_1 / request.param, out)
    return FORMAT_1 / request.param


def assert_whole(out, released):
    tables = store.Snapshot(out)
    connection = tables.connect()
    for name in {path.parent.name for path in released.glob("[a-z]*/*.parquet")} - {"failures"}:
        written = pq.read_table(released / name).sort_by("book_id")
        read = tables.table(name, book_ids=["emma", "ferry", "kim"], columns=written.column_names)
        assert read.to_pylist() == written.to_pylist() != []
        count = f"SELECT count(*) FROM {name} WHERE book_id != 'new'"
        assert connection.sql(count).fetchall() == [(len(read),)]


def test_a_released_folder_opens_whole_and_unchanged(out, released):
    assert_whole(out, released)
    assert store.read_table(out, "characters")["is_ghost"].isna().all()
    assert store.read_table(out, "books")["cast_doubt"].isna().all()
    with pytest.warns(match="Annotate them again"):
        assert store.read_table(out, "songs").empty
    with pytest.raises(BadOutput, match=r"3 of these books.*`characters.is_ghost`.*Annotate them again"):
        store.Snapshot(out).require("characters", "is_ghost")
    assert {p.relative_to(out) for p in out.rglob("*")} == {
        p.relative_to(released) for p in released.rglob("*")
    }


def test_old_and_new_books_share_a_folder(out, released, write):
    write(
        "new", batches=[rows("characters", "new", 1, is_ghost=[True]), rows("songs", "new", 1, tune=["air"])]
    )
    for step in (store.exists, store.settle, store.compact):
        step(out)
        assert_whole(out, released)
        tables = store.Snapshot(out)
        tables.require("songs", book_ids=["new"])
        assert tables.lacking("songs") == ["emma", "ferry", "kim"]
        assert tables.table("songs").to_pylist() == [{"book_id": "new", "tune": "air"}]
        ghosts = "SELECT book_id, tune FROM characters LEFT JOIN songs USING (book_id) WHERE is_ghost NOTNULL"
        assert tables.connect().sql(ghosts).fetchall() == [("new", "air")]


def test_other_programs_see_one_schema_once_a_released_folder_has_been_written_to(out, write):
    write("new", batches=[rows("characters", "new", 1, is_ghost=[True])])
    store.settle(out)
    assert len({tuple(pq.read_schema(path).names) for path in (out / "characters").iterdir()}) == 1


@pytest.mark.parametrize("lost", ["_ledger", "_ledger/ledger.parquet"])
def test_a_released_folder_that_lost_its_ledger_says_so_and_is_rebuilt(out, released, lost):
    (shutil.rmtree if lost == "_ledger" else os.unlink)(out / lost)
    with pytest.raises(BadOutput, match="booknlp-lite compact"):
        store.Snapshot(out)
    store.compact(out)
    assert_whole(out, released)


def test_a_released_folder_keeps_its_books_under_another_folder(out, released, write, tmp_path):
    shutil.move(out, tmp_path / "released")
    write("new")
    store.settle(out)
    shutil.copytree(out, tmp_path / "released", dirs_exist_ok=True)
    store.compact(tmp_path / "released")
    books, before = store.Snapshot(tmp_path / "released").books, pq.read_table(released / "books")
    assert books["model"].to_pylist() == ["unknown"] * 3 + ["m"]
    for name in ("book_id", "n_tokens", "n_words", "n_events"):
        assert books[name].to_pylist()[:3] == before[name].to_pylist()

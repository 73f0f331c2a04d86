"""Everyday steps that must neither lose work nor skew results."""

import shutil

import pyarrow.parquet as pq
import pytest

from booknlp_lite import store
from booknlp_lite.collection import code, run, running, settings
from booknlp_lite.errors import BadInput, BadModel, BadOutput
from tests.collection.stand_in import story, write_stories
from tests.store.test_formats import FORMAT_1

STORIES = ["story0", "story1", "story2", "story3"]
pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def sheet(tmp_path):
    def sheet(name, *lines):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return sheet


def column(out, name):
    return store.Snapshot(out).books[name].to_pylist()


def casts(out):
    return {
        row["book_id"]: row["aliases"]
        for row in store.Snapshot(out).table("characters").to_pylist()
        if row["aliases"]
    }


def test_the_model_and_casts_hold_until_an_option_changes_them(shelf, out, sheet, caplog):
    first = sheet("first.csv", "book_id,name", "story0,Anna", "story1,Tom", "new,Ned")
    run(shelf, out, model="best", cast=first)
    first.write_text("book_id,name\nstory0,Nora")
    (shelf / "new.txt").write_text(story("new"))
    assert run(shelf, out).n_annotated == 1 and "first.csv has changed" in caplog.text
    first.unlink()
    assert run(out=out, cast=sheet("second.csv", "book_id,name", "story1,Hugh")).n_annotated == 1
    assert casts(out) == {"new": ["Ned"], "story0": ["Anna"], "story1": ["Hugh"]}
    assert set(column(out, "model_hash")) == {"best"}
    assert run(shelf, out, forget="casts").n_annotated == 3 and not casts(out)
    assert run(shelf, out, model="fast").n_annotated == 5 and "as the model is now" in caplog.text


def test_a_model_that_cannot_be_found_again_is_asked_for(shelf, out, tmp_path):
    (tmp_path / "mine").mkdir()
    run(shelf, out, model=tmp_path / "mine")
    (tmp_path / "mine").rmdir()
    with pytest.raises(BadModel, match="mine, which is gone"):
        run(shelf, out)
    assert run(out=out).n_annotated == 0


@pytest.mark.parametrize("is_large", [False, True])
def test_sheets_add_up_and_apply_to_later_books(shelf, out, sheet, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(settings, "_MOST_COPIED_BYTES", 0)
    full = sheet("full.csv", "id,written", "story0,1815", "story1,1816", "story2,1817")
    run([shelf / "story0.txt", shelf / "story1.txt"], out, metadata=full, year_column="written")
    run(out=out, metadata=sheet("extra.csv", "id,canon,year", "story0,y,", "story2,n,1900"))
    if not is_large:
        full.unlink()
    assert run(shelf, out).metadata.books_without_row == ["story3"]
    assert (column(out, "year"), column(out, "canon")) == ([1815, 1816, 1900, None], ["y", None, "n", None])
    assert bool(list(out.glob("remembered/copy-*"))) != is_large


def test_a_namesake_that_makes_an_earlier_sheet_unclear_costs_no_row(shelf, out, sheet, tmp_path):
    run(shelf, out, metadata=sheet("a.csv", "file,year", "story0.txt,1815"))
    (write_stories(tmp_path / "other", 1) / "story0.txt").write_text(story("other"))
    run(tmp_path / "other", out)
    assert column(out, "year")[:2] == [1815, None]


def test_joined_volumes_stay_one_book(shelf, out, sheet, whole_books):
    volumes = sheet("v.csv", "id,title,author,volume", "story0,Bell,Vane,1", "story2,Bell,Vane,2")
    run(shelf, out, metadata=volumes)
    run(shelf, out, join_volumes=True)
    assert whole_books(directly=True) == ["story0", "story1", "story3"]
    volumes.unlink()
    assert run(shelf, out).n_annotated == run(shelf / "story2.txt", out).n_annotated == 0
    shelf = shutil.move(shelf, shelf.with_name("moved"))
    assert run(shelf, out).n_annotated == 0
    (shelf / "story2.txt").rename(shelf / "story2.bak")
    assert run(shelf, out).n_annotated == 0 and story(2) in store.read_text(out, "story0")
    (shelf / "story2.bak").rename(shelf / "story2.txt")
    run(shelf, out, join_volumes=False)
    assert whole_books(directly=True) == STORIES and column(out, "volume") == ["1", None, "2", None]


@pytest.mark.parametrize(("n_books", "edited"), [(1, story(0) + "Tom left."), (2, story("rewritten"))])
def test_a_book_that_is_edited_and_moved_replaces_itself(tmp_path, out, whole_books, n_books, edited):
    run(write_stories(tmp_path / "shelf", n_books), out)
    moved = shutil.move(tmp_path / "shelf", tmp_path / "moved")
    (moved / "story0.txt").write_text(edited)
    run(moved, out)
    assert whole_books(directly=True) == STORIES[:n_books] and store.read_text(out, "story0") == edited


def test_a_namesake_never_replaces_a_book_whose_file_was_deleted(tmp_path, out, whole_books):
    run(write_stories(tmp_path / "first", 2), out)
    shutil.rmtree(tmp_path / "first")
    (write_stories(tmp_path / "second", 1) / "story0.txt").write_text(story("other"))
    run(tmp_path / "second", out)
    assert len(whole_books()) == 3 and store.read_text(out, "story0") == story(0)


def test_two_folders_merge_with_their_namesakes_sheets_and_casts(shelf, out, sheet, tmp_path, whole_books):
    run(
        shelf,
        out,
        metadata=sheet("a.csv", "id,year", "story1,1801"),
        cast=sheet("c.csv", "book_id,name", "story1,Tom"),
    )
    other = write_stories(tmp_path / "other", 0)
    for name in ("story0", "tale"):
        (other / f"{name}.txt").write_text(story(f"other {name}"))
    run(other, tmp_path / "second", metadata=sheet("b.csv", "id,year", "tale,1901"))
    for _ in range(2):
        shutil.copytree(tmp_path / "second", out, dirs_exist_ok=True)
        store.compact(out)
        assert len(whole_books(directly=True)) == 6
    assert column(out, "year") == [None, None, 1801, None, None, 1901]
    assert run([shelf, other], out).n_annotated == 0 and casts(out) == {"story1": ["Tom"]}


def test_text_free_tables_are_not_merged_with_full_ones(shelf, out, tmp_path):
    run(shelf / "story0.txt", out)
    run(shelf / "story1.txt", tmp_path / "free", text_free=True)
    shutil.copytree(tmp_path / "free", out, dirs_exist_ok=True)
    before = set(out.glob("*/*.parquet"))
    with pytest.raises(BadOutput, match="cannot be merged"):
        store.compact(out)
    assert set(out.glob("*/*.parquet")) == before


def test_what_cannot_be_placed_is_set_aside_and_not_deleted(shelf, out, whole_books):
    run(shelf, out)
    shutil.copy(next((out / "events").iterdir()), out / "events" / "lost-0123456789abcdef.parquet")
    store.compact(out)
    assert whole_books(directly=True) == STORIES and len(list(out.glob("_set_aside/events/lost-*"))) == 1


def test_a_list_that_is_cut_between_two_books_costs_neither(shelf, out, whole_books):
    run(shelf, out)
    store.compact(out)
    [path] = (out / "part-lists").iterdir()
    path.write_bytes(path.read_bytes().splitlines(keepends=True)[0])
    shutil.rmtree(out / "_ledger")
    assert run(shelf, out).n_skipped == 4 and whole_books(directly=True) == STORIES


def test_a_damaged_part_is_named_and_redone_even_if_it_is_not_among_the_inputs(shelf, out, whole_books):
    run(shelf, out)
    store.compact(out)
    [path] = (out / "quotes").iterdir()
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(BadOutput, match=f"{path.name}.*booknlp-lite run"):
        store.connect(out)
    assert run(shelf / "story0.txt", out).n_annotated == 4
    assert whole_books(directly=True) == STORIES and not path.exists()


def test_books_that_failed_or_were_not_reached_are_missing_until_done_or_dropped(shelf, out):
    for name in ("bug", "bug2", "bug3"):
        (shelf / f"{name}.txt").write_text(story(name) + "BUG")
    run(shelf, out, shard="1/2")
    assert sorted(column(out, "book_id") + store.Snapshot(out).unfinished().missing) == [
        "bug",
        "bug2",
        "bug3",
        *STORIES,
    ]
    run(shelf, out)
    (shelf / "story0.txt").write_text(story(0) + "BUG")
    (shelf / "bug.txt").write_text(story("mended"))
    run(shelf, out)
    store.remove(out, ["bug2", "story1"])
    assert store.Snapshot(out).unfinished() == (["bug3"], ["story0"])
    with pytest.raises(BadInput, match="no book `story1`"):
        store.remove(out, ["story2", "story1"])
    run(out=out, forget="missing")
    assert store.Snapshot(out).unfinished() == ([], []) and "story2" in column(out, "book_id")


def test_new_code_redoes_the_books_and_says_so_first(shelf, out, monkeypatch, caplog):
    run(shelf, out)
    monkeypatch.setattr(running, "code_hash", lambda: "later")
    said = []
    assert run(shelf, out, on_progress=lambda _: said.append(caplog.text)).n_annotated == 4
    assert "code has changed: 4" in said[0] and set(column(out, "code_hash")) == {"later"}


def test_the_code_hash_follows_what_annotates_and_nothing_else(tmp_path):
    def after(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
        return code.code_hash.__wrapped__(tmp_path)

    start = after("stages/cast/names.py", b"a\n")
    for name in ("stages/cast/names.py", "report/site.py", "stages/__pycache__/a.pyc", "stages/.DS_Store"):
        assert after(name, b"a\r\n") == start
    changes = ("stages/cast/names.py", "stages/rankers/a.safetensors", "readers/plain.py", "book/words.txt")
    assert len({start, *(after(name, b"b") for name in changes)}) == 5
    assert all((code.PACKAGE / name).exists() for name in (*code._ANNOTATING, *code._BESIDE))


@pytest.mark.parametrize("name", ["loose", "compacted"])
def test_a_released_folder_resumes_without_losing_its_corrections(out, sheet, whole_books, caplog, name):
    shutil.copytree(FORMAT_1 / name, out)
    result = run(FORMAT_1 / "books", out)
    assert (result.book_ids, result.n_annotated) == (["emma", "ferry", "kim"], 2)
    assert "no copy of their cast file: 1 (emma)" in caplog.text
    assert "Thomasina" in pq.read_table(out / "characters")["name"].to_pylist()
    assert run(FORMAT_1 / "books", out, cast=sheet("c.csv", "book_id,name", "emma,Tom")).n_annotated == 1
    assert whole_books(directly=True) == result.book_ids and column(out, "year") == [1815, 1850, 1901]


def test_a_released_folder_of_joined_volumes_resumes_as_one_book(out, tmp_path, whole_books):
    shutil.copytree(FORMAT_1 / "joined", out)
    for _ in range(2):
        run(FORMAT_1 / "books", out)
        assert whole_books(directly=True) == ["emma"] and column(out, "format_version") == [2]
    assert (FORMAT_1 / "books" / "kim.txt").read_text("utf-8") in store.read_text(out, "emma")

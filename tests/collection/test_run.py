import shutil
from dataclasses import replace

import pytest

from booknlp_lite import store
from booknlp_lite.collection import run
from booknlp_lite.errors import BadInput, BadOutput, UnreadableBook
from booknlp_lite.readers import SAMPLE
from tests.collection.stand_in import story

STORIES = ["story0", "story1", "story2", "story3"]


def tables(out):
    snapshot = store.Snapshot(out)
    return {name: snapshot.table(name) for name in store.ALL_TABLES}


def test_workers_load_once_take_the_largest_first_and_do_not_change_the_tables(shelf, out, model, notes):
    (shelf / "long.txt").write_text(story("long", 40))
    seen = []
    result = run(shelf, out, model=model, workers=1, on_progress=seen.append)
    assert [what for _, what in notes()][:2] == ["load", "long"] and len(notes()) == 6
    assert seen[-1] == (5, 5, 0, 880, 1.0) and result.n_words == 880
    run(shelf, out.with_name("two"), model=model, workers=2)
    assert tables(out) == tables(out.with_name("two"))


def test_running_again_redoes_only_what_changed_even_after_compaction(shelf, out, model, whole_books):
    run(shelf, out, model=model, workers=1)
    store.compact(out)
    assert run(shelf, out, model=model).n_skipped == 4
    (shelf / "story1.txt").write_text(story("revised"))
    (shelf / "new.txt").write_text(story("new"))
    result = run(shelf, out, model=model, workers=1)
    assert (result.n_annotated, result.n_skipped) == (2, 3)
    assert whole_books(directly=True) == ["new", *STORIES]
    assert store.read_text(out, "story1") == story("revised")
    assert run(shelf / "new.txt", out, model=replace(model, version="2")).n_annotated == 1


def test_a_cast_file_redoes_only_the_books_whose_cast_changed(shelf, out, model, notes):
    cast = shelf.with_name("cast.csv")
    cast.write_text("book_id,name\nstory0,Anna\nstory1,Tom\nlost,Ned\n")
    assert run(shelf, out, model=model, workers=1, cast=cast).casts_without_book == ["lost"]
    cast.write_text("book_id,name\nstory0,Anna\nstory1,Hugh\n")
    assert run(shelf, out, model=model, cast=cast).n_annotated == 1 and notes()[-1][1] == "story1"
    with pytest.raises(BadInput, match="none of these books"):
        run(shelf / "story2.txt", out, model=model, cast=cast)


def test_a_namesake_from_another_folder_never_replaces_a_book(shelf, out, model):
    other = shelf.with_name("other")
    other.mkdir()
    (other / "story0.txt").write_text(story("other"))
    run(shelf / "story0.txt", out, model=model)
    [second] = run(other, out, model=model).book_ids
    assert store.read_text(out, "story0") == story(0) and store.read_text(out, second) == story("other")
    together = run([other, shelf / "story0.txt"], out, model=model)
    assert (together.book_ids, together.n_skipped) == (["story0", second], 2)


def test_a_book_is_known_again_after_it_has_moved(shelf, out, model, whole_books):
    run(shelf / "story0.txt", out, model=model)
    moved = shutil.move(shelf, shelf.with_name("moved")) / "story0.txt"
    assert run(moved, out, model=model).n_skipped == 1
    moved.write_text(story("revised"))
    run(moved, out, model=model)
    assert whole_books() == ["story0"] and store.read_text(out, "story0") == story("revised")


def test_bad_books_cost_only_themselves_and_are_listed_until_mended(shelf, out, model, whole_books):
    for word in ("HANG", "CRASH", "BUG"):
        (shelf / f"{word.lower()}.txt").write_text(story(word) + word)
    (shelf / "empty.txt").touch()
    assert len(run(shelf, out, model=model, workers=2, timeout_s=2).failures) == 4
    assert whole_books(directly=True) == STORIES
    causes = dict(store.read_table(out, "failures", columns=["book_id", "cause"]).values)
    assert "no progress for 2 seconds" in causes["hang"] and "ended twice" in causes["crash"]
    assert "ZeroDivisionError" in causes["bug"] and "empty.txt" in causes["empty"]
    assert not [path for path in (out / "_work").iterdir() if path.is_dir()]

    (shelf / "hang.txt").unlink()
    (shelf / "bug.txt").write_text(story("mended"))
    run(shelf / "bug.txt", out, model=model)
    assert store.read_table(out, "failures")["book_id"].tolist() == ["crash", "empty"]


@pytest.mark.parametrize("name", ["empty.txt", "missing.txt", "folder"])
def test_a_lone_bad_input_raises_and_leaves_nothing(tmp_path, out, model, name):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "folder").mkdir()
    with pytest.raises(UnreadableBook, match=name):
        run(tmp_path / name, out, model=model)
    assert not out.exists()


def test_the_sample_is_run_only_into_a_folder_without_other_books(shelf, out, model, whole_books):
    assert run(out=out.with_name("first"), model=model).book_ids == [SAMPLE.stem]
    run(shelf / "story0.txt", out, model=model)
    run(out=out, model=model)
    assert whole_books() == ["story0"]


def test_the_tables_may_lie_among_the_books_but_not_over_them(shelf, model):
    for _ in range(2):
        assert run(shelf, shelf / "out", model=model, workers=1).book_ids == STORIES
    with pytest.raises(BadInput, match="their own folder"):
        run(shelf, shelf, model=model)


@pytest.mark.parametrize("options", [{"workers": 0}, {"shard": "5/4"}, {"shard": "1/0"}, {"timeout_s": -1}])
def test_a_senseless_option_is_refused(shelf, out, model, options):
    with pytest.raises(BadInput, match=next(iter(options))[:5]):
        run(shelf, out, model=model, **options)


def test_text_free_and_full_tables_do_not_mix(shelf, out, model):
    run(shelf / "story0.txt", out, model=model, text_free=True)
    run(shelf / "story1.txt", out, model=model)
    assert store.read_table(out, "books")["is_text_free"].tolist() == [True, True]
    with pytest.raises(BadOutput, match="--text-free cannot change"):
        run(shelf, out, model=model, text_free=False)

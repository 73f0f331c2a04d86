"""Real processes, really killed."""

import os
import signal
import sys

import pytest

from booknlp_lite import store
from booknlp_lite.collection import run
from tests.collection.stand_in import story

STORIES = ["story0", "story1", "story2", "story3"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or limits")


def test_a_killed_run_keeps_its_finished_books_and_resumes(
    shelf, out, model, start, notes, wait_for, whole_books
):
    process = start("run", shelf, "-o", out, "--workers", 1, pause_s=0.3)
    wait_for(lambda: len(notes()) == 4)  # The load, two books, and the start of a third.
    process.kill()
    process.communicate()  # Ends only when the worker, which shares the pipe, has gone too.
    kept = whole_books()
    assert 2 <= len(kept) < 4
    assert run(shelf, out, model=model, workers=1).n_skipped == len(kept)
    assert whole_books(directly=True) == STORIES


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_run_leaves_a_folder_that_any_program_can_read(
    shelf, out, start, notes, wait_for, whole_books, in_process, name
):
    number = getattr(signal, name)
    run(shelf, out, model="earlier")  # So that there are old rows to count twice.
    (shelf / "hang.txt").write_text(story("hang", 5) + "HANG")  # The smallest, so the last.
    process = start(
        *("run", shelf, "-o", out, "--workers", 1, "--model", "fast"),
        start_new_session=True,
        # A shell's background jobs ignore Ctrl-C, and so would whatever they start.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    wait_for(lambda: "hang" in [what for _, what in notes()])
    os.killpg(process.pid, number)
    assert "Traceback" not in process.communicate(timeout=60)[1] and process.returncode != 0
    assert whole_books(directly=True) == STORIES
    assert store.Snapshot(out).unfinished() == (["hang"], [])


def test_a_killed_worker_is_replaced_and_its_book_done_again(shelf, out, start, notes, wait_for, whole_books):
    process = start("run", shelf, "-o", out, "--workers", 1, pause_s=0.2)
    wait_for(lambda: len(notes()) >= 3)
    os.kill(notes()[0][0], getattr(signal, "SIGKILL", signal.SIGTERM))
    assert process.wait() == 0
    assert [what for _, what in notes()].count("load") == 2
    assert whole_books(directly=True) == STORIES


def test_two_runs_and_a_compaction_on_one_folder(shelf, out, start, wait_for, whole_books):
    runs = [start("run", shelf, "-o", out, "--workers", 1, pause_s=0.1) for _ in range(2)]
    wait_for(lambda: store.exists(out) and store.finished(out))
    store.compact(out)
    assert [(process.communicate()[1], process.returncode) for process in runs] == [("", 0)] * 2
    assert whole_books(directly=True) == STORIES


def test_shards_share_out_the_books_whether_counted_from_0_or_1(shelf, out, start, notes, whole_books):
    runs = [start("run", shelf, "-o", out, "--workers", 1, "--shard", shard) for shard in ("0/2", "1/2")]
    assert [process.wait() for process in runs] == [0, 0]
    assert sorted(what for _, what in notes() if what != "load") == whole_books(directly=True) == STORIES
    assert "Annotated 0 books" in start("run", shelf, "-o", out, "--shard", "2/2").communicate()[0]


@posix_only
def test_a_disk_that_takes_no_more_stops_the_run_and_loses_nothing(shelf, out, model, start, whole_books):
    import resource

    run(shelf, out, model=model, workers=1)
    for name in ("story1", "long"):
        (shelf / f"{name}.txt").write_text(story(name, 3_000))
    process = start(
        *("run", shelf, "-o", out, "--workers", 1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, 15_000)),
    )
    stderr = process.communicate()[1]
    assert process.returncode == 1 and "cannot write here" in stderr and stderr.count("\n") == 1
    assert whole_books(directly=True) == STORIES and store.read_text(out, "story1") == story(1)

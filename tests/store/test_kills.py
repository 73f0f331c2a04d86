"""Kill a real process before each step that changes the disk, and look at what it leaves."""

import itertools
import os
import shutil
import signal
import sys

import pyarrow.parquet as pq
import pytest

from booknlp_lite import store

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="forks to kill a copy of the test")


def was_killed(work, n_steps):
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    steps = itertools.count()

    def count_step(event, _):
        if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") and next(steps) == n_steps:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(count_step)
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_any_step_of_redoing_and_compacting_loses_and_mixes_nothing(out, write):
    def work():
        write("b", "Ben left.", fingerprint="2")
        store.compact(out)

    write("a", "Anna left.")
    write("b", "Bea left.")
    store.compact(out)
    start = shutil.move(out, out.with_name("start"))
    seen = []
    for n_steps in itertools.count():
        shutil.copytree(start, out)
        is_killed = was_killed(work, n_steps)
        tables = store.Snapshot(out)
        name = {"1": "Bea", "2": "Ben"}[tables.books["fingerprint"][1].as_py()]
        assert tables.table("characters")["name"].to_pylist() == ["Anna", name]
        assert tables.table("texts")["text"].to_pylist() == ["Anna left.", f"{name} left."]
        store.settle(out)
        files = list((out / "characters").iterdir())
        assert sorted(n for f in files for n in pq.ParquetFile(f).read()["name"].to_pylist()) == [
            "Anna",
            name,
        ]
        assert {path.suffix for path in (out / "_work").iterdir()} <= {".lock"}
        shutil.rmtree(out)
        seen.append(name)
        if not is_killed:
            break
    assert seen == sorted(seen) and min(seen.count("Bea"), seen.count("Ben")) > 7

import json
import subprocess

import pytest

from booknlp_lite import store
from booknlp_lite.collection import run
from booknlp_lite.errors import BookNLPError
from tests.collection.stand_in import story, write_stories

psutil = pytest.importorskip("psutil")
pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
QUIET = {"module": "dask", "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def test_a_dask_worker_killed_in_mid_run_costs_no_book_and_none_left_ends_the_run(
    tmp_path, out, model, start, notes, wait_for, whole_books
):
    shelf, file = write_stories(tmp_path / "shelf", 10), tmp_path / "scheduler.json"
    (shelf / "bug.txt").write_text(story("bug") + "BUG")
    start("scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, **QUIET)
    wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("\n}"))
    address = json.loads(file.read_text())["address"]
    options = (*LOOPBACK, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path / "dask")
    workers = [start("worker", address, *options, **QUIET) for _ in range(2)]

    process = start("run", shelf, "-o", out, "--scheduler", address, pause_s=0.3)
    wait_for(lambda: len({pid for pid, what in notes() if what != "load"}) == 2)
    ours = [psutil.Process(process.pid), *psutil.Process(workers[0].pid).children()]
    assert not [c for p in ours for c in p.net_connections() if c.status == "LISTEN"]
    workers[0].kill()

    assert "1 book failed" in process.communicate()[1] and process.returncode == 1
    assert whole_books(directly=True) == [f"story{number}" for number in range(10)]
    assert store.read_table(out, "failures")["book_id"].tolist() == ["bug"]
    assert [what for _, what in notes()].count("load") == 2
    assert not psutil.Process(workers[1].pid).children()

    workers[1].kill()
    with pytest.raises(BookNLPError, match="no workers for 1 seconds"):
        run(shelf, out, model=model, scheduler=address, timeout_s=1)

import os
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from booknlp_lite import store
from booknlp_lite.collection import running
from booknlp_lite.collection.tasks import Outcome
from booknlp_lite.errors import UnreadableBook
from tests.collection.stand_in import StandIn, write_stories

ROOT = Path(__file__).parents[2]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def shelf(tmp_path):
    """A folder of four stories, `story0` to `story3`."""
    return write_stories(tmp_path / "shelf", 4)


@pytest.fixture
def model(tmp_path):
    (tmp_path / "log").touch()
    return StandIn(log=tmp_path / "log")


@pytest.fixture
def in_process(monkeypatch):
    """For tests of what is run and not of how: spares them the start of workers. `fast` is the stand-in."""

    def run_in_workers(tasks, job, tally, **_):
        for task in tasks:
            try:
                tally.end(task, Outcome(task.write(job, *task.read(), job.loader, lambda *_: None)))
            except (UnreadableBook, ZeroDivisionError) as error:
                tally.end(task, Outcome(cause=str(error)))

    monkeypatch.setattr(running, "run_in_workers", run_in_workers)
    monkeypatch.setattr(running, "ModelLoader", lambda name, _: StandIn(version=name))
    monkeypatch.setattr(StandIn, "load", lambda self, threads: self)


@pytest.fixture
def notes(model):
    """What the stand-in has begun so far, as (process id, "load" or a book's id)."""
    return lambda: [(int(line.split()[0]), line.split()[1]) for line in model.log.read_text().splitlines()]


@pytest.fixture
def start(model):
    """Start a program, by default `booknlp-lite` with the stand-in. It is killed when the test ends."""
    started = []

    def start(*arguments, module="tests.collection.stand_in", pause_s=0, **options):
        environment = os.environ | {"PYTHONPATH": str(ROOT), "LOG": str(model.log), "PAUSE_S": str(pause_s)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        started.append(subprocess.Popen(command, env=environment, **pipes | options))
        return started[-1]

    yield start
    for process in reversed(started):
        process.kill()
        process.communicate()


@pytest.fixture
def wait_for():
    def wait_for(condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.002)
        return found

    return wait_for


@pytest.fixture
def whole_books(out):
    """The ids in `out`, after checking that every table holds just those books, each once and whole."""

    def whole_books(*, directly=False):
        if not store.exists(out):
            return []
        tables = store.Snapshot(out)
        read = (lambda name: pq.read_table(out / name)) if directly else tables.table
        books = read("books").to_pydict()
        for name, counts in (("tokens", books["n_tokens"]), ("events", books["n_events"])):
            ids = zip(books["book_id"], counts, strict=True)
            assert sorted(read(name)["book_id"].to_pylist()) == [i for i, n in ids for _ in range(n)]
        assert sorted(read("texts")["book_id"].to_pylist()) == books["book_id"]
        return books["book_id"]

    return whole_books

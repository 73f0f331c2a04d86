"""Annotate in child processes, so that a book that crashes or hangs costs only itself.

They are plain subprocesses: `multiprocessing` would run a researcher's script again in each of them, and
its pools can neither end one stuck task nor outlive a killed worker.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import IO, Any

from booknlp_lite.collection.progress import Tally
from booknlp_lite.collection.tasks import Job, OnProgress, Outcome, Task
from booknlp_lite.errors import BookNLPError

TIMEOUT_S = 600.0
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",  # Arrow's pool follows this too.
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "RAYON_NUM_THREADS",
    "ARROW_IO_THREADS",
)
_LOAD_TIMEOUT_S = 3_600  # Loading may include a download, or a thousand jobs reading one file system.


class Worker:
    """One child with one model load, replaced when it dies or stalls."""

    def __init__(self, job: Job, threads: int, timeout_s: float) -> None:
        self._job, self._threads, self._timeout_s = job, threads, timeout_s
        self._child: _Child | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    def annotate(self, task: Task, on_progress: OnProgress) -> Outcome:
        # One more try, since the system may have killed the child for another's use of memory.
        for _ in range(2):
            child = self._running_child()
            try:
                return child.annotate(task, on_progress, self._timeout_s)
            except Empty:
                child.kill()
                return Outcome(
                    cause=f"{task.path}: no progress for {self._timeout_s:g} seconds, so it was stopped. "
                    "If the machine is only slow, raise --timeout."
                )
            except _Died:
                status = child.kill()
        if not child.is_ready:
            raise BookNLPError(
                f"{self._job.model}: a worker ended (status {status}) while loading this model. "
                "If memory ran out, run again with fewer --workers."
            )
        return Outcome(
            cause=f"{task.path}: its worker ended twice (status {status}). "
            "If memory ran out, run again with fewer --workers."
        )

    def close(self) -> None:
        """May be called from another thread, to stop the book under way."""
        with self._lock:
            self._is_closed = True
            if self._child:
                self._child.kill()

    def _running_child(self) -> "_Child":
        with self._lock:
            if self._is_closed:
                raise BookNLPError("The run was stopped.")
            if self._child is None or self._child.is_killed:
                self._child = _Child(self._job, self._threads)
            return self._child


class _Died(Exception):
    pass


class _Child:
    def __init__(self, job: Job, threads: int) -> None:
        self.is_ready = self.is_killed = False
        environment = os.environ | dict.fromkeys(_THREAD_LIMITS, str(threads))
        environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
        command = [sys.executable, "-P", "-m", "booknlp_lite.collection.worker_process"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        # Only a queue can be waited on with a time limit on every system; a pipe cannot on Windows.
        threading.Thread(target=self._listen, args=(self._process.stdout,), daemon=True).start()
        self._send((job, threads))

    def annotate(self, task: Task, on_progress: OnProgress, timeout_s: float) -> Outcome:
        self._send(task)
        while True:
            kind, value = self._replies.get(timeout=timeout_s if self.is_ready else _LOAD_TIMEOUT_S)
            match kind:
                case "ready":
                    self.is_ready = True
                case "progress":
                    on_progress(*value)
                case "done":
                    return Outcome(n_words=value)
                case "failed":
                    return Outcome(cause=value)
                case _:
                    raise value

    def kill(self) -> int:
        self.is_killed = True
        self._process.kill()
        with suppress(OSError):
            self._requests.close()
        return self._process.wait()

    def _send(self, request: object) -> None:
        message = pickle.dumps(request)
        with suppress(OSError, ValueError):  # It has died, as `_listen` will report.
            self._requests.write(message)
            self._requests.flush()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(Exception):
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(("fatal", _Died()))


def run_in_workers(
    tasks: Sequence[Task], job: Job, tally: Tally, *, n_workers: int, threads: int, timeout_s: float
) -> None:
    waiting: SimpleQueue[Task | None] = SimpleQueue()
    for task in (*tasks, *[None] * n_workers):
        waiting.put(task)

    def feed(worker: Worker) -> None:
        while task := waiting.get():
            tally.end(task, worker.annotate(task, partial(tally.advance, task)))
        worker.close()

    workers = [Worker(job, threads, timeout_s) for _ in range(n_workers)]
    with ThreadPoolExecutor(n_workers) as pool:
        try:
            feeding = {pool.submit(feed, worker) for worker in workers}
            while feeding:  # A wait without a limit does not hear Ctrl-C on Windows.
                ended, feeding = wait(feeding, timeout=1, return_when=FIRST_EXCEPTION)
                for future in ended:
                    future.result()
        finally:
            for worker in workers:
                worker.close()

"""Annotate on the workers of a Dask scheduler, which must see the inputs and `OUT` at the same paths.

Each Dask thread drives a `Worker` of ours, so crashes and hangs are dealt with as on one machine. Dask may
run a task twice; the store then keeps the later copy of the book.
"""

import logging
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from distributed import Client, Future, KilledWorker, as_completed

from booknlp_lite import store
from booknlp_lite.collection.progress import Tally
from booknlp_lite.collection.tasks import Job, Outcome, Task
from booknlp_lite.collection.workers import TIMEOUT_S, Worker
from booknlp_lite.errors import BadInput, BadOutput, BookNLPError

_IN_FLIGHT = 5_000  # Enough to feed a large cluster; all of 100,000 would weigh on the scheduler and on us.
_LOOK_EVERY_S, _SAY_EVERY_S = 1.0, 600
_log = logging.getLogger(__name__)

# These live in each Dask worker's process: by run, then by thread.
_workers: dict[str, dict[int, Worker]] = defaultdict(dict)


def run_on_cluster(
    tasks: Sequence[Task], job: Job, tally: Tally, *, address: str, threads: int, timeout_s: float | None
) -> None:
    run_id = secrets.token_hex(8)
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(
            f"--scheduler {address}: no Dask scheduler answers there ({error}). "
            "Give the address that `dask scheduler` prints."
        ) from error
    with client:
        waiting, submitted = enumerate(tasks), {}
        completed = as_completed(loop=client.loop)

        def submit(n_tasks: int) -> None:
            for rank, task in islice(waiting, n_tasks):
                key = f"book-{run_id}-{rank}"
                order = _Order(run_id, job, task, threads, timeout_s or TIMEOUT_S)
                future = client.submit(order, key=key, priority=-rank)
                submitted[future] = task
                completed.add(future)

        try:
            submit(_IN_FLIGHT)
            for future in _while_workers_last(completed, client, address, timeout_s):
                task = submitted.pop(future)
                if future.cancelled():
                    raise BookNLPError(
                        f"{address}: the scheduler has gone. Run again: finished books are kept."
                    )
                try:
                    outcome = future.result()
                except KilledWorker:
                    outcome = Outcome(cause=f"{task.path}: several Dask workers died while on it. Run again.")
                future.release()  # Or Dask would redo the book when the worker that holds its outcome dies.
                tally.end(task, outcome)
                submit(1)
        finally:
            with suppress(Exception):  # The cluster may be the reason that we are leaving.
                client.cancel(list(submitted))
                client.run(_close_workers, run_id, on_error="ignore")


def _while_workers_last(
    completed: as_completed, client: Client, address: str, timeout_s: float | None
) -> Iterator[Future]:
    """The futures as they end. Dask itself would wait for ever for workers whose jobs have all expired."""
    looked = last_seen = time.monotonic()
    said, has_had_workers = None, False
    while not completed.is_empty():
        if completed.has_ready():
            has_had_workers, last_seen = True, time.monotonic()
            yield next(completed)
            continue
        time.sleep(0.02)
        if (now := time.monotonic()) - looked < _LOOK_EVERY_S:
            continue
        looked = now
        try:
            has_workers = bool(client.nthreads())
        except (OSError, RuntimeError):
            has_workers = False  # The scheduler has gone, and the futures are about to be cancelled.
        if has_workers:
            has_had_workers, last_seen, said = True, now, None
        # The first workers may stand in a queue for hours, so only an explicit limit applies to them.
        elif (has_had_workers or timeout_s) and now - last_seen > (timeout_s or TIMEOUT_S):
            raise BookNLPError(
                f"{address}: the scheduler has had no workers for {timeout_s or TIMEOUT_S:g} seconds. Start "
                "some and run again: finished books are kept. To wait longer for them, raise --timeout."
            )
        elif said is None or now - said > _SAY_EVERY_S:
            _log.warning(f"{address}: the scheduler has no workers. Waiting for some.")
            said = now


class _Order:
    """A task with its arguments inside, where Dask does not search them for tasks of its own."""

    def __init__(self, run_id: str, job: Job, task: Task, threads: int, timeout_s: float) -> None:
        self._run_id, self._job, self._task = run_id, job, task
        self._settings = (threads, timeout_s)

    def __call__(self) -> Outcome:
        if not store.exists(self._job.out):
            raise BadOutput(
                f"{self._job.out}: a Dask worker cannot see this folder. Put it on a shared disk."
            )
        new = Worker(self._job, *self._settings)  # Starts nothing until it is used.
        worker = _workers[self._run_id].setdefault(threading.get_ident(), new)
        return worker.annotate(self._task, lambda *_: None)


def _close_workers(run_id: str) -> None:
    for worker in _workers.pop(run_id, {}).values():
        worker.close()

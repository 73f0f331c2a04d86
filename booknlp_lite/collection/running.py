"""`run`: find the books, skip the finished, annotate the rest, and settle the folder."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from booknlp_lite import store
from booknlp_lite.collection import planning
from booknlp_lite.collection.gpu import shared
from booknlp_lite.collection.metadata import SheetMatch, Sheets, write_unmatched
from booknlp_lite.collection.models import Loader, ModelLoader
from booknlp_lite.collection.progress import Progress, Tally
from booknlp_lite.collection.tasks import Job, Outcome, Task
from booknlp_lite.collection.workers import run_in_workers
from booknlp_lite.cores import usable_cores
from booknlp_lite.errors import BadInput, BookNLPError, UnreadableBook, require_extra
from booknlp_lite.nn.model import SHIPPED_NAMES
from booknlp_lite.store.catalogue import Metadata

PathLike = str | os.PathLike[str]
TIMEOUT_S = 600.0


@dataclass(frozen=True, slots=True, kw_only=True)
class RunResult:
    out: Path
    book_ids: list[str] = field(repr=False)  # Of this run's inputs, whether annotated, skipped or failed.
    n_annotated: int
    n_skipped: int  # Finished before, with the same fingerprint.
    n_words: int  # Annotated in this run.
    elapsed_s: float
    failures: list[store.Failure]
    casts_without_book: list[str]
    metadata: SheetMatch


def run(
    inputs: PathLike | Sequence[PathLike] = (),
    out: PathLike = "out",
    *,
    model: str | Path | Loader = "fast",
    workers: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    metadata: PathLike | Sequence[PathLike] = (),
    id_column: str | None = None,
    year_column: str | None = None,
    gender_column: str | None = None,
    cast: PathLike | None = None,
    join_volumes: bool = False,
    text_free: bool = False,
    shard: str | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """Annotate the books in `inputs`, which are files and folders, into the folder `out`.

    Books that `out` holds with the same fingerprint are skipped. With no inputs, a new `out` gets the
    sample story, and one that holds books gets only `metadata`. A book that fails is listed in the result
    and in the `failures` table; if it is the only input, its error is raised instead.

    workers: processes; by default one for each core.
    threads: for each worker; by default the cores are shared out.
    metadata: sheets, of which a later outranks an earlier. The `_column` options name their columns.
    join_volumes: run each work's volumes as one book, with one cast.
    shard: "I/N", to take one of N parts of the inputs.
    scheduler: a Dask scheduler's address, to run on its workers instead.
    timeout_s: how long a book may make no progress before it is failed.
    on_progress: may be called from other threads, but by one at a time.
    """
    started = time.perf_counter()
    for name, value in (("workers", workers), ("threads", threads), ("timeout", timeout_s)):
        if value is not None and not value > 0:
            raise BadInput(f"--{name} {value}: give a number above 0.")
    if scheduler:
        require_extra("cluster", "--scheduler", "distributed")
    part = None if shard is None else planning.Shard.parse(shard)
    job = _job(Path(out).expanduser().absolute(), model, device, text_free)
    columns = {"id_column": id_column, "year_column": year_column, "gender_column": gender_column}
    sheets = Sheets(_paths(metadata), columns)
    paths = [path.absolute() if scheduler else path for path in _paths(inputs)]
    cast_file = None if cast is None else Path(cast).expanduser()
    plan = planning.plan(paths, job, sheets, cast_file, part, join_volumes=join_volumes)

    tally = Tally(plan.sizes, on_progress)
    try:
        if plan.is_lone_book and plan.to_do and not (scheduler or timeout_s):
            _run_here(plan.to_do[0], job, tally, threads or usable_cores())
        else:
            store.create(job.out, is_text_free=text_free)
            if sheets.paths and plan.to_do:  # Books then have their rows even if the run is killed.
                store.settle(job.out, metadata=plan.sheet_rows())
            _run_apart(plan.to_do, job, tally, workers, threads, scheduler, timeout_s or TIMEOUT_S)
        plan.to_do.clear()  # At 100,000 books, settling needs the room.
        if plan.match.books_without_row and tally.finished_paths:  # Reading has told us their sources' ids.
            plan.match = sheets.match(plan.paths, store.finished(job.out))
    except BaseException:
        with suppress(BookNLPError):  # Keep the first error: a full disk would only be reported again.
            _settle(job, plan, tally, None)
        raise
    _settle(job, plan, tally, plan.sheet_rows())
    if sheets.paths:
        write_unmatched(job.out, plan.match)
    return RunResult(
        out=job.out,
        book_ids=plan.book_ids,
        n_annotated=len(tally.finished_paths),
        n_skipped=len(plan.skipped_paths),
        n_words=tally.n_words,
        elapsed_s=time.perf_counter() - started,
        failures=sorted(tally.failures),
        casts_without_book=plan.casts_without_book,
        metadata=plan.match,
    )


def _paths(given: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(path).expanduser() for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def _job(out: Path, model: str | Path | Loader, device: str, text_free: bool) -> Job:
    if isinstance(model, str | Path):
        # Workers on other machines have other working folders.
        model = ModelLoader(model if model in SHIPPED_NAMES else Path(model).expanduser().absolute(), device)
    name, model_hash = model.identity()
    return Job(out=out, loader=model, model=name, model_hash=model_hash, is_text_free=text_free)


def _run_here(task: Task, job: Job, tally: Tally, threads: int) -> None:
    """A lone book has no others to protect, and so saves the start of a second process."""
    try:
        reading, digest = task.read()
    except UnreadableBook as error:
        tally.end(task, Outcome(cause=str(error)))
        raise
    annotator = job.loader.load(threads)
    store.create(job.out, is_text_free=job.is_text_free)  # Only now, so that a bad file leaves nothing.
    tally.end(task, Outcome(task.write(job, reading, digest, annotator, partial(tally.advance, task))))


def _run_apart(
    tasks: Sequence[Task],
    job: Job,
    tally: Tally,
    workers: int | None,
    threads: int | None,
    scheduler: str | None,
    timeout_s: float,
) -> None:
    if not tasks:
        return
    if scheduler:
        from booknlp_lite.collection.cluster import run_on_cluster

        run_on_cluster(tasks, job, tally, address=scheduler, threads=threads or 1, timeout_s=timeout_s)
    else:
        # Single-thread processes beat threads, so a worker gets more only when there are too few books.
        n_allowed = workers or max(usable_cores() // (threads or 1), 1)
        n_workers = min(n_allowed, len(tasks))
        threads = threads or max(min(n_allowed, usable_cores()) // n_workers, 1)
        with shared(job.loader) as loader:
            job = replace(job, loader=loader)
            run_in_workers(tasks, job, tally, n_workers=n_workers, threads=threads, timeout_s=timeout_s)


def _settle(job: Job, plan: planning.Plan, tally: Tally, metadata: Metadata | None) -> None:
    if store.exists(job.out):
        mended = plan.skipped_paths + tally.finished_paths
        store.settle(job.out, metadata=metadata, moved=plan.moved, failures=tally.failures, mended=mended)

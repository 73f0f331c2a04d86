"""`run`: find the books, skip the finished, annotate the rest, and settle the folder."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from booknlp_lite import store
from booknlp_lite.collection import planning
from booknlp_lite.collection.code import code_hash
from booknlp_lite.collection.corrections import corrections_file, keep_copies, note_unapplied
from booknlp_lite.collection.gpu import shared
from booknlp_lite.collection.metadata import SheetMatch, write_unmatched
from booknlp_lite.collection.models import Loader, ModelLoader
from booknlp_lite.collection.progress import Progress, Tally
from booknlp_lite.collection.settings import (
    FORGETTABLE,
    OWN_LOADER,
    GivenFile,
    Settings,
    note_edits,
    recall,
    remember,
)
from booknlp_lite.collection.stopping import stopping_cleanly
from booknlp_lite.collection.tasks import Job, Outcome, Task
from booknlp_lite.collection.workers import TIMEOUT_S, run_in_workers
from booknlp_lite.cores import usable_cores
from booknlp_lite.errors import BadInput, BadModel, BookNLPError, UnreadableBook, require_extra
from booknlp_lite.nn.model import SHIPPED_NAMES
from booknlp_lite.store.layout import PASSED_OVER, Layout
from booknlp_lite.store.recovery import UNKNOWN
from booknlp_lite.store.sheet_rows import Metadata
from booknlp_lite.store.unfinished import await_books
from booknlp_lite.store.upkeep import forget_unfinished

PathLike = str | os.PathLike[str]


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
    corrections_without_book: list[str]
    unapplied: list[str]  # What in these books' casts and corrections had no effect.
    metadata: SheetMatch
    passed_over: dict[str, str] = field(repr=False)  # What was not taken for a book: the reason, by path.
    settings: Settings = field(repr=False)  # This run's, and those that `out` remembered.


def run(
    inputs: PathLike | Sequence[PathLike] = (),
    out: PathLike = "out",
    *,
    model: str | Path | Loader | None = None,
    workers: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    metadata: PathLike | Sequence[PathLike] = (),
    id_column: str | None = None,
    year_column: str | None = None,
    gender_column: str | None = None,
    cast: PathLike | Sequence[PathLike] | None = None,
    corrections: PathLike | Sequence[PathLike] | None = None,
    withdraw: PathLike | Sequence[PathLike] | None = None,
    join_volumes: bool | None = None,
    text_free: bool | None = None,
    forget: str | Sequence[str] = (),
    shard: str | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """Annotate the books in `inputs`, which are files and folders, into the folder `out`.

    Books that `out` holds with the same fingerprint are skipped. With no inputs, a new `out` gets the
    sample story, and one that holds books gets only `metadata`, `cast` and `corrections`. A book that fails
    is listed in the result and in the `failures` table; if it is the only input, its error is raised instead.
    What is about to be redone, or cannot be, and a cast's row or a correction that has no effect, is logged
    as a warning.

    `out` remembers `model`, `metadata`, `cast`, `corrections`, `join_volumes` and `text_free` for later runs.

    model: by default the one that `out` was made with, else "fast".
    workers: processes; by default one for each core.
    threads: for each worker; by default the cores are shared out.
    metadata: sheets, of which a later outranks an earlier. The `_column` options name their columns.
    cast: cast files. A book takes its cast from the last to name it.
    corrections: corrections files and `check` sheets. They add up.
    withdraw: corrections files whose rows are to be taken back.
    join_volumes: run each work's volumes as one book, with one cast.
    forget: what `out` is to drop first: "casts", "corrections", "metadata", or the "missing" books.
    shard: "I/N", to take one of N parts of the inputs.
    scheduler: a Dask scheduler's address, to run on its workers instead.
    timeout_s: how long a book may make no progress before it is failed.
    on_progress: may be called from other threads, but by one at a time.
    """
    started = time.perf_counter()
    for name, value in (("workers", workers), ("threads", threads), ("timeout", timeout_s)):
        if value is not None and not value > 0:
            raise BadInput(f"--{name} {value}: give a number above 0.")
    forget = (forget,) if isinstance(forget, str) else tuple(forget)
    if unknown := set(forget) - set(FORGETTABLE):
        raise BadInput(f"--forget {unknown.pop()}: choose from {', '.join(FORGETTABLE)}.")
    if scheduler:
        require_extra("cluster", "--scheduler", "distributed")
    part = None if shard is None else planning.Shard.parse(shard)
    root = Path(out).expanduser().absolute()
    paths = [path.absolute() if scheduler else path for path in _paths(inputs)]

    with stopping_cleanly():
        finished = {}
        if store.exists(root):
            text_free = store.create(root, is_text_free=text_free).is_text_free
            # Finds whatever a kill, a loss or a copy has left out of the ledger.
            store.settle(root, check_lists=part is None)
            finished = store.finished(root)
        before = recall(root)
        given = Settings(
            model=_model_setting(model),
            join_volumes=join_volumes,
            casts=tuple(map(GivenFile.at, _paths(cast or ()))),
            corrections=(
                *(corrections_file(path, is_withdrawn=True) for path in _paths(withdraw or ())),
                *map(corrections_file, _paths(corrections or ())),
            ),
            sheets=tuple(
                before.sheet(path, id_column, year_column, gender_column) for path in _paths(metadata)
            ),
            forget=forget,
        )
        plan = planning.gather(paths, root, finished, before, given, part)
        settings = before.then(plan.given)
        note_edits(settings.casts, "--cast")
        note_edits((file for file in settings.corrections if not file.is_withdrawn), "--corrections")
        note_edits(settings.sheets, "--metadata")
        if model is None:  # A run that only joins a sheet needs no model, and `out`'s may be elsewhere.
            model = _earlier_model(root, settings.model, finished, device) if plan.tasks else "fast"
        job = _job(root, model, device, bool(text_free))
        planning.choose(plan, job, finished, may_drop_casts="casts" in settings.forget)
        del finished

        tally = Tally(plan.sizes, on_progress)
        try:
            if plan.is_lone_book and plan.to_do and not (scheduler or timeout_s):
                _run_here(plan, job, tally, threads or usable_cores())
            else:
                _begin(job, plan)
                _run_apart(plan.to_do, job, tally, workers, threads, scheduler, timeout_s)
            plan.to_do.clear()  # At 100,000 books, settling needs the room.
            if tally.finished_paths and not plan.match.is_complete:  # Reading has told us their sources' ids.
                plan.match = plan.sheets.match(plan.paths, store.finished(root))
            _settle(job, plan, tally, plan.sheets.changes(plan.match))
        except BaseException:
            with suppress(BookNLPError):  # Keep the first error: a full disk would only be reported again.
                _settle(job, plan, tally, None)
            raise
        if settings.sheets:
            write_unmatched(root, plan.match)
        if paths:
            _write_passed_over(root, plan.passed_over)
        unapplied = note_unapplied(root, plan.book_ids) if settings.casts or settings.corrections else []
    return RunResult(
        out=root,
        book_ids=plan.book_ids,
        n_annotated=len(tally.finished_paths),
        n_skipped=len(plan.skipped_paths),
        n_words=tally.n_words,
        elapsed_s=time.perf_counter() - started,
        failures=sorted(tally.failures),
        casts_without_book=plan.casts_without_book,
        corrections_without_book=plan.corrections_without_book,
        unapplied=unapplied,
        metadata=plan.match,
        passed_over=plan.passed_over,
        settings=settings,
    )


def _paths(given: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(path).expanduser() for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def _model_setting(model: str | Path | Loader | None) -> str | None:
    if isinstance(model, str | Path):
        # Later runs, and workers on other machines, have other working folders.
        return str(model if model in SHIPPED_NAMES else Path(model).expanduser().absolute())
    return None if model is None else OWN_LOADER


def _earlier_model(out: Path, setting: str | None, finished: Mapping[str, store.Entry], device: str) -> str:
    """Where `out` remembers no folder or name, its latest book says which model it was."""
    if setting:
        if setting not in SHIPPED_NAMES and not os.path.isdir(setting):
            raise BadModel(
                f"{out}: its books are annotated by the model in {setting}, which is gone. Pass --model."
            )
        return setting
    ours = [entry for entry in finished.values() if not entry.model.startswith(("BookNLP", UNKNOWN))]
    name = max(ours, key=lambda entry: entry.written_ns).model if ours else "fast"
    if name in SHIPPED_NAMES:
        return name
    if name != ModelLoader("fast", device).identity()[0]:
        raise BadModel(
            f"{out}: its books were annotated by the model `{name}`. Pass that, or another, as --model."
        )
    return "fast"


def _job(out: Path, model: str | Path | Loader, device: str, text_free: bool) -> Job:
    loader = ModelLoader(str(_model_setting(model)), device) if isinstance(model, str | Path) else model
    name, model_hash = loader.identity()
    return Job(
        out=out,
        loader=loader,
        model=name,
        model_hash=model_hash,
        is_text_free=text_free,
        code_hash=code_hash(),
    )


def _begin(job: Job, plan: planning.Plan) -> None:
    """Record what the run was given, so that it holds even if the run is killed."""
    store.create(job.out, is_text_free=job.is_text_free)
    if "missing" in plan.given.forget:
        forget_unfinished(job.out)
    keep_copies(job.out, plan.new_corrections)
    remember(job.out, plan.given)
    if plan.awaited:
        await_books(job.out, plan.awaited)
        plan.awaited.clear()
    if plan.to_do and (rows := plan.sheets.changes(plan.match)):
        store.settle(job.out, metadata=rows)


def _run_here(plan: planning.Plan, job: Job, tally: Tally, threads: int) -> None:
    """A lone book has no others to protect, and so saves the start of a second process."""
    [task] = plan.to_do
    try:
        reading, digest = task.read()
    except UnreadableBook as error:
        tally.end(task, Outcome(cause=str(error)))
        raise
    annotator = job.loader.load(threads)
    _begin(job, plan)  # Only now, so that a bad file leaves nothing.
    tally.end(task, Outcome(task.write(job, reading, digest, annotator, partial(tally.advance, task))))


def _run_apart(
    tasks: Sequence[Task],
    job: Job,
    tally: Tally,
    workers: int | None,
    threads: int | None,
    scheduler: str | None,
    timeout_s: float | None,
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
            run_in_workers(
                tasks, job, tally, n_workers=n_workers, threads=threads, timeout_s=timeout_s or TIMEOUT_S
            )


def _settle(job: Job, plan: planning.Plan, tally: Tally, metadata: Metadata | None) -> None:
    if store.exists(job.out):
        mended = plan.skipped_paths + tally.finished_paths
        store.settle(job.out, metadata=metadata, moved=plan.moved, failures=tally.failures, mended=mended)


def _write_passed_over(out: Path, reasons: Mapping[str, str]) -> None:
    layout = Layout.of(out)
    with layout.changing():
        lines = "".join(f"{path}\t{reason}\n" for path, reason in reasons.items())
        if lines:
            layout.save(out / PASSED_OVER, lines.encode(errors="backslashreplace"))
        else:
            (out / PASSED_OVER).unlink(missing_ok=True)

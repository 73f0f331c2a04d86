"""Find the books among BookNLP's files, and put each into `OUT`."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from booknlp_lite import store
from booknlp_lite.api import load_pipeline
from booknlp_lite.collection.metadata import SheetMatch, Sheets, write_unmatched
from booknlp_lite.collection.naming import keep_ids
from booknlp_lite.collection.settings import Settings, recall, remember
from booknlp_lite.collection.tasks import Task, storable
from booknlp_lite.errors import BadInput, UnreadableBook
from booknlp_lite.interop.importer.files import EXTENSIONS, NEEDED, beside, read_output
from booknlp_lite.interop.importer.tables import build_tables
from booknlp_lite.interop.importer.tokens import tokenized
from booknlp_lite.readers import Source
from booknlp_lite.store.formats import IMPORTED_MODEL
from booknlp_lite.store.unfinished import Awaited, await_books
from booknlp_lite.version import __version__

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportResult:
    n_imported: int
    n_skipped: int  # Imported before, from the same files.
    completed: list[str]  # The ids of those whose events, or tokens too, had to come from our model.
    failures: list[store.Failure]
    metadata: SheetMatch


class _Outcome(NamedTuple):
    is_completed: bool = False
    cause: str | None = None


def import_booknlp(
    inputs: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    metadata: PathLike | Sequence[PathLike] = (),
    model: str | Path = "fast",
    workers: int = 1,
) -> ImportResult:
    """Import the BookNLP output in `inputs`, which are folders or any one file of a book.

    Run it again to resume. A book that fails is listed in the result and in the `failures` table.

    model: supplies the events of a book that has none, and the tokens of one without `.tokens`.
    workers: processes. With more than one, call this under `if __name__ == "__main__":`.
    """
    if workers < 1:
        raise BadInput(f"--workers {workers}: give a number above 0.")
    root = Path(out).expanduser().absolute()
    finished = store.finished(root) if store.exists(root) else {}
    tasks = list(keep_ids(_find_books(_paths(inputs)), finished))
    before = recall(root)
    given = Settings(sheets=tuple(map(before.sheet, _paths(metadata))))
    sheets = Sheets.of(root, before, given)
    paths = {task.book_id: task.path for task in tasks}
    match = sheets.match(paths, finished)
    to_do = [
        task
        for task in tasks
        if task.book_id not in finished or finished[task.book_id].fingerprint != _fingerprint(task.digest())
    ]
    store.create(root)
    remember(root, given)
    await_books(root, (Awaited(task.book_id, task.path, None) for task in to_do))
    failures, completed = [], []
    try:
        for task, outcome in zip(to_do, _import_all(to_do, root, model, workers), strict=True):
            if outcome.cause:
                failures.append(store.Failure(task.book_id, task.path, outcome.cause))
            elif outcome.is_completed:
                completed.append(task.book_id)
    finally:
        store.settle(root, metadata=sheets.changes(match), failures=failures, mended=paths.values())
    if given.sheets:
        write_unmatched(root, match)
    return ImportResult(
        n_imported=len(to_do) - len(failures),
        n_skipped=len(tasks) - len(to_do),
        completed=completed,
        failures=failures,
        metadata=match,
    )


def _paths(given: PathLike | Sequence[PathLike]) -> list[Path]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return [Path(os.path.abspath(os.path.expanduser(path))) for path in paths]


def _find_books(inputs: Sequence[Path]) -> list[Task]:
    stems: dict[Path, None] = {}
    for given in inputs:
        if not given.exists():
            raise UnreadableBook(f"{given}: there is no such file or folder. Check the path.")
        files = sorted(given.rglob("[!.]*")) if given.is_dir() else [given]
        found = [f.with_suffix("") for f in files if f.suffix[1:] in (*NEEDED, "tokens") and f.is_file()]
        if not found:
            raise UnreadableBook(
                f"{given}: there is no BookNLP output here. Pass the folder of its .book and .entities files."
            )
        stems.update(dict.fromkeys(found))
    # Many scripts give every book one `idd` and a folder of its own.
    uses = Counter(stem.name for stem in stems)
    return [
        _task(stem, storable(stem.name if uses[stem.name] == 1 else f"{stem.parent.name}-{stem.name}"))
        for stem in stems
    ]


def _task(stem: Path, book_id: str) -> Task:
    files = (beside(stem, extension) for extension in EXTENSIONS)
    return Task(book_id, tuple(Source(path, book_id) for path in files if path.is_file()))


def _fingerprint(digest: str) -> str:
    return f"{digest}-{__version__}"


def _import_all(tasks: Sequence[Task], out: Path, model: str | Path, workers: int) -> Iterator[_Outcome]:
    import_one = partial(_import_one, out=out, model=model)
    if workers == 1 or len(tasks) < 2:
        yield from map(import_one, tasks)
    else:
        with ProcessPoolExecutor(min(workers, len(tasks)), get_context("spawn")) as pool:
            yield from pool.map(import_one, tasks)


def _import_one(task: Task, out: Path, model: str | Path) -> _Outcome:
    digest = task.digest()  # First: a file that changes in between is then redone, not trusted.
    try:
        output = read_output(task.sources[0].path.with_suffix(""))
        book = tokenized(output, task.book_id, model)
    except UnreadableBook as error:
        return _Outcome(cause=storable(str(error)))
    name, model_hash = IMPORTED_MODEL, ""
    if book.borrowed:
        pipeline = load_pipeline(model)
        name, model_hash = f"{name}, with {book.borrowed} by {pipeline.model_name}", pipeline.model_hash
    store.write_book(
        out,
        book.reading,
        build_tables(output, book).items(),
        model=name,
        model_hash=model_hash,
        fingerprint=_fingerprint(digest),
        path=task.path,
        digest=digest,
        first_path=task.first_path,
    )
    return _Outcome(is_completed=bool(book.borrowed))

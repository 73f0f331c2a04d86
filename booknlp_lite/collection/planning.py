"""Which books a run has to annotate, and under which ids."""

import os
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from booknlp_lite import store
from booknlp_lite.collection.metadata import SheetMatch, Sheets
from booknlp_lite.collection.tasks import Job, Task
from booknlp_lite.collection.volumes import join_sets
from booknlp_lite.errors import BadInput
from booknlp_lite.readers import SAMPLE, find_sources
from booknlp_lite.store.catalogue import PackedRows


class Shard(NamedTuple):
    number: int
    n_shards: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"\s*([0-9]+)\s*/\s*([1-9][0-9]*)\s*", text)
        if not found or int(found[1]) > int(found[2]):
            raise BadInput(f"--shard {text}: give I/N, such as 3/20, with I from 1 to N or from 0 to N-1.")
        return cls(int(found[1]), int(found[2]))

    def holds(self, task: Task) -> bool:
        # By id and not by position, so that a file added between two jobs' starts shifts no other book.
        return zlib.crc32(task.sources[0].book_id.encode()) % self.n_shards == self.number % self.n_shards


@dataclass(slots=True, kw_only=True)
class Plan:
    paths: dict[str, str]  # Of all the inputs, by id: other shards' books and later volumes too.
    match: SheetMatch
    casts_without_book: list[str]
    is_lone_book: bool
    is_shard: bool
    book_ids: list[str]  # This and the rest are of this shard only.
    joined_ids: list[str]
    to_do: list[Task] = field(default_factory=list)  # Largest first, so that no core ends on a long book.
    sizes: dict[str, int] = field(default_factory=dict)  # Their bytes, as a rough measure of their time.
    skipped_paths: list[str] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)  # The new paths of skipped books, by id.

    def sheet_rows(self) -> PackedRows:
        """A book that has lost its row goes back to what its file says, unless it is another shard's."""
        rows, without_row = PackedRows(self.match.values), set(self.match.books_without_row)
        for book_id in sorted(without_row.intersection(self.book_ids) if self.is_shard else without_row):
            rows[book_id] = {}
        for book_id in self.joined_ids:
            if "volume" in rows.get(book_id, ()):
                rows[book_id] |= {"volume": None}
        return rows


def plan(
    inputs: Sequence[Path],
    job: Job,
    sheets: Sheets,
    cast_file: Path | None,
    shard: Shard | None,
    *,
    join_volumes: bool,
) -> Plan:
    """Writes nothing, and finds every fault in sheets and casts now and not after a week's work."""
    finished = {}
    if store.exists(job.out):
        store.create(job.out, is_text_free=job.is_text_free)  # Refuses a folder of the other kind.
        finished = store.finished(job.out)
    if not inputs and finished.keys() <= {SAMPLE.stem}:
        inputs = [SAMPLE]
    tasks = list(keep_ids(_find_tasks(inputs, job.out), finished))
    paths = {task.book_id: task.path for task in tasks}
    match = sheets.match(paths, finished)
    tasks, unused_casts = _add_casts(join_sets(tasks, match.values) if join_volumes else tasks, cast_file)
    own = [task for task in tasks if shard is None or shard.holds(task)]
    made = Plan(
        paths=paths,
        match=match,
        casts_without_book=unused_casts,
        is_lone_book=len(tasks) == 1,
        is_shard=shard is not None,
        book_ids=sorted(task.book_id for task in own),
        joined_ids=[task.book_id for task in own if len(task.sources) > 1],
    )
    for task in own:
        entry, path = finished.get(task.book_id), paths[task.book_id]
        if entry is None or entry.fingerprint != task.fingerprint(job, task.digest()):
            made.to_do.append(task)
            made.sizes[task.book_id] = sum(_size(source.path) for source in task.sources) or 1
        else:
            made.skipped_paths.append(path)
            if path != entry.path:
                made.moved[task.book_id] = path
    made.to_do.sort(key=lambda task: -made.sizes[task.book_id])
    return made


def _find_tasks(inputs: Sequence[Path], out: Path) -> list[Task]:
    tasks = [Task(source.book_id, (source,)) for source in find_sources(inputs)]
    # The search for books passes over a folder of tables, so a second run would not find these.
    root = Path(os.path.abspath(out))
    prefix = os.path.join(root, "")
    if any(root.is_relative_to(os.path.abspath(path)) for path in inputs):
        for task in tasks:
            if task.path.startswith(prefix):
                raise BadInput(
                    f"{out}: it holds books, such as {task.path}. Give the tables their own folder."
                )
    return tasks


def keep_ids(tasks: Sequence[Task], finished: Mapping[str, store.Entry]) -> Iterator[Task]:
    """Name the books so that each keeps the id it has in `OUT`, and none takes another's.

    A book is known by its path or, if it has moved, by its id and content together.
    """
    id_at = {entry.path: book_id for book_id, entry in finished.items()}
    taken = {id_at[task.path] for task in tasks if task.path in id_at}
    for task in tasks:
        book_id = id_at.get(task.path)
        if book_id is None:
            book_id = task.book_id
            while book_id in taken or (book_id in finished and finished[book_id].digest != task.digest()):
                book_id += f"-{task.digest()[:8]}"
            taken.add(book_id)
        yield task if book_id == task.book_id else replace(task, book_id=book_id)


def _add_casts(tasks: list[Task], cast_file: Path | None) -> tuple[list[Task], list[str]]:
    """Also returns the ids in the file that name none of the books."""
    if cast_file is None:
        return tasks, []
    from booknlp_lite.readers.cast_file import read_cast_file

    casts = read_cast_file(cast_file)
    unused = sorted(casts.keys() - {task.book_id for task in tasks})
    if len(unused) == len(casts):
        raise BadInput(
            f"{cast_file}: it has a cast for none of these books, only for "
            f"{', '.join(unused[:5]) or 'no book'}. A book's id is its file's name without the ending."
        )
    return [replace(task, cast=casts.get(task.book_id)) for task in tasks], unused


def _size(path: Path) -> int:
    try:
        return sum(page.stat().st_size for page in os.scandir(path)) if path.is_dir() else path.stat().st_size
    except OSError:
        return 0  # Reading it will say what is wrong.

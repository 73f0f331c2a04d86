"""Which books a run has to annotate, and under which ids."""

import os
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from booknlp_lite import store
from booknlp_lite.collection.tasks import Job, Task, storable
from booknlp_lite.errors import BadInput, UnreadableBook
from booknlp_lite.readers import find_sources


def find_tasks(inputs: Sequence[Path], out: Path) -> list[Task]:
    """One task for each book, passing over our own files if `out` lies among the inputs."""
    ours = tuple(os.path.abspath(out / name) + os.sep for name in store.OWN_NAMES)
    sources = (s for s in find_sources(inputs) if not (os.path.abspath(s.path) + os.sep).startswith(ours))
    tasks = [Task(storable(source.book_id), (source,)) for source in sources]
    if inputs and not tasks:
        raise UnreadableBook(f"{', '.join(map(str, inputs))}: no books are here. Pass a book or its folder.")
    return tasks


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
        return (
            zlib.crc32(storable(task.sources[0].book_id).encode()) % self.n_shards
            == self.number % self.n_shards
        )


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


def add_casts(tasks: list[Task], cast_file: Path | None) -> tuple[list[Task], list[str]]:
    """Also returns the ids in the file that name none of the books."""
    if cast_file is None:
        return tasks, []
    from booknlp_lite.book.cast_file import read_cast_file

    casts = read_cast_file(cast_file)
    unused = sorted(casts.keys() - {task.book_id for task in tasks})
    if len(unused) == len(casts):
        raise BadInput(
            f"{cast_file}: it has a cast for none of these books, only for "
            f"{', '.join(unused[:5]) or 'no book'}. A book's id is its file's name without the ending."
        )
    return [replace(task, cast=casts.get(task.book_id)) for task in tasks], unused


class Plan(NamedTuple):
    to_do: list[Task]  # Largest first, so that no core is left with a long book at the end.
    sizes: dict[str, int]  # Their bytes on the disk, as a rough measure of the time they will take.
    skipped_paths: list[str]
    moved: dict[str, str]  # The new paths of skipped books, by id.


def plan(tasks: Sequence[Task], job: Job, finished: Mapping[str, store.Entry]) -> Plan:
    to_do, skipped_paths, moved = [], [], {}
    for task in tasks:
        entry = finished.get(task.book_id)
        if entry is None or entry.fingerprint != task.fingerprint(job, task.digest()):
            to_do.append(task)
            continue
        skipped_paths.append(task.path)
        if task.path != entry.path:
            moved[task.book_id] = task.path
    sizes = {task.book_id: sum(_size(source.path) for source in task.sources) or 1 for task in to_do}
    return Plan(sorted(to_do, key=lambda task: -sizes[task.book_id]), sizes, skipped_paths, moved)


def _size(path: Path) -> int:
    try:
        return sum(page.stat().st_size for page in os.scandir(path)) if path.is_dir() else path.stat().st_size
    except OSError:
        return 0  # Reading it will say what is wrong.

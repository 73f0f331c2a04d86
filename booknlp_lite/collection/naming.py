"""Name the inputs so that each keeps the id that it has in `OUT`, and none takes another's."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import NamedTuple

from booknlp_lite.collection.tasks import Task
from booknlp_lite.errors import UnreadableBook
from booknlp_lite.store import Entry
from booknlp_lite.store.entries import sketches
from booknlp_lite.store.recovery import UNKNOWN
from booknlp_lite.store.sketch import overlap, sketch

_SAME_TEXT = 0.4  # Of a sketch: as for duplicates.
_MOST_COMPARED = 20  # Some corpora call every file `text.txt`.


class _Known(NamedTuple):
    """An input that `OUT` has, as a book or as a volume of one."""

    path: str
    digest: str | None
    book_id: str


def keep_ids(tasks: Sequence[Task], finished: Mapping[str, Entry], out: Path | None = None) -> Iterator[Task]:
    """A book is known by its path or, if it has moved, by its name and content.

    One that has also changed is known by its name if its old file is gone, and either its neighbours have
    moved the same way or most of its text is the same. Texts are compared only if `out` is given.
    """
    known: dict[str, _Known] = {}
    for book_id, entry in finished.items():
        known |= {i: _Known(*volume, book_id) for i, volume in entry.joined.items()}
    known |= {i: _Known(e.path or "", e.digest, i) for i, e in finished.items() if not e.volumes}
    id_at = {book.path: book_id for book_id, book in known.items()}
    ids = {task.path: id_at[task.path] for task in tasks if task.path in id_at}
    search = _Search(known, set(ids.values()), ids)
    search.by_content([task for task in tasks if task.path not in ids])
    search.by_neighbours([task for task in tasks if task.path not in ids], id_at)
    if out:
        search.by_text([task for task in tasks if task.path not in ids], finished, out)

    for task in tasks:
        book_id = ids.get(task.path, task.book_id)
        if task.path not in ids:
            while book_id in known or book_id in search.taken:
                book_id += f"-{task.digest()[:8]}"
            search.taken.add(book_id)
        first_path = finished[book_id].first_path if book_id in finished else None
        yield replace(task, book_id=book_id, first_path=first_path)


class _Search:
    """For the books that are not where they were. Adds what it finds to `ids`, by path."""

    def __init__(self, known: Mapping[str, _Known], taken: set[str], ids: dict[str, str]) -> None:
        self._known, self.taken, self._ids = known, taken, ids
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for book_id in sorted(known.keys() - taken):
            self._by_name[os.path.basename(known[book_id].path)].append(book_id)
        self._was: dict[PurePath, set[PurePath]] = defaultdict(set)  # A folder's earlier paths.

    def by_content(self, tasks: Sequence[Task]) -> None:
        same = {(name, self._known[i].digest): i for name, named in self._by_name.items() for i in named}
        for task in tasks:
            name = os.path.basename(task.path)
            if task.book_id not in self._known and name not in self._by_name:
                continue
            digest = task.digest()
            # The second is the id that it was given if its own was taken.
            for book_id in (task.book_id, f"{task.book_id}-{digest[:8]}", same.get((name, digest), "")):
                book = self._known.get(book_id)
                is_named = book_id.startswith(task.book_id)
                if (
                    book
                    and book.digest == digest
                    and book_id not in self.taken
                    and (is_named or self._is_gone(book_id))
                ):
                    self._take(task, book_id)
                    old, new = PurePath(book.path).parent, PurePath(task.path).parent
                    while old.name and old.name == new.name:
                        old, new = old.parent, new.parent
                    self._was[new].add(old)
                    break

    def by_neighbours(self, tasks: Sequence[Task], id_at: Mapping[str, str]) -> None:
        for task in tasks if self._was else ():
            path = PurePath(task.path)
            olds = (
                old / path.relative_to(new) for new in path.parents for old in sorted(self._was.get(new, ()))
            )
            ids = (id_at[str(old)] for old in olds if str(old) in id_at)
            if book_id := next(filter(self._is_gone, ids), None):
                self._take(task, book_id)

    def by_text(self, tasks: Sequence[Task], finished: Mapping[str, Entry], out: Path) -> None:
        rivals = []
        for task in tasks:
            named = [task.book_id, *self._by_name.get(os.path.basename(task.path), [])[:_MOST_COMPARED]]
            if gone := [book_id for book_id in named if book_id in self._known and self._is_gone(book_id)]:
                rivals.append((task, gone))
        stored = sketches(out, {self._known[i].book_id for _, gone in rivals for i in gone}) if rivals else {}
        for task, gone in rivals:
            with suppress(UnreadableBook):  # It will fail in its turn.
                hashes = sketch(task.read()[0].work_text()).hashes
                for book_id in filter(self._is_gone, gone):
                    entry = finished[self._known[book_id].book_id]
                    share = overlap(hashes, stored.get(self._known[book_id].book_id, b""))
                    # Of a book that the ledger lost, the id is all that is known of its file.
                    if share * max(len(entry.joined), 1) >= _SAME_TEXT or entry.model == UNKNOWN:
                        self._take(task, book_id)
                        break

    def _is_gone(self, book_id: str) -> bool:
        return book_id not in self.taken and not os.path.exists(self._known[book_id].path)

    def _take(self, task: Task, book_id: str) -> None:
        self._ids[task.path] = book_id
        self.taken.add(book_id)

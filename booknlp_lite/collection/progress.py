"""How far a run has come."""

import threading
from collections.abc import Callable, Mapping
from typing import NamedTuple

from booknlp_lite.collection.tasks import Outcome, Task, storable
from booknlp_lite.store import Failure

_CHARS_PER_WORD = 5.5  # Only for books under way; finished books' words are counted.


class Progress(NamedTuple):
    n_books: int  # That this run has to annotate.
    n_done: int  # Finished or failed.
    n_failed: int
    n_words: int
    share_done: float  # By the size of the inputs.


class Tally:
    """Counts outcomes from any thread."""

    def __init__(self, sizes: Mapping[str, int], on_progress: Callable[[Progress], None] | None) -> None:
        self.n_done = self.n_words = 0
        self.failures: list[Failure] = []
        self.finished_paths: list[str] = []
        self._sizes, self._size, self._size_done = sizes, sum(sizes.values()), 0
        self._under_way: dict[str, tuple[float, int]] = {}
        self._on_progress = on_progress
        self._lock = threading.Lock()
        self._tell()

    def advance(self, task: Task, share: float, n_chars: int) -> None:
        with self._lock:
            self._under_way[task.book_id] = (share * self._sizes[task.book_id], n_chars)
            self._tell()

    def end(self, task: Task, outcome: Outcome) -> None:
        with self._lock:
            self._under_way.pop(task.book_id, None)
            self.n_done += 1
            self.n_words += outcome.n_words
            self._size_done += self._sizes[task.book_id]
            if outcome.cause is None:
                self.finished_paths.append(task.path)
            else:
                self.failures.append(Failure(task.book_id, task.path, storable(outcome.cause)))
            self._tell()

    def _tell(self) -> None:
        if self._on_progress and self._sizes:
            size = self._size_done + sum(size for size, _ in self._under_way.values())
            n_words = self.n_words + round(sum(n for _, n in self._under_way.values()) / _CHARS_PER_WORD)
            n_failed = len(self.failures)
            self._on_progress(Progress(len(self._sizes), self.n_done, n_failed, n_words, size / self._size))

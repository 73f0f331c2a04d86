"""What the stages that ask a ranker share."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.nn.parallel import one_by_one
from booknlp_lite.stages.stage import BookStage
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.ranker import Questions, Ranker

_AT_ONCE = 2048  # Questions whose features are in memory together.


def asked_in_parts(book: Analysis, ask: Callable[[Ints], Questions], rows: Ints) -> Iterator[Questions]:
    """`ask` may run on several threads at once."""
    jobs = [partial(ask, rows[start : start + _AT_ONCE]) for start in range(0, len(rows), _AT_ONCE)]
    return (book.in_parallel if len(jobs) > 1 else one_by_one)(jobs)


@dataclass(frozen=True)
class LearnedStage(BookStage):
    ranker: Ranker

    @abstractmethod
    def questions(self, book: Analysis) -> Iterator[Questions]:
        """What `run` asks. Fitting asks the same, so the two cannot drift apart."""


class RankingStage(LearnedStage):
    """Asks which character some nodes mean."""

    @abstractmethod
    def questions(self, book: Analysis, only: Bools | None = None) -> Iterator[Questions]:
        """Fitting asks `only` about the nodes that have labels, and a correction about those near it."""

    def run(self, book: Analysis, only: Bools | None = None) -> Analysis:
        answers = (
            [(q.rows, q.candidates, self.probabilities(q)) for q in self.questions(book, only)]
            if book.cast
            else []
        )
        if not answers:
            return book
        return self.record(book, *map(np.concatenate, zip(*answers, strict=True))).pinned()

    def probabilities(self, questions: Questions) -> Floats:
        return self.ranker.choice(questions)

    def record(self, book: Analysis, rows: Ints, candidates: Ints, probabilities: Floats) -> Analysis:
        return replace(book, who=book.who.with_rows(rows, candidates, probabilities))

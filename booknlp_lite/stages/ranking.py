"""What the stages that ask a ranker share."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.stages.stage import BookStage
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.following import followed
from booknlp_lite.stages.state.ranker import Questions, Ranker

_AT_ONCE = 2048  # Questions whose features are in memory together.


def in_parts(rows: Ints) -> Iterator[Ints]:
    return (rows[start : start + _AT_ONCE] for start in range(0, len(rows), _AT_ONCE))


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
        """Fitting asks `only` about the nodes that have labels."""

    def run(self, book: Analysis) -> Analysis:
        answers = (
            [(q.rows, q.candidates, self.probabilities(q)) for q in self.questions(book)] if book.cast else []
        )
        if not answers:
            return book
        return followed(self.record(book, *map(np.concatenate, zip(*answers, strict=True))))

    def probabilities(self, questions: Questions) -> Floats:
        return self.ranker.choice(questions)

    def record(self, book: Analysis, rows: Ints, candidates: Ints, probabilities: Floats) -> Analysis:
        return replace(book, who=book.who.with_rows(rows, candidates, probabilities))

"""What the stages of ties and occupations should have answered, in a novel whose cast is labelled."""

from collections.abc import Iterator, Sequence

import numpy as np

from booknlp_lite.book.schema import RELATIONS
from booknlp_lite.stages.describe.kin_evidence import ASKED
from booknlp_lite.stages.describe.occupations import Trades
from booknlp_lite.stages.describe.relations import RankKin, kin_questions
from booknlp_lite.stages.ranking import LearnedStage
from training.books import NovelTruth
from training.corpora.labelled import Label
from training.corpora.lives import both_ways, is_same_work
from training.fitting import Lessons, lessons_of
from training.lessons import LabelledBook
from training.pupils import Pupil

_N_MAIN = 10  # Among these the labelled ties are complete.
_MINOR_WEIGHT = 0.6
_UNLABELLED_WEIGHT = 0.5  # A label gives an occupation only where the labeller was sure.
_EXCERPT_NODES = (80, 300, 2000)  # About four words to a node.


def with_excerpts(pupils: Sequence[Pupil]) -> list[Pupil]:
    """The labelled novels, and parts of each. In a short story one word is all the evidence there is."""
    novels, random = [p for p in pupils if isinstance(p.truth, NovelTruth)], np.random.default_rng(0)
    excerpts = []
    for i, pupil in enumerate(novels):
        labelled = pupil.labelled
        for size in (_EXCERPT_NODES[0], _EXCERPT_NODES[1 + i % 2]):
            if len(labelled.book.anchor) > 4 * size and len(
                kin := np.flatnonzero(labelled.book.discourse.relation)
            ):
                start = int(random.choice(kin)) - size // 2
                excerpts.append(
                    Pupil(labelled.within(start, start + size).book, pupil.truth, 1, labelled.labels)
                )
    return novels + excerpts


def life_lessons(stage: LearnedStage, pupil: Pupil) -> Iterator[Lessons]:
    if isinstance(pupil.truth, NovelTruth) and pupil.book.cast:
        label = pupil.truth.novel.cast
        if isinstance(stage, RankKin):
            yield from _tie_lessons(stage, pupil.labelled, label)
        else:
            yield from _occupation_lessons(pupil.labelled, label)


def _rows(labelled: LabelledBook, label: Label) -> list[Label]:
    """Each character's row of the labelled cast; an empty one if they have none."""
    rows = label["characters"]
    return [rows[entity] if 0 <= entity < len(rows) else {} for entity in labelled.main_entity[:-1].tolist()]


def _tie_lessons(stage: RankKin, labelled: LabelledBook, label: Label) -> Iterator[Lessons]:
    if kinship := stage.weighed(labelled.book):
        names, ties = [row.get("name") for row in _rows(labelled, label)], both_ways(label["relations"])
        is_tie = np.vectorize(lambda one, kind, other: (names[one], RELATIONS[kind], names[other]) in ties)
        main = np.argsort(-labelled.votes.sum(0)[: len(label["characters"])], kind="stable")[:_N_MAIN]
        weight = np.where(np.isin(labelled.main_entity[:-1], main), 1, _MINOR_WEIGHT) * np.array(names, bool)
        both = np.minimum(weight[kinship.one[:, 0]], weight[kinship.other[:, 0]])
        yield lessons_of(kin_questions(kinship), is_tie(kinship.one, ASKED, kinship.other), both)


def _occupation_lessons(labelled: LabelledBook, label: Label) -> Iterator[Lessons]:
    trades, rows = Trades(labelled.book), _rows(labelled, label)
    questions = trades.questions()
    is_right, weight = np.zeros(questions.candidates.shape, bool), np.zeros(len(questions.rows))
    for i, (who, candidates) in enumerate(zip(questions.rows, questions.candidates, strict=True)):
        if work := rows[who].get("occupation"):
            is_right[i] = [c >= 0 and is_same_work(trades.wording(who, c)[0], work) for c in candidates]
        weight[i] = 1 if work else _UNLABELLED_WEIGHT * bool(rows[who])
    yield lessons_of(questions, is_right, weight)

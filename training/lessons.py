"""What each learned stage should have answered, in a book whose people are labelled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.nn.learning.examples import UNKNOWN
from booknlp_lite.stages.cast.grouping import Gathering
from booknlp_lite.stages.cast.groups import Groups
from booknlp_lite.stages.cast.runs import name_runs
from booknlp_lite.stages.cast.stretches import Stretches
from booknlp_lite.stages.ranking import LearnedStage, RankingStage
from booknlp_lite.stages.resolve.speakers import RankAddressees
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.names import Name
from booknlp_lite.stages.state.pairs import pair_keys
from booknlp_lite.stages.state.ranker import Questions, Ranker
from training.books import NodeLabels, Truth
from training.fitting import Lessons, lessons_of

_PART_NODES = (400, 1500, 6000)
_SELDOM_NAMED = {0: 0.15, 8: 0.5}  # Uses of a narrator's name, and the weight of such a lesson.


@dataclass(frozen=True)
class LabelledBook:
    book: Analysis
    labels: NodeLabels

    @cached_property
    def votes(self) -> Floats:
        """(n_characters, n_entities): whose each character's anchors are."""
        book, entity, (nodes, bearers) = self.book, self.labels.entity, self.labels.could_be.T
        votes = np.zeros(
            (len(book.cast) + 1, max(entity.max(initial=0), bearers.max(initial=0)) + 1), np.float32
        )
        known = np.flatnonzero(book.is_naming & (entity >= 0))
        np.add.at(votes, (book.anchor[known], entity[known]), 1)
        np.add.at(votes, (book.anchor[nodes], bearers), 1 / np.bincount(nodes)[nodes] ** 3)
        return votes[:-1]

    @cached_property
    def main_entity(self) -> Ints:
        """For each character, and then UNKNOWN for the index -1."""
        return np.append(np.where(self.votes.sum(1) > 0, self.votes.argmax(1), UNKNOWN), UNKNOWN)

    def within(self, start: int, end: int) -> "LabelledBook":
        """As if only these nodes named anyone, for a cast to be grouped on a short story's evidence."""
        book, node = self.book, np.arange(len(self.book.who.weight))
        is_inside = (node >= start) & (node < end)
        anchor = np.where(is_inside[:-1], book.anchor, -1)
        kept = np.flatnonzero(book.count(anchor))
        new_id = np.full(len(book.cast), -1)
        new_id[kept] = np.arange(len(kept))
        who = Beliefs(book.who.character, book.who.weight * is_inside[:, None])
        part = replace(book, anchor=anchor, who=who).renumbered(new_id, [book.cast[i] for i in kept])
        return LabelledBook(part, self.labels)

    def fitness(self) -> Ints:
        """(n_characters + 1, n_entities): 2 where a character is the entity, 1 where a part of them, else 0.

        So a ranker is not blamed for a split, yet learns to prefer the main part.
        """
        who, entity, votes = self.book.who, self.labels.entity, self.votes.copy()
        # Those who have no name, or one that the cast leaves out, are known by their pronouns.
        sure = np.flatnonzero((entity >= 0) & (who.confidence > 0.5) & (self.labels.weight > 0))
        is_unlisted = np.append(~votes[:, : self.labels.n_listed].any(1), False)
        is_nameless = (votes.sum(0)[entity[sure]] == 0) | (entity[sure] >= self.labels.n_listed)
        sure = sure[is_unlisted[who.best[sure]] & is_nameless]
        passing = np.zeros_like(votes)
        np.add.at(passing, (who.best[sure], entity[sure]), 1)
        fitness = ((votes > 0) & (votes >= 0.3 * votes.max(1, keepdims=True))) | (
            passing > 0.5 * passing.sum(0)
        )
        rows, columns = linear_sum_assignment(votes, maximize=True)
        graded = fitness.astype(int)
        graded[rows, columns] *= 2
        return np.pad(graded, ((0, 1), (0, 0)))


def people_lessons(stage: LearnedStage, book: Analysis, truth: Truth) -> Iterator[Lessons]:
    """No corpus says what a rare name is, so there the tagger is trusted."""
    for questions in stage.questions(book):
        is_person, features = truth.of_names(book, name_runs(book.discourse)), questions.features
        is_tagged = (
            (features["share.person"] > 0.5)
            & (features["share.proper"] > 0.5)
            & (features["share.plural"] < 0.5)
        )
        is_tagged &= ~features["only_a_title"] & ~features["family"] & (features["share.located"] < 0.5)
        weight = np.where(
            np.isnan(is_person), 0.15 * ((features["uses"] < 2) | is_tagged), 0.5 + features["uses"] / 2
        )
        yield lessons_of(
            questions, np.where(np.isnan(is_person), is_tagged, is_person > 0)[:, None], weight[:, None]
        )


def gender_lessons(stage: LearnedStage, labelled: LabelledBook) -> Iterator[Lessons]:
    """The linker is seldom wrong about our novels' names, so for the much named it is also made to be."""
    book = labelled.book
    for questions in stage.questions(book):
        gender = np.array([labelled.labels.genders.get(e, "") for e in labelled.main_entity[:-1].tolist()])
        is_right = np.column_stack([gender == "she", gender == "he"])
        weight = is_right.any(1) * (1 + 4 * book.of_cast("is_narrator")[:-1])
        yield lessons_of(questions, is_right, weight)
        misled = {
            name: -column
            for name, column in questions.features.items()
            if name.startswith(("look", "linked"))
        }
        misled["look_of_a_rare_name.for_he"] = misled["look_of_a_rare_name.lead"][:, 1:].clip(min=0) * [-1, 1]
        is_known = book.count(book.anchor[book.names.of_node >= 0]) >= 20
        yield lessons_of(
            questions._replace(features=questions.features | misled), is_right, 0.3 * weight * is_known
        )


def group_lessons(
    labelled: LabelledBook, ranker: Ranker | None, random: np.random.Generator
) -> Iterator[Lessons]:
    """Of the whole book, and of parts of it."""
    yield from _group_lessons(labelled, ranker, random)
    for size in _PART_NODES:
        if (room := len(labelled.book.anchor) - 2 * size) > 0:
            start = int(random.integers(room + size))
            yield from _group_lessons(labelled.within(start, start + size), ranker, random)


def _group_lessons(
    labelled: LabelledBook, ranker: Ranker | None, random: np.random.Generator
) -> list[Lessons]:
    """Those of each round as the ranker would group the book, or without one as the labels would."""
    if len(labelled.book.cast) < 2:
        return []
    gathering, found, asked = Gathering(Groups(labelled.book)), [], np.zeros(0, np.int64)
    tickets = random.integers(2**24, size=len(labelled.book.cast))

    def judge(questions: Questions) -> Floats:
        nonlocal asked
        group, count, one, other = (
            gathering.group,
            gathering.count,
            questions.rows[:, None],
            questions.candidates,
        )
        votes = np.zeros((len(count), labelled.votes.shape[1]), np.float32)
        np.add.at(votes, group, labelled.votes)
        is_same, is_judged = _verdicts(votes, one, other, labelled.labels.n_listed)
        # A pair teaches once, and again only when one of the two has grown by a good part.
        leader, order = np.zeros(len(count), int), np.argsort(labelled.votes.sum(1))
        leader[group[order]] = tickets[order]
        state = leader + (3 * np.log1p(count)).astype(int)
        keys = pair_keys(state[one], state[other])
        is_new = ~np.isin(keys, asked) & is_judged & (other >= 0)
        asked = np.union1d(asked, keys)
        weight = np.log1p(np.minimum(count[one], count[other])) ** 2 * is_new
        # Most questions are about names used once or twice.
        is_kept = (count[one] > 3) | is_same.any(1, keepdims=True) | (random.random(one.shape) < 0.3)
        found.append(lessons_of(questions, is_same, weight * is_kept))
        return (
            ranker.odds(questions)
            if ranker
            else np.where(is_same & is_judged, 3 + random.random(other.shape), -3)
        )

    gathering.run(judge)
    return found


def _verdicts(votes: Floats, one: Ints, other: Ints, n_listed: int) -> tuple[Bools, Bools]:
    """Whether two groups are one person, and whether the labels can tell."""
    main, could_be = votes.argmax(1), (votes > 0) & (votes >= 0.8 * votes.max(1, keepdims=True))
    is_same = could_be[one, main[other]] | could_be[other, main[one]]
    is_judged = np.minimum(votes.sum(1)[one], votes.sum(1)[other]) > 0
    # Two minor Smiths may be one or two. A shared name may be partly each one's.
    is_judged &= ~(is_same & (main[one] >= n_listed))
    shares = votes / (votes.sum(1, keepdims=True) + 1e-6)
    return is_same, is_judged & (
        is_same | (np.maximum(shares[one, main[other]], shares[other, main[one]]) < 0.2)
    )


def _narrators(labelled: LabelledBook, stretches: Stretches) -> tuple[Ints, Floats]:
    """Of each stretch, and a weight by which each narrator counts about alike, however long they go on."""
    if (narrator := labelled.labels.narrator) is None:
        return np.full(len(stretches), UNKNOWN), np.zeros(len(stretches))
    size = np.bincount(stretches.of_token)
    wanted = narrator[np.cumsum(size) - size + size // 2]
    _, teller, n_stretches = np.unique(wanted, return_inverse=True, return_counts=True)
    return wanted, (wanted != UNKNOWN) * np.minimum(1, stretches.n_words / 300) / np.sqrt(
        n_stretches[teller] + 5
    )


def first_person_lessons(stage: LearnedStage, labelled: LabelledBook) -> Iterator[Lessons]:
    for questions in stage.questions(labelled.book):
        wanted, weight = _narrators(labelled, Stretches(labelled.book))
        for shown in _also_alone(questions):
            yield lessons_of(shown, wanted[:, None] >= 0, weight[:, None])


def narrator_lessons(stage: LearnedStage, labelled: LabelledBook) -> Iterator[Lessons]:
    for questions in stage.questions(labelled.book):
        wanted, weight = _narrators(labelled, Stretches(labelled.book))
        is_right = labelled.main_entity[questions.candidates] == wanted[:, None]
        yield lessons_of(questions, is_right, weight * (wanted >= 0))
        # Seen with less of the book, a narrator who is not called by name there has no name.
        for shown in list(_also_alone(questions))[1:]:
            is_called = shown.features["book.called"] > 0.5
            yield lessons_of(shown, is_right & is_called, 0.3 * weight * (wanted >= 0))
        for n_uses, share in _SELDOM_NAMED.items():
            for shown in _seldom_named(stage, labelled, wanted[wanted >= 0], n_uses):
                is_right = labelled.main_entity[shown.candidates] == wanted[:, None]
                yield lessons_of(shown, is_right, share * weight * (wanted >= 0))


def _seldom_named(
    stage: LearnedStage, labelled: LabelledBook, narrators: Ints, n_uses: int
) -> Iterator[Questions]:
    """As if the narrators' names had only so many uses.

    Few labelled books are like that, and without these such a narrator is taken for anyone who is called out.
    """
    book, anchor = labelled.book, labelled.book.anchor.copy()
    uses = np.flatnonzero(np.isin(labelled.main_entity[anchor], narrators) & ~book.discourse.is_pronoun())
    if len(uses) > 2 * n_uses:
        anchor[np.random.default_rng(0).permutation(uses)[n_uses:]] = -1
        yield from stage.questions(replace(book, anchor=anchor))


def _also_alone(questions: Questions) -> Iterator[Questions]:
    """As asked, then as if a stretch's surroundings were the whole book, and then the stretch itself."""
    yield questions
    for narrower in ({"book": "around"}, {"book": "here", "around": "here"}):
        parts = (name.partition(".") for name in questions.features)
        features = {
            f"{scope}.{rest}": questions.features[f"{narrower.get(scope, scope)}.{rest}"]
            for scope, _, rest in parts
        }
        yield questions._replace(features=features)


def allusion_lessons(stage: LearnedStage, labelled: LabelledBook) -> Iterator[Lessons]:
    book, alluded = labelled.book, labelled.labels.alluded
    for questions in stage.questions(book) if alluded is not None else ():
        is_listed = np.array([*(Name(*name[:3]) in (alluded or ()) for name in book.names.names), False])
        n_names = book.count(book.anchor[book.names.of_node >= 0])
        is_alluded = book.count(book.anchor[is_listed[book.names.of_node]]) > n_names / 2
        takes_part = (labelled.main_entity[:-1] >= 0) & (labelled.main_entity[:-1] < labelled.labels.n_listed)
        weight = (is_alluded != takes_part) * (n_names > 0) * np.where(n_names < 30, 1, 0.3)
        yield lessons_of(questions, is_alluded[:, None], weight[:, None])


def doubt_lessons(stage: LearnedStage, labelled: LabelledBook) -> Iterator[Lessons]:
    """A character is faulty as in `main_cast`, and lesser if another of ours is more of their person."""
    book, labels, who = labelled.book, labelled.labels, labelled.book.who.best
    for questions in stage.questions(book):
        names, marks = np.zeros((2, len(book.cast) + 1, labelled.votes.shape[1]))
        is_known, is_pronoun = labels.entity >= 0, book.discourse.is_pronoun()
        for meetings, is_met in (
            (names, book.is_naming & (is_pronoun | (book.names.of_node >= 0))),
            (marks, labels.weight > 0),
        ):
            np.add.at(meetings, (who[is_met & is_known], labels.entity[is_met & is_known]), 1)
        in_all, names, marks = names.sum(0), names[:-1], marks[:-1]
        both = names + 0.01 * marks
        main, is_paired = both.argmax(1), np.zeros(len(book.cast), bool)
        rows, columns = linear_sum_assignment(both, maximize=True)
        is_paired[rows] = columns == main[rows]
        has_gender = [
            labels.genders.get(e, "unknown") in ("unknown", c.gender)
            for e, c in zip(main.tolist(), book.cast, strict=True)
        ]
        is_whole = names.max(1) >= 0.9 * np.maximum(in_all[main], names.sum(1))
        is_listed = main < labels.n_listed
        is_right = np.column_stack([~(is_paired & is_whole & has_gender), ~is_paired & is_listed])
        weight = np.column_stack([np.log1p(names.sum(1)) * is_listed, np.sqrt(marks.sum(1)) * is_listed])
        yield lessons_of(questions, is_right, weight)


def node_lessons(stage: RankingStage, labelled: LabelledBook) -> Iterator[Lessons]:
    """Of speakers, addressees or mentions."""
    labels, is_many = labelled.labels, isinstance(stage, RankAddressees)
    wanted = labels.addressees if is_many else labels.entity[:, None]
    is_judged = (wanted[:, 0] != UNKNOWN) & (labels.weight > 0)
    if not (labelled.book.cast and is_judged.any()):
        return
    fitness = labelled.fitness()
    # A person who was merged into another is not asked about.
    is_lost = (labelled.votes.sum(0) >= 10) & ~fitness.any(0)
    is_judged &= ~np.isin(wanted[:, 0], np.flatnonzero(is_lost))
    fitness = np.pad(
        fitness, ((0, 0), (0, max(0, wanted.max() + 1 - fitness.shape[1]) + 2))
    )  # Last, UNKNOWN and OUTSIDER.
    for questions in stage.questions(labelled.book, is_judged):
        grade = fitness[questions.candidates[:, :, None], wanted[questions.rows, None]].max(2)
        is_right, weight = (grade > 0) & (grade == grade.max(1, keepdims=True)), labels.weight[questions.rows]
        yield lessons_of(
            questions, is_right, weight[:, None] * (questions.candidates >= 0) if is_many else weight
        )

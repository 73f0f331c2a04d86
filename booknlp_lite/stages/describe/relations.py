"""Who is whose spouse, parent, child or sibling."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.stages.describe.family import PATHS, Claim, Family, paths, turned
from booknlp_lite.stages.describe.kin_clues import PARENT, SIBLING, SPOUSE
from booknlp_lite.stages.describe.kin_evidence import ASKED, kinship_in
from booknlp_lite.stages.edits.lives import given_ties
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.lives import Kinship, Tie
from booknlp_lite.stages.state.ranker import Questions

LEAST_TIE = 0.4  # F1 is highest where this is about half of it.
_LEAST_STEP = 0.1  # For a tie to lead to others.
_PATH_NAMES = {relations: name for name, relations in PATHS.items()}


def kin_questions(kinship: Kinship) -> Questions:
    candidates = np.broadcast_to(np.arange(len(ASKED)), kinship.one.shape)
    return Questions(np.arange(len(candidates)), candidates, kinship.features)


class RankKin(LearnedStage):
    """Weighs each pair alone."""

    requires = frozenset({Layer.CAST, Layer.REFERENTS})
    provides = frozenset({Layer.KIN})

    def weighed(self, book: Analysis) -> Kinship | None:
        return kinship_in(book) if len(book.cast) > 1 else None

    def questions(self, book: Analysis) -> Iterator[Questions]:
        if kinship := self.weighed(book):
            yield kin_questions(kinship)

    def run(self, book: Analysis) -> Analysis:
        if not (kinship := self.weighed(book)):
            return book
        chance = self.ranker.choice(kin_questions(kinship)) * ~kinship.is_barred
        return replace(book, kinship=kinship._replace(chance=chance))


class FindFamilies(RankKin):
    """Weighs each pair again, beside the other ties of the two, and keeps those that agree."""

    requires = frozenset({Layer.KIN})

    def weighed(self, book: Analysis) -> Kinship | None:
        if not book.kinship:
            return None
        given = given_ties(book)
        ties = [t for t in _ties(book.kinship, _LEAST_STEP) if frozenset((t.one, t.other)) not in given.pairs]
        ties += [tie for tie in given.pairs.values() if tie]
        return _among_others(book.kinship, ties, (book.of_cast("is_she") > 0.5).tolist())

    def run(self, book: Analysis) -> Analysis:
        book, given = super().run(book), given_ties(book)
        family = Family([c.gender for c in book.cast], {pair for pair, tie in given.pairs.items() if not tie})
        family.add_given([tie for tie in given.pairs.values() if tie])
        ties = _ties(book.kinship, -1) if book.kinship else []
        alluded = {i for i, character in enumerate(book.cast) if character.is_alluded}
        family.add_likely([tie for tie in ties if not alluded & {tie.one, tie.other}], LEAST_TIE)
        return replace(book, kinship=None, ties=family.ties, unapplied=(*book.unapplied, *given.unapplied))


def _ties(kinship: Kinship, least: float) -> list[Tie]:
    is_kept = kinship.chance > least
    relation = np.broadcast_to(ASKED, is_kept.shape)
    columns = kinship.one, relation, kinship.other, kinship.chance, kinship.token
    return [Tie(*row) for row in zip(*(column[is_kept].tolist() for column in columns), strict=True)]


def _among_others(kinship: Kinship, ties: list[Tie], is_she: list[bool]) -> Kinship:
    """With what some likely ties imply, and what they rule out. A tie that only follows gets a token."""
    one, other = kinship.one, kinship.other
    place: dict[Claim, tuple[int, ...]] = {}
    for at, person in np.ndenumerate(one):
        tie = Tie(int(person), int(ASKED[at[1]]), int(other[at]), 0, 0)
        place[tie[:3]] = place[turned(tie)[:3]] = at
    found = {
        name: np.zeros(one.shape) for name in (*PATHS, "otherwise", "one_has_another", "other_has_another")
    }
    token, support = kinship.token.copy(), np.zeros(one.shape)
    for first, second in paths(ties):
        strength = first.confidence * second.confidence
        for relation in (SPOUSE, PARENT, SIBLING):
            if not (cell := place.get((first.one, relation, second.other))):
                continue
            name = _PATH_NAMES.get((first.relation, second.relation, relation), "otherwise")
            found[name][cell] = max(found[name][cell], strength)
            if name != "otherwise" and kinship.token[cell] < 0 and strength > support[cell]:
                token[cell], support[cell] = min(first, second, key=lambda t: t.confidence).token, strength
    rivals: dict[tuple[int, int, bool], list[Tie]] = defaultdict(list)
    for tie in (*ties, *map(turned, ties)):
        rivals[tie.other, tie.relation, is_she[tie.one]].append(tie)
    for (holder, relation, owner), at in place.items():
        others = (t.confidence for t in rivals.get((owner, relation, is_she[holder]), ()) if t.one != holder)
        found["other_has_another" if holder == one[at] else "one_has_another"][at] = max(others, default=0)
    return kinship._replace(features=kinship.features | found, token=token)

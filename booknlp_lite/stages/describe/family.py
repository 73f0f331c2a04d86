"""What follows from ties of kin, and which of them can all be true."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from statistics import fmean

from booknlp_lite.stages.describe.kin_clues import CHILD, CONVERSE, PARENT, SIBLING, SPOUSE
from booknlp_lite.stages.state.lives import Tie

Claim = tuple[int, int, int]  # One, the relation and the other.
# If one is this to a third person, who is that to the other, then one is likely the last to the other.
PATHS = {
    "parents_of_one": (PARENT, CHILD, SPOUSE),
    "spouse_of_parent": (SPOUSE, PARENT, PARENT),
    "parent_of_sibling": (PARENT, SIBLING, PARENT),
    "children_of_one": (CHILD, PARENT, SIBLING),
    "sibling_of_sibling": (SIBLING, SIBLING, SIBLING),
}


def turned(tie: Tie) -> Tie:
    return tie._replace(one=tie.other, relation=int(CONVERSE[tie.relation]), other=tie.one)


def paths(ties: Iterable[Tie]) -> Iterator[tuple[Tie, Tie]]:
    """Each two ties that lead from one person to another, through a third."""
    of_person: dict[int, list[Tie]] = defaultdict(list)
    for tie in ties:
        of_person[tie.one].append(tie)
        of_person[tie.other].append(turned(tie))
    for own in of_person.values():
        for first in map(turned, own):
            yield from ((first, second) for second in own if second.other != first.one)


class Family:
    """Ties that do not contradict each other.

    Two people have one tie at most. Nobody has two mothers or two fathers, is their own ancestor, or is the
    spouse or sibling of an ancestor. The children of one parent are siblings. People do marry twice.
    """

    def __init__(self, genders: Sequence[str], unrelated: Collection[frozenset[int]] = ()) -> None:
        self._genders, self._unrelated = genders, unrelated
        self._ties: dict[int, dict[int, Tie]] = defaultdict(dict)

    @property
    def ties(self) -> list[Tie]:
        """Both ways round, in order of the two characters."""
        return sorted(
            (t for own in self._ties.values() for t in own.values()), key=lambda t: (t.one, t.other)
        )

    def _whose(self, person: int, relation: int) -> set[int]:
        """Those to whom they are that."""
        return {other for other, tie in self._ties[person].items() if tie.relation == relation}

    def _line(self, person: int, relation: int) -> set[int]:
        """They and their descendants, or with `CHILD` their ancestors."""
        line, new = set[int](), {person}
        while new:
            line |= new
            new = {other for one in new for other in self._whose(one, relation)} - line
        return line

    def implied_by(self, tie: Tie) -> list[Claim]:
        if tie.relation != PARENT:
            return []
        others = self._whose(tie.one, PARENT) - self._whose(tie.other, SIBLING) - {tie.other}
        return [(tie.other, SIBLING, child) for child in sorted(others)]

    def allows(self, one: int, relation: int, other: int) -> bool:
        if one == other or other in self._ties[one] or frozenset((one, other)) in self._unrelated:
            return False
        above, others_above = self._line(one, CHILD), self._line(other, CHILD)
        if relation != PARENT:
            return (
                one not in others_above and other not in above and not self._is_incest(one, relation, other)
            )
        parents, below = self._whose(other, CHILD), self._line(other, PARENT)
        has_room = len(parents) < 2 and not any(self._is_same_sex(one, parent) for parent in parents)
        peers = {peer for p in above for peer in self._whose(p, SPOUSE) | self._whose(p, SIBLING)}
        return has_room and not (above | peers) & below and not self._whose(one, SIBLING) & parents

    def _is_incest(self, one: int, relation: int, other: int) -> bool:
        """Novels have so little of it that such a tie is an error."""
        if relation == SPOUSE:
            return bool(self._whose(one, SIBLING) & self._whose(other, SIBLING))
        in_laws = (self._whose(a, SPOUSE) & self._whose(b, SIBLING) for a, b in ((one, other), (other, one)))
        return any(in_laws) or bool(self._whose(one, PARENT) & self._whose(other, PARENT))

    def _is_same_sex(self, one: int, other: int) -> bool:
        return self._genders[one] == self._genders[other] and self._genders[one] in ("she", "he")

    def _is_explained(self, tie: Tie) -> bool:
        """One "Mrs. Vane" is no evidence of two husbands."""
        own = (*self._ties[tie.one].values(), *self._ties[tie.other].values())
        return tie.relation == SPOUSE and any((t.relation, t.token) == (SPOUSE, tie.token) for t in own)

    def add(self, tie: Tie) -> None:
        self._ties[tie.one][tie.other], self._ties[tie.other][tie.one] = tie, turned(tie)

    def add_given(self, ties: Sequence[Tie]) -> None:
        """A reader's ties are taken on trust."""
        for tie in ties:
            self.add(tie)
        for tie in ties:
            for claim in self.implied_by(tie if tie.relation != CHILD else turned(tie)):
                if self.allows(*claim):
                    self.add(Tie(*claim, confidence=1, token=-1))

    def add_likely(self, weighed: Sequence[Tie], least: float) -> None:
        """The surest first, each with what it implies, if all that is possible and likely on the whole.

        An implied tie keeps its own confidence. One that was never weighed has that of its premise.
        """
        known = {each[:3]: each for tie in weighed for each in (tie, turned(tie))}
        for tie in sorted(weighed, key=lambda tie: -tie.confidence):
            if tie.confidence <= least or tie.token < 0 or self._is_explained(tie):
                continue
            implied = [known.get(c) or Tie(*c, tie.confidence, -1) for c in self.implied_by(tie)]
            together = [tie, *(t._replace(token=tie.token) if t.token < 0 else t for t in implied)]
            chances = [t.confidence for t in together]
            if (
                fmean(chances) > least
                and min(chances) > least / 2
                and all(self.allows(*t[:3]) for t in together)
            ):
                for each in together:
                    self.add(each)

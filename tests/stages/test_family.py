import random
from itertools import combinations, permutations

import networkx as nx
import pytest

from booknlp_lite.stages.describe.family import Family
from booknlp_lite.stages.describe.kin_clues import CHILD, CONVERSE, PARENT, SIBLING, SPOUSE
from booknlp_lite.stages.state.lives import Tie


def family_of(genders, *ties, unrelated=()):
    family = Family(genders.split(), unrelated)
    family.add_likely([Tie(*tie, token) for token, tie in enumerate(ties)], 0.4)
    return {tie[:3] for tie in family.ties}


def test_of_two_mothers_the_likelier_stays():
    ties = family_of("she she he", (0, PARENT, 2, 0.7), (1, PARENT, 2, 0.9))
    assert ties == {(1, PARENT, 2), (2, CHILD, 1)}


def test_the_children_of_one_parent_are_siblings():
    ties = family_of("she she he", (0, PARENT, 1, 0.9), (0, PARENT, 2, 0.8))
    assert {(1, SIBLING, 2), (2, SIBLING, 1)} <= ties


@pytest.mark.parametrize(
    "against",
    [{"ties": [(1, SPOUSE, 2, 0.99)]}, {"ties": [(1, SIBLING, 2, 0.01)]}, {"unrelated": [frozenset((1, 2))]}],
)
def test_a_tie_falls_with_what_it_would_imply(against):
    parents = (0, PARENT, 1, 0.9), (0, PARENT, 2, 0.8)
    ties = family_of("she she he", *parents, *against.get("ties", ()), unrelated=against.get("unrelated", ()))
    assert (0, PARENT, 1) in ties and (0, PARENT, 2) not in ties


def test_people_marry_twice_but_not_on_one_piece_of_evidence():
    assert len(family_of("she he he", (0, SPOUSE, 1, 0.9), (0, SPOUSE, 2, 0.8))) == 4
    family = Family(["she", "he", "he"])
    family.add_likely([Tie(0, SPOUSE, 1, 0.9, 7), Tie(0, SPOUSE, 2, 0.8, 7)], 0.4)
    assert {tie.other for tie in family.ties} == {0, 1}


@pytest.mark.parametrize("seed", range(40))
def test_any_claims_give_a_consistent_family(seed):
    draw = random.Random(seed)
    genders = draw.choices(["she", "he", "unknown"], k=8)
    claims = [(a, r, b) for a, b in permutations(range(8), 2) for r in (SPOUSE, PARENT, PARENT, SIBLING)]
    ties = family_of(" ".join(genders), *((*claim, draw.random()) for claim in draw.sample(claims, 40)))
    assert ties and len({(a, b) for a, _, b in ties}) == len(ties)
    assert ties == {(b, CONVERSE[relation], a) for a, relation, b in ties}
    descent = nx.DiGraph((a, b) for a, relation, b in ties if relation == PARENT)
    assert nx.is_directed_acyclic_graph(descent)
    for person in descent:
        parents = [genders[parent] for parent in descent.predecessors(person)]
        assert len(parents) <= 2 and parents.count("she") <= 1 and parents.count("he") <= 1
        assert all((a, SIBLING, b) in ties for a, b in combinations(descent.successors(person), 2))
        for below in nx.descendants(descent, person):
            assert not {(person, SPOUSE, below), (person, SIBLING, below)} & ties

"""The stage that settles the cast, before any pronoun or quote is given to it."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from booknlp_lite.book.cast import Character
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.decode import sigmoid
from booknlp_lite.stages.cast.aliases import NamePairs
from booknlp_lite.stages.cast.descriptions import description_of, find_described, follow_pointers
from booknlp_lite.stages.cast.given import GivenCast
from booknlp_lite.stages.cast.grouping import SURE, gather, odds_of
from booknlp_lite.stages.cast.kinship import Families
from booknlp_lite.stages.cast.names import Names, find_names
from booknlp_lite.stages.cast.narrator import find_narration
from booknlp_lite.stages.cast.people import PersonPairs
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import SHARED, Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.ranker import Ranker

# Log-odds. Two people made one spoil both; one made two can be added up again.
_CAUTION, _CAUTION_WITHOUT_A_WORD = 0.2, 0.9
_COMMON_SHARE = 0.03  # Of the uses of a character's usual name.


class FirstRound:
    """Names gathered into groups, and then the described people, before the groups are compared."""

    def __init__(self, discourse: Discourse, given: GivenCast, ranker: Ranker) -> None:
        self.names = names = find_names(discourse, given.names)
        name_pairs = NamePairs(names, discourse)
        self.listed, self.name_odds = given.groups(names), odds_of(name_pairs, ranker)
        alike = {pair: odds for pair, odds in self.name_odds.items() if name_pairs.are_alike(*pair)}
        self.groups = gather(alike, names.count, name_pairs.conflict, self.listed)
        self.anchor = _membership(self.groups, len(names.names))[names.of_node]
        given.anchor_descriptions(self.anchor)
        self.narration = find_narration(discourse, self.anchor, given)
        with_narrator = self.anchor.copy()
        # What describes the narrator is no one new.
        with_narrator[self.narration.pronouns] = len(self.groups)
        for person, nodes in enumerate(find_described(discourse, with_narrator), len(self.groups)):
            self.anchor[nodes] = person
        with_narrator = self.anchor.copy()
        with_narrator[self.narration.pronouns] = self.narration.told_by
        self.pairs = PersonPairs(
            discourse, self.anchor, self.groups, name_pairs, self.name_odds, with_narrator
        )


@dataclass(frozen=True)
class FindCast(BookStage):
    requires = frozenset({Layer.TAGS, Layer.LINKS})
    provides = frozenset({Layer.CAST})
    name_ranker: Ranker
    person_ranker: Ranker

    def run(self, book: Analysis) -> Analysis:
        discourse = book.discourse
        given = GivenCast(book.given_cast, discourse)
        first = FirstRound(discourse, given, self.name_ranker)
        pairs, names, listed = first.pairs, first.names, first.listed
        pronouns, told_by, other_names = first.narration
        odds = {
            pair: value - (_CAUTION if pairs.share_a_word(*pair) else _CAUTION_WITHOUT_A_WORD)
            for pair, value in odds_of(pairs, self.person_ranker).items()
        }
        odds |= {
            (min(pair), max(pair)): SURE for pair in other_names if not pairs.both_have_given_names(*pair)
        }
        people = gather(odds, pairs.count, pairs.conflict, [[row] for row in range(len(listed))])
        character_of = _membership(people, len(pairs.count))
        anchor = character_of[first.anchor]
        groups = [
            sorted(n for p in parts if p < len(first.groups) for n in first.groups[p]) for parts in people
        ]
        cast = [
            _named(group, names)
            if group or i < len(listed)
            else _described(discourse, np.flatnonzero(anchor == i))
            for i, group in enumerate(groups)
        ]
        cast[: len(listed)] = given.characters(cast)
        _add_narrators(cast, anchor, pronouns, character_of[told_by])
        bearer = np.full(len(names.names) + 1, -1)
        bearer[names.of_node] = np.where(names.of_node >= 0, anchor, -1)
        return replace(
            book,
            cast=cast,
            anchor=anchor,
            families=Families.of(discourse, names, anchor, len(cast)),
            name_id=names.of_node,
            namesakes=_namesakes(first.name_odds, bearer, listed),
            who=follow_pointers(discourse, anchor),
        )


def _membership(groups: list[list[int]], n: int) -> Ints:
    """The first group of each of `n` members, and then -1 for the index -1."""
    group_of = np.full(n + 1, -1)
    for group, members in reversed(list(enumerate(groups))):
        group_of[members] = group
    return group_of


def _named(group: list[int], names: Names) -> Character:
    """The name shown is the usual one, or a fuller form of it that the book uses too.

    A rare one may be a joke or a heading ("Ann Returns"), so its added words must be in other names as well.
    """
    spellings: Counter[str] = Counter()
    for name in group:
        spellings[names.spellings[name].most_common(1)[0][0]] += names.count[name]
    aliases = tuple(spelling for spelling, _ in spellings.most_common())
    if not group:
        return Character(name="")
    commonest = max(group, key=lambda name: names.count[name])
    usual = names.names[commonest]
    fuller = [
        name
        for name in group
        if not usual.title
        and not names.names[name].title
        and set(usual.words) < set(names.names[name].words)
        and names.count[name] >= 2
        and (
            names.count[name] >= _COMMON_SHARE * names.count[commonest]
            or all(names.n_with_word[word] > 1 for word in names.names[name].words)
        )
    ]
    shown = (
        names.spellings[max(fuller, key=lambda name: names.count[name])].most_common(1)[0][0]
        if fuller
        else aliases[0]
    )
    return Character(name=shown, aliases=aliases)


def _described(discourse: Discourse, nodes: Ints) -> Character:
    descriptions = Counter(description_of(discourse, node) for node in nodes.tolist())
    name = max(descriptions, key=lambda text: descriptions[text] + 1.5 * text.startswith("the "))
    return Character(name=name, is_named=False)


def _add_narrators(cast: list[Character], anchor: Ints, pronouns: Ints, told_by: Ints) -> None:
    """Changes `cast` and `anchor`. `told_by` is -1 for a narrator without a name."""
    if (told_by < 0).any():
        told_by = np.where(told_by < 0, len(cast), told_by)
        cast.append(Character(name="the narrator", is_named=False))
    anchor[pronouns] = told_by
    tellers, n_pronouns = np.unique(told_by, return_counts=True)
    for character in tellers[n_pronouns >= 0.08 * len(pronouns)].tolist():  # More than a letter or two.
        cast[character] = replace(cast[character], is_narrator=True)


def _namesakes(odds: dict[tuple[int, int], float], bearer: Ints, listed: list[list[int]]) -> Beliefs:
    """Besides its usual bearer, who else a name might mean: "Miss Vane" passes from sister to sister."""
    one, other = np.array([*odds, *(pair[::-1] for pair in odds)], int).reshape(-1, 2).T
    shared = np.array(
        [(name, character) for character, group in enumerate(listed) for name in group], int
    ).reshape(-1, 2)
    names, characters = np.append(one, shared[:, 0]), np.append(bearer[other], shared[:, 1])
    weights = np.append(sigmoid(np.tile(list(odds.values()), 2)), np.full(len(shared), SHARED))
    return Beliefs.summed(
        len(bearer) - 1, names, np.where(characters == bearer[names], -1, characters), weights
    )

"""The stage that settles the cast, before any pronoun or quote is given to it."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from booknlp_lite.book.cast import Character
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.stages.analysis import Analysis
from booknlp_lite.stages.beliefs import Beliefs
from booknlp_lite.stages.cast.aliases import NamePairs, cluster_names
from booknlp_lite.stages.cast.descriptions import description_of, find_described, follow_pointers
from booknlp_lite.stages.cast.given import GivenCast
from booknlp_lite.stages.cast.names import Names, find_names
from booknlp_lite.stages.cast.narrator import NAMELESS, name_evidence, narrating_pronouns, narrators
from booknlp_lite.stages.discourse import Discourse
from booknlp_lite.stages.ranker import Ranker
from booknlp_lite.stages.stage import BookStage, Layer


@dataclass(frozen=True)
class FindCast(BookStage):
    requires = frozenset({Layer.TAGS, Layer.LINKS})
    provides = frozenset({Layer.CAST})
    ranker: Ranker

    def run(self, book: Analysis) -> Analysis:
        discourse = book.discourse
        given = GivenCast(book.given_cast, discourse)
        names = find_names(discourse, given.names)
        pairs = NamePairs(names, discourse)
        listed = given.groups(names)
        groups, odds = cluster_names(pairs, self.ranker, listed)
        cast = [_named(group, names) for group in groups]
        cast[: len(listed)] = given.characters(cast)
        bearer = np.full(len(names.names) + 1, -1)
        for character, group in reversed(list(enumerate(groups))):
            bearer[group] = character
        anchor = bearer[names.of_node]
        given.anchor_descriptions(anchor)
        _add_narrators(discourse, cast, anchor, given)
        for nodes in find_described(discourse, anchor):
            anchor[nodes] = len(cast)
            cast.append(_described(discourse, nodes))
        bearer[names.of_node] = np.where(names.of_node >= 0, anchor, -1)
        return replace(
            book,
            cast=cast,
            anchor=anchor,
            name_id=names.of_node,
            namesakes=_namesakes(pairs, odds, bearer, listed),
            who=follow_pointers(discourse, anchor),
        )


def _named(group: list[int], names: Names) -> Character:
    """The name shown is the usual one, or a fuller form of it that the book uses too."""
    spellings: Counter[str] = Counter()
    for name in group:
        spellings[names.spellings[name].most_common(1)[0][0]] += names.count[name]
    aliases = tuple(spelling for spelling, _ in spellings.most_common())
    if not group:
        return Character(name="")
    usual = names.names[max(group, key=lambda name: names.count[name])]
    fuller = [
        name
        for name in group
        if not usual.title
        and not names.names[name].title
        and set(usual.words) < set(names.names[name].words)
        and names.count[name] >= 2
    ]
    shown = (
        names.spellings[max(fuller, key=lambda name: names.count[name])].most_common(1)[0][0]
        if fuller
        else aliases[0]
    )
    return Character(name=shown, aliases=aliases)


def _described(discourse: Discourse, nodes: list[int]) -> Character:
    descriptions = Counter(description_of(discourse, node) for node in nodes)
    name = max(descriptions, key=lambda text: descriptions[text] + 1.5 * text.startswith("the "))
    return Character(name=name, is_named=False)


def _add_narrators(discourse: Discourse, cast: list[Character], anchor: Ints, given: GivenCast) -> None:
    """Changes `cast` and `anchor`."""
    if given.narrators:
        pronouns = np.flatnonzero(discourse.is_pronoun("i") & ~discourse.is_in_marks)
    else:
        pronouns = narrating_pronouns(discourse)
    if not len(pronouns):
        return
    eligible = np.where(np.isin(anchor, given.not_narrators), -1, anchor)
    told_by = narrators(discourse, pronouns, eligible, given.narrators or None)
    if (told_by == NAMELESS).any():
        told_by[told_by == NAMELESS] = len(cast)
        cast.append(Character(name="the narrator", is_named=False))
    anchor[pronouns] = told_by
    tellers, n_pronouns = np.unique(told_by, return_counts=True)
    for character in tellers[n_pronouns >= 0.08 * len(pronouns)].tolist():  # More than a letter or two.
        cast[character] = replace(cast[character], is_narrator=True)
    if len(tellers) == 1 and cast[tellers[0]].is_named:
        _join_other_names(discourse, cast, anchor, pronouns)


def _join_other_names(discourse: Discourse, cast: list[Character], anchor: Ints, pronouns: Ints) -> None:
    """A narrator's given name and surname may never stand together, since the narration uses neither."""
    narrator = int(anchor[pronouns[0]])
    named, evidence = name_evidence(discourse, pronouns, np.where(discourse.is_pronoun(), -1, anchor))
    total, count = np.bincount(anchor[named], evidence), np.bincount(anchor[named])
    for other in np.flatnonzero((total >= 2) & (total >= 0.5 * count)).tolist():
        if other != narrator and not cast[other].is_given:
            anchor[anchor == other] = narrator
            cast[narrator] = replace(cast[narrator], aliases=cast[narrator].aliases + cast[other].aliases)


def _namesakes(pairs: NamePairs, odds: Floats, bearer: Ints, listed: list[list[int]]) -> Beliefs:
    """Besides its usual bearer, who else a name might mean: "Miss Vane" passes from sister to sister."""
    one, other = np.concatenate([pairs.pairs, pairs.pairs[:, ::-1]]).T
    shared = np.array(
        [(name, character) for character, group in enumerate(listed) for name in group], int
    ).reshape(-1, 2)
    names, characters = np.append(one, shared[:, 0]), np.append(bearer[other], shared[:, 1])
    weights = np.append(1 / (1 + np.exp(-np.tile(odds, 2))), np.ones(len(shared)))
    return Beliefs.summed(
        len(bearer) - 1, names, np.where(characters == bearer[names], -1, characters), weights
    )

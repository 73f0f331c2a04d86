"""Who else a name could mean, besides its usual bearer."""

from collections import defaultdict

import numpy as np

from booknlp_lite.book.text import Ints
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.names import EVERY_STORY
from booknlp_lite.stages.state.ranker import Features


def namesakes_in(book: Analysis) -> Beliefs:
    """For each name, who could be so called, if several could: "Miss Vane" passes from sister to sister.

    A name in a cast file means those whom it is listed for, and no one else.
    """
    names, named = book.names.names, np.flatnonzero((book.names.of_node >= 0) & (book.anchor >= 0))
    usual = np.full(len(names), -1)
    usual[book.names.of_node[named]] = book.anchor[named]
    bearers: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for name, character in zip(names, usual.tolist(), strict=True):
        for word in (*name.words, name.title):
            bearers[word].add((character, name.story))
    is_she, fame = book.of_cast("is_she"), np.append(book.count(book.anchor[named]), 0)
    listed = set(book.names.listed[:, 0].tolist())
    found = [
        (i, character)
        for i, name in enumerate(names)
        if len(name.words) <= 1 and i not in listed
        for character, story in bearers[(*name.words, name.title)[0]]
        if story in (name.story, EVERY_STORY) or name.story == EVERY_STORY
    ]
    name_id, character = np.array(found, int).reshape(-1, 2).T
    fits = (abs(is_she[character] - is_she[usual[name_id]]) < 0.7) & (fame[character] > 2)
    name_id, character = (
        np.append(name_id[fits], book.names.listed[:, 0]),
        np.append(character[fits], book.names.listed[:, 1]),
    )
    return Beliefs.summed(
        len(names), name_id, character, (fame[character] + 1) * (character != usual[name_id])
    )


class Styles:
    """Whether a character is ever called in the way that a name does it."""

    def __init__(self, book: Analysis) -> None:
        named = np.flatnonzero((book.names.of_node >= 0) & (book.anchor >= 0))
        name, bearer, titles = (
            book.names.of_node[named],
            book.anchor[named],
            [n.title for n in book.names.names],
        )
        self._title = np.append(np.unique(titles, return_inverse=True)[1], -1)
        self._titles = Beliefs.summed(len(book.cast), bearer, self._title[name], np.ones(len(named)))
        self._is_titled = np.array([*map(bool, titles), False])
        self._n_uses = np.bincount(name, minlength=len(titles) + 1)
        self._n_names = np.append(book.count(bearer), 0)

    def features(self, names: Ints, candidates: Ints) -> Features:
        has_it = self._titles.character[candidates] == self._title[names, None, None]
        return {
            "title_is_theirs": has_it.any(2) & (names[:, None] >= 0),
            "has_a_title": self._is_titled[names],
            "uses": np.log1p(self._n_uses[names]),
            "share_of_theirs": (self._n_uses[names, None] / (self._n_names[candidates] + 1)).clip(max=2),
        }

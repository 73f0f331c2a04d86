"""Finding listed words and phrases in a passage, all at once: a loop over its tokens is too slow."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import NamedTuple, TypeVar

import numpy as np

from booknlp_lite.book.text import Ints

UNLISTED = 0
Number = TypeVar("Number", int, Ints)


class Phrasebook(NamedTuple):
    """A trie. Its nodes are the unknown word, the `words`, and then the end of each of the `steps`."""

    words: dict[str, int]  # Numbered from 1, in order.
    steps: Ints  # From `_step`, rising, and last a number above any step.
    entries: Ints  # One for each node; UNLISTED where no phrase ends.

    @classmethod
    def of(cls, entries: Mapping[str, int]) -> "Phrasebook":
        """A phrase has a space between its words."""
        phrases = {tuple(phrase.split(" ")): entry for phrase, entry in entries.items()}
        words = {word: n for n, word in enumerate(sorted({w for phrase in phrases for w in phrase}), 1)}
        nodes: dict[tuple[str, ...], int] = {(): 0} | {(word,): n for word, n in words.items()}
        steps = []
        beginnings = {phrase[:n] for phrase in phrases for n in range(2, len(phrase) + 1)}
        for beginning in sorted(beginnings, key=lambda beginning: (len(beginning), beginning)):
            steps.append(_step(nodes[beginning[:-1]], words[beginning[-1]]))
            nodes[beginning] = len(nodes)
        listed = [phrases.get(node, UNLISTED) for node in nodes]
        return cls(words, np.array([*steps, np.iinfo(np.int64).max]), np.array(listed, np.int32))

    def find(self, words: Sequence[str]) -> tuple[Ints, Ints]:
        """Each word's entry, and the listed phrases as (3, n_phrases): start, end and entry."""
        numbers = np.append(np.fromiter(map(self.words.get, words, repeat(0)), np.int64, len(words)), 0)
        start, node, length, found = np.arange(len(words)), numbers[:-1], 1, [np.zeros((3, 0), int)]
        while len(start):
            wanted = _step(node, numbers[start + length])
            at = np.searchsorted(self.steps, wanted)
            goes_on = self.steps[at] == wanted
            start, node, length = start[goes_on], at[goes_on] + len(self.words) + 1, length + 1
            found.append(np.array([start, start + length, self.entries[node]]))
        phrases = np.concatenate(found, 1)
        return self.entries[numbers[:-1]], phrases[:, phrases[2] != UNLISTED]


def _step(node: Number, word: Number) -> Number:
    """One number for a node and the word that leads on from it."""
    return node * 2**32 + word

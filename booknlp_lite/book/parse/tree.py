"""A sentence's parse as a tree that can be rearranged, and stays a tree."""

from bisect import insort
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa


class Parse(NamedTuple):
    """One entry per token of a book. A root's head is its own `token_id`."""

    heads: list[int]
    labels: list[str]


@dataclass(slots=True, eq=False)
class Word:
    token_id: int
    lemma: str  # Lower case.
    upos: str
    xpos: str
    label: str
    head: "Word | None" = None
    children: list["Word"] = field(default_factory=list)  # In reading order.

    def __lt__(self, other: "Word") -> bool:
        return self.token_id < other.token_id

    def having(self, *labels: str) -> list["Word"]:
        return [child for child in self.children if child.label in labels]

    def attach(self, head: "Word | None", label: str | None = None) -> None:
        if self.head:
            self.head.children.remove(self)
        self.head, self.label = head, label or self.label
        if head:
            insort(head.children, self)

    def yield_to(self, dependent: "Word", label: str) -> None:
        """Let a descendant take this word's place and label, and hang from it as `label`."""
        dependent.attach(self.head, self.label)
        self.attach(dependent, label)

    def is_under(self, other: "Word") -> bool:
        word: Word | None = self
        while word and word is not other:
            word = word.head
        return word is other


def rearrange(tokens: pa.Table, *steps: Callable[[Word], None]) -> Parse:
    """Apply each step to every word of a sentence, then the next step."""
    parse = Parse([], [])
    for sentence in _sentences(tokens):
        for step in steps:
            for word in sentence:
                step(word)
        parse.heads.extend((word.head or word).token_id for word in sentence)
        parse.labels.extend(word.label for word in sentence)
    return parse


def _sentences(tokens: pa.Table) -> Iterator[list[Word]]:
    columns = [tokens[name].to_pylist() for name in ("lemma", "upos", "xpos", "relation", "head")]
    starts = np.flatnonzero(np.diff(tokens["sentence_id"].to_numpy(), prepend=-1, append=-1)).tolist()
    for start, end in pairwise(starts):
        lemmas, upos, xpos, labels, heads = (column[start:end] for column in columns)
        words = list(map(Word, range(start, end), map(str.lower, lemmas), upos, xpos, labels))
        for word, head in zip(words, heads, strict=True):
            # BookNLP points a word whose head was whitespace at a neighbour, which can close a loop.
            if start <= head < end and not words[head - start].is_under(word):
                word.attach(words[head - start])
        yield words

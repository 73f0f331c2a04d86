"""A whole book's parse, in nine bytes a token."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from booknlp_lite.book.text import Bools, Ints, is_among
from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.predictor import Tags


@dataclass(frozen=True, kw_only=True)
class Syntax:
    labels: Labels
    upos: Ints
    xpos: Ints
    head: Ints  # From the start of the book; a root's is its own.
    relation: Ints

    @staticmethod
    def of(tags: Tags, labels: Labels) -> "Syntax":
        return Syntax(labels=labels, upos=tags.upos, xpos=tags.xpos, head=tags.head, relation=tags.relation)

    def has_upos(self, *names: str) -> Bools:
        return is_among(self.labels.upos, names, self.upos)

    def has_xpos(self, *names: str) -> Bools:
        return is_among(self.labels.xpos, names, self.xpos)

    def has_relation(self, *names: str) -> Bools:
        return is_among(self.labels.relation, names, self.relation)

    def has_child(self, is_wanted: Bools) -> Bools:
        found = np.zeros(len(self.head), bool)
        found[self.head[is_wanted]] = True
        return found

    @cached_property
    def _depth(self) -> Ints:
        """Punctuation counts as deepest, so that it never heads a phrase."""
        depth, ancestor = (self.head != np.arange(len(self.head))).astype(np.int32), self.head
        for _ in range(7):
            depth, ancestor = depth + depth[ancestor], ancestor[ancestor]
        return depth + 500 * self.has_upos("PUNCT", "DET", "ADP", "CCONJ", "PART")

    def subtree_ends(self) -> Ints:
        """One past the last word that hangs on each token, however remotely. Punctuation does not count."""
        ends = np.where(self.has_upos("PUNCT"), 0, np.arange(len(self.head)) + 1)
        ancestor = self.head
        for _ in range(7):  # Doubling reaches 128 levels.
            np.maximum.at(ends, ancestor, ends.copy())
            ancestor = ancestor[ancestor]
        return ends

    def heads_of(self, start: Ints, end: Ints) -> Ints:
        """The token of each span that stands highest in the tree; the last, if several do."""
        n = len(self.head)
        rank = np.append(self._depth.astype(np.int64) * n + np.arange(n)[::-1], 0)
        highest = (
            np.minimum.reduceat(rank, np.column_stack([start, end]).ravel())[::2] if len(start) else start
        )
        return n - 1 - highest % max(n, 1)

"""Mentions made to agree with the parse.

The entity tagger has 170,000 tokens to learn where a noun phrase ends, and the parser twice that and an
easier signal. Where they differ, the parser is mostly right.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from booknlp_lite.book.english import word_set
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.parallel import InParallel
from booknlp_lite.stages.stage import Chunk, ChunkStage, Layer
from booknlp_lite.stages.state.syntax import Syntax

_BEFORE_A_NOUN = word_set("det det:predet amod compound nummod")
_AFTER_A_NOUN = word_set("nmod acl acl:relcl flat amod")
_GOES_ON = word_set("of with who whose whom that which")


@dataclass(frozen=True)
class FitMentions(ChunkStage):
    requires = frozenset({Layer.TAGS, Layer.MENTIONS})
    labels: Labels

    def run(self, chunks: Iterable[Chunk], in_parallel: InParallel) -> Iterator[Chunk]:
        for chunk in chunks:
            assert chunk.tags is not None and chunk.mentions is not None
            syntax, mentions = Syntax.of(chunk.tags, self.labels), chunk.mentions
            phrases = _Phrases(syntax, chunk.passage.forms)
            heads = syntax.heads_of(mentions[:, 0], mentions[:, 1]).tolist()
            fitted = [
                (start, phrases.end_of(start, end, head), kind)
                for (start, end, kind), head in zip(mentions.tolist(), heads, strict=True)
                if not phrases.is_fragment(start, end, head)
            ]
            yield replace(chunk, mentions=well_nested(np.array(fitted, int).reshape(-1, 3)))


class _Phrases:
    def __init__(self, syntax: Syntax, forms: list[str]) -> None:
        self._forms, self._head = forms, syntax.head.tolist()
        self._upos = [syntax.labels.upos[tag] for tag in syntax.upos.tolist()]
        self._relation = [syntax.labels.relation[tag] for tag in syntax.relation.tolist()]
        self._end = syntax.subtree_ends().tolist()

    def is_fragment(self, start: int, end: int, head: int) -> bool:
        """ "The only", cut off from its noun."""
        is_cut_off = self._relation[head] in _BEFORE_A_NOUN and self._head[head] >= end
        return is_cut_off and self._upos[head] not in ("NOUN", "PROPN", "PRON")

    def end_of(self, start: int, end: int, head: int) -> int:
        if end - start == 1 and self._upos[head] in ("PRON", "ADV"):
            return end
        later = [token for token in range(head + 1, self._end[head]) if self._head[token] == head]
        # A modifier that is begun is finished: "the people of" runs on to the end of "of the town".
        begun = [t for t in later if t < end or (self._relation[t] in _AFTER_A_NOUN and self._begins(t, end))]
        ends = [self._end[token] for token in begun if self._upos[token] != "PUNCT"]
        if ends or self._upos[end - 1] == "PUNCT":
            end = max([head + 1, *ends])
        if self._upos[head] == "NOUN" and end < self._end[head] and self._forms[end] in _GOES_ON:
            return next((self._end[t] for t in later if t >= end and self._relation[t] in _AFTER_A_NOUN), end)
        return end

    def _begins(self, token: int, end: int) -> bool:
        """Whether the last word before `end` hangs, by way of later words, on `token`."""
        word = end - 1
        while word != token and self._head[word] != word and (self._head[word] >= end):
            word = self._head[word]
        return word == token and self._upos[end - 1] != "PUNCT"


def well_nested(mentions: Ints) -> Ints:
    """In reading order, without any that repeats or crosses an earlier one."""
    kept: list[list[int]] = []
    around: list[list[int]] = []
    for mention in mentions[np.lexsort((-mentions[:, 1], mentions[:, 0]))].tolist():
        while around and around[-1][1] <= mention[0]:
            around.pop()
        if not around or (mention[1] <= around[-1][1] and mention[:2] != around[-1][:2]):
            kept.append(mention)
            around.append(mention)
    return np.array(kept, int).reshape(-1, 3)

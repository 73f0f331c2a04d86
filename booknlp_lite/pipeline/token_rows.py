"""The `tokens` table, batch by batch, and the few columns of it that the book stages need."""

import numpy as np
import pyarrow as pa

from booknlp_lite.book.document import Document
from booknlp_lite.book.english import common_words
from booknlp_lite.book.lexicon import look_up
from booknlp_lite.book.schema import TOKENS
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.lemmas import lemma_of
from booknlp_lite.nn.passage import form_of
from booknlp_lite.nn.senses import Senses, Tagged
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.stage import Chunk
from booknlp_lite.stages.state.syntax import Syntax


class TokenRows:
    def __init__(
        self, document: Document, segments: Segments, labels: Labels, senses: Senses | None = None
    ) -> None:
        n = len(segments.tokens)
        self.document, self.segments, self._labels, self._senses = document, segments, labels, senses
        upos, xpos, relation, self._supersense = np.zeros((4, n), np.uint8)
        self.syntax = Syntax(
            labels=labels, upos=upos, xpos=xpos, relation=relation, head=np.arange(n, dtype=np.int32)
        )
        self.event = np.zeros(n, np.float32)
        self._spellings = pa.array(segments.tokens.spellings, pa.string())
        self._lemmas: list[str] = []
        self._lemma_ids: dict[str, int] = {}
        self._lemma_id = np.zeros(n, np.int32)
        self._by_tags: dict[int, int] = {}
        self._n_flushed = self._n_added = 0

    def add(self, chunk: Chunk) -> None:
        if (tags := chunk.tags) is None:
            return
        here, syntax = slice(chunk.start_token, chunk.end_token), self.syntax
        syntax.upos[here], syntax.xpos[here], syntax.relation[here] = tags.upos, tags.xpos, tags.relation
        syntax.head[here] = tags.head + chunk.start_token
        self._supersense[here], self.event[here] = tags.supersense, tags.event
        spelling_id = self.segments.tokens.spelling_id[here]
        labels, known = self._labels, self._by_tags
        sizes = len(self._spellings), len(labels.upos), len(labels.xpos), len(labels.lemma)
        keys = np.ravel_multi_index((spelling_id, tags.upos, tags.xpos, tags.lemma[:, 0]), sizes).tolist()
        for i, key in enumerate(keys):
            if key not in known:
                known[key] = self._lemma(spelling_id[i], tags.upos[i], tags.xpos[i], tags.lemma[i])
        self._lemma_id[here] = list(map(known.__getitem__, keys))
        if self._senses and chunk.vectors is not None:
            self._supersense[here] = self._senses.tags(self.tagged(chunk), self._labels, chunk.vectors)
        self._n_added = chunk.end_token

    def tagged(self, chunk: Chunk) -> Tagged:
        """A chunk that has been added, with its lemmas."""
        tags = chunk.tags
        assert tags
        lemma_id = self._lemma_id[chunk.start_token : chunk.end_token].tolist()
        lemmas = list(map(self._lemmas.__getitem__, lemma_id))
        return Tagged(lemmas, tags.upos, tags.supersense, tags.head, chunk.passage.sentence_id)

    def _lemma(self, spelling_id: int, upos: int, xpos: int, scripts: Ints) -> int:
        form, labels = form_of(self.segments.tokens.spellings[spelling_id]), self._labels
        lemma = look_up(form.lower(), labels.upos[upos], labels.xpos[xpos]) or lemma_of(
            form, [labels.lemma[script] for script in scripts], common_words()
        )
        if lemma not in self._lemma_ids:
            self._lemma_ids[lemma] = len(self._lemmas)
            self._lemmas.append(lemma)
        return self._lemma_ids[lemma]

    def lemmas(self) -> pa.DictionaryArray:
        """One for each token of the book."""
        return pa.DictionaryArray.from_arrays(self._lemma_id, pa.array([*self._lemmas, ""], pa.string()))

    def flush(self) -> pa.Table:
        """The rows added since the last call."""
        here, tokens, labels = slice(self._n_flushed, self._n_added), self.segments.tokens, self._labels
        self._n_flushed = self._n_added
        sense = (self._supersense[here].astype(int) + 1) // 2
        page_chars, pages = np.array(self.document.page_starts, int).reshape(-1, 2).T
        page = np.searchsorted(page_chars, tokens.start_char[here], side="right")
        columns = {
            "token_id": np.arange(here.start, here.stop),
            "start_char": tokens.start_char[here],
            "end_char": tokens.end_char[here],
            "sentence_id": self.segments.sentence_id[here],
            "paragraph_id": tokens.paragraph_id[here],
            "chapter_id": tokens.chapter_id[here],
            "page": pa.array([None, *pages.tolist()], pa.int32()).take(page),
            "word": self._spellings.take(tokens.spelling_id[here]),
            "lemma": self.lemmas()[here],
            "upos": pa.array(labels.upos).take(self.syntax.upos[here]),
            "xpos": pa.array(labels.xpos).take(self.syntax.xpos[here]),
            "head": self.syntax.head[here],
            "relation": pa.array(labels.relation).take(self.syntax.relation[here]),
            "supersense": pa.array([None, *labels.supersense]).take(sense),
            "continues_supersense": (self._supersense[here] % 2 == 0)
            & (sense > 0)
            & (np.diff(sense, prepend=0) == 0),
        }
        return TOKENS.rows(self.document.book_id, columns)

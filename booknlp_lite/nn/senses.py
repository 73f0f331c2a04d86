"""Choosing supersenses with a lexicon: the tagger alone knows too few words, and next to no phrases.

Each word or phrase that may have one is scored for every supersense, and for having none. A small network
reads the vectors of its two ends, and its entry in the lexicon adds what it has meant elsewhere. It runs in
NumPy, so it is the same on every runtime. `training/senses.py` fits it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.decode import spans_of
from booknlp_lite.nn.phrasebook import UNLISTED, Phrasebook

PRIOR_STEPS = 8  # Priors are logits stored as int8, in eighths.
N_SHAPES = 12
_BEARERS = ("NOUN", "PROPN", "VERB", "AUX", "NUM")


class Tagged(NamedTuple):
    """What the tagger made of each token of a passage."""

    lemmas: Sequence[str]
    upos: Ints
    supersense: Ints
    head: Ints
    sentence_id: Ints


class Candidates(NamedTuple):
    """Single words, then phrases. A sense is 0 for none, or one more than its place among the labels."""

    start: Ints
    end: Ints
    entry: Ints
    tagged_sense: Ints  # What the tagger gave this very span.
    shape: Ints  # Under N_SHAPES: its length, and whether its first word governs its last, as in "give up".


def candidates_of(tagged: Tagged, labels: Labels, lexicon: Phrasebook) -> Candidates:
    """Every noun, verb and number, and every phrase that is listed or that the tagger took for one."""
    entries, listed = lexicon.find(" ".join(tagged.lemmas).lower().split(" "))
    is_bearer = np.array([upos in _BEARERS for upos in labels.upos])
    words = np.flatnonzero(is_bearer[tagged.upos] | (tagged.supersense > 0))
    first, last, label = spans_of(tagged.supersense).T
    tagged_end, tagged_sense = np.zeros((2, len(entries)), int)
    tagged_end[first], tagged_sense[first] = last, label + 1
    is_listed = np.zeros(len(entries), bool)
    is_listed[listed[0, tagged_end[listed[0]] == listed[1]]] = True
    unlisted = np.array([first, last, np.full_like(first, UNLISTED)])[
        :, (last - first > 1) & ~is_listed[first]
    ]
    phrases = np.concatenate([listed, unlisted], 1)
    phrases = phrases[:, tagged.sentence_id[phrases[0]] == tagged.sentence_id[phrases[1] - 1]]
    start, end, entry = np.concatenate([[words, words + 1, entries[words]], phrases], 1)
    shape = 2 * (np.minimum(end - start, N_SHAPES // 2) - 1) + (tagged.head[end - 1] == start)
    return Candidates(start, end, entry, tagged_sense[start] * (tagged_end[start] == end), shape)


def best_tags(candidates: Candidates, scores: Floats, n_tokens: int) -> Ints:
    """Phrases that are likelier than not, the surest first, and single words in what they leave.

    scores: (n_candidates, 1 + n_labels) logits, with "none" first
    """
    start, end = candidates.start, candidates.end
    n_words, tags = np.count_nonzero(end - start == 1), np.zeros(n_tokens, int)
    odds = np.exp(scores[n_words:] - scores[n_words:].max(1, keepdims=True))
    doubt, label = odds[:, 0] / odds.sum(1), scores[n_words:, 1:].argmax(1)
    for i in np.argsort(doubt, kind="stable")[: np.count_nonzero(doubt < 0.5)].tolist():
        if not (span := tags[start[n_words + i] : end[n_words + i]]).any():
            span[:] = 2 * label[i] + 2
            span[0] -= 1
    words, sense = start[:n_words], scores[:n_words].argmax(1)
    tags[words] = np.where((tags[words] == 0) & (sense > 0), 2 * sense - 1, tags[words])
    return tags


@dataclass(frozen=True, kw_only=True)
class Senses:
    lexicon: Phrasebook  # Of lemmas in lower case. An entry is a row of `priors`, which others may share.
    priors: Ints  # (n_rows, n_senses); the row UNLISTED is all 0.
    licence: str  # WordNet's, which must go with every copy of its words.
    from_last: Floats  # (vector width, n_hidden)
    from_first: Floats  # Likewise, for phrases only.
    from_tagged_sense: Floats  # (n_senses, n_hidden)
    from_shape: Floats  # (N_SHAPES, n_hidden)
    output: Floats  # (n_hidden, n_senses)
    output_bias: Floats

    def tags(self, tagged: Tagged, labels: Labels, vectors: Floats) -> Ints:
        """One for each token, coded as the tagger's are."""
        found = candidates_of(tagged, labels, self.lexicon)
        hidden = vectors[found.end - 1] @ self.from_last
        hidden += self.from_tagged_sense[found.tagged_sense] + self.from_shape[found.shape]
        is_phrase = found.end - found.start > 1
        hidden[is_phrase] += vectors[found.start[is_phrase]] @ self.from_first
        scores = np.maximum(hidden, 0) @ self.output + self.output_bias
        scores += self.priors[found.entry] * np.float32(1 / PRIOR_STEPS)
        return best_tags(found, scores, len(vectors))

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name).astype(np.float16) for name in _WEIGHTS}
        words, steps, entries = self.lexicon
        text = np.frombuffer("\n".join(words).encode(), np.uint8)
        arrays |= {"words": text, "steps": steps, "entries": entries, "priors": self.priors}
        np.savez_compressed(path, licence=self.licence, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Senses":
        with np.load(path, allow_pickle=False) as stored:
            words = stored["words"].tobytes().decode().split("\n")
            lexicon = Phrasebook(dict(zip(words, count(1))), stored["steps"], stored["entries"])
            weights = {name: stored[name].astype(np.float32) for name in _WEIGHTS}
            return cls(lexicon=lexicon, priors=stored["priors"], licence=str(stored["licence"]), **weights)


_WEIGHTS = [field.name for field in fields(Senses) if field.name not in ("lexicon", "priors", "licence")]

"""Things that a reader never doubts, put right where the tagger slips.

A title and the names after it are one person, and so is whoever a speech tag says spoke, even a teapot.
A name that speaks is a person's all through the book, even "May" or "Florence". LitBank's openings have
too few of these to teach them, and the cast hangs on them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from booknlp_lite.book.english import PRONOUNS, SPEECH_VERBS, TITLES, bare, word_set
from booknlp_lite.book.headings import DIVISIONS
from booknlp_lite.book.text import Bools, Ints, covering, runs
from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.nodes import PERSON, head_of
from booknlp_lite.nn.parallel import InParallel
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.stage import Chunk, ChunkStage, Layer
from booknlp_lite.stages.tagging.phrases import well_nested

# Not those that name streets, ships and churches as often: "King Street", "St. Ives".
_OF_PEOPLE = word_set(
    """mr mrs miss ms dr sir lady lord madame mme mademoiselle mlle monsieur aunt uncle captain colonel
    professor signor herr"""
)
_NO_NAMES = {*PRONOUNS, *TITLES}
_LONGEST_SUBJECT = 5  # Tokens.


@dataclass(frozen=True)
class MendMentions(ChunkStage):
    requires = frozenset({Layer.TAGS, Layer.MENTIONS})
    labels: Labels

    def run(self, chunks: Iterable[Chunk], in_parallel: InParallel) -> Iterator[Chunk]:
        is_speaker = None
        for chunk in chunks:
            assert chunk.mentions is not None
            is_speaker = _speakers_names(chunk.book) if is_speaker is None else is_speaker
            mentions = self._with_speakers(chunk, is_speaker[chunk.start_token : chunk.end_token])
            for start, end in self._titled_names(chunk):
                mentions = _with_name(mentions, start, end)
            for start, end in self._tag_subjects(chunk):
                if not ((mentions[:, 0] < end) & (mentions[:, 1] >= end)).any():
                    mentions = np.vstack([mentions, (start, end, PERSON)])
            yield replace(chunk, mentions=well_nested(_as_laid_out(chunk, mentions)))

    def _with_speakers(self, chunk: Chunk, is_speaker: Bools) -> Ints:
        assert chunk.mentions is not None and chunk.tags is not None
        mentions = chunk.mentions.copy()
        is_alone = np.zeros(len(is_speaker), bool)
        for start, end in runs(chunk.tags.upos == self.labels.upos.index("PROPN")):
            is_alone[start] = end - start == 1
        wanted = is_speaker & is_alone
        mentions[(mentions[:, 1] - mentions[:, 0] == 1) & wanted[mentions[:, 0]], 2] = PERSON
        for start, end, _ in mentions[mentions[:, 2] == PERSON].tolist():
            if end - start <= 3:
                wanted[start + head_of(chunk.passage.forms[start:end])] = False
        missed = np.flatnonzero(wanted)
        return np.vstack([mentions, np.column_stack([missed, missed + 1, np.full(len(missed), PERSON)])])

    def _titled_names(self, chunk: Chunk) -> Iterator[tuple[int, int]]:
        assert chunk.tags is not None
        forms, sentence = chunk.passage.forms, chunk.passage.sentence_id
        is_name = chunk.tags.upos == self.labels.upos.index("PROPN")
        for start, end in runs(is_name):
            first = next((t for t in range(max(start - 1, 0), end - 1) if bare(forms[t]) in _OF_PEOPLE), None)
            titles = [t for t in range(start + 1, end) if bare(forms[t]) in _OF_PEOPLE]
            if any(bare(forms[t - 1]) not in TITLES for t in titles if first is not None and t > first):
                continue  # Two people, with the dash between them lost.
            if first is not None and forms[first][0].isupper() and sentence[first] == sentence[end - 1]:
                yield first, end

    def _tag_subjects(self, chunk: Chunk) -> Iterator[tuple[int, int]]:
        assert chunk.tags is not None
        forms, upos = chunk.passage.forms, self.labels.upos
        for end in chunk.passage.quotes[:, 1].tolist():
            words = forms[end : end + _LONGEST_SUBJECT + 1]
            kinds = [upos[tag] for tag in chunk.tags.upos[end : end + len(words)]]
            first = int(bool(words) and words[0] in SPEECH_VERBS)
            stop = first + (words[first : first + 1] == ["the"])
            while stop < len(words) and kinds[stop] in ("ADJ", "NOUN", "PROPN"):
                stop += 1
            is_tag = first or (stop < len(words) and words[stop] in SPEECH_VERBS)
            is_phrase = stop > first and kinds[stop - 1] in ("NOUN", "PROPN")
            if is_tag and is_phrase and (words[first] == "the" or words[first][0].isupper()):
                yield end + first, end + stop


def _as_laid_out(chunk: Chunk, mentions: Ints) -> Ints:
    """The label of a speech in a play is one person, and the "CHAP." of a heading is no one."""
    book, offset = chunk.book, chunk.start_token
    cues = book.cues[slice(*np.searchsorted(book.cues[:, 2], [offset, chunk.end_token]))]
    labels = np.unique(cues[cues[:, 3] <= chunk.end_token, 2:], axis=0) - offset
    is_free = (covering(labels, mentions[:, 0]) < 0) & (covering(labels, mentions[:, 1] - 1) < 0)
    in_heading = covering(book.headings, mentions[:, 0] + offset) >= 0
    for row in np.flatnonzero(in_heading).tolist():
        is_free[row] &= bare(chunk.passage.forms[mentions[row, 0]]) not in ("chap", *DIVISIONS)
    return np.vstack([mentions[is_free], np.column_stack([labels, np.full(len(labels), PERSON)])])


def _speakers_names(book: Segments) -> Bools:
    """Tokens that are spelled like the name in two or more tags such as "said May,"."""
    tokens = book.tokens
    after = book.quotes[book.quotes[:, 1] < len(tokens) - 2, 1]
    is_verb = tokens.among(SPEECH_VERBS)
    is_name = tokens.where(lambda word: word.istitle() and bare(word) not in _NO_NAMES)
    inverted = after[is_verb[after] & is_name[after + 1] & ~is_name[after + 2]] + 1
    plain = after[is_name[after] & is_verb[after + 1]]
    n_tags = np.bincount(tokens.spelling_id[np.append(inverted, plain)], minlength=len(tokens.spellings))
    return (n_tags >= 2)[tokens.spelling_id]


def _with_name(mentions: Ints, start: int, end: int) -> Ints:
    first, stop = mentions[:, 0], mentions[:, 1]
    is_part = (first >= start) & (stop <= end) & (stop - first < end - start)
    # "Poor Mrs. Vane" is a mention of her already.
    has_it = (first <= start) & (stop == end) & ~is_part
    overlaps = ~is_part & (first < end) & (stop > start)
    if not is_part.any() and overlaps.any() and (has_it.any() or ((first == start) & (stop > end)).any()):
        return mentions
    widened = mentions.copy()
    widened[overlaps, 0] = np.minimum(first[overlaps], start)
    widened[overlaps, 1] = np.maximum(stop[overlaps], end)
    kept = widened[~is_part]
    if not (kept[:, 1] == end).any():
        kept = np.vstack([kept, (start, end, PERSON)])
    return kept

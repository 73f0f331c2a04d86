"""Cutting a book into the passages that the network reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.english import SINGLE_MARKS
from booknlp_lite.book.text import Bools, Ints, Tokens, covering, run_ids
from booknlp_lite.nn.passage import Passage, case_of, flags_of, form_of
from booknlp_lite.stages.segment.chapters import heading_ranges
from booknlp_lite.stages.segment.sentences import limit_sentences, sentence_starts
from booknlp_lite.stages.segment.speech import find_speech
from booknlp_lite.stages.segment.tales import find_tales
from booknlp_lite.stages.segment.tokens import given_tokens, tokenize
from booknlp_lite.stages.segment.unmarked import BRACKETS

_OTHER_OPENERS = SINGLE_MARKS | {"—", *BRACKETS}
_OTHER_CLOSERS = SINGLE_MARKS | {*BRACKETS.values()}


@dataclass(frozen=True, kw_only=True)
class Segments:
    """All that the rules find in a book."""

    tokens: Tokens
    quotes: Ints  # (n_quotes, 2) token ranges of everything in quotation marks, spoken or not.
    starts_sentence: Bools
    # (n_chapters, 2) token ranges: each chapter's number and title. Empty where it has neither.
    headings: Ints = field(default_factory=lambda: np.zeros((0, 2), np.int32))
    # (n_speeches, 4) for a play or for speech without marks: a quote's token range, then its speaker's.
    cues: Ints = field(default_factory=lambda: np.zeros((0, 4), np.int32))
    # (n, 2) token ranges: the paragraphs of long tales. They are not among `quotes`; the speech in them is.
    told: Ints = field(default_factory=lambda: np.zeros((0, 2), np.int32))

    @cached_property
    def sentence_id(self) -> Ints:
        return run_ids(self.starts_sentence)

    @cached_property
    def _forms(self) -> list[str]:
        return [form_of(word) for word in self.tokens.spellings]

    @cached_property
    def _cases(self) -> Ints:
        return np.array([case_of(word) for word in self.tokens.spellings], np.uint8)

    def quotes_within(self, start: int, end: int) -> slice:
        """The rows of `quotes` that overlap a token range."""
        first = int(np.searchsorted(self.quotes[:, 1], start, side="right"))
        return slice(first, int(np.searchsorted(self.quotes[:, 0], end)))

    def passage(self, start: int, end: int) -> Passage:
        spelling_id = self.tokens.spelling_id[start:end]
        forms = [self._forms[i] for i in spelling_id.tolist()]
        quotes = np.clip(self.quotes[self.quotes_within(start, end)] - start, 0, end - start)
        for first, stop in quotes.tolist():  # The network sees every convention as double marks.
            if forms[first] in _OTHER_OPENERS:
                forms[first] = '"'
            if forms[stop - 1] in _OTHER_CLOSERS:
                forms[stop - 1] = '"'
        for first in self.told[slice(*np.searchsorted(self.told[:, 0], [start, end])), 0].tolist():
            forms[first - start] = "."  # The mark that reopens a tale would pass for the start of a speech.
        flags = flags_of(
            self._cases[spelling_id],
            self.starts_sentence[start:end],
            self.tokens.starts_paragraph[start:end],
            covering(quotes, np.arange(end - start)) >= 0,
        )
        return Passage(forms, flags, quotes)

    def cuts(self, n_tokens: int, start: int = 0) -> Iterator[tuple[int, int]]:
        """Token ranges of about `n_tokens` that end on a paragraph if one is near, else on a sentence."""
        while start < len(self.tokens):
            end = len(self.tokens)
            if end - start > n_tokens * 1.6:  # A short remainder joins the last range.
                near = slice(start + n_tokens * 3 // 4, start + n_tokens + 1)
                ends = self.tokens.starts_paragraph[near] * 2 + self.starts_sentence[near]
                end = start + n_tokens - int(ends[::-1].argmax())
            yield start, end
            start = end


def segment(document: Document) -> Segments:
    tokens = tokenize(document)
    headings = heading_ranges(document, tokens)
    quotes, cues = find_speech(document.text, tokens, headings)
    quotes, told = find_tales(tokens, quotes)
    starts = sentence_starts(tokens, quotes)
    return Segments(
        tokens=tokens, quotes=quotes, starts_sentence=starts, headings=headings, cues=cues, told=told
    )


def given_segments(document: Document, spans: Ints, starts_sentence: Bools) -> Segments:
    """Start from an annotated corpus's own tokens and sentences. `spans` is (n_tokens, 2), in code points."""
    tokens = given_tokens(document, spans)
    headings = heading_ranges(document, tokens)
    quotes, cues = find_speech(document.text, tokens, headings)
    starts = limit_sentences(tokens, starts_sentence)
    return Segments(tokens=tokens, quotes=quotes, starts_sentence=starts, headings=headings, cues=cues)

"""The `sections` table, and what the stages know of a book as a whole."""

from typing import Any

import numpy as np
import pyarrow as pa

from booknlp_lite.book.text import covering, starts_run
from booknlp_lite.stages.cast.sections import is_byline, is_signature, parts_of
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs

_MOST_WORDS_TO_AN_I = 400  # First-person narration has one in 20 to 50.
_THIRD, _FIRST = 0.08, 0.85  # Shares of a book that are told in the first person; between them it is mixed.
_WORDS_TO_A_LETTER = 4000
_N_MAIN = 10


class Outline:
    def __init__(self, text: str, book: Analysis) -> None:
        self._text, self._book = text, book
        discourse = book.discourse
        self._bylines = is_byline(discourse)
        section = parts_of(discourse, self._bylines)
        self._first = np.flatnonzero(starts_run(section))
        self._end = np.append(self._first, len(section))[1:]
        self._n_words = np.bincount(section, discourse.is_narrated_word)
        own = np.flatnonzero(discourse.is_pronoun("i") & (book.anchor >= 0) & (discourse.told_row < 0))
        at, n = section[discourse.graph.start_token[own]], len(self._first)
        narrator = Beliefs.summed(n, at, book.anchor[own], np.ones(len(own))).best
        is_told = np.bincount(at, minlength=n) * _MOST_WORDS_TO_AN_I >= self._n_words
        self._narrator = np.where(is_told, narrator, -1)

    def sections(self) -> dict[str, Any]:
        tokens, first, end = self._book.discourse.tokens, self._first, self._end
        # A chapter's title is its heading, and a letter's is the paragraph that names its writer.
        headings = self._book.discourse.segments.headings
        headings = headings[headings[:, 0] < headings[:, 1]]
        heading_end = np.append(headings[:, 1], 0)[covering(headings, first)]
        has_byline = np.isin(tokens.paragraph_id[first], self._book.discourse.paragraph[self._bylines])
        paragraph_end = np.searchsorted(tokens.paragraph_id, tokens.paragraph_id[first], "right")
        title_end = np.maximum(heading_end, paragraph_end * has_byline).clip(max=end)
        return {
            "section_id": np.arange(len(first)),
            "chapter_id": tokens.chapter_id[first],
            "title": [
                " ".join(self._text[tokens.start_char[a] : tokens.end_char[b - 1]].split()) if b > a else None
                for a, b in zip(first.tolist(), title_end.tolist(), strict=True)
            ],
            "start_char": tokens.start_char[first],
            "end_char": tokens.end_char[end - 1],
            "start_token": first,
            "end_token": end,
            "narrator_id": pa.array(self._narrator, mask=self._narrator < 0),
            "story_id": self._book.story[tokens.chapter_id[first]],
        }

    def point_of_view(self) -> str:
        discourse, n_words = self._book.discourse, self._book.discourse.tokens.words_before[-1]
        share = self._n_words[self._narrator >= 0].sum() / max(1, self._n_words.sum())
        if share < _FIRST:
            return "third" if share < _THIRD else "mixed"
        greets = discourse.tokens.among({"dear", "dearest"})
        opens_a_letter = discourse.tokens.starts_paragraph & (greets | np.append(greets[1:], False))
        opens_a_letter &= covering(discourse.segments.quotes, np.arange(len(greets))) < 0
        tales = discourse.tokens.paragraph_id[discourse.tokens.among({"story", "tale", "narrative"})]
        heads_one = self._bylines & ~np.isin(discourse.paragraph, tales)
        n_letters = max(opens_a_letter.sum(), is_signature(discourse).sum(), heads_one.sum())
        return "letters" if n_letters >= max(3, n_words / _WORDS_TO_A_LETTER) else "first"

    def cast_doubt(self) -> float:
        """The chance that at least two of the main characters are wrong, if each errs on their own."""
        none, one = 1.0, 0.0
        for character in [c for c in self._book.cast if not c.is_alluded][:_N_MAIN]:
            is_right = 1 - character.doubt
            none, one = none * is_right, one * is_right + none * (1 - is_right)
        return max(0.0, 1 - none - one)

"""A book in stretches, each with one narrator at most, and the best path of narrators through them."""

import numpy as np

from booknlp_lite.book.text import Bools, Floats, Ints, run_ids, starts_run
from booknlp_lite.stages.cast.sections import is_byline, is_signature, parts_of
from booknlp_lite.stages.state.analysis import Analysis

_STRETCH_TOKENS = 2000
# In log-odds, for a change within a chapter, at its start, and beside a byline or a signature.
_SWITCH_COSTS = np.array([10.0, 6.0, 1.0])
_ACROSS_STORIES = 0.3  # What is left of a cost, or of evidence, from one story to the next.
SCOPES = {
    "here": 0.0,
    "around": 0.6,
    "book": 0.97,
}  # The share of a stretch's evidence that reaches the next.


class Stretches:
    """Arrays have one entry for each stretch, unless they say otherwise."""

    def __init__(self, book: Analysis) -> None:
        discourse, tokens = book.discourse, book.discourse.tokens
        self.bylines, self.signatures = is_byline(discourse), is_signature(discourse)  # For each node.
        part, token = parts_of(discourse, self.bylines), np.arange(len(tokens))
        # A long part is cut evenly, between paragraphs, since a narrator may change within it.
        first, size = np.flatnonzero(starts_run(part))[part], np.bincount(part)[part]
        paragraph_start = np.maximum.accumulate(token * tokens.starts_paragraph)
        piece = (paragraph_start - first).clip(min=0) * (size // _STRETCH_TOKENS + 1) // size
        self.of_token = run_ids(starts := starts_run(part) | starts_run(piece))
        self.of_node = self.of_token[discourse.graph.start_token]
        self.part, self.story = part[starts], book.story[tokens.chapter_id[starts]]
        self.n_words = np.bincount(self.of_token, discourse.is_narrated_word).astype(float)

    def __len__(self) -> int:
        return len(self.part)

    def count(self, of_nodes: Bools | Floats) -> Floats:
        return np.bincount(self.of_node, of_nodes, len(self)).astype(float)

    def spread(self, counts: Floats, kept: float) -> Floats:
        """Each stretch's counts, plus those of the others, of which each step away keeps a share."""
        before, after = counts.copy(), counts.copy()
        goes_on = (kept * np.where(starts_run(self.story), _ACROSS_STORIES, 1)).tolist()
        for i in range(1, len(self) * (kept > 0)):
            before[i] += goes_on[i] * before[i - 1]
            after[-1 - i] += goes_on[-i] * after[-i]
        return before + after - counts

    def best_path(self, scores: Floats) -> Ints:
        """The best column for each stretch, at a cost for each change."""
        is_headed, is_signed = (
            np.bincount(self.part, self.count(found))[self.part] > 0
            for found in (self.bylines, self.signatures)
        )
        is_marked = is_headed | np.append(False, is_headed | is_signed)[:-1]
        cost = _SWITCH_COSTS[starts_run(self.part) * (1 + is_marked)] * np.where(
            starts_run(self.story), _ACROSS_STORIES, 1
        )
        scores = scores.copy()
        for i in range(1, len(self)):
            scores[i] += np.maximum(scores[i - 1], scores[i - 1].max() - cost[i])
        path = np.full(len(self), scores[-1].argmax())
        for i in range(len(self) - 2, -1, -1):
            stays = scores[i, path[i + 1]] >= scores[i].max() - cost[i + 1]
            path[i] = path[i + 1] if stays else scores[i].argmax()
        return path

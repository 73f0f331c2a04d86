"""What a reader has said of who narrates."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.cast import CastRow, Character
from booknlp_lite.book.text import Bools, Ints
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.pins import pinned

_A_GOOD_PART = 0.08  # Of the narrating pronouns, or of a book's chapters by length, to be called a narrator.
_TOLD_OF = 0.1  # Uses of a name as a subject, to each "I". A narrator's own name is far rarer.


class Mark(NamedTuple):
    """One `narrator` cell."""

    row: int
    line: CastRow
    chapters: Bools  # For each chapter of the book.
    is_of_tales: bool  # Whether it is about tales in quotation marks, and not the narration round them.


def own_pronouns(discourse: Discourse) -> Ints:
    """The "I"s of the narration, without that of "CHAPTER I"."""
    return np.flatnonzero(discourse.is_pronoun("i") & discourse.is_in_frame & (discourse.paragraph_words > 2))


def narrator_marks(book: Analysis) -> Iterator[Mark]:
    """One of whom the narration tells, in or beside chapters that hold a tale, can only be its teller."""
    discourse, n = book.discourse, len(book.story)
    chapter = discourse.tokens.chapter_id[discourse.graph.start_token]
    has_tale = np.bincount(discourse.tokens.chapter_id[discourse.segments.told[:, 0]], minlength=n) > 0
    acts = discourse.is_subject & discourse.is_in_frame & ~discourse.is_pronoun()
    for row, given in enumerate(book.given_cast.rows if book.given_cast else ()):
        for line in (line for line in given.lines if line.is_narrator is not None):
            here = np.array([line.holds_in(i) for i in range(n)])
            near = np.convolve(here, np.ones(3))[1:-1] > 0
            n_acts = near[chapter[acts & (book.anchor == row)]].sum()
            is_told_of = n_acts >= _TOLD_OF * here[chapter[own_pronouns(discourse)]].sum()
            yield Mark(row, line, here, bool(line.is_narrator and has_tale[here].any() and is_told_of))


class HoldNarrators(BookStage):
    """It runs after each stage that may change who "I" is. Where several claim a chapter, one found stays."""

    requires = frozenset({Layer.CAST})

    def run(self, book: Analysis) -> Analysis:
        marks = list(narrator_marks(book)) if book.given_cast else []
        if not marks and not len(book.pins.narrators):
            return book
        own, nameless = own_pronouns(book.discourse), len(book.cast)
        chapter = book.discourse.tokens.chapter_id[book.discourse.graph.start_token[own]]
        found = book.anchor[own]
        told_by = _as_marked(found, chapter, marks, _standing(book, marks), nameless)
        for node, who in book.pins.narrators.tolist():
            if (first := np.searchsorted(own, node)) < len(own):
                told_by[first : np.searchsorted(chapter, chapter[first], "right")] = who
        changed = told_by != found
        anchor, pins = book.anchor.copy(), np.column_stack([own, told_by])[changed]
        anchor[own] = told_by
        cast = [*book.cast, Character(is_named=False, is_narrator=True)]
        book = replace(book, cast=cast, anchor=anchor, who=pinned(book.who, pins)).pinned()
        return _with_narrators_known(
            book, marks, {nameless, *found.tolist(), *told_by.tolist()} - {-1}, told_by
        )


def _standing(book: Analysis, marks: list[Mark]) -> dict[int, Ints]:
    """For each who is marked and each chapter: above 0 if they are spoken to there, and not told of."""
    discourse = book.discourse
    chapter = discourse.tokens.chapter_id[discourse.graph.start_token]
    is_told_of = discourse.is_in_frame & discourse.is_subject
    sign = np.select([discourse.is_pronoun(), discourse.is_vocative, is_told_of], [0, 1, -3])
    return {m.row: np.bincount(chapter, sign * (book.anchor == m.row), len(book.story)) for m in marks}


def _as_marked(
    found: Ints, chapter: Ints, marks: list[Mark], standing: dict[int, Ints], nameless: int
) -> Ints:
    told_by = found.copy()
    claims = [m for m in marks if m.line.is_narrator and not m.is_of_tales]
    everywhere = [m.row for m in claims if m.line.chapters is None]
    silent = set(everywhere) - set(found.tolist())
    for i in np.unique(chapter).tolist():
        own = told_by[slice(*np.searchsorted(chapter, [i, i + 1]))]
        here = [m for m in marks if m.chapters[i]]
        claimants = [m.row for m in claims if m.chapters[i] and m.line.chapters is not None]
        barred = [m.row for m in here if m.is_of_tales or not m.line.is_narrator]
        if claimants:
            own[~np.isin(own, claimants)] = max(claimants, key=lambda row: (own == row).sum())
            continue
        free = sorted((row for row in everywhere if row not in barred), key=lambda row: -standing[row][i])
        own[np.isin(own, barred)] = free[0] if free else nameless
        # One who tells most of a book can seem to tell all of it, and leave another with nothing.
        if free and free[0] in silent and standing[free[0]][i] > 0:
            own[np.isin(own, [row for row in free if standing[row][i] <= 0])] = free[0]
    return told_by


def _with_narrators_known(book: Analysis, marks: list[Mark], concerned: set[int], told_by: Ints) -> Analysis:
    """A nameless narrator who is left with nothing to tell is no one."""
    lengths, n_told = np.bincount(book.discourse.tokens.chapter_id), book.count(told_by)
    marked = {
        m.row
        for m in marks
        if m.line.is_narrator
        and (
            m.line.chapters is None
            or (m.is_of_tales and lengths @ m.chapters >= _A_GOOD_PART * lengths.sum())
        )
    }
    cast = list(book.cast)
    for i in concerned | marked:
        tells_much = n_told[i] >= max(1, _A_GOOD_PART * (told_by >= 0).sum())
        is_nameless = cast[i].is_narrator and not (cast[i].is_named or cast[i].name)
        cast[i] = replace(cast[i], is_narrator=bool(i in marked or tells_much or is_nameless))
    is_kept = (book.count(book.anchor) > 0) | ~np.isin(np.arange(len(cast)), list(concerned))
    is_kept |= book.of_cast("is_given")[:-1] > 0
    new_id = np.where(is_kept, np.cumsum(is_kept) - 1, -1)
    return book.renumbered(new_id, [c for c, stays in zip(cast, is_kept, strict=True) if stays])

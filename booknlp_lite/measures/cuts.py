"""A book cut into its chapters, or into stretches of equal length."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from booknlp_lite.errors import BadInput
from booknlp_lite.measures.book_tables import BookTables

Cut = str | int  # "chapter", or a number of stretches.
_MOST_STRETCHES = 1000


class Part(NamedTuple):
    number: int  # A `chapter_id`, or a stretch's place, from 0.
    start_token: int
    end_token: int
    tables: BookTables  # With only the mentions and quotes that begin in it.


def checked_cut(cut: Cut) -> Cut:
    if str(cut).lower() in ("chapter", "chapters"):
        return "chapter"
    if not (str(cut).isdecimal() and 1 <= int(cut) <= _MOST_STRETCHES):
        raise BadInput(
            f"Cannot cut by {cut!r}. Give `chapter`, or a number of stretches from 1 to {_MOST_STRETCHES:,}."
        )
    return int(cut)


def unit_of(cut: Cut) -> str:
    return "chapter" if checked_cut(cut) == "chapter" else "stretch"


def parts_of(book: BookTables, cut: Cut) -> Iterator[Part]:
    """A stretch begins with a paragraph, so that no speech is parted from its tag. It may be empty."""
    n_tokens, cut = len(book.tokens), checked_cut(cut)
    if isinstance(cut, str):
        numbers, starts = np.unique(book.tokens["chapter_id"], return_index=True)
    else:
        paragraphs = np.append(np.unique(book.tokens["paragraph_id"], return_index=True)[1], n_tokens)
        numbers = np.arange(cut)
        starts = paragraphs[paragraphs.searchsorted(numbers * n_tokens / cut)]
    for number, start, end in zip(numbers, starts, np.append(starts, n_tokens)[1:], strict=True):
        mentions, quotes = (_between(rows, start, end) for rows in (book.mentions, book.quotes))
        yield Part(int(number), int(start), int(end), replace(book, mentions=mentions, quotes=quotes))


def _between(rows: pd.DataFrame, start: int, end: int) -> pd.DataFrame:
    return rows.iloc[slice(*rows["start_token"].searchsorted([start, end]))]

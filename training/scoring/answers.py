"""What a book's tables say at a place in its text, and which of our characters is which labelled one."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from booknlp_lite.book.document import Document
from booknlp_lite.book.text import Ints

NOBODY = -1


class Answers:
    def __init__(self, document: Document, tables: Mapping[str, pa.Table]) -> None:
        self.document, self.tables = document, tables
        self.characters = tables["characters"].to_pandas().set_index("character_id")
        self.mentions, self.quotes = tables["mentions"].to_pandas(), tables["quotes"].to_pandas()

    def about(self, key: str) -> str | None:
        """What the pipeline says of the book as a whole, for its row of `books`."""
        value = (self.tables["characters"].schema.metadata or {}).get(key.encode())
        return None if value is None else value.decode()

    def meant_at(self, positions: ArrayLike) -> pd.DataFrame:
        """`ours` and `confidence`, of the shortest mention over each code point."""
        rows = self.mentions[["character_id", "confidence"]].reindex(self._mention_at[_ints(positions)])
        return pd.DataFrame({"ours": _ids(rows.character_id), "confidence": rows.confidence.to_numpy()})

    def said_at(self, positions: ArrayLike) -> pd.DataFrame:
        """The speaker as `ours`, with `confidence` and the first `addressee`."""
        quotes = self.quotes.assign(first=[next(iter(ids), NOBODY) for ids in self.quotes.addressee_ids])
        rows = quotes.reindex(self._quote_at[_ints(positions)])
        ours, addressee = _ids(rows.speaker_id), _ids(rows["first"])
        return pd.DataFrame({"ours": ours, "confidence": rows.confidence.to_numpy(), "addressee": addressee})

    @cached_property
    def _mention_at(self) -> Ints:
        return _shortest_over(self.mentions, len(self.document.text))

    @cached_property
    def _quote_at(self) -> Ints:
        return _shortest_over(self.quotes, len(self.document.text))


def pair_characters(meetings: pd.DataFrame) -> dict[int, str]:
    """The labelled name of each of our characters, one to one, so that a split or a merge costs.

    `meetings` has `ours`, `gold` and, unless all count alike, `weight`. The most weight agrees.
    """
    met = meetings[(meetings.ours != NOBODY) & meetings.gold.notna()]
    weights = met.assign(weight=met.get("weight", 1)).groupby(["ours", "gold"]).weight.sum()
    grid = weights.unstack(fill_value=0)
    pairs = zip(*linear_sum_assignment(grid.to_numpy(float), maximize=True), strict=True)
    return {int(grid.index[row]): grid.columns[column] for row, column in pairs if grid.iat[row, column]}


def percent(is_so: ArrayLike) -> float:
    """NaN of nothing."""
    return 100 * float(pd.Series(is_so, dtype=float).mean())


def calibration_error(verdicts: pd.DataFrame) -> float:
    """Of `confidence` against `right`, over ten bins of equal width. Rows with no confidence do not count."""
    rows = verdicts.dropna(subset="confidence")
    gaps = (rows.right - rows.confidence).groupby((rows.confidence * 10).astype(int).clip(upper=9)).sum()
    return float(gaps.abs().sum() / len(rows)) if len(rows) else np.nan


def _shortest_over(spans: pd.DataFrame, n_chars: int) -> Ints:
    row_at = np.full(n_chars + 1, -1, np.int32)
    starts, ends = spans.start_char.to_numpy(), spans.end_char.to_numpy()
    for row in np.argsort(starts - ends, kind="stable"):
        row_at[starts[row] : ends[row]] = row
    return row_at


def _ints(positions: ArrayLike) -> Ints:
    return np.asarray(positions, int)


def _ids(column: pd.Series) -> Ints:
    return column.fillna(NOBODY).to_numpy(int)

"""Event density, after Sims, Park and Bamman (2019), and its course through a work."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from booknlp_lite.errors import BadInput
from booknlp_lite.measures.methods import Recipe
from booknlp_lite.measures.result import Result
from booknlp_lite.measures.selection import ScopeOptions, Selection

_MAX_BINS = 100
_OVER_TIME = {
    "event_ratio": "SELECT book_id, token_id FROM events",
    "person_ratio": "SELECT book_id, start_token AS token_id FROM mentions WHERE type = 'PER'",
}
_ROMAN = {"i": 1, "v": 5, "x": 10}
_RECIPE = Recipe(
    shown=["event_ratio"],
    method="Following Sims, Park and Bamman 2019, we counted realis events, which the text presents as "
    "really happening. For each work we took events per token, and tokens per event, with punctuation and "
    "dialogue included. A group’s value is the unweighted mean over its works.",
    caption="Means over works of realis events per token, punctuation included.",
)


def measure_events(out: str | Path, *, n_bins: int = 0, **scope: Unpack[ScopeOptions]) -> Result:
    """The means over works of `event_ratio` (events per token) and `event_distance` (tokens per event).

    With `n_bins`, `details["timeline"]` has `event_ratio` and `person_ratio` (mentions of people per
    token) in that many equal stretches of narrative time. `scope` takes the fields of `Scope`.
    """
    if not 0 <= n_bins <= _MAX_BINS:
        raise BadInput(f"Narrative time can have up to {_MAX_BINS} bins, not {n_bins}.")
    selection = Selection(out, tables=("events", "mentions") if n_bins else (), **scope)
    counts = selection.books[["n_tokens", "n_events"]].astype(int)
    per_work = _density(selection.by_work(counts))
    if n_eventless := int(per_work["event_distance"].isna().sum()):
        selection.notes.append(f"Works with no event, and so no `event_distance`: {n_eventless:,}.")
    return selection.result(
        "events",
        selection.averaged(per_work),
        counts.join(_density(counts)),
        recipe=_RECIPE,
        why_empty="no event was found",
        settings={"n_bins": n_bins},
        details={"timeline": _timeline(selection, n_bins)} if n_bins else {},
    )


def _density(counts: pd.DataFrame) -> pd.DataFrame:
    events, tokens = counts["n_events"], counts["n_tokens"]
    return pd.DataFrame({"event_ratio": events / tokens, "event_distance": tokens / events.where(events > 0)})


def _timeline(selection: Selection, n_bins: int) -> pd.DataFrame:
    # A work's volumes are laid end to end, or each would bring a beginning and an end of its own.
    books = selection.books[["book_id", "n_tokens"]].assign(
        i_work=selection.work_of_book, volume=selection.books["volume"].map(_volume_number, "ignore")
    )
    books = books.sort_values(["i_work", "volume", "book_id"])
    lengths = books.groupby("i_work")["n_tokens"]
    books = books.assign(before=lengths.cumsum() - books["n_tokens"], total=lengths.transform("sum"))
    selection.sql.register("placed", books.drop(columns="volume"))
    edges = -(-np.outer(lengths.sum().to_numpy(int), np.arange(n_bins + 1)) // n_bins)
    n_tokens = np.diff(edges).astype(float)
    n_tokens[n_tokens == 0] = np.nan

    ratios: dict[str, np.ndarray] = {}
    for name, places in _OVER_TIME.items():
        found = selection.sql.sql(f"""
            SELECT i_work, (before + token_id) * {n_bins:d} // total AS bin, count(*) AS n
            FROM ({places}) JOIN placed USING (book_id) GROUP BY ALL
        """).fetchnumpy()
        counts = np.zeros_like(n_tokens)
        counts[found["i_work"], found["bin"]] = found["n"]
        ratios |= {f"{name} {i}": column for i, column in enumerate((counts / n_tokens).T)}

    table = selection.averaged(pd.DataFrame(ratios)).table()
    parts = table["measure"].str.split(expand=True)
    table["measure"] = parts[0]
    table = table.rename(columns={"position": "book_position"})  # A sheet's own column.
    table.insert(len(selection.by), "position", (parts[1].astype(int) + 0.5) / n_bins)
    return table


def _volume_number(label: str) -> float:
    """Of "v.2", "10" or "vol. IV"."""
    if digits := re.search(r"\d+", label):
        return int(digits[0])
    numeral = re.search(r"\b[ivx]+\W*$", label.lower())
    values = [_ROMAN[letter] for letter in numeral[0] if letter in _ROMAN] if numeral else []
    return sum(-value if value < following else value for value, following in pairwise([*values, 0]))

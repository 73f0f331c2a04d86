"""Passages that books share, found with the shingles by which the store finds copies.

The store samples a book's shingles too thinly to place a passage. Here they are winnowed (Schleimer et al.
2003), so that any 60 letters that two books share give both the same seed.
"""

from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd
from rapidfuzz.distance import Prefix
from scipy.ndimage import minimum_filter1d

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.exploration import Exploration, conclude, require_positive
from booknlp_lite.measures import Selection
from booknlp_lite.measures.selection import BookOptions
from booknlp_lite.store import Snapshot
from booknlp_lite.store.sketch import SHINGLE, shingle_hashes

_SEED_LETTERS, _WINDOW = 2 * SHINGLE, 21  # One shingle is often shared by chance, and two in a row seldom.
_GAP_WORDS = 40  # Seeds this near in both books are one passage, whatever misprint lies between.
_MARGIN_WORDS = 2 * _WINDOW  # No seed need fall on the first and last letters of a passage.
_EXCERPT_CHARS = 300
_PLACE = ["book_id", "start_char", "end_char", "excerpt"]
_SEED = np.dtype([("hash", "u8"), ("book", "i4"), ("start", "i4"), ("end", "i4")])


def overlap(out: str | Path, *, min_words: int = 15, **scope: Unpack[BookOptions]) -> Exploration:
    """A row per passage, longest first, paired with the earliest book that has it (`source_`).

    Details: totals for each pair of books (`pairs`).
    """
    require_positive(min_words=min_words)
    scope["pool_models"] = True  # No model has a say in this.
    selection = Selection(out, **scope)
    snapshot = selection.snapshot
    snapshot.require_text("finding shared passages")
    ids = selection.books.sort_values("year", kind="stable")["book_id"].to_numpy()
    if len(ids) < 2:
        raise BadInput("Too few books: shared passages need two that are not copies of one another.")
    seeds = np.concatenate([_seeds(_words(snapshot, book_id), book) for book, book_id in enumerate(ids)])
    found = _passages(seeds)
    ours, theirs = (_surroundings(snapshot, ids, found, side) for side in ("", "source_"))
    rows = []
    for row, n_words in (found["end"] - found["start"]).items():
        here, there = ours[row], theirs[row]
        n_before, n_after = (Prefix.similarity(here.beyond[end], there.beyond[end]) for end in (0, 1))
        if (n_words := n_words + n_before + n_after) >= min_words:
            rows.append((n_words, *here.widened(n_before, n_after), *there.widened(n_before, n_after)))
    table = pd.DataFrame(rows, columns=["n_words", *_PLACE, *(f"source_{name}" for name in _PLACE)])
    table = table.sort_values("n_words", ascending=False, kind="stable", ignore_index=True)
    pairs = table.groupby(["book_id", "source_book_id"])["n_words"].agg(n_passages="size", n_words="sum")
    details = {"pairs": pairs.sort_values("n_words", ascending=False, kind="stable").reset_index()}
    notes = [f"Shared passages of {min_words} words or more: {len(table):,}."]
    return conclude("overlap", selection, None, {"min_words": min_words}, table, details=details, notes=notes)


class _Surroundings(NamedTuple):
    """One book's side of a passage. Each list runs outwards from it."""

    book_id: str
    beyond: tuple[list[str], list[str]]  # The words before it, and after.
    starts: list[int]  # Where it would start, in code points, with 0, 1, ... of the words before.
    ends: list[int]
    text: str  # From the farthest start.

    def widened(self, n_before: int, n_after: int) -> tuple[str, int, int, str]:
        start, end = self.starts[n_before], self.ends[n_after]
        excerpt = self.text[start - self.starts[-1] :][: min(end - start, _EXCERPT_CHARS)]
        return self.book_id, start, end, " ".join(excerpt.split())


def _surroundings(
    snapshot: Snapshot, ids: np.ndarray, found: pd.DataFrame, side: str
) -> dict[int, _Surroundings]:
    """By row of `found`. Each book is read once, however many others it shares passages with."""
    around = {}
    for book, rows in found.groupby(f"{side}book"):
        words, text = _words(snapshot, ids[book]), snapshot.document(ids[book]).text
        letters, starts, ends = (words[name].tolist() for name in ("letters", "start_char", "end_char"))
        for row, start, end in rows[[f"{side}start", f"{side}end"]].itertuples():
            low, high = max(start - _MARGIN_WORDS, 0), end + _MARGIN_WORDS
            around[row] = _Surroundings(
                ids[book],
                (letters[low:start][::-1], letters[end:high]),
                starts[low : start + 1][::-1],
                ends[end - 1 : high],
                text[starts[low] : starts[start] + _EXCERPT_CHARS],
            )
    return around


def _words(snapshot: Snapshot, book_id: str) -> pd.DataFrame:
    tokens = snapshot.table(
        "tokens", book_ids=[book_id], columns=["word", "start_char", "end_char"]
    ).to_pandas()
    tokens["letters"] = tokens["word"].str.replace("[^A-Za-z0-9]+", "", regex=True).str.lower()
    return tokens[tokens["letters"] != ""]


def _seeds(words: pd.DataFrame, book: int) -> np.ndarray:
    """`start` and `end` bound the whole words within each seed."""
    letters = "".join(words["letters"].tolist()).encode()
    if len(letters) < _SEED_LETTERS:
        return np.empty(0, _SEED)
    shingles = shingle_hashes(letters)
    hashes = shingles[:-SHINGLE] * np.uint64(3) + shingles[SHINGLE:]
    ranks = (hashes >> np.uint64(32)).astype(
        np.uint32
    )  # The filter works in floats, which hold these exactly.
    lowest = minimum_filter1d(ranks, _WINDOW)
    at = np.flatnonzero(ranks == -minimum_filter1d(-lowest.astype(np.int64), _WINDOW))
    edges = np.r_[0, words["letters"].str.len().cumsum()]
    seeds = np.empty(len(at), _SEED)
    seeds["hash"], seeds["book"] = hashes[at], book
    seeds["start"], seeds["end"] = edges.searchsorted(at), edges.searchsorted(at + _SEED_LETTERS, "right") - 1
    return seeds[seeds["start"] < seeds["end"]]


def _passages(seeds: np.ndarray) -> pd.DataFrame:
    """Each seed is paired with its first use alone, so a hymn in a thousand books gives 999 rows."""
    seeds = seeds[np.argsort(seeds["hash"], kind="stable")]
    repeats = np.flatnonzero(seeds["hash"][1:] == seeds["hash"][:-1]) + 1
    later, first = seeds[repeats], seeds[seeds["hash"].searchsorted(seeds["hash"][repeats])]
    pairs = pd.DataFrame(later).join(pd.DataFrame(first).add_prefix("source_"))
    pairs = pairs[pairs["book"] != pairs["source_book"]].sort_values(["book", "source_book", "start"])
    steps = pairs[["book", "source_book", "start", "source_start"]].diff().abs()
    goes_on = (steps <= [0, 0, _GAP_WORDS, _GAP_WORDS]).all(axis=1)
    ends = {"book": "first", "start": "min", "end": "max"}
    return pairs.groupby((~goes_on).cumsum()).agg(
        ends | {f"source_{name}": how for name, how in ends.items()}
    )

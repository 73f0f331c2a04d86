"""A first look at a book, by the same rules as the defaults of `measure gender` and `measure events`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow.compute as pc

from booknlp_lite.book.schema import ROLES
from booknlp_lite.store import Snapshot

DOUBTFUL_CAST_ABOVE, _MOST_DOUBTED = 0.5, 5


class BookSummary(NamedTuple):
    book_id: str
    title: str | None
    n_words: int
    characters: list[dict]  # Rows of `characters`, most mentioned first.
    womens_share: float | None  # Of the words that characterize named women and men; None without any.
    event_ratio: float  # Events over tokens.


def doubted_casts(tables: Snapshot, book_ids: Sequence[str]) -> list[str]:
    """The few of these books whose main casts are likeliest to be wrong, worst first."""
    books = tables.table("books", book_ids=book_ids, columns=["book_id", "cast_doubt"])
    doubted = books.filter(pc.greater(books["cast_doubt"], DOUBTFUL_CAST_ABOVE)).sort_by(
        [("cast_doubt", "descending")]
    )
    return doubted["book_id"][:_MOST_DOUBTED].to_pylist()


def warnings_about(tables: Snapshot, book_ids: Sequence[str]) -> list[str]:
    books = tables.table("books", book_ids=book_ids, columns=["book_id", "warnings"]).to_pylist()
    return [f"{book['book_id']}: {' '.join(book['warnings'])}" for book in books if book["warnings"]]


def summarize(tables: Snapshot, book_ids: Sequence[str]) -> Iterator[BookSummary]:
    for book in tables.table("books", book_ids=book_ids).to_pylist():
        cast = tables.table("characters", book_ids=[book["book_id"]]).to_pylist()
        attention: Counter[str] = Counter()
        for character in cast:
            if character["is_named"] and not character["is_narrator"] and not character["is_alluded"]:
                attention[character["gender"]] += sum(character[f"n_{role}"] for role in ROLES)
        n_gendered = attention["she"] + attention["he"]
        yield BookSummary(
            book["book_id"],
            book["title"],
            book["n_words"],
            cast,
            attention["she"] / n_gendered if n_gendered else None,
            book["n_events"] / max(book["n_tokens"], 1),
        )

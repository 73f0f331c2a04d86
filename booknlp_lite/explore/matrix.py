"""The document-term matrix, built a book at a time and sparse throughout."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from scipy import sparse

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.words import Options, Words, choose, each_books_words
from booknlp_lite.measures import Selection

UNITS = {"book": None, "chapter": "chapter_id", "block": "block", "character": "character_id"}


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentTerms:
    """`units` has `i_book` (a row of `selection.books`), the unit's number, `n_words` and mean `position`."""

    counts: sparse.csr_array  # (n_units, n_terms)
    terms: np.ndarray  # Most frequent first.
    n_books_using: np.ndarray  # By term.
    units: pd.DataFrame
    selection: Selection

    def common(self, n_terms: int, without: Collection[str] = ()) -> "DocumentTerms":
        """The most frequent terms among those that one book in twenty uses, so that no one book's rule."""
        is_widespread = self.n_books_using >= math.ceil(len(self.selection.books) / 20)
        kept = np.flatnonzero(is_widespread & ~pd.Index(self.terms).isin(without))[:n_terms]
        if len(kept) < 2:
            raise BadInput(
                "These books have too few words of the kind asked for. Add books, or widen --source."
            )
        return replace(
            self, counts=self.counts[:, kept], terms=self.terms[kept], n_books_using=self.n_books_using[kept]
        )

    def labels(self) -> pd.DataFrame:
        """What names each unit in a table: its book and number, and a character's name."""
        books = self.selection.books[["book_id", "title", "author", "year"]]
        labels = books.iloc[self.units["i_book"]].reset_index(drop=True)
        labels = labels.join(self.units.drop(columns=["i_book", "position"]))
        if "character_id" in labels:
            ids, columns = books["book_id"], ["book_id", "character_id", "name", "gender"]
            cast = self.selection.snapshot.table("characters", book_ids=ids, columns=columns).to_pandas()
            labels = labels.merge(cast, "left", ["book_id", "character_id"])
        return labels

    def works(self) -> np.ndarray:
        """Each unit's row in `selection.works`."""
        return self.selection.work_of_book[self.units["i_book"]]

    def n_works_using(self, units: np.ndarray | slice = slice(None)) -> np.ndarray:
        """By term, among these units."""
        return (add_up(self.counts[units], self.works()[units]) > 0).sum(axis=0)

    def per_word(self) -> sparse.csr_array:
        return sparse.csr_array(
            sparse.diags_array(1 / self.units["n_words"].to_numpy().clip(1)) @ self.counts
        )


def add_up(rows: sparse.csr_array, keys: np.ndarray) -> sparse.csr_array:
    """A row for each distinct key, in order: the sum of the rows that have it."""
    codes = np.unique(keys, return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(keys), np.int32), (codes, np.arange(len(keys))))) @ rows


def count_terms(
    selection: Selection,
    words: Words,
    *,
    unit: str = "book",
    block_words: int = 1_000,
    min_words: int = 0,
    lemmas: bool = False,
    parts_of_speech: Collection[str] | None = None,
) -> DocumentTerms:
    """A unit's `n_words` counts all its words from the source. Unless some are too short, book i is row i."""
    if unit not in UNITS:
        raise BadInput(f"The unit cannot be {unit!r}. Choose from: {', '.join(UNITS)}.")
    if block_words < 1:
        raise BadInput(f"A block needs at least one word, not {block_words}.")
    if unit == "character" and words.source in ("all", "narration"):
        raise BadInput("A character's words are their speech or their roles. Choose one with --source.")
    vocabulary: dict[str, int] = {}
    pieces, units, used = [], [], []
    for i_book, found in enumerate(each_books_words(selection, words)):
        found["block"] = found.index // block_words
        if key := UNITS[unit]:
            found = found[found[key] >= 0]
            found = found[found.groupby(key)[key].transform("size") >= min_words]
            grouped = found.groupby(key)
            rows = grouped.ngroup().to_numpy(np.int32)
            sizes = grouped["position"].agg(n_words="size", position="mean").reset_index()
        else:
            sizes = pd.DataFrame({"n_words": [len(found)], "position": 0.5})
            if len(found) < min_words:
                found, sizes = found[:0], sizes[:0]
            rows = np.zeros(len(found), np.int32)
        kept = found["is_kept"] & (parts_of_speech is None or found["upos"].isin(parts_of_speech))
        codes, terms = found["lemma" if lemmas else "word"][kept].factorize()
        columns = np.array(
            [vocabulary.setdefault(term, len(vocabulary)) for term in terms.tolist()], np.int32
        )
        cells = (np.ones(len(codes), np.int32), (rows[kept.to_numpy(bool)], columns[codes]))
        pieces.append(
            sparse.csr_array(cells, shape=(len(sizes), len(vocabulary))).copy()
        )  # Frees the repeats.
        units.append(sizes.assign(i_book=i_book))
        used.append(columns)
    if not vocabulary:
        enough = f" in a {unit} of {min_words:,} words or more" if min_words else ""
        raise BadInput(
            f"These books have no words of the kind asked for{enough}. Try other books or options."
        )
    for piece in pieces:
        piece.resize(piece.shape[0], len(vocabulary))
    counts = sparse.vstack(pieces, "csr")
    order = np.argsort(-counts.sum(axis=0), kind="stable")
    return DocumentTerms(
        counts=counts[:, order],
        terms=np.array(list(vocabulary), object)[order],
        n_books_using=np.bincount(np.concatenate(used))[order],
        units=pd.concat(units, ignore_index=True),
        selection=selection,
    )


def document_terms(
    out: str | Path,
    *,
    unit: str = "book",
    block_words: int = 1_000,
    min_words: int = 0,
    lemmas: bool = False,
    parts_of_speech: Collection[str] | None = None,
    **options: Unpack[Options],
) -> DocumentTerms:
    """Counts of lower-case words or lemmas in each book, chapter, block or character, for your own models."""
    return count_terms(
        *choose(out, options),
        unit=unit,
        block_words=block_words,
        min_words=min_words,
        lemmas=lemmas,
        parts_of_speech=parts_of_speech,
    )

"""A question for a reader, and the tables that it is drawn from."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from booknlp_lite.book.english import PRONOUNS
from booknlp_lite.book.text import Ints


@dataclass(frozen=True, slots=True, kw_only=True)
class Tables:
    """Of one book, each whole and in its stored order. `sections` is empty if the book has none."""

    characters: pd.DataFrame
    mentions: pd.DataFrame
    quotes: pd.DataFrame
    sections: pd.DataFrame
    paragraph_id: Ints  # Of each token.

    def pronouns(self) -> pd.Series:
        """For each mention, its subject case, such as "she"; null if it is no pronoun."""
        return self.mentions["text"].str.lower().map(PRONOUNS)

    def of_section(self, column: str, tokens: pd.Series) -> pd.Series:
        """For each token, this column of its section; null if the book has none."""
        section = self.sections["start_token"].searchsorted(tokens, "right") - 1
        return self.sections[column].reindex(section).set_axis(tokens.index)

    def narrators(self) -> dict[int, int]:
        """By chapter, who tells its longest section in the first person."""
        told = self.sections.dropna(subset="narrator_id")
        told = told.iloc[(told["end_token"] - told["start_token"]).argsort(kind="stable")]
        return dict(sorted(dict(told[["chapter_id", "narrator_id"]].astype(int).to_numpy().tolist()).items()))


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    kind: Literal["speaker", "mention", "merge", "gender", "narrator"]
    stake: float  # The quotes and mentions that its answer can be expected to put right.
    n_rows: int  # Those that hang on it.
    start_token: int  # Of the row in question, or of a passage to judge by.
    end_token: int
    who: int | None  # The `character_id` that the tables give.
    others: tuple[int, ...] = ()  # Whom `who` may really be, likeliest first.
    chapters: tuple[int, ...] = ()  # Those that `who` seems to tell.

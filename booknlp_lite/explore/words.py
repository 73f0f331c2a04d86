"""Which words of which books are counted."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from booknlp_lite.book.schema import ROLES
from booknlp_lite.errors import BadInput
from booknlp_lite.measures import Selection
from booknlp_lite.measures.selection import BookOptions, ScopeOptions

SOURCES = ("all", "narration", "speech", "roles", *ROLES)
CONTENT = ("NOUN", "VERB", "ADJ")


@dataclass(frozen=True, slots=True, kw_only=True)
class Words:
    source: str | None = None  # One of `SOURCES`. None is all the text, or speech where units are characters.
    keep_names: bool = False

    def __post_init__(self) -> None:
        if self.source not in (None, *SOURCES):
            raise BadInput(f"Words cannot come from {self.source!r}. Choose from: {', '.join(SOURCES)}.")


class Options(BookOptions, total=False):
    """The fields of `Words`, and those that choose the books, as keyword arguments."""

    source: str | None
    keep_names: bool


def choose(out: str | Path, options: Options, **scope: Unpack[ScopeOptions]) -> tuple[Selection, Words]:
    """Split a function's options into the books and the words that they choose."""
    rest: dict[str, Any] = {**options, **scope}
    words = Words(**{field.name: rest.pop(field.name) for field in fields(Words) if field.name in rest})
    selection = Selection(out, of_speech=words.source in ("speech", "narration"), **rest)
    selection.snapshot.require_text("exploring")
    selection.leave_out_alluded()
    return selection, words


def each_books_words(selection: Selection, words: Words) -> Iterator[pd.DataFrame]:
    """For each of `selection.books`, a row per word from the source, in reading order.

    `word` and `lemma` are in lower case. `character_id` is the speaker or the one characterized, or -1.
    A name that is left out keeps its row, since it still takes up room, and has `is_kept` false.
    """
    for book_id in selection.books["book_id"]:
        yield _book_words(selection, book_id, words)


def cast_of(selection: Selection, book_id: str) -> pd.DataFrame:
    """`character_id` and `name`, without the alluded to unless the scope keeps them."""
    columns = ["character_id", "name", "is_alluded"]
    cast = selection.snapshot.table("characters", book_ids=[book_id], columns=columns).to_pandas()
    is_alluded = cast.pop("is_alluded").eq(True)
    return cast if selection.scope.alluded else cast[~is_alluded]


def _book_words(selection: Selection, book_id: str, words: Words) -> pd.DataFrame:
    def read(name: str, *columns: str) -> pd.DataFrame:
        return selection.snapshot.table(name, book_ids=[book_id], columns=columns).to_pandas()

    tokens = read("tokens", "token_id", "sentence_id", "chapter_id", "word", "lemma", "upos")
    mentions = read("mentions", "start_token", "end_token", "type", "form")
    tokens["is_kept"] = words.keep_names or ~_is_name(tokens, mentions, read("characters", "aliases"))
    tokens["position"] = tokens["token_id"] / len(tokens)
    people = cast_of(selection, book_id)["character_id"]
    if words.source in ("roles", *ROLES):
        roles = read("attributes", "token_id", "character_id", "role")
        roles = roles[roles["character_id"].isin(people)]
        roles = roles if words.source == "roles" else roles[roles["role"] == words.source]
        tokens = tokens.iloc[roles["token_id"]].assign(character_id=roles["character_id"].to_numpy())
    else:
        quotes = read("quotes", "start_token", "end_token", "speaker_id").fillna(-1).astype(int)
        speaker = np.full(len(tokens), -1)
        for start, end, who in quotes.to_numpy():
            speaker[start:end] = who
        tokens["character_id"] = np.where(np.isin(speaker, people), speaker, -1)
        if words.source in ("narration", "speech"):
            tokens = tokens[_covered(quotes, len(tokens)) == (words.source == "speech")]
    codes, spellings = tokens["word"].factorize()
    tokens = tokens[np.array([any(map(str.isalnum, word)) for word in spellings.tolist()], bool)[codes]]
    plain = {form: tokens[form].str.lower().str.replace("’", "'") for form in ("word", "lemma")}
    return tokens.assign(**plain).reset_index(drop=True)


def _is_name(tokens: pd.DataFrame, mentions: pd.DataFrame, cast: pd.DataFrame) -> np.ndarray:
    """People's names and titles. A proper noun counts as one unless it is known to name a place or thing."""
    proper = mentions[mentions["form"] == "PROP"]
    in_person = _covered(proper[proper["type"] == "PER"], len(tokens))
    in_other = _covered(proper[proper["type"] != "PER"], len(tokens))
    word, upos = tokens["word"], tokens["upos"]
    alias_words = {part.lower() for aliases in cast["aliases"] for alias in aliases for part in alias.split()}
    # The tagger misses a name now and then, and the cast knows better. "Will you?" and "The" are safe by tag.
    is_alias = word.str.lower().isin(alias_words) & upos.isin(["PROPN", "NOUN", "ADJ", "X"])
    is_capital = word.str[0].str.isupper()
    return (is_capital & (in_person | is_alias | ((upos == "PROPN") & ~in_other))).to_numpy(bool)


def _covered(spans: pd.DataFrame, n_tokens: int) -> np.ndarray:
    opened, closed = (
        np.bincount(spans[edge], minlength=n_tokens + 1) for edge in ("start_token", "end_token")
    )
    return np.cumsum(opened - closed)[:-1] > 0

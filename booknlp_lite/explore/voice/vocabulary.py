"""The model's words, and all that it takes to turn them back into a text that is not the source's."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from booknlp_lite.explore.voice.reading import CLITICS, MARKS

RUN_WORDS = 12  # No passage has this many words in a row from the books.
_MOST_WORDS, _FEWEST_USES = 5_000, 3
ANY_RARE = "<rare NN>"


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    keys: list[str]  # Words, marks and placeholders, commonest first.
    spellings: list[str]  # Each key as it is written within a sentence.
    rare: dict[str, list[str]]  # The words that a key such as `<rare NN>` stands for.
    followed: dict[str, list[int]]  # For each mark and clitic, the words that it comes after in the books.
    casts: dict[str, dict[str, list[dict[str, str]]]]  # Book, role, then each bearer's name by placeholder.

    @cached_property
    def ids(self) -> dict[str, int]:
        return {key: index for index, key in enumerate(self.keys)}

    def encode(self, tokens: pd.DataFrame) -> np.ndarray:
        return _folded(tokens, tokens["key"].isin(self.keys)).map(self.ids).to_numpy(np.int64)

    def rare_bits(self) -> np.ndarray:
        """By id, what it costs to say which rare word was meant. Or a rare word would be no surprise."""
        return np.log2([len(self.rare.get(key, [key])) for key in self.keys])


def gather(tokens: pd.DataFrame) -> Vocabulary:
    uses = tokens["key"].value_counts()
    common = uses[uses >= _FEWEST_USES].index[:_MOST_WORDS]
    is_kept = tokens["key"].isin([*common, *MARKS, *CLITICS]) | tokens["role"].notna()
    folded = _folded(tokens, is_kept)
    keys = list(dict.fromkeys([*folded.value_counts().index, *MARKS, ANY_RARE]))
    ids = folded.map({key: index for index, key in enumerate(keys)})

    # A capital that opens a sentence or a speech says nothing of the word.
    opens = (tokens["sentence_id"].diff() != 0) | tokens["key"].shift().isin(["“", "”", "—", ":", "!", "?"])
    within = tokens[~opens & tokens["role"].isna() & (tokens["word"].str.lower() == tokens["key"])]
    usual = within[["key", "word"]].value_counts().reset_index().drop_duplicates("key")
    spelling = dict(zip(usual["key"], usual["word"], strict=True)) | {"i": "I"}
    rare = tokens["key"][~is_kept].groupby(folded).unique()

    casts: dict[str, dict[str, list[dict[str, str]]]] = {}
    names = tokens[tokens["role"].notna()][["book_id", "role", "bearer", "key", "word"]].value_counts()
    for (book_id, role, _), rows in names.reset_index().groupby(["book_id", "role", "bearer"]):
        commonest = rows.drop_duplicates("key")
        bearer = dict(zip(commonest["key"], commonest["word"], strict=True))
        casts.setdefault(book_id, {}).setdefault(role, []).append(bearer)
    before = ids.shift(fill_value=0)
    return Vocabulary(
        keys=keys,
        spellings=[spelling.get(key, key) for key in keys],
        rare={key: [spelling.get(word, word) for word in words] for key, words in rare.items()},
        followed={key: before[folded == key].unique().tolist() for key in (*MARKS, *CLITICS) if key in keys},
        casts=casts,
    )


def _folded(tokens: pd.DataFrame, is_kept: pd.Series) -> pd.Series:
    return tokens["key"].where(is_kept, "<rare " + tokens["xpos"] + ">")


def words_in(text: str) -> list[str]:
    """Cut at every hyphen and apostrophe, so that however a reader counts twelve words, we count no fewer."""
    return re.findall(r"[^\W_]+", text.lower())


def run_digests(words: list[str]) -> Iterator[int]:
    for start in range(len(words) - RUN_WORDS + 1):
        yield zlib.crc32(" ".join(words[start : start + RUN_WORDS]).encode())

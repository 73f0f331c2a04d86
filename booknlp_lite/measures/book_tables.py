"""One book's tables at a time, for the measures that follow a story."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from booknlp_lite.measures.lives import without_lives
from booknlp_lite.store import Snapshot

_TOKENS_AT_ONCE = 1_000_000  # Opening a table costs more than reading a short book, so books share a read.
_PLACES = ["token_id", "sentence_id", "paragraph_id", "chapter_id"]
_PARSE = ["word", "lemma", "head", "relation"]
_MENTIONS = ["start_token", "end_token", "head_token", "character_id", "quote_id"]
_QUOTES = ["quote_id", "start_token", "end_token", "speaker_id", "addressee_ids"]


@dataclass(frozen=True, slots=True, kw_only=True)
class BookTables:
    """Each table is in its stored order, so row i of `tokens` is token i, and likewise for `quotes`."""

    book_id: str
    characters: pd.DataFrame
    mentions: pd.DataFrame
    quotes: pd.DataFrame
    tokens: pd.DataFrame
    relations: pd.DataFrame | None = None  # None where none were looked for.

    def without_alluded(self) -> "BookTables":
        """Those who are only alluded to lose their rows in `characters`, and nothing refers to them."""
        is_alluded = self.characters["is_alluded"].eq(True)
        if not (ids := set(self.characters["character_id"][is_alluded])):
            return self
        who, speaker = self.mentions["character_id"], self.quotes["speaker_id"]
        addressees = [[i for i in row if i not in ids] for row in self.quotes["addressee_ids"]]
        return replace(
            self,
            characters=self.characters[~is_alluded],
            mentions=self.mentions.assign(character_id=who.mask(who.isin(ids))),
            quotes=self.quotes.assign(speaker_id=speaker.mask(speaker.isin(ids)), addressee_ids=addressees),
        )


def each_book(
    snapshot: Snapshot, book_ids: Iterable[str] | None = None, *, parse: bool = False, alluded: bool = False
) -> Iterator[BookTables]:
    """The tables of these books or of all, by `book_id`, in bounded memory. `parse` adds words and syntax."""
    snapshot.require_text("following characters through sentences")
    books = snapshot.table("books", book_ids=book_ids, columns=["book_id", "n_tokens"]).to_pandas()
    for _, batch in books["book_id"].groupby(books["n_tokens"].astype(int).cumsum() // _TOKENS_AT_ONCE):
        ids = list(batch)
        characters = _by_book(snapshot, "characters", ids, None)
        mentions = _by_book(snapshot, "mentions", ids, _MENTIONS)
        quotes = _by_book(snapshot, "quotes", ids, _QUOTES)
        tokens = _by_book(snapshot, "tokens", ids, _PLACES + _PARSE if parse else _PLACES)
        relations, lacking = _by_book(snapshot, "relations", ids, None), set(without_lives(snapshot, ids))
        for i in ids:
            book = BookTables(
                book_id=i,
                characters=characters[i],
                mentions=mentions[i],
                quotes=quotes[i],
                tokens=tokens[i],
                relations=None if i in lacking else relations[i],
            )
            yield book if alluded else book.without_alluded()


def _by_book(
    snapshot: Snapshot, name: str, ids: Sequence[str], columns: Sequence[str] | None
) -> Mapping[str, pd.DataFrame]:
    table = snapshot.table(name, book_ids=ids, columns=columns and ["book_id", *columns]).to_pandas()
    rows = table.groupby("book_id").indices
    return {i: table.iloc[rows.get(i, [])].reset_index(drop=True) for i in ids}

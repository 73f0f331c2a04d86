"""One book's tables, as its page needs them."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
import pandas as pd

from booknlp_lite.measures.book_tables import BookTables
from booknlp_lite.measures.conversations import find_conversations, find_exchanges
from booknlp_lite.measures.lives import without_lives
from booknlp_lite.store import Snapshot

DOUBTFUL_BELOW = 0.7  # An attribution's `confidence`.
_TOKENS = ["start_char", "end_char", "sentence_id", "paragraph_id", "chapter_id", "word"]


class Scene(NamedTuple):
    """A conversation or an exchange, placed in the book."""

    start_token: int
    end_token: int
    present: frozenset[int]
    n_replies: int = 0  # Of an exchange.


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    tables: BookTables  # Without the alluded to, unless they are kept.
    annotations: BookTables  # With everyone, since the text still mentions them.
    attributes: pd.DataFrame  # With the `confidence` of the mention through which each word is theirs.
    events: pd.DataFrame
    whereabouts: (
        pd.DataFrame
    )  # With the place's `name`, and the `start_token` and `end_token` of its mention.
    scenes: list[Scene]
    exchanges: list[Scene]
    text: str | None  # None for text-free tables, which also have no tokens and so no scenes.
    n_tokens: int

    def stretches(self, at_most: int) -> np.ndarray:
        """The token ids that bound equal stretches of the book, none so short as to be mere noise."""
        n_stretches = min(at_most, max(self.n_tokens // 100, 1))
        return np.linspace(0, self.n_tokens, n_stretches + 1).round().astype(int)

    def link(self, kind: str, **conditions: object) -> str | None:
        return None if self.text is None else passages_link(kind, **conditions)


def is_doubtful(confidence: pd.Series) -> pd.Series:
    return confidence.astype(float).round(6) < DOUBTFUL_BELOW  # 0.7 in 32 bits is a little less.


def passages_link(kind: str, **conditions: object) -> str:
    """The address, within a book's page, of the passages behind a number. `passages.js` reads it."""
    return f"#passages?{urlencode({'kind': kind, **conditions})}"


def read_story(snapshot: Snapshot, book_id: str, n_tokens: int, *, alluded: bool = False) -> Story:
    def read(name: str, columns: list[str] | None = None) -> pd.DataFrame:
        return snapshot.table(name, book_ids=[book_id], columns=columns).to_pandas()

    has_text = not snapshot.is_text_free
    annotations = BookTables(
        book_id=book_id,
        characters=read("characters"),
        mentions=read("mentions"),
        quotes=read("quotes"),
        tokens=read("tokens", _TOKENS) if has_text else pd.DataFrame(columns=_TOKENS),
        relations=None if without_lives(snapshot, [book_id]) else read("relations"),
    )
    tables = annotations if alluded else annotations.without_alluded()
    starts, ends = tables.quotes["start_token"].tolist(), tables.quotes["end_token"].tolist()
    talks = find_conversations(tables) if has_text else []
    exchanges = find_exchanges(tables) if has_text else []
    return Story(
        tables=tables,
        annotations=annotations,
        attributes=read("attributes").merge(
            tables.mentions[["mention_id", "confidence"]], "left", "mention_id"
        ),
        events=read("events"),
        whereabouts=read("whereabouts")
        .merge(read("places", ["entity_id", "name"]), on="entity_id")
        .merge(tables.mentions[["mention_id", "start_token", "end_token"]], on="mention_id")
        .drop(columns="token_id"),
        scenes=[Scene(starts[t.quote_ids[0]], ends[t.quote_ids[-1]], t.participants) for t in talks],
        exchanges=[
            Scene(starts[e.quote_ids[0]], ends[e.quote_ids[-1]], frozenset(e.pair), e.n_replies)
            for e in exchanges
        ],
        text=snapshot.document(book_id).text if has_text else None,
        n_tokens=n_tokens,
    )

"""Conversation blocks, after Sims and Bamman (2020)."""

from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from booknlp_lite.measures.book_tables import BookTables

_SILENCE = 3  # This many sentences in a row without a quote end a block.
_BEFORE, _AFTER = 1, 2  # Sentences of padding, in which the narrator says who is there.


@dataclass(frozen=True, slots=True)
class Conversation:
    quote_ids: range
    participants: frozenset[int]  # Its speakers, and the characters mentioned outside its quotes.


def find_conversations(book: BookTables) -> list[Conversation]:
    """In reading order. Every quote is in exactly one."""
    if book.quotes.empty:
        return []
    sentence = book.tokens["sentence_id"].to_numpy()
    first = sentence[book.quotes["start_token"].to_numpy()]
    last = sentence[book.quotes["end_token"].to_numpy() - 1]
    starts = np.flatnonzero(np.r_[True, first[1:] - last[:-1] > _SILENCE])
    ends = np.r_[starts[1:], len(first)]

    narrated = book.mentions[book.mentions["quote_id"].isna() & book.mentions["character_id"].notna()]
    where = sentence[narrated["start_token"].to_numpy()]
    who = narrated["character_id"].to_numpy(int)
    speakers = book.quotes["speaker_id"].fillna(-1).to_numpy(int)
    conversations = []
    for start, end in zip(starts, ends, strict=True):
        low, high = where.searchsorted([first[start] - _BEFORE, last[end - 1] + _AFTER + 1])
        present = {*who[low:high].tolist(), *speakers[start:end].tolist()} - {-1}
        conversations.append(Conversation(range(start, end), frozenset(present)))
    return conversations


@dataclass(frozen=True, slots=True)
class Exchange:
    """A stretch of a conversation in which two characters speak in turn, with no one between."""

    quote_ids: range
    pair: tuple[int, int]  # In order of id.
    n_replies: int


def find_exchanges(book: BookTables) -> list[Exchange]:
    """In reading order. A turn that answers one person and is answered by another is in two."""
    speakers, exchanges = book.quotes["speaker_id"].fillna(-1).astype(int).tolist(), []
    for conversation in find_conversations(book):
        turns = [(who, list(ids)) for who, ids in groupby(conversation.quote_ids, speakers.__getitem__)]
        replies = [((min(a, b), max(a, b)), said[0], reply[-1]) for (a, said), (b, reply) in pairwise(turns)]
        for pair, run in groupby(replies, lambda reply: reply[0]):
            if pair[0] >= 0:
                _, firsts, lasts = zip(*run, strict=True)
                exchanges.append(Exchange(range(firsts[0], lasts[-1] + 1), pair, len(firsts)))
    return exchanges

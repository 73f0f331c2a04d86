"""A book's character networks."""

from collections.abc import Callable, Collection, Sequence
from itertools import chain
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu

from booknlp_lite.errors import BadInput
from booknlp_lite.measures.book_tables import BookTables, each_book
from booknlp_lite.measures.conversations import find_conversations
from booknlp_lite.measures.cuts import Cut, parts_of
from booknlp_lite.measures.lives import no_lives
from booknlp_lite.measures.network import TIE_COLUMNS, Network
from booknlp_lite.store import Snapshot

NODE_COLUMNS = ["name", "gender", "is_narrator", "is_named", "n_mentions", "n_quotes", "n_spoken_words"]


def _together(company: Sequence[Collection[int]]) -> pd.DataFrame:
    """A tie for each pair, weighted by how many of these gatherings hold both."""
    person = np.fromiter(chain.from_iterable(company), int)
    gathering = np.repeat(np.arange(len(company)), list(map(len, company)))
    shape = len(company) + 1, person.max(initial=0) + 1
    is_in = csr_array((np.ones(len(person), int), (gathering, person)), shape=shape)
    shared = triu(is_in.T @ is_in, 1)
    return pd.DataFrame(dict(zip(TIE_COLUMNS, (shared.row, shared.col, shared.data), strict=True)))


def _counted(source: pd.Series, target: pd.Series) -> pd.DataFrame:
    pairs = pd.DataFrame({"source": source, "target": target}).dropna().astype(int)
    return pairs[pairs["source"] != pairs["target"]].value_counts().reset_index(name="weight")


def _conversation(book: BookTables) -> pd.DataFrame:
    return _together([conversation.participants for conversation in find_conversations(book)])


def _copresence(book: BookTables) -> pd.DataFrame:
    # A name inside a quote is someone talked about, who is often far away.
    narrated = book.mentions[book.mentions["quote_id"].isna() & book.mentions["character_id"].notna()]
    spoken = book.quotes[book.quotes["speaker_id"].notna()]
    paragraph = book.tokens["paragraph_id"].to_numpy()
    present: dict[int, set[int]] = {}
    for rows, who in ((narrated, "character_id"), (spoken, "speaker_id")):
        for at, person in zip(paragraph[rows["start_token"].to_numpy()], rows[who].astype(int), strict=True):
            present.setdefault(at, set()).add(person)
    return _together(list(present.values()))


def _mentions(book: BookTables) -> pd.DataFrame:
    speaker = book.mentions["quote_id"].map(book.quotes.set_index("quote_id")["speaker_id"])
    return _counted(speaker, book.mentions["character_id"])


def _address(book: BookTables) -> pd.DataFrame:
    likeliest = book.quotes["addressee_ids"].map(lambda addressees: next(iter(addressees), np.nan))
    return _counted(book.quotes["speaker_id"], likeliest)


def _kinship(book: BookTables) -> pd.DataFrame:
    """A part of a book has the ties of those whom it mentions."""
    if book.relations is None:
        raise no_lives(book.book_id)
    ties = book.relations.rename(columns={"character_id": "source", "other_id": "target"})
    is_there = ties[["source", "target"]].isin(set(book.mentions["character_id"].dropna())).all(axis=1)
    return ties[is_there].assign(weight=1)[[*TIE_COLUMNS, "relation"]]


# What finds the ties, and whether they have a direction.
_KINDS: dict[str, tuple[Callable[[BookTables], pd.DataFrame], bool]] = {
    "conversation": (_conversation, False),
    "copresence": (_copresence, False),
    "mentions": (_mentions, True),
    "address": (_address, True),
    "kinship": (_kinship, True),
}
KINDS = tuple(_KINDS)
TIES = {
    "conversation": "two characters who speak, or whom the narration mentions, in the same run of dialogue "
    "(Sims and Bamman 2020)",
    "copresence": "two characters who speak, or whom the narration mentions, in the same paragraph",
    "mentions": "a speaker to a character whom they mention",
    "address": "a speaker to the likeliest addressee of their words",
    "kinship": "a character to their spouse, parent, child or sibling",
}


def check_kind(kind: str) -> None:
    if kind not in _KINDS:
        raise BadInput(f"There is no {kind!r} network. Choose from: {', '.join(KINDS)}.")


def build_network(book: BookTables, kind: str = "conversation", *, min_weight: int = 1) -> Network:
    """Its people are the characters who have a tie, with `NODE_COLUMNS`.

    A tie's `weight` counts shared conversations (`conversation`), shared paragraphs (`copresence`),
    a speaker's mentions of another (`mentions`, directed) or quotes said to them (`address`, directed).
    In `kinship` it is 1, and the source is the target's `relation`.
    """
    check_kind(kind)
    find_ties, is_directed = _KINDS[kind]
    ties = find_ties(book)
    ties = ties[ties["weight"] >= min_weight].sort_values(["source", "target"], ignore_index=True)
    tied = np.union1d(ties["source"].unique(), ties["target"].unique()).astype(int)
    people = book.characters.set_index("character_id").loc[tied, NODE_COLUMNS]
    return Network(people=people.set_axis(people.index.astype(int)), ties=ties, is_directed=is_directed)


def book_graph(
    out: str | Path, book_id: str, kind: str = "conversation", *, min_weight: int = 1, alluded: bool = False
) -> nx.Graph:
    """`build_network` for one book of a folder of tables, as a NetworkX graph."""
    (book,) = each_book(Snapshot(out), [book_id], alluded=alluded)
    return _graph(book, kind, min_weight)


def book_graphs(
    out: str | Path,
    book_id: str,
    kind: str = "conversation",
    *,
    cut: Cut = "chapter",
    min_weight: int = 1,
    alluded: bool = False,
) -> dict[int, nx.Graph]:
    """A graph for each `chapter_id`, or if `cut` is a number, for each of so many stretches, from 0."""
    (book,) = each_book(Snapshot(out), [book_id], alluded=alluded)
    return {part.number: _graph(part.tables, kind, min_weight) for part in parts_of(book, cut)}


def _graph(book: BookTables, kind: str, min_weight: int) -> nx.Graph:
    graph = build_network(book, kind, min_weight=min_weight).graph()
    graph.graph.update(book_id=book.book_id, kind=kind)
    return graph

"""A book's character networks, as NetworkX graphs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from pathlib import Path

import networkx as nx

from booknlp_lite.errors import BadInput
from booknlp_lite.measures.book_tables import BookTables, each_book
from booknlp_lite.measures.conversations import find_conversations
from booknlp_lite.store import Snapshot

Tie = tuple[int, int]
NODE_COLUMNS = ["name", "gender", "is_narrator", "is_named", "n_mentions", "n_quotes", "n_spoken_words"]


def _pairs(company: Iterable[Iterable[int]]) -> Iterator[Tie]:
    for people in company:
        yield from combinations(sorted(set(people)), 2)


def _conversation(book: BookTables) -> Iterable[Tie]:
    return _pairs(conversation.participants for conversation in find_conversations(book))


def _copresence(book: BookTables) -> Iterable[Tie]:
    # A name inside a quote is someone talked about, who is often far away.
    narrated = book.mentions[book.mentions["quote_id"].isna() & book.mentions["character_id"].notna()]
    spoken = book.quotes[book.quotes["speaker_id"].notna()]
    paragraph = book.tokens["paragraph_id"].to_numpy()
    present: dict[int, list[int]] = {}
    for rows, who in ((narrated, "character_id"), (spoken, "speaker_id")):
        for at, person in zip(paragraph[rows["start_token"].to_numpy()], rows[who].astype(int), strict=True):
            present.setdefault(at, []).append(person)
    return _pairs(present.values())


def _mentions(book: BookTables) -> Iterable[Tie]:
    quoted = book.mentions.dropna(subset=["quote_id", "character_id"]).astype({"quote_id": int})
    said = quoted.merge(book.quotes[["quote_id", "speaker_id"]].dropna(), on="quote_id")
    return zip(said["speaker_id"].astype(int), said["character_id"].astype(int), strict=True)


def _address(book: BookTables) -> Iterable[Tie]:
    said = book.quotes.dropna(subset="speaker_id")
    turns = zip(said["speaker_id"].astype(int), said["addressee_ids"], strict=True)
    return ((speaker, int(addressees[0])) for speaker, addressees in turns if len(addressees))


_KINDS: dict[str, tuple[Callable[[BookTables], Iterable[Tie]], type[nx.Graph]]] = {
    "conversation": (_conversation, nx.Graph),
    "copresence": (_copresence, nx.Graph),
    "mentions": (_mentions, nx.DiGraph),
    "address": (_address, nx.DiGraph),
}
KINDS = tuple(_KINDS)
TIES = {
    "conversation": "two characters who speak, or whom the narration mentions, in the same run of dialogue "
    "(Sims and Bamman 2020)",
    "copresence": "two characters who speak, or whom the narration mentions, in the same paragraph",
    "mentions": "a speaker to a character whom they mention",
    "address": "a speaker to the likeliest addressee of their words",
}


def build_graph(book: BookTables, kind: str = "conversation", *, min_weight: int = 1) -> nx.Graph:
    """Nodes are the `character_id`s that have a tie, with `NODE_COLUMNS` as attributes.

    An edge's `weight` counts shared conversations (`conversation`), shared paragraphs (`copresence`),
    a speaker's mentions of another (`mentions`, directed) or quotes said to them (`address`, directed).
    """
    if kind not in _KINDS:
        raise BadInput(f"There is no {kind!r} network. Choose from: {', '.join(KINDS)}.")
    find_ties, graph_type = _KINDS[kind]
    weights = Counter(find_ties(book))
    edges = sorted((a, b, weight) for (a, b), weight in weights.items() if a != b and weight >= min_weight)
    tied = sorted({person for a, b, _ in edges for person in (a, b)})
    graph = graph_type(book_id=book.book_id, kind=kind)
    cast = book.characters.set_index("character_id").loc[tied, NODE_COLUMNS]
    graph.add_nodes_from(cast.to_dict("index").items())
    graph.add_weighted_edges_from(edges)
    return graph


def book_graph(
    out: str | Path, book_id: str, kind: str = "conversation", *, min_weight: int = 1, alluded: bool = False
) -> nx.Graph:
    """`build_graph` for one book of a folder of tables."""
    (book,) = each_book(Snapshot(out), [book_id], alluded=alluded)
    return build_graph(book, kind, min_weight=min_weight)

"""Character networks as GraphML, for Gephi and yEd, and as GEXF, for Gephi."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import networkx as nx
import pandas as pd

from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.export.graph_files import write_gexf, write_graphml, write_timeline
from booknlp_lite.files.atomic import replacing
from booknlp_lite.files.names import file_stems
from booknlp_lite.files.own import check_replaceable, own_file
from booknlp_lite.measures.book_tables import BookTables, each_book
from booknlp_lite.measures.cuts import Cut, parts_of, unit_of
from booknlp_lite.measures.graphs import KINDS, build_network
from booknlp_lite.measures.network import Network
from booknlp_lite.measures.structure import node_measures
from booknlp_lite.store import Snapshot

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # No escape can put these in XML 1.0.
_WRITERS = {"graphml": write_graphml, "gexf": write_gexf}
_MOST_LAID_OUT = 300  # Springs cost the square of this, and no one can read a larger picture.


def export_graphs(
    out: str | Path,
    folder: str | Path,
    file_format: str = "graphml",
    *,
    kinds: Sequence[str] | None = None,
    book_ids: Sequence[str] | None = None,
    min_weight: int = 1,
    cut: Cut | None = None,
    alluded: bool = False,
) -> list[Path]:
    """Write `folder/<book_id>.<kind>.<file_format>` for each book and kind, and return the paths.

    Without `kinds`, it writes all that a book has. `cut` is "chapter" or a number of stretches.
    GraphML then has a file for each, and GEXF a timeline.
    """
    if file_format not in _WRITERS:
        raise BadInput(f"Cannot write graphs as {file_format!r}. Choose from: {', '.join(_WRITERS)}.")
    snapshot, paths = Snapshot(out), list[Path]()
    stems = file_stems(snapshot.books["book_id"].to_pylist())
    for book in each_book(snapshot, book_ids, alluded=alluded):
        files = {
            Path(folder, f"{stems[book.book_id]}.{kind}{part}.{file_format}"): write
            for kind in kinds or [k for k in KINDS if k != "kinship" or book.relations is not None]
            for part, write in _files(book, kind, file_format, min_weight, cut)
        }
        for path in files:
            check_replaceable(path)
        for path, write in files.items():
            with own_file(path), replacing(path) as draft:
                write(draft)
        paths += files
    if not paths:
        raise BadOutput(f"{out}: no book is finished. Annotate some with `booknlp-lite run`.")
    return paths


def _files(
    book: BookTables, kind: str, file_format: str, min_weight: int, cut: Cut | None
) -> Iterator[tuple[str, Callable[[Path], None]]]:
    """What each file adds to its name, and what writes it."""

    def write(network: Network, path: Path) -> None:
        _WRITERS[file_format](_dressed(network), network, path)

    if cut is None:
        yield "", partial(write, build_network(book, kind, min_weight=min_weight))
        return
    parts = {p.number: build_network(p.tables, kind, min_weight=min_weight) for p in parts_of(book, cut)}
    if file_format == "graphml":
        yield from ((f".{unit_of(cut)}-{number}", partial(write, part)) for number, part in parts.items())
    elif parts:
        yield f".by-{unit_of(cut)}", partial(write_timeline, _dressed(_summed(list(parts.values()))), parts)


def _summed(parts: Sequence[Network]) -> Network:
    people, ties = pd.concat([part.people for part in parts]), pd.concat([part.ties for part in parts])
    return replace(
        parts[0],
        people=people[~people.index.duplicated()].sort_index(),
        ties=ties.groupby(["source", "target"], as_index=False)["weight"].sum(),
    )


def _dressed(network: Network) -> nx.Graph:
    """Its nodes alone, with labels, measures and a layout: neither program lays a graph out on opening it."""
    measures = node_measures(network)
    places, nodes = _layout(network, measures["strength"]), replace(network, ties=network.ties[:0]).graph()
    for person, own in measures.to_dict("index").items():
        node = nodes.nodes[person]
        node["label"] = node["name"] = _NOT_XML.sub("", node["name"])
        x, y = (round(float(value), 1) for value in places[person])
        node.update(own, x=x, y=y, size=round(10 + 3 * own["degree"] ** 0.5, 1))
    return nodes


def _layout(network: Network, strength: pd.Series) -> dict[int, Sequence[float]]:
    """In a crowd, those with the weakest ties stand in a ring round the rest."""
    chief, ties = strength.nlargest(_MOST_LAID_OUT).index.sort_values(), network.ties
    among = ties[ties["source"].isin(chief) & ties["target"].isin(chief)]
    graph = replace(network, people=network.people.loc[chief], ties=among).graph()
    radius = 100 * len(strength) ** 0.5
    ring = nx.circular_layout(strength.index.difference(chief).tolist(), scale=1.5 * radius)
    return ring | nx.spring_layout(graph, weight=None, seed=0, scale=radius)

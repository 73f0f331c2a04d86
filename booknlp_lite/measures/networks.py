"""The shape of each book's character network, averaged over works."""

from pathlib import Path
from typing import Unpack

import pandas as pd

from booknlp_lite.measures.book_tables import BookTables, each_book
from booknlp_lite.measures.cuts import Cut, checked_cut, parts_of, unit_of
from booknlp_lite.measures.graphs import TIES, build_network
from booknlp_lite.measures.methods import Recipe
from booknlp_lite.measures.result import Result
from booknlp_lite.measures.selection import ScopeOptions, Selection
from booknlp_lite.measures.structure import graph_measures, node_measures


def measure_networks(
    out: str | Path,
    *,
    kind: str = "conversation",
    min_weight: int = 1,
    cut: Cut | None = None,
    **scope: Unpack[ScopeOptions],
) -> Result:
    """The mean over works of each of `GRAPH_MEASURES`; a work's value is the mean of its volumes'.

    `details["characters"]` has `NODE_MEASURES` for each character with a tie, and `details["degrees"]`
    each group's degree distribution. With `cut`, which is "chapter" or a number of stretches,
    `details["timeline"]` has the measures of each such part of each book. `kind` is as in `build_network`;
    `scope` takes the fields of `Scope`.
    """
    cut = None if cut is None else checked_cut(cut)
    selection = Selection(out, of_speech=kind not in ("copresence", "kinship"), **scope)
    selection.leave_out_alluded()
    seed, values, casts, timeline = selection.scope.seed, {}, [], []
    for book in each_book(selection.snapshot, selection.books["book_id"], alluded=selection.scope.alluded):
        graph = build_network(book, kind, min_weight=min_weight)
        nodes = node_measures(graph, seed=seed)
        values[book.book_id] = graph_measures(graph, nodes, seed=seed)
        cast = book.characters[["book_id", "character_id", "name", "gender"]]
        casts.append(cast.join(nodes, on="character_id", how="inner"))
        timeline += _timeline(book, kind, min_weight, cut, seed) if cut else []
    per_book = pd.DataFrame([values[book_id] for book_id in selection.books["book_id"]])
    characters = pd.concat([cast for cast in casts if len(cast)] or casts, ignore_index=True)

    group = pd.Series(selection.group_of_book, selection.books["book_id"])
    degrees = characters.groupby([characters["book_id"].map(group).rename("i_group"), "degree"]).size()
    shares = degrees / degrees.groupby("i_group").transform("sum")
    distribution = pd.DataFrame({"n_characters": degrees, "share": shares}).reset_index()
    details = {"characters": characters, "degrees": selection.labelled(distribution)}
    tie = f"A tie joins {TIES[kind]}" + (f", at least {min_weight} times." if min_weight > 1 else ".")
    return selection.result(
        "networks",
        selection.averaged(per_book.groupby(selection.work_of_book).mean()),
        per_book,
        recipe=Recipe(
            shown=["n_characters", "density", "clustering", "modularity"],
            method=f"We built each book’s character network. {tie} Measures ignore weights and direction, "
            "except that communities were found by the Louvain method with weights. A group’s value is the "
            "unweighted mean over its works.",
            caption=f"Means over works. {tie}",
        ),
        why_empty=f"too few characters are tied in the {kind} network",
        settings={"kind": kind, "min_weight": min_weight} | ({"cut": cut} if cut else {}),
        details=details | ({"timeline": pd.DataFrame(timeline)} if cut else {}),
    )


def _timeline(book: BookTables, kind: str, min_weight: int, cut: Cut, seed: int) -> list[dict[str, object]]:
    rows = []
    for part in parts_of(book, cut):
        network = build_network(part.tables, kind, min_weight=min_weight)
        where = {"book_id": book.book_id, f"{unit_of(cut)}_id": part.number}
        where |= {"start_token": part.start_token, "end_token": part.end_token}
        rows.append({**where, **graph_measures(network, node_measures(network, seed=seed), seed=seed)})
    return rows

"""The shape of each book's character network, averaged over works."""

from pathlib import Path
from typing import Unpack

import pandas as pd

from booknlp_lite.measures.book_tables import each_book
from booknlp_lite.measures.graphs import TIES, build_graph
from booknlp_lite.measures.methods import Recipe
from booknlp_lite.measures.result import Result
from booknlp_lite.measures.selection import ScopeOptions, Selection
from booknlp_lite.measures.structure import graph_measures, node_measures


def measure_networks(
    out: str | Path, *, kind: str = "conversation", min_weight: int = 1, **scope: Unpack[ScopeOptions]
) -> Result:
    """The mean over works of each of `GRAPH_MEASURES`; a work's value is the mean of its volumes'.

    `details["characters"]` has `NODE_MEASURES` for each character with a tie, and `details["degrees"]`
    each group's degree distribution. `kind` is as in `build_graph`; `scope` takes the fields of `Scope`.
    """
    selection = Selection(out, of_speech=kind != "copresence", **scope)
    selection.leave_out_alluded()
    seed, values, casts = selection.scope.seed, {}, []
    for book in each_book(selection.snapshot, selection.books["book_id"], alluded=selection.scope.alluded):
        graph = build_graph(book, kind, min_weight=min_weight)
        nodes = node_measures(graph, seed=seed)
        values[book.book_id] = graph_measures(graph, nodes, seed=seed)
        cast = book.characters[["book_id", "character_id", "name", "gender"]]
        casts.append(cast.join(nodes, on="character_id", how="inner"))
    per_book = pd.DataFrame([values[book_id] for book_id in selection.books["book_id"]])
    characters = pd.concat([cast for cast in casts if len(cast)] or casts, ignore_index=True)

    group = pd.Series(selection.group_of_book, selection.books["book_id"])
    degrees = characters.groupby([characters["book_id"].map(group).rename("i_group"), "degree"]).size()
    shares = degrees / degrees.groupby("i_group").transform("sum")
    distribution = pd.DataFrame({"n_characters": degrees, "share": shares}).reset_index()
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
        settings={"kind": kind, "min_weight": min_weight},
        details={"characters": characters, "degrees": selection.labelled(distribution)},
    )

"""A book's family tree, and the passages behind its ties and occupations."""

import textwrap
from collections import defaultdict
from statistics import fmean
from typing import Any

import networkx as nx
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from booknlp_lite.figures import COLOURS, add_caption, label, new_figure, styled
from booknlp_lite.report.pages import records
from booknlp_lite.report.story import DOUBTFUL_BELOW, Story, is_doubtful

_COLUMNS, _MOST_ROWS = 8, 9  # Of names.
_GENERATIONS_DOWN = {"parent": 1, "child": -1, "spouse": 0, "sibling": 0}
_LOOKS = {"spouse": (COLOURS[1], 2.2), "parent": (COLOURS[0], 0.9), "sibling": (COLOURS[2], 0.9)}
_HALF_NAME = 0.2  # Of a row's height.
Point = tuple[float, float]


def ties_of(story: Story) -> pd.DataFrame:
    """Each tie once, and a parent's from the parent."""
    ties, listed = story.tables.relations, story.tables.characters["character_id"]
    if ties is None:
        return pd.DataFrame(columns=["character_id", "relation", "other_id", "confidence", "token_id"])
    is_first = (ties["character_id"] < ties["other_id"]) & (ties["relation"] != "child")
    is_listed = ties["character_id"].isin(listed) & ties["other_id"].isin(listed)
    return ties[(is_first | (ties["relation"] == "parent")) & is_listed]


def listed_ties(story: Story) -> list[dict[str, Any]] | None:
    """None for a book in which none were looked for."""
    if story.tables.relations is None:
        return None
    names = story.tables.characters.set_index("character_id")["name"]
    return [
        tie | {"name": names[tie["character_id"]], "other": names[tie["other_id"]], "link": _link(story, tie)}
        for tie in records(ties_of(story))
    ]


def _link(story: Story, tie: dict[str, Any]) -> str | None:
    pair = f"{tie['character_id']},{tie['other_id']}"
    return None if tie["token_id"] is None else story.link("ties", who=pair)


def evidence_of(story: Story) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ties and the occupations that point to a word, each with `token_id` and `confidence`."""
    work = story.tables.characters.rename(columns=lambda name: name.removeprefix("occupation_"))
    ties, work = (rows.dropna(subset="token_id").astype({"token_id": int}) for rows in (ties_of(story), work))
    return ties.sort_values("token_id", kind="stable"), work


@styled()
def family_tree(story: Story) -> Figure | None:
    ties = listed_ties(story) or []
    graph = nx.DiGraph()
    for tie in ties:
        down = _GENERATIONS_DOWN[tie["relation"]]
        graph.add_edge(tie["character_id"], tie["other_id"], down=down, relation=tie["relation"])
        graph.add_edge(tie["other_id"], tie["character_id"], down=-down, relation=tie["relation"])
    if not (place := _packed([_rows(graph, family) for family in _families(graph)])):
        return None
    n_rows = int(max(y for _, y in place.values())) + 1
    figure = new_figure(0.9 + 0.75 * n_rows)
    axes = figure.subplots()
    parents = {who: {p for p in graph[who] if graph[who][p]["down"] < 0 and p in place} for who in place}
    drawn = [
        tie
        for tie in ties
        if (one := tie["character_id"]) in place
        and (other := tie["other_id"]) in place
        and not (tie["relation"] == "sibling" and parents[one] & parents[other])
    ]
    lines = [_line(place[tie["character_id"]], place[tie["other_id"]]) for tie in drawn]
    colours, widths = ([_LOOKS[tie["relation"]][i] for tie in drawn] for i in (0, 1))
    styles = [":" if is_so else "-" for is_so in is_doubtful(pd.Series([t["confidence"] for t in drawn]))]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=widths, linestyles=styles))
    # A thin line is hard to hit, so its link is on a wide one that does not show.
    axes.add_collection(LineCollection(lines, linewidths=6, alpha=0, urls=[tie["link"] for tie in drawn]))
    names = story.tables.characters.set_index("character_id")["name"]
    for who, (x, y) in place.items():
        axes.text(x, y, textwrap.fill(label(names[who], 24), 13), ha="center", va="center", size=7)
    axes.set(xlim=(-0.6, _COLUMNS - 0.4), ylim=(n_rows - 0.6, -0.6))
    axes.set_axis_off()
    keys = [Line2D([], [], color=colour, linewidth=width, label=k) for k, (colour, width) in _LOOKS.items()]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys))
    add_caption(
        figure,
        "Parents stand above their children. Siblings are joined only where no parent of both is drawn. A "
        f"dotted line is under {DOUBTFUL_BELOW:.0%} sure. Drawn: {len(place)} of {len(graph)} who have kin.",
    )
    return figure


def _families(graph: nx.DiGraph) -> list[set[int]]:
    """That of the most mentioned character first."""
    return sorted(nx.weakly_connected_components(graph), key=min)


def _rows(graph: nx.DiGraph, family: set[int]) -> list[list[int]]:
    """The most mentioned of each generation, with spouses side by side and children under their parents."""
    level = {min(family): 0}
    for one, other in nx.bfs_edges(graph, min(family)):
        level[other] = level[one] + graph[one][other]["down"]
    by_level = defaultdict(list)
    for who in sorted(family):
        by_level[level[who]].append(who)
    rows: list[list[int]] = []
    for _, people in sorted(by_level.items()):
        above = rows[-1] if rows else []
        under = {
            who: fmean([i for i, parent in enumerate(above) if parent in graph[who]] or [_COLUMNS])
            for who in people[:_COLUMNS]
        }
        wed = {
            who: [
                other for other, tie in graph[who].items() if tie["relation"] == "spouse" and other in under
            ]
            for who in under
        }
        row: list[int] = []
        # The married come last among siblings, so that no spouse parts them.
        for who in sorted(under, key=lambda who: (under[who], bool(wed[who]))):
            row += [person for person in (*wed[who][1:], who, *wed[who][:1]) if person not in row]
        rows.append(row)
    return rows


def _packed(families: list[list[list[int]]]) -> dict[int, Point]:
    """Families stand side by side while there is room, and those that do not fit on the page are left out."""
    place: dict[int, Point] = {}
    left = top = bottom = 0
    for rows in families:
        width = max(map(len, rows))
        if left + width > _COLUMNS:
            left, top = 0, bottom
        if top + len(rows) > _MOST_ROWS and top:
            break
        for y, row in enumerate(rows[:_MOST_ROWS]):
            place |= {who: (left + (width - len(row)) / 2 + x, float(top + y)) for x, who in enumerate(row)}
        left, bottom = left + width, max(bottom, top + len(rows))
    return place


def _line(one: Point, other: Point) -> list[Point]:
    """Within a row it is a bracket over the names, the higher the further it reaches."""
    (x, y), (other_x, other_y) = sorted((one, other), key=lambda point: point[::-1])
    if y != other_y:
        return [(x, y + _HALF_NAME), (other_x, other_y - _HALF_NAME)]
    top, left, right = y - _HALF_NAME - 0.06 - 0.04 * (other_x - x), x + 0.15, other_x - 0.15
    return [(left, y - _HALF_NAME), (left, top), (right, top), (right, y - _HALF_NAME)]

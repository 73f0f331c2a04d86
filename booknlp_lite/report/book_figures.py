"""A book's presence chart, network and event curve. Each mark links to the passages behind it.

A function gives None when the book has nothing for it to show.
"""

from collections.abc import Mapping
from itertools import pairwise

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import Bbox

from booknlp_lite.figures import COLOURS, add_caption, label, narrative_axis, new_figure, series_style, styled
from booknlp_lite.measures.names import name_of
from booknlp_lite.report.story import Story

_ROWS, _STRETCHES = 12, 50
_NODES, _TIES_EACH = 18, 3
_GENDER_STYLES = {"she": 1, "he": 0, "they": 2, "unknown": 3}
# Near enough to tell which names would collide, before anything is laid out.
_PLOT_PT, _LETTER_PT = np.array([410, 215]), 4.6
_BEHIND_NAME = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.8}


@styled()
def presence(story: Story) -> Figure | None:
    cast, mentions = story.tables.characters.head(_ROWS), story.tables.mentions
    edges = story.stretches(_STRETCHES)
    starts = (mentions["start_token"][mentions["character_id"] == who] for who in cast["character_id"])
    counts = np.array([np.histogram(start, edges)[0] for start in starts])
    if not counts.any():
        return None
    bars, links = [], []
    for row, stretch in zip(*counts.nonzero(), strict=True):
        start, end = edges[stretch : stretch + 2]
        left, right = np.array([start, end]) / story.n_tokens + (0.001, -0.001)
        # By the square root, so that a minor character's scenes show beside the heroine's.
        half = 0.45 * np.sqrt(counts[row, stretch] / counts.max())
        bars.append([(left, row - half), (right, row - half), (right, row + half), (left, row + half)])
        links.append(story.link("mentions", who=cast["character_id"].iloc[row], **{"from": start, "to": end}))
    figure = new_figure(0.6 + 0.2 * len(cast))
    axes = figure.subplots()
    axes.add_collection(PolyCollection(bars, urls=links, facecolors=COLOURS[0], linewidths=0))
    axes.set_yticks(range(len(cast)), [label(name, 20) for name in cast["name"]])
    axes.set_ylim(len(cast) - 0.4, -0.6)
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    narrative_axis(axes)
    return figure


@styled()
def network(story: Story) -> Figure | None:
    whole, cast = nx.Graph(), story.tables.characters.set_index("character_id")
    for exchange in story.exchanges:
        a, b = sorted(exchange.present)
        whole.add_edge(a, b, weight=exchange.n_replies + whole.get_edge_data(a, b, {"weight": 0})["weight"])
    chief = whole.subgraph(sorted(whole, key=lambda who: -whole.degree(who, "weight"))[:_NODES])
    # In a novel nearly all the chief characters meet, so drawing every tie would show nothing.
    graph = nx.Graph()
    for who in sorted(chief):
        graph.add_edges_from(sorted(chief.edges(who, data=True), key=lambda e: -e[2]["weight"])[:_TIES_EACH])
    if not graph:
        return None
    place = nx.kamada_kawai_layout(graph, weight=None) if nx.is_connected(graph) else nx.shell_layout(graph)
    figure = new_figure(4.4)
    axes = figure.subplots()
    weights = np.array([weight for _, _, weight in graph.edges(data="weight")])
    ties = [(place[a], place[b]) for a, b in graph.edges]
    axes.add_collection(
        LineCollection(ties, linewidths=0.7 + 3.3 * weights / weights.max(), colors="0.75", zorder=0)
    )
    # A thin line is hard to hit, so its link is on a wide one that does not show.
    links = [story.link("exchanges", who=f"{a},{b}") for a, b in graph.edges]
    axes.add_collection(LineCollection(ties, linewidths=5, colors="0.2", alpha=0, urls=links, zorder=0))
    most = max(1, cast["n_mentions"][list(graph)].max())
    for gender, index in _GENDER_STYLES.items():
        if people := [who for who in graph if cast.at[who, "gender"] == gender]:
            sizes = 20 + 160 * cast["n_mentions"][people] / most
            links = [story.link("exchanges", who=who) for who in people]
            x, y = np.array([place[who] for who in people]).T
            axes.scatter(x, y, sizes, urls=links, label=gender, **series_style(index))
    _draw_names(axes, place, {who: label(cast.at[who, "name"], 22) for who in sorted(graph)})
    add_caption(
        figure,
        "A tie joins two characters who speak in turn, one directly after the other in a conversation. A "
        f"thicker line is more replies, up to {weights.max():,}, and a larger mark more mentions. Drawn: the "
        f"{len(graph)} who reply or are replied to most, each with their {_TIES_EACH} strongest ties.",
    )
    axes.margins(0.1)
    axes.set_axis_off()
    for handle in figure.legend(loc="outside upper center", ncols=4).legend_handles:
        handle.set(sizes=[25])  # type: ignore[union-attr]
    return figure


def _draw_names(axes: Axes, place: Mapping[int, np.ndarray], names: Mapping[int, str]) -> None:
    """Each above its mark, or else on the side where it covers the fewest marks and earlier names."""
    to_points = _PLOT_PT / np.ptp(list(place.values()), axis=0).clip(1)
    taken = [Bbox([at * to_points - 4, at * to_points + 4]) for at in place.values()]
    for who, name in names.items():
        half = np.array([_LETTER_PT * len(name) / 2, 5])
        sides = [(0, 12), (0, -12), (half[0] + 9, 0), (-half[0] - 9, 0)]
        boxes = [Bbox(place[who] * to_points + side + np.array([-half, half])) for side in sides]
        best = int(np.argmin([box.count_overlaps(taken) for box in boxes]))
        taken.append(boxes[best])
        axes.annotate(
            name,
            tuple(place[who]),
            sides[best],
            textcoords="offset points",
            ha="center",
            va="center",
            bbox=_BEHIND_NAME,
        )


@styled()
def event_curve(story: Story) -> Figure | None:
    if story.events.empty:
        return None
    edges = story.stretches(_STRETCHES)
    ratios = np.histogram(story.events["token_id"], edges)[0] / np.diff(edges)
    middles = (edges[:-1] + edges[1:]) / 2 / story.n_tokens
    links = [story.link("events", **{"from": start, "to": end}) for start, end in pairwise(edges)]
    figure = new_figure(1.9)
    axes = figure.subplots()
    axes.axhline(len(story.events) / story.n_tokens, color="0.5", linestyle="--", linewidth=0.7)
    axes.plot(middles, ratios, color=COLOURS[0])
    axes.scatter(middles, ratios, 16, urls=links, zorder=3, **series_style(0))
    axes.set(ylim=(0, ratios.max() * 1.1), ylabel=name_of("event_ratio"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    narrative_axis(axes)
    return figure

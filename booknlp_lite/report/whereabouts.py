"""Where the main characters are, over narrative time."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from booknlp_lite.figures import COLOURS, label, narrative_axis, new_figure, styled
from booknlp_lite.report.story import Story

_CHARACTERS, _PLACES_EACH, _STRETCHES = 6, 6, 50
_LOOKS = {
    "in": ("in", "o", COLOURS[0]),
    "near": ("near", "D", COLOURS[2]),
    "to": ("going to", ">", COLOURS[1]),
    "from": ("coming from", "<", COLOURS[3]),
    "through": ("passing through", "s", COLOURS[4]),
}


@styled()
def itineraries(story: Story) -> Figure | None:
    """A panel for each character, with a row for each of their commonest places, in order of first visit."""
    cast, rows = story.tables.characters, story.whereabouts
    cast = cast[cast["character_id"].isin(rows["character_id"])].head(_CHARACTERS)
    if cast.empty:
        return None
    panels = [_in_chief_places(rows[rows["character_id"] == who]) for who in cast["character_id"]]
    heights = [own["entity_id"].nunique() + 0.5 for own in panels]
    figure = new_figure(0.75 + 0.14 * sum(heights) + 0.24 * len(panels))
    column = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, name, own in zip(column, cast["name"], panels, strict=True):
        axes.set_title(label(name, 60), loc="left", weight="bold", pad=2)
        _draw_panel(axes, story, own)
    narrative_axis(column[-1])
    keys = [Line2D([], [], linestyle="", label=s, marker=m, color=c) for s, m, c in _LOOKS.values()]
    keys.append(Line2D([], [], linestyle="", label="said in speech", marker="o", color="0.4", mfc="white"))
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys))
    return figure


def _in_chief_places(rows: pd.DataFrame) -> pd.DataFrame:
    chief = rows.groupby("entity_id", sort=False).size().nlargest(_PLACES_EACH).index
    return rows[rows["entity_id"].isin(chief)]


def _draw_panel(axes: Axes, story: Story, rows: pd.DataFrame) -> None:
    edges, places = story.stretches(_STRETCHES), rows.drop_duplicates("entity_id")
    rows = rows.assign(
        height=pd.factorize(rows["entity_id"])[0],
        stretch=np.searchsorted(edges, rows["start_token"], side="right") - 1,
        is_spoken=rows["quote_id"].notna(),
    )
    # A mark stands for all of a stretch's rows, and looks like the surest, with narration before speech.
    marks = rows.sort_values(["is_spoken", "confidence"], ascending=[True, False], kind="stable")
    marks = marks.drop_duplicates(["height", "stretch"]).sort_values("start_token")
    for relation, own in marks.groupby("relation"):
        _, marker, colour = _LOOKS[str(relation)]
        start, end = edges[own["stretch"]], edges[own["stretch"] + 1]
        links = [
            story.link("whereabouts", who=who, location=place, **{"from": a, "to": b})
            for who, place, a, b in zip(own["character_id"], own["entity_id"], start, end, strict=True)
        ]
        fill = ["white" if is_spoken else colour for is_spoken in own["is_spoken"]]
        middle = (start + end) / 2 / story.n_tokens
        axes.scatter(middle, own["height"], 22, fill, marker=marker, edgecolors=colour, urls=links, zorder=2)
    axes.set_yticks(range(len(places)), [label(name, 30) for name in places["name"]])
    axes.set_ylim(len(places) - 0.25, -0.75)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color="0.9", linewidth=0.5)
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)

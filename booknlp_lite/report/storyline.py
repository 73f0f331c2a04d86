"""Who is with whom: a line for each character, drawn together while they share a conversation."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from booknlp_lite.figures import label, narrative_axis, new_figure, series_style, styled
from booknlp_lite.report.story import Scene, Story

_CHARACTERS, _STRETCHES = 8, 20
_APART = 2.4  # Between companies, where lines within one are 1 apart.


class Company(NamedTuple):
    members: list[int]
    scene: Scene | None  # None for someone who is in no conversation just then.


def companies(scenes: Sequence[Scene], people: Sequence[int]) -> list[Company]:
    """Within one stretch, put each person in the longest conversation that they take part in."""
    found, unplaced = [], list(people)
    for scene in sorted(scenes, key=lambda scene: scene.start_token - scene.end_token):
        if members := [person for person in unplaced if person in scene.present]:
            found.append(Company(members, scene))
            unplaced = [person for person in unplaced if person not in members]
    return found + [Company([person], None) for person in unplaced]


def heights(stops: Sequence[Sequence[Company]], people: Sequence[int]) -> list[dict[int, float]]:
    """Sweep back and forth, ordering each stop by the one before, so that few lines cross."""
    placed: list[dict[int, float]] = [{} for _ in stops]
    before = {person: float(rank) for rank, person in enumerate(people)}
    forward = list(range(len(stops)))
    for stop in forward + forward[::-1] + forward:
        now, height = {}, 0.0
        for company in sorted(stops[stop], key=lambda company: fmean(before[p] for p in company.members)):
            for person in sorted(company.members, key=before.__getitem__):
                now[person], height = height, height + 1
            height += _APART - 1
        # The shift that moves the lines least.
        shift = float(np.median([before[person] - now[person] for person in people]))
        before = placed[stop] = {person: height + shift for person, height in now.items()}
    return placed


@styled()
def storyline(story: Story) -> Figure | None:
    talkers = {person for scene in story.scenes for person in scene.present}
    cast = story.tables.characters
    cast = cast[cast["character_id"].isin(talkers)].head(_CHARACTERS)
    if len(cast) < 2:
        return None
    people, edges = cast["character_id"].tolist(), story.stretches(_STRETCHES)
    stops = [
        companies([s for s in story.scenes if s.start_token < end and start < s.end_token], people)
        for start, end in pairwise(edges)
    ]
    placed = heights(stops, people)
    middles, reach = (edges[:-1] + edges[1:]) / 2 / story.n_tokens, 0.2 / len(stops)

    figure = new_figure(3.4)
    axes = figure.subplots()
    talking = np.zeros((len(people), len(stops)), bool)
    for stop, (middle, height) in enumerate(zip(middles, placed, strict=True)):
        for members, scene in stops[stop]:
            if scene:
                talking[[people.index(person) for person in members], stop] = True
                span = {"from": scene.start_token, "to": scene.start_token + 1}
                corner = (middle - reach, min(height[person] for person in members) - 0.6)
                box = Rectangle(corner, 2 * reach, len(members) + 0.2, color="0.87", linewidth=0)
                box.set_url(story.link("conversations", who=",".join(map(str, members)), **span))
                axes.add_patch(box)
    x = np.linspace(0, 1, 24 * len(stops) + 1)
    progress = np.interp(x, middles, np.arange(len(stops)))  # In stops, with fractions between them.
    eased = np.floor(progress) + (1 - np.cos(np.pi * np.clip((progress % 1 - 0.2) / 0.6, 0, 1))) / 2
    for index, (person, name) in enumerate(zip(people, cast["name"], strict=True)):
        style, at = series_style(index), np.array([height[person] for height in placed])
        y, here = np.interp(eased, np.arange(len(stops)), at), talking[index]
        axes.plot(x, y, color=style["color"], linewidth=0.6, linestyle=":")
        axes.plot(x, np.where(here[np.rint(progress).astype(int)], y, np.nan), color=style["color"])
        axes.plot(middles[here], at[here], linestyle="", markersize=3.5, label=label(name, 24), **style)
    axes.set_yticks([placed[0][person] for person in people], [label(name, 20) for name in cast["name"]])
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    axes.invert_yaxis()
    narrative_axis(axes)
    figure.legend(loc="outside upper center", ncols=4)
    return figure

"""A book's places, and who is where."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.text import Floats, Ints


@dataclass(frozen=True, slots=True, kw_only=True)
class Place:
    entity: int
    name: str
    aliases: tuple[str, ...]  # None if it has no proper name.
    type: str
    is_building: bool
    nodes: tuple[int, ...]  # Its mentions.
    sure: tuple[float, ...]  # For each of them, the probability that it means this place.
    evidence: int  # The first that words it as `name` does.


class Whereabouts(NamedTuple):
    """One entry for each mention of a place, and character who is placed by it, in reading order."""

    person: Ints  # Nodes.
    place: Ints
    relation: Ints  # Into `RELATIONS`.
    confidence: Floats

    @staticmethod
    def none() -> "Whereabouts":
        no_one = np.zeros(0, int)
        return Whereabouts(no_one, no_one, no_one, np.zeros(0))

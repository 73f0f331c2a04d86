"""Who the characters are to each other, and what they do for a living."""

from typing import NamedTuple

from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.stages.state.ranker import Features


class Tie(NamedTuple):
    """`one` is the spouse, parent, child or sibling of `other`."""

    one: int
    relation: int  # Into `schema.RELATIONS`.
    other: int
    confidence: float
    token: int  # Of the best evidence; -1 for a tie that a user gave.


class Kinship(NamedTuple):
    """A row for each pair who might be kin, and a column for each way in which they might."""

    one: Ints
    other: Ints
    token: Ints  # Of the best evidence, or -1.
    is_barred: Bools  # The text only wishes, denies or supposes it.
    features: Features
    chance: Floats


class Occupation(NamedTuple):
    word: str
    confidence: float
    token: int  # As in `Tie`.

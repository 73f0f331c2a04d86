"""What is known about a whole book, as the book stages hand it on."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.cast import BookCast, Character
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.stages.cast.kinship import Families
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.discourse import Discourse

SHARED = 1000.0  # A namesake's weight when a cast file lists the name for them too.


class Roles(NamedTuple):
    """One entry for each word that characterizes a mention, in reading order."""

    token: Ints
    role: Ints  # Into `schema.ROLES`.
    node: Ints


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Arrays have one entry per node of the graph. A layer that no stage has filled says "nobody"."""

    discourse: Discourse
    event: Floats  # One probability per token.
    given_cast: BookCast | None = None
    cast: list[Character] = field(default_factory=list)
    anchor: Ints  # The character that a node's own wording names, or -1.
    name_id: Ints  # Equal for mentions of one name; -1 for other nodes.
    namesakes: Beliefs  # For each name, the characters who could be so called.
    families: Families | None = None
    who: Beliefs  # A mention's referent, or a quote's speaker.
    addressees: Beliefs
    entity: Ints  # Coreference chains, numbered in any way.
    roles: Roles = field(default_factory=lambda: Roles(*np.zeros((3, 0), int)))

    @staticmethod
    def begin(discourse: Discourse, event: Floats, given_cast: BookCast | None) -> "Analysis":
        n = len(discourse.graph)
        return Analysis(
            discourse=discourse,
            event=event,
            given_cast=given_cast,
            anchor=np.full(n, -1),
            name_id=np.full(n, -1),
            namesakes=Beliefs.none(0),
            who=Beliefs.none(n),
            addressees=Beliefs.none(n),
            entity=np.arange(n),
        )

"""What is known about a whole book, as the book stages hand it on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.cast import BookCast, Character
from booknlp_lite.book.text import Bools, Floats, Ints, starts_run
from booknlp_lite.nn.parallel import InParallel, one_by_one
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.lives import Kinship, Occupation, Tie
from booknlp_lite.stages.state.names import Names
from booknlp_lite.stages.state.pins import Pins, pinned, ruled_out
from booknlp_lite.stages.state.places import Place, Whereabouts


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
    given_cast: BookCast | None = None  # Its rows are the first characters, until the cast is settled.
    pins: Pins = field(default_factory=Pins)
    unapplied: tuple[str, ...] = ()  # What the reader said to no effect, and why.
    names: Names
    story: Ints  # For each chapter. All 0, unless the book is a collection.
    cast: list[Character] = field(default_factory=list)
    anchor: Ints  # The character that a node's own wording names, or -1.
    who: Beliefs  # A mention's referent, or a quote's speaker.
    addressees: Beliefs
    tellers: Beliefs  # A row for each paragraph of a tale in quotation marks.
    entity: Ints  # Coreference chains, numbered in any way.
    places: list[Place] = field(default_factory=list)
    whereabouts: Whereabouts = field(default_factory=Whereabouts.none)
    roles: Roles = field(default_factory=lambda: Roles(*np.zeros((3, 0), int)))
    in_parallel: InParallel = one_by_one  # The pipeline's threads.
    kinship: Kinship | None = None
    ties: Sequence[Tie] = ()  # Both ways round.
    occupations: Mapping[int, Occupation] = field(default_factory=dict)  # By character.

    @staticmethod
    def begin(discourse: Discourse, event: Floats, given_cast: BookCast | None) -> "Analysis":
        n = len(discourse.graph)
        return Analysis(
            discourse=discourse,
            event=event,
            given_cast=given_cast,
            names=Names(of_node=np.full(n, -1)),
            story=np.zeros(int(discourse.tokens.chapter_id.max(initial=0)) + 1, int),
            anchor=np.full(n, -1),
            who=Beliefs.none(n),
            addressees=Beliefs.none(n),
            tellers=Beliefs.none(len(discourse.segments.told)),
            entity=np.arange(n),
        )

    @cached_property
    def is_naming(self) -> Bools:
        """The anchors, but of a narrator's only the "I" that opens a paragraph.

        A narrator says "I" where another hero would mostly be "he", and would seem to crowd out the rest.
        """
        is_naming, discourse = self.anchor >= 0, self.discourse
        own = np.flatnonzero(is_naming & discourse.is_pronoun("i"))
        is_naming[own] = starts_run(discourse.paragraph[own]) & discourse.is_subject[own]
        return is_naming

    @cached_property
    def titles(self) -> Floats:
        """(n_characters, 2) uses of their names with a woman's title, and with a man's."""
        titled = np.array([*(name.titled_gender for name in self.names.names), None])[self.names.of_node]
        return np.column_stack([self.count(self.anchor[titled == gender]) for gender in ("she", "he")])

    def of_cast(self, trait: str, for_nobody: float = 0) -> Floats:
        """A field of each character, and one more entry for the index -1."""
        return np.array([*(getattr(character, trait) for character in self.cast), for_nobody], np.float32)

    def count(self, characters: Ints, weights: Floats | None = None) -> Floats:
        """For each character, how often they stand among these; -1 is nobody."""
        return np.bincount(characters + 1, weights, len(self.cast) + 1)[1:].astype(np.float32)

    def pinned(self) -> "Analysis":
        """With the beliefs that corrections fix."""
        who = pinned(self.who, self.pins.likely, self.pins.chances)
        who = pinned(ruled_out(who, self.pins.not_who), self.pins.who)
        return replace(self, who=who, addressees=pinned(self.addressees, self.pins.addressees))

    def renumbered(self, new_id: Ints, cast: list[Character]) -> "Analysis":
        """With a new cast. `new_id` is for each old character: several may join, and -1 drops one."""
        new_id = np.append(new_id, -1)
        listed = np.column_stack([self.names.listed[:, 0], new_id[self.names.listed[:, 1]]])
        return replace(
            self,
            cast=cast,
            names=replace(self.names, listed=listed[listed[:, 1] >= 0]),
            anchor=new_id[self.anchor],
            pins=self.pins.renumbered(new_id),
            who=self.who.renumbered(new_id),
            addressees=self.addressees.renumbered(new_id),
            tellers=self.tellers.renumbered(new_id),
        )

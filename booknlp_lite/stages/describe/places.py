"""The places that a book names or comes back to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from booknlp_lite.book.place_words import OUTDOORS, PLACE_TYPES, SEATS, VAGUE
from booknlp_lite.book.text import Floats
from booknlp_lite.stages.describe.clauses import Clauses
from booknlp_lite.stages.describe.place_chains import Joined, PlaceMention, place_chains
from booknlp_lite.stages.describe.place_wording import commonest_spellings
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.places import Place
from booknlp_lite.stages.state.ranker import Questions, yes_or_no

Mentions = Sequence[PlaceMention]


class FindPlaces(LearnedStage):
    """Rules make the chains. The ranker says how far each mention can be trusted to mean its place."""

    requires = frozenset({Layer.TAGS, Layer.CHAINS})
    provides = frozenset({Layer.PLACES})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        if listed := listed_chains(place_chains(book, Clauses(book.discourse))):
            yield _questions(listed)

    def run(self, book: Analysis) -> Analysis:
        chains, entity = place_chains(book, Clauses(book.discourse)), book.entity.copy()
        for number, mentions in enumerate(chains, max(entity.max(initial=0) + 1, len(book.cast))):
            entity[[mention.node for mention in mentions]] = number
        is_other = (entity >= len(book.cast)) & (book.discourse.graph.kind >= 0)
        entity[is_other] = len(book.cast) + np.unique(entity[is_other], return_inverse=True)[1]
        book = replace(book, entity=entity)
        if not (listed := listed_chains(chains)):
            return book
        sure = np.split(self.ranker.choice(_questions(listed))[:, 0], np.cumsum(list(map(len, listed)))[:-1])
        return replace(book, places=[_place(book, *each) for each in zip(listed, sure, strict=True)])


def listed_chains(chains: Sequence[Mentions]) -> list[Mentions]:
    """Those that are named or recur, most mentioned first. A run of "there" alone is no place."""
    listed = (
        mentions
        for mentions in chains
        if any(m.wording.name or (m.wording.noun and len(mentions) > 1) for m in mentions)
    )
    return sorted(listed, key=len, reverse=True)


def _questions(listed: Sequence[Mentions]) -> Questions:
    mentions = list(chain.from_iterable(listed))
    joined = np.array([mention.joined for mention in mentions])
    has_a_name = [any(mention.wording.name for mention in own) for own in listed]
    features = {
        **{f"joined_by.{how.name.lower()}": joined == how for how in Joined},
        "path": np.array([mention.path for mention in mentions]),
        "tagged": np.array([mention.is_tagged for mention in mentions]),
        "pronoun": np.array([not mention.wording.shown for mention in mentions]),
        "vague": np.array([mention.wording.noun in VAGUE for mention in mentions]),
        "has_a_name": np.repeat(has_a_name, list(map(len, listed))),
        "recurs": np.repeat([len(own) > 1 for own in listed], list(map(len, listed))),
    }
    return yes_or_no(features)._replace(rows=np.array([mention.node for mention in mentions]))


def _is_a_tail(alias: str, aliases: Sequence[str]) -> bool:
    """ "The Grange" says less than "Marsh Grange", however much more it is used."""
    return any(
        other.endswith(alias.removeprefix("the"))
        for other in aliases
        if alias.startswith("the ") and other != alias
    )


def _place(book: Analysis, mentions: Mentions, sure: Floats) -> Place:
    named = [mention for mention in mentions if mention.wording.name]
    aliases = commonest_spellings([mention.wording for mention in named])
    described = [m for m in mentions if m.joined == Joined.DESCRIPTION] or [
        m for m in mentions if m.wording.noun
    ]
    if named:
        name = next((alias for alias in aliases if not _is_a_tail(alias, aliases)), aliases[0])
    else:
        name = Counter(mention.wording.shown for mention in described).most_common(1)[0][0]
    evidence = next(mention for mention in named or described if mention.wording.shown == name)
    labels, kinds = book.discourse.syntax.labels.entity, book.discourse.graph.kind
    types = Counter(labels[kinds[mention.node]] for mention in named or described)
    # A house's name alone looks like a village's.
    is_a_seat = len(aliases) > 1 and any(mention.wording.name[-1] in SEATS for mention in named)
    kind = "FAC" if is_a_seat else max(PLACE_TYPES, key=types.__getitem__)
    last_word = evidence.wording.noun or evidence.wording.name[-1]
    return Place(
        entity=int(book.entity[evidence.node]),
        name=name,
        aliases=tuple(aliases),
        type=kind,
        is_building=kind == "FAC" and (is_a_seat or last_word not in OUTDOORS),
        nodes=tuple(mention.node for mention in mentions),
        sure=tuple(sure.tolist()),
        evidence=evidence.node,
    )

"""Who each mention and quote of a document is, as far as its labels tell."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from booknlp_lite.annotation.counterparts import counterparts
from booknlp_lite.annotation.record import ADDRESSEES, COREFERENCE, SPEAKERS, Annotated, Mention, Quote
from booknlp_lite.book.english import PRONOUNS, bare
from booknlp_lite.book.text import covering
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.retrain.alignment import Aligned
from booknlp_lite.retrain.evaluation import response_of


@dataclass(frozen=True, kw_only=True)
class Identities:
    """Marks in reading order. Those of different entities are different people."""

    mentions: tuple[Mention, ...]  # Each has an entity.
    quotes: tuple[Quote, ...]  # With speakers and addressees only where those were labelled.
    pointed_at: frozenset[Hashable]  # Entities of which the annotators marked some mention.


def identities_of(document: Aligned, start: Pipeline) -> Identities:
    """Without chains, a speaker's link says only that a quote is this "she", or some "Ida".

    The starting model then says which character that is, so that each label reaches their other quotes.
    """
    key = document.key
    marked = [m for m in key.mentions if m.entity]
    names: dict[Hashable, str] = {}
    mentions: dict[tuple[int, int], Mention] = {}
    if COREFERENCE in key.layers:  # A speaker who is only named, in another file, may be any of these chains.
        names = {m.entity: str(m.entity) for m in marked}
    elif key.layers & {SPEAKERS, ADDRESSEES}:
        response = response_of(start, document)
        theirs = counterparts(key, response)
        parties = {who for quote in key.quotes for who in quote.parties}
        names = {who: str(theirs.get(who, f"only the key's {who}")) for who in parties}
        known = set(names.values())
        mentions = {m.span: m for m in _sure_mentions(response) if m.entity in known}
    mentions |= {m.span: replace(m, entity=names[m.entity]) for m in marked if m.entity in names}
    return Identities(
        mentions=tuple(mentions[span] for span in sorted(mentions)),
        quotes=tuple(_renamed(quote, names, key.layers) for quote in key.quotes),
        pointed_at=frozenset(names.get(m.entity) for m in marked) - {None},
    )


def _sure_mentions(response: Annotated) -> Iterator[Mention]:
    """Names, and a narrator's "I". The model's other pronouns may be the very errors that were corrected."""
    quotes = np.array([quote.span for quote in response.quotes], int).reshape(-1, 2)
    is_narration = covering(quotes, np.array([m.start_char for m in response.mentions], int)) < 0
    for mention, is_narrated in zip(response.mentions, is_narration, strict=True):
        if mention.form == "PROP" or (is_narrated and PRONOUNS.get(bare(response.wording(mention))) == "i"):
            yield mention


def _renamed(quote: Quote, names: Mapping[Hashable, str], layers: frozenset[str]) -> Quote:
    hearers = tuple(names[who] for who in quote.addressees if who in names)
    is_whole = ADDRESSEES in layers and len(hearers) == len(quote.addressees)
    speaker = names.get(quote.speaker) if SPEAKERS in layers else None
    return replace(quote, speaker=speaker, addressees=hearers if is_whole else ())

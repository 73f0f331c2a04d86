"""One text may be in several files: one to a layer, or one to an annotator."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from booknlp_lite.annotation.counterparts import answer_to
from booknlp_lite.annotation.formats.standoff import without_twins
from booknlp_lite.annotation.record import (
    ADDRESSEES,
    COREFERENCE,
    ENTITIES,
    EVENTS,
    SPEAKERS,
    SYNTAX,
    Annotated,
    Mark,
    annotated,
    moved,
)

_CURATED = frozenset({"curation_user", "curation", "curated"})


def letters_of(document: Annotated) -> str:
    """Equal for versions of a text, however each was tokenized and wrapped."""
    return "".join(document.text.split())


def onto(document: Annotated, text: str) -> Annotated:
    """The same marks on another spacing of the text."""
    if document.text == text:
        return document
    old, new = (np.flatnonzero([not char.isspace() for char in t]) for t in (document.text, text))
    places = new[np.searchsorted(old, np.arange(len(document.text))).clip(max=len(new) - 1)].tolist()
    marks = annotated(document.name, text, (moved(mark, places.__getitem__) for mark in document.marks))
    return replace(
        document,
        text=text,
        mentions=marks.mentions,
        events=marks.events,
        quotes=marks.quotes,
        words=marks.words,
    )


def merged(versions: Sequence[Annotated]) -> Annotated:
    """Each layer from one version: the curated one, else the one with most layers, else the first."""
    best, *others = sorted(
        versions, key=lambda v: (v.annotator.rpartition("/")[2].lower() not in _CURATED, -len(v.layers))
    )
    for other in others:
        if other.layers - best.layers:
            best = _with_layers(best, onto(other, best.text), other.layers - best.layers)
    return best


def _with_layers(base: Annotated, other: Annotated, layers: frozenset[str]) -> Annotated:
    # Ids mean something only in their own file, but for LitBank's speakers, which name chains in another.
    leads, follows = (other, base) if COREFERENCE in layers else (base, other)
    chain_at = {mention.span: mention.entity for mention in leads.mentions if mention.entity}
    renamed = {m.entity: f"{m.entity}'" for m in follows.mentions if m.entity}
    renamed |= {m.entity: chain_at[m.span] for m in follows.mentions if m.entity and m.span in chain_at}
    with_types, with_speakers, with_hearers = (
        other if layer in layers else base for layer in (ENTITIES, SPEAKERS, ADDRESSEES)
    )

    def name_of(who: str, version: Annotated) -> str:
        return renamed.get(who, who) if version is follows else who

    quotes = [
        replace(
            quote,
            speaker=quote.speaker and name_of(quote.speaker, with_speakers),
            addressees=tuple(name_of(who, with_hearers) for who in heard.addressees) if heard else (),
        )
        for quote in with_speakers.quotes or with_hearers.quotes
        for heard in [answer_to(quote, with_hearers)]
    ]
    has_links = follows is with_speakers or follows is with_hearers
    parties = {who for quote in follows.quotes if has_links for who in quote.parties}
    marks: list[Mark] = [*quotes]
    for version in (leads, follows):
        for m in version.mentions:
            is_chained = version is leads or m.entity in parties
            entity = name_of(m.entity, version) if m.entity and is_chained else None
            kind = m.type if version is with_types else None
            if entity or kind:
                marks.append(replace(m, entity=entity, type=kind))
    marks += (other if EVENTS in layers else base).events
    marks += (other if SYNTAX in layers or not base.words else base).words
    whole = annotated(base.name, base.text, without_twins(marks))
    return replace(whole, annotator=base.annotator, layers=base.layers | layers)

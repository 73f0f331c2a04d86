"""Labelled spans and labelled links between them: how both brat and INCEpTION hold our layers."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from networkx.utils import UnionFind

from booknlp_lite.annotation.files import File
from booknlp_lite.annotation.phrases import entity_type
from booknlp_lite.annotation.record import Annotated, Event, Mark, Mention, Quote
from booknlp_lite.nn.nodes import FORMS

EVENT, QUOTE, UNTYPED = "Event", "Quote", "Mention"
LINKS = COREF, SPEAKER, ADDRESSEE = "Coref", "Speaker", "Addressee"
USUAL_TYPES = ("PER", "FAC", "GPE", "LOC", "VEH", "ORG")
_IDENTITY = frozenset({"coref", "coreference", "equiv", "ident", "identity", "anaphora"})
_ROLES = {"speaker": SPEAKER, "attrib": SPEAKER, "addressee": ADDRESSEE}
_NOT_IDENTITY = frozenset({"cop", "appos"})  # LitBank's. They say what someone is, and join no chains.
FORM_AND_TYPE = re.compile(rf"({'|'.join(FORMS)})_(.+)")  # LitBank's PROP_PER.


@dataclass(frozen=True, kw_only=True)
class Labelled(Mark):
    label: str
    form: str | None = None
    chain: str | None = None  # Where chains have names instead of links.


class Link(NamedTuple):
    label: str
    ends: Sequence[str]  # Ids of spans.
    place: str = ""


def marks_of(file: File, text: str, spans: Mapping[str, Labelled | None], links: list[Link]) -> list[Mark]:
    """A span that is None has been reported already, so links to it are not."""
    marks = {key: _mark(file, text, span) for key, span in spans.items() if span}
    chains = UnionFind()
    parties: dict[tuple[str, str], list[str]] = defaultdict(list)  # Mentions, by quote and role.
    for label, ends, place in links:
        if label.lower() in _NOT_IDENTITY:
            continue
        kinds = sorted(type(marks.get(end)).__name__ for end in ends)
        if unknown := [end for end in ends if end not in spans]:
            file.report(place, f"this link leads to {unknown[0]}, which does not exist. Delete or redraw it.")
        elif not all(map(marks.get, ends)):
            continue
        elif label.lower() in _IDENTITY and set(kinds) == {"Mention"}:
            chains.union(*(marks[end].span for end in ends))  # type: ignore[union-attr]
        elif label.lower() in _ROLES and kinds == ["Mention", "Quote"]:
            quote, mention = ends if isinstance(marks[ends[0]], Quote) else ends[::-1]
            parties[quote, _ROLES[label.lower()]].append(mention)
        else:
            file.report(
                place,
                f"unknown link {label!r} between {' and '.join(kinds).lower()}. "
                f"Join mentions with {COREF}, and a quote to a mention with {SPEAKER} or {ADDRESSEE}.",
            )
    names = {chains[m.span]: m.entity for m in marks.values() if isinstance(m, Mention) and m.entity}

    def entity_of(key: str) -> str:
        root = chains[marks[key].span]  # type: ignore[union-attr]
        return names.get(root) or f"{root[0]}-{root[1]}"

    resolved: list[Mark] = []
    for key, mark in marks.items():
        if isinstance(mark, Mention):
            mark = replace(mark, entity=entity_of(key))
        elif isinstance(mark, Quote):
            who, hearers = (dict.fromkeys(map(entity_of, parties[key, r])) for r in (SPEAKER, ADDRESSEE))
            if len(who) > 1:
                file.report(mark.place, "this quote has two speakers. Keep one link, or none for a chorus.")
            mark = replace(mark, speaker=min(who, default=None), addressees=tuple(hearers))
        if mark:
            resolved.append(mark)
    return without_twins(resolved)


def _mark(file: File, text: str, span: Labelled) -> Mark | None:
    wording = text[span.start_char : span.end_char]
    if span.start_char < 0 or span.end_char > len(text) or not wording.strip():
        file.report(
            span.place, f"wrong offset: {span.start_char} to {span.end_char} covers no word. Redraw it."
        )
        return None
    if not span.label.strip():
        file.report(span.place, f"{wording[:60]!r} has no label. Give it one, or delete it.")
        return None
    # A double click often takes a space along.
    start = span.end_char - len(wording.lstrip())
    end = start + len(wording.strip())
    label, form = span.label, span.form and span.form.upper()
    if both := FORM_AND_TYPE.fullmatch(label):
        form, label = both.groups()
    if form and form not in FORMS:
        file.report(span.place, f"there is no form {form!r}. Choose from: {', '.join(FORMS)}.")
    # A model may have an entity type called EVENT. Its mentions have forms.
    if label == EVENT or (label.title() == EVENT and not form):
        return Event(start_char=start, end_char=end, place=span.place)
    if label == QUOTE or (label.title() == QUOTE and not form):
        return Quote(start_char=start, end_char=end, place=span.place)
    kind = None if label.title() == UNTYPED else entity_type(label)
    return Mention(start_char=start, end_char=end, place=span.place, type=kind, form=form, entity=span.chain)


def without_twins(marks: Sequence[Mark]) -> list[Mark]:
    """A span's type and its chain may be marked apart. Two different types stay, for the checks to report."""
    mentions: dict[tuple[int, int], Mention] = {}
    clashing = []
    for mark in (mark for mark in marks if isinstance(mark, Mention)):
        twin = mentions.get(mark.span, mark)
        if twin.type and mark.type and twin.type != mark.type:
            clashing.append(mark)
        else:
            both = {name: getattr(twin, name) or getattr(mark, name) for name in ("type", "form", "entity")}
            mentions[mark.span] = replace(twin, **both)
    return [*mentions.values(), *clashing, *dict.fromkeys(m for m in marks if not isinstance(m, Mention))]


def spans_and_links(document: Annotated) -> tuple[dict[str, Labelled], list[Link]]:
    """Ids are brat's. A coreference link holds a whole chain."""
    spans: dict[str, Labelled] = {}

    def add(mark: Mark, label: str, form: str | None = None) -> str:
        key = f"T{len(spans) + 1}"
        spans[key] = Labelled(start_char=mark.start_char, end_char=mark.end_char, label=label, form=form)
        return key

    ids = {mention: add(mention, mention.type or UNTYPED, mention.form) for mention in document.mentions}
    chains: dict[str | None, list[str]] = defaultdict(list)
    for mention, key in ids.items():
        chains[mention.entity].append(key)
    links = [Link(COREF, keys) for entity, keys in chains.items() if entity and len(keys) > 1]
    for event in document.events:
        add(event, EVENT)
    for quote, nearest in nearest_mentions(document):
        key = add(quote, QUOTE)
        roles = [(SPEAKER, quote.speaker), *((ADDRESSEE, who) for who in quote.addressees)]
        links += [Link(role, [key, ids[nearest[who]]]) for role, who in roles if who in nearest]
    return spans, links


def nearest_mentions(document: Annotated) -> Iterator[tuple[Quote, dict[str | None, Mention]]]:
    """For each quote, the nearest mention of its speaker and of each addressee, in narration if any is."""
    starts = [quote.start_char for quote in document.quotes]

    def is_quoted(mention: Mention) -> bool:
        after = bisect_left(starts, mention.start_char + 1)
        return after > 0 and mention.start_char < document.quotes[after - 1].end_char

    for quote in document.quotes:
        theirs = (m for m in document.mentions if m.entity in quote.parties)
        ranks = {
            m: (is_quoted(m), max(m.start_char - quote.end_char, quote.start_char - m.end_char))
            for m in theirs
        }
        yield quote, {m.entity: m for m in sorted(ranks, key=ranks.__getitem__)[::-1]}

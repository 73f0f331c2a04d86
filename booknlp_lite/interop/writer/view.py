"""One book's tables in BookNLP's terms: its ids, its inclusive ranges, its span texts and its parse."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from booknlp_lite.book.parse import Parse, to_spacy
from booknlp_lite.interop.booknlp_format import NARRATOR_ID, UNRESOLVED_ID
from booknlp_lite.interop.writer.options import Options


class Entity(NamedTuple):
    """A row of `.entities`."""

    coref: int
    first_token: int
    last_token: int
    form: str
    type: str
    text: str


class Speech(NamedTuple):
    first_token: int
    last_token: int
    mention: Entity | None
    coref: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class View:
    tokens: pa.Table
    words: list[str]
    onsets: list[int]
    offsets: list[int]
    parse: Parse
    events: frozenset[int]
    entities: list[Entity]  # By first token, then last.
    speeches: list[Speech]
    genders: dict[int, str]  # Our characters' `gender`, by BookNLP id.

    def span_text(self, first_token: int, last_token: int) -> str:
        return " ".join(self.words[first_token : last_token + 1])


def make_view(tables: Mapping[str, pa.Table], text: str, options: Options, *, has_bom: bool) -> View:
    tokens = tables["tokens"]
    starts, ends = tokens["start_char"].to_numpy(), tokens["end_char"].to_numpy()
    words = [
        # Scripts rely on the offsets giving the word, but a field cannot hold a line break.
        "".join(text[start:end].split())
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]
    # BookNLP counts as Python's open() reads: CRLF is one character, and a byte-order mark is one too.
    crlfs = np.fromiter((found.start() for found in re.finditer("\r\n", text)), np.int64)
    onsets, offsets = ((at - np.searchsorted(crlfs, at) + has_bom).tolist() for at in (starts, ends))

    cast = tables["characters"].to_pylist()
    mentions = tables["mentions"].to_pylist()
    narrator = next((c["character_id"] for c in cast if c["is_narrator"]), None)
    corefs = _corefs(mentions, cast, narrator, options)
    entities = [
        Entity(
            coref,
            m["start_token"],
            m["end_token"] - 1,
            m["form"],
            m["type"],
            " ".join(words[m["start_token"] : m["end_token"]]),
        )
        for m, coref in zip(mentions, corefs, strict=True)
    ]
    return View(
        tokens=tokens,
        words=words,
        onsets=onsets,
        offsets=offsets,
        parse=to_spacy(tokens),
        events=frozenset(tables["events"]["token_id"].to_pylist() if "event" in options.steps else ()),
        entities=sorted(entities, key=lambda entity: (entity.first_token, entity.last_token)),
        speeches=_speeches(tables["quotes"].to_pylist(), mentions, entities, narrator),
        genders={_coref(c["character_id"], narrator): c["gender"] for c in cast},
    )


def _coref(entity_id: int, narrator: int | None) -> int:
    """Id 0 is the narrator's, and nobody's in a book that has none."""
    return NARRATOR_ID if entity_id == narrator else entity_id + 1


def _corefs(
    mentions: list[dict[str, Any]], cast: list[dict[str, Any]], narrator: int | None, options: Options
) -> list[int]:
    named = {c["character_id"] for c in cast if c["is_named"] or c["is_narrator"]}
    first_free = 2 + max([m["entity_id"] for m in mentions] + [len(cast)])
    descriptions: dict[tuple[int, str], int] = {}

    def coref_of(mention: dict[str, Any]) -> int:
        entity_id, form = mention["entity_id"], mention["form"]
        is_narrating = entity_id == narrator and form == "PRON" and mention["quote_id"] is None
        if "coref" not in options.steps and form != "PROP" and not is_narrating:
            return UNRESOLVED_ID
        if options.pronouns_only and form == "NOM" and mention["character_id"] in named:
            key = entity_id, " ".join(mention["text"].lower().split())
            return descriptions.setdefault(key, first_free + len(descriptions))
        return _coref(entity_id, narrator)

    return [coref_of(mention) for mention in mentions]


def _speeches(
    quotes: list[dict[str, Any]], mentions: list[dict[str, Any]], entities: list[Entity], narrator: int | None
) -> list[Speech]:
    """BookNLP gives each speaker as a mention that bears their id, in narration if there is one."""
    by_id: dict[int, Entity] = {}
    in_narration: dict[int, list[Entity]] = defaultdict(list)
    anywhere: dict[int, list[Entity]] = defaultdict(list)
    for mention, entity in zip(mentions, entities, strict=True):
        character = mention["character_id"]
        if character is not None and entity.coref == _coref(character, narrator):
            anywhere[character].append(entity)
            if mention["quote_id"] is None:
                in_narration[character].append(entity)
                by_id[mention["mention_id"]] = entity

    speeches = []
    for quote in quotes:
        first, last, speaker = quote["start_token"], quote["end_token"] - 1, quote["speaker_id"]
        coref = None if speaker is None else _coref(speaker, narrator)
        tag = by_id.get(quote["speaker_mention_id"])
        if tag is None or tag.coref != coref:
            tag = _nearest(in_narration[speaker] or anywhere[speaker], first, last)
        speeches.append(Speech(first, last, tag, coref))
    return speeches


def _nearest(entities: list[Entity], first_token: int, last_token: int) -> Entity | None:
    after = bisect_left(entities, first_token, key=lambda entity: entity.first_token)
    return min(
        entities[max(after - 1, 0) : after + 1],
        key=lambda entity: max(first_token - entity.last_token, entity.first_token - last_token),
        default=None,
    )

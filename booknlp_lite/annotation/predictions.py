"""A book's tables as an annotated document."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from booknlp_lite.annotation.record import Annotated, Event, Mark, Mention, Quote, Word, annotated

TABLES = ("tokens", "mentions", "quotes", "events")


def from_tables(
    name: str, text: str, spans: Sequence[tuple[int, int]], tables: Mapping[str, pa.Table]
) -> Annotated:
    """`spans` says where each token stands in `text`."""

    def rows(table: str, *columns: str) -> Iterator[tuple[Any, ...]]:
        return zip(*(tables[table][column].to_pylist() for column in columns), strict=True)

    def edges(start_token: int, end_token: int) -> dict[str, Any]:
        return {"start_char": spans[start_token][0], "end_char": spans[end_token - 1][1]}

    marks: list[Mark] = []
    last_sentence = None
    for i, sentence, lemma, upos, xpos, head, relation in rows(
        "tokens", "token_id", "sentence_id", "lemma", "upos", "xpos", "head", "relation"
    ):
        labels = {
            "lemma": lemma,
            "upos": upos,
            "xpos": xpos,
            "relation": relation,
            "head_char": spans[head][0],
        }
        marks.append(Word(starts_sentence=sentence != last_sentence, **labels | edges(i, i + 1)))
        last_sentence = sentence
    for start, end, kind, form, entity in rows(
        "mentions", "start_token", "end_token", "type", "form", "entity_id"
    ):
        marks.append(Mention(type=kind, form=form, entity=str(entity), **edges(start, end)))
    for start, end, speaker_id, hearers in rows(
        "quotes", "start_token", "end_token", "speaker_id", "addressee_ids"
    ):
        speaker = None if speaker_id is None else str(speaker_id)
        marks.append(Quote(speaker=speaker, addressees=tuple(map(str, hearers or ())), **edges(start, end)))
    marks += [Event(**edges(i, i + 1)) for (i,) in rows("events", "token_id")]
    return annotated(name, text, marks)

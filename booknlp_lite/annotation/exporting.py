"""Passages with our predictions, as files for an annotation tool."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from booknlp_lite.annotation.formats import brat, conllu, inception, standoff
from booknlp_lite.annotation.formats.columns import Layout
from booknlp_lite.annotation.passages import BookPassages, RatedPassage, least_sure
from booknlp_lite.annotation.phrases import entity_type
from booknlp_lite.annotation.predictions import TABLES, from_tables
from booknlp_lite.annotation.record import (
    ADDRESSEES,
    COREFERENCE,
    ENTITIES,
    EVENTS,
    SPEAKERS,
    SYNTAX,
    Annotated,
    Mention,
    chosen_layers,
)
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.files.atomic import replacing
from booknlp_lite.files.names import file_stems
from booknlp_lite.store import Snapshot

_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
_SPAN_LAYERS = frozenset({ENTITIES, COREFERENCE, EVENTS, SPEAKERS, ADDRESSEES})


class Tool(NamedTuple):
    """Both functions give file names with their contents."""

    layers: frozenset[str]
    write: Callable[[Annotated], dict[str, str]]
    configuration: Callable[[Sequence[str]], dict[str, str]]


TOOLS = {
    "brat": Tool(_SPAN_LAYERS, brat.write_brat, brat.brat_configuration),
    "inception": Tool(_SPAN_LAYERS, inception.write_inception, inception.inception_configuration),
    "conllu": Tool(frozenset({SYNTAX}), conllu.write_conllu, lambda types: {}),
}


@dataclass(frozen=True, kw_only=True)
class Export:
    n_documents: int
    n_words: int


def export_annotations(
    out: str | Path,
    folder: str | Path,
    file_format: str,
    *,
    words: int | None = None,
    layers: Iterable[str] | None = None,
    new_types: Iterable[str] = (),
    book_ids: Sequence[str] | None = None,
) -> Export:
    """Write every passage, or the least sure up to `words`. A file that has been changed is never replaced.

    `new_types` go into the tool's configuration. CoNLL-U without a budget has a file to a book.
    """
    if file_format not in TOOLS:
        raise BadInput(f"There is no format {file_format!r}. Choose from: {', '.join(TOOLS)}.")
    tool = TOOLS[file_format]
    wanted = tool.layers if layers is None else chosen_layers(layers)
    if not wanted or wanted - tool.layers:
        raise BadInput(f"This format holds only these layers: {', '.join(sorted(tool.layers))}.")
    if words is not None and words < 1:
        raise BadInput("The budget must be at least one word. Leave it out to export everything.")
    tables = Snapshot(out)
    tables.require_text("exporting passages")
    ids = tables.table("books", book_ids=book_ids, columns=["book_id"])["book_id"].to_pylist()
    if words is None:
        books = (BookPassages(tables, book_id, wanted) for book_id in ids)
        passages = [passage for book in books for passage in (book.whole() if SYNTAX in wanted else book)]
    elif not (passages := sorted(least_sure(tables, ids, wanted, words))) and ids:
        raise BadInput(f"Not one sentence fits in {words} words. Raise the budget.")
    types = dict.fromkeys([*standoff.USUAL_TYPES, *map(entity_type, new_types)])
    for document in _documents(tables, passages, file_stems(ids)):
        types |= dict.fromkeys(sorted(document.types))
        _save(Path(folder), tool.write(_with_only(document, wanted)))
    # An annotator may have added types to a configuration that is already there.
    settings = tool.configuration(list(types))
    _save(Path(folder), {name: text for name, text in settings.items() if not Path(folder, name).exists()})
    return Export(n_documents=len(passages), n_words=sum(passage.n_words for passage in passages))


def _documents(
    tables: Snapshot, passages: list[RatedPassage], stems: Mapping[str, str]
) -> Iterator[Annotated]:
    for book_id, its_passages in groupby(passages, lambda passage: passage.book_id):
        rows = {name: tables.table(name, book_ids=[book_id]) for name in TABLES}
        text, spans = _unwrapped(tables.document(book_id).text, rows["tokens"])
        book = from_tables(stems[book_id], text, spans, rows)
        for _, start, end, *_ in its_passages:
            name = book.name if end - start == len(spans) else f"{book.name}__{start:07}"
            yield book.section(name, spans[start][0], spans[end - 1][1])


def _unwrapped(text: str, tokens: pa.Table) -> tuple[str, list[tuple[int, int]]]:
    """The work alone, with a paragraph to a line: brat starts a new row at every line break."""
    layout, spans = Layout(), []
    columns = (tokens[name].to_pylist() for name in ("word", "start_char", "end_char", "paragraph_id"))
    last_word, last_end, last_paragraph = "", 0, None
    for word, start, end, paragraph in zip(*columns, strict=True):
        between = text[last_end:start]
        is_apart = between.strip("_") or (between and last_word[-1:].isalnum() and word[0].isalnum())
        gap = "\n\n" if paragraph != last_paragraph else " " if is_apart else ""
        spans.append(layout.add(gap, _NOT_IN_XML.sub("\ufffd", word)))
        last_word, last_end, last_paragraph = word, end, paragraph
    return layout.text, spans


def _with_only(document: Annotated, layers: frozenset[str]) -> Annotated:
    """Leave no trace of the other layers, which would be read back as corrected."""
    quotes = document.quotes if layers & {SPEAKERS, ADDRESSEES} else ()
    if ADDRESSEES not in layers:
        quotes = tuple(replace(quote, addressees=()) for quote in quotes)
    document = replace(document, quotes=quotes, events=document.events if EVENTS in layers else ())
    return document if COREFERENCE in layers else _without_chains(document, keeps_types=ENTITIES in layers)


def _without_chains(document: Annotated, *, keeps_types: bool) -> Annotated:
    """Without types, only the mentions that quotes lead to are left.

    Were those typed, one that a corrected link left behind would pass for the passage's only person.
    """
    quotes, linked = [], set[Mention]()
    for quote, nearest in standoff.nearest_mentions(document):
        ids = {who: str(mention.span) for who, mention in nearest.items()}
        hearers = tuple(ids[who] for who in quote.addressees if who in ids)
        quotes.append(replace(quote, speaker=ids.get(quote.speaker), addressees=hearers))
        linked.update(nearest.values())
    mentions = document.mentions
    if not keeps_types:
        mentions = tuple(replace(m, type=None, form=None) for m in mentions if m in linked)
    mentions = tuple(replace(mention, entity=str(mention.span)) for mention in mentions)
    return replace(document, mentions=mentions, quotes=tuple(quotes))


def _save(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        if (path := folder / name).is_file() and path.read_bytes() != text.encode():
            raise BadOutput(f"{path}: this file exists, and may hold corrections. Export to another folder.")
    for name, text in files.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(text.encode())

"""An imported book's text, tokens and events: BookNLP's where it kept them, and else our model's.

Without the model, a book that lacks events would be measured as one in which nothing happens.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from booknlp_lite.api import annotate
from booknlp_lite.book.document import Document
from booknlp_lite.book.parse import to_universal
from booknlp_lite.book.schema import TOKENS
from booknlp_lite.book.text import Ints, run_ids, starts_run
from booknlp_lite.errors import UnreadableBook
from booknlp_lite.interop.importer.files import Output, beside
from booknlp_lite.interop.importer.locating import locate_tokens
from booknlp_lite.readers import About, Reading, read_book
from booknlp_lite.readers.files import MAX_TEXT_BYTES, Refusal, naming
from booknlp_lite.stages.segment.chapters import chapter_starts


@dataclass(frozen=True, slots=True, kw_only=True)
class Tokenized:
    reading: Reading
    tokens: pa.Table
    events: dict[int, float]  # Confidence by `token_id`, in reading order.
    place: Callable[[int, int], range]  # Our tokens for a range of BookNLP's; none in matter left out.
    borrowed: str | None  # What our model supplied.


def tokenized(output: Output, book_id: str, model: str | Path) -> Tokenized:
    if output.tokens is None:
        return _from_text(output, book_id, model)
    with naming(beside(output.stem, "tokens")):
        text, spans = _rebuild_text(output.tokens)
    document = Document(book_id=book_id, text=text)
    events = {token: 1.0 for token, tag in enumerate(output.tokens["event"].to_pylist()) if tag == "EVENT"}
    book = Tokenized(
        reading=Reading(document=document, about=About(source_format="booknlp")),
        tokens=_tokens_table(output, output.tokens, document, spans),
        events=events,
        place=lambda first, last: range(first, last + 1),
        borrowed=None,
    )
    if events:
        return book
    ours = annotate(text=text, book_id=str(output.stem), model=model).tables
    starts = ours["tokens"]["start_char"].take(ours["events"]["token_id"]).to_numpy()
    theirs = np.searchsorted(spans[:, 1], starts, side="right").tolist()
    events = dict(zip(theirs, ours["events"]["confidence"].to_pylist(), strict=True))
    return replace(book, events=events, borrowed="events")


def _from_text(output: Output, book_id: str, model: str | Path) -> Tokenized:
    path = beside(output.stem, "txt")
    if not path.is_file():
        raise UnreadableBook(
            f"{output.stem}: its .tokens file is missing. Put that, or the book's text as {path.name}, here."
        )
    reading = read_book(path)
    with naming(path):
        located = locate_tokens(output, reading.document.text)
    ours = annotate(path, book_id=book_id, model=model)
    tokens, events = ours.tables["tokens"], ours.tables["events"].to_pydict()
    starts, ends = tokens["start_char"].to_numpy(), tokens["end_char"].to_numpy()

    def place(first: int, last: int) -> range:
        start = np.searchsorted(ends, np.int32(located[first].start_char), side="right")
        return range(start, np.searchsorted(starts, np.int32(located[last].end_char)))

    return Tokenized(
        reading=replace(reading, document=ours.document),
        tokens=tokens,
        events=dict(zip(events["token_id"], events["confidence"], strict=True)),
        place=place,
        borrowed="tokens and events",
    )


def _rebuild_text(tokens: pa.Table) -> tuple[str, Ints]:
    """Each word at BookNLP's own offset. Only the kind of whitespace between the words is lost."""
    words, starts = tokens["word"].to_pylist(), tokens["byte_onset"].to_numpy()
    ends = starts + np.array([len(word) for word in words], np.int64)
    gaps = starts - np.r_[0, ends[:-1]]
    if gaps.min() < 0 or ends[-1] > MAX_TEXT_BYTES:
        raise Refusal("its offsets do not fit its words. Use the file as BookNLP wrote it.")
    is_break = starts_run(tokens["paragraph_ID"].to_numpy()).tolist()
    pieces = [
        ("\n\n"[:gap].rjust(gap) if breaks else " " * gap) + word
        for word, gap, breaks in zip(words, gaps.tolist(), is_break, strict=True)
    ]
    return "".join(pieces), np.stack([starts, ends], axis=1)


def _tokens_table(output: Output, theirs: pa.Table, document: Document, spans: Ints) -> pa.Table:
    n_tokens = len(theirs)
    senses: list[str | None] = [None] * n_tokens
    continues = [False] * n_tokens
    for row in output.supersenses:
        for token in range(row["start_token"], row["end_token"] + 1):
            senses[token], continues[token] = row["supersense_category"], token > row["start_token"]
    paragraphs = starts_run(theirs["paragraph_ID"].to_numpy())
    renamed = {
        "word": "word",
        "lemma": "lemma",
        "upos": "POS_tag",
        "xpos": "fine_POS_tag",
        "head": "syntactic_head_ID",
        "relation": "dependency_relation",
    }
    values = {ours: theirs[name].combine_chunks() for ours, name in renamed.items()} | {
        "token_id": np.arange(n_tokens),
        "start_char": spans[:, 0],
        "end_char": spans[:, 1],
        "sentence_id": run_ids(starts_run(theirs["sentence_ID"].to_numpy())),
        "paragraph_id": run_ids(paragraphs),
        "chapter_id": run_ids(chapter_starts(document, spans, paragraphs)),
        "page": [None] * n_tokens,
        "supersense": senses,
        "continues_supersense": continues,
    }
    heads, relations = to_universal(TOKENS.rows(document.book_id, values))
    return TOKENS.rows(document.book_id, values | {"head": heads, "relation": relations})

"""What the network found in a book, stored, so that the book stages can be refitted and scored without it."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from booknlp_lite.book.document import Document, Span
from booknlp_lite.book.text import Tokens
from booknlp_lite.files.atomic import replacing
from booknlp_lite.nn.config import Labels
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.graph import Graph
from booknlp_lite.stages.state.syntax import Syntax


class StoredReading(NamedTuple):
    document: Document
    book: Analysis  # As the chunk stages leave it.


def save_reading(path: Path, document: Document, book: Analysis) -> None:
    discourse = book.discourse
    parts = {"tokens": discourse.tokens, "segments": discourse.segments}
    arrays = {
        f"{name}.{field.name}": value
        for name, part in {**parts, "syntax": discourse.syntax, "graph": discourse.graph}.items()
        for field in fields(part)  # type: ignore[arg-type]
        if isinstance(value := getattr(part, field.name), np.ndarray)
    }
    rest = {
        "document": asdict(document),
        "spellings": discourse.tokens.spellings,
        "labels": asdict(discourse.syntax.labels),
    }
    arrays |= {"event": book.event, "rest": np.frombuffer(json.dumps(rest).encode(), np.uint8)}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_reading(path: Path) -> StoredReading:
    with np.load(path) as stored:
        arrays = dict(stored)

    def part(name: str) -> dict[str, Any]:
        return {key.partition(".")[2]: v for key, v in arrays.items() if key.startswith(f"{name}.")}

    rest = json.loads(arrays["rest"].tobytes())
    document = rest["document"] | {"left_out": tuple(Span(*span) for span in rest["document"]["left_out"])}
    discourse = Discourse(
        Segments(tokens=Tokens(spellings=rest["spellings"], **part("tokens")), **part("segments")),
        Syntax(labels=Labels(**rest["labels"]), **part("syntax")),
        Graph(**part("graph")),
    )
    return StoredReading(Document(**document), Analysis.begin(discourse, arrays["event"], None))

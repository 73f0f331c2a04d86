"""What the loaders share."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.text import Floats
from booknlp_lite.stages.segment.chunks import Segments, given_segments

Split = Literal["train", "dev", "test"]
PASSAGE_TOKENS = 2048  # What the linker sees at run time: a chunk and the end of the one before.
SHORT_TOKENS = 215  # One window of the `fast` encoder.


def lay_out(book_id: str, sentences: Iterable[Sequence[tuple[str, str]]]) -> tuple[Document, Segments]:
    """A text from sentences of (whitespace before, token), with those very tokens and sentences."""
    parts, spans, starts, at = [], [], [], 0
    for sentence in sentences:
        for i, (gap, word) in enumerate(sentence):
            parts.append(gap + word)
            at += len(gap) + len(word)
            spans.append((at - len(word), at))
            starts.append(i == 0)
    document = Document(book_id=book_id, text="".join(parts))
    return document, given_segments(document, np.array(spans), np.array(starts))


def usual_gap(before: str, word: str) -> str:
    """For corpora that do not record their spacing."""
    hugs = word in {",", ".", ";", ":", "!", "?", ")", "”", "''", "n't"} or word[0] in "'’"
    return "" if hugs or before in {"(", "“", "``"} else " "


def one_hot(choices: Sequence[str | None], labels: Sequence[str]) -> Floats:
    return np.array([[choice == label for label in labels] for choice in choices], np.float32).reshape(-1, 3)

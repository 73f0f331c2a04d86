"""An annotated document as the pipeline reads it, with its marks put onto whole tokens."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from booknlp_lite.annotation.record import Annotated, M, Mark
from booknlp_lite.book.document import Document
from booknlp_lite.stages.segment.chunks import Segments, given_segments, segment

# A line's end beside a quotation mark, unless a speech tag follows.
_SPEECH_EDGE = re.compile(r"""(?<= [”’"'])\n(?![a-z]|I )|\n(?=[“‘]|["'] (?![a-z]))""")


class TokenRange(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Aligned:
    key: Annotated
    document: Document
    segments: Segments

    def tokens_of(self, mark: Mark) -> TokenRange:
        """Those that the mark touches."""
        tokens = self.segments.tokens
        start = np.searchsorted(tokens.end_char, mark.start_char, side="right")
        return TokenRange(int(start), int(np.searchsorted(tokens.start_char, mark.end_char)))


def aligned(key: Annotated) -> Aligned:
    """A model marks whole tokens, so "Martian" in "Martian-born" grows, and `_Argo_` loses its italics."""
    raw = Aligned(key, *_segmented(key))
    tokens = raw.segments.tokens

    def snapped(marks: tuple[M, ...]) -> tuple[M, ...]:
        kept: dict[TokenRange, M] = {}
        for mark in marks:
            if (at := raw.tokens_of(mark)).start < at.end:
                start, end = int(tokens.start_char[at.start]), int(tokens.end_char[at.end - 1])
                kept.setdefault(at, replace(mark, start_char=start, end_char=end))
        return tuple(kept[at] for at in sorted(kept, key=lambda at: (at.start, -at.end)))

    key = replace(key, mentions=snapped(key.mentions), events=snapped(key.events), quotes=snapped(key.quotes))
    return replace(raw, key=key)


def _segmented(key: Annotated) -> tuple[Document, Segments]:
    """The annotators' tokens where they have any, else ours."""
    text = key.text
    is_tokenized = len(re.findall(" [,.?!](?: |$)", text, re.M)) > len(re.findall(r"\w[,.?!](?:\s|$)", text))
    if key.words:
        spans, starts = [word.span for word in key.words], [word.starts_sentence for word in key.words]
    elif is_tokenized:
        spans = [token.span() for token in re.finditer(r"\S+", text)]
        starts = [text[start - 1] == "\n" for start, _ in spans]
    else:
        document = Document(book_id=key.name, text=text)
        return document, segment(document)
    if is_tokenized and "\n\n" not in text:
        # A line is a sentence here. Were each a paragraph, no quote could run over two.
        text = _SPEECH_EDGE.sub("\u2029", text).replace("\n", " ")
    document = Document(book_id=key.name, text=text)
    return document, given_segments(document, np.array(spans), np.array([True, *starts[1:]]))

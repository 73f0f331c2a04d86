"""A text cut into narration and speech, as an audiobook's script."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from booknlp_lite.api.records import Character, Quote
from booknlp_lite.book.document import Span


@dataclass(frozen=True, slots=True, kw_only=True)
class VoicedPassage:
    """`left_out` is matter that is not the work, such as a Gutenberg licence or a running head."""

    kind: Literal["narration", "speech", "left_out"]
    speaker: Character | None  # None unless it is speech whose speaker is known.
    text: str
    start_char: int
    end_char: int


def cut_passages(text: str, quotes: Iterable[Quote], left_out: Sequence[Span]) -> Iterator[VoicedPassage]:
    """In reading order, none empty, and covering every code point once."""
    skipped = list(reversed(left_out))

    def around_left_out(start: int, end: int, quote: Quote | None) -> Iterator[VoicedPassage]:
        # A page's running head can fall in the middle of a speech.
        while start < end:
            kind: Literal["narration", "speech", "left_out"]
            while skipped and skipped[-1].end_char <= start:
                skipped.pop()
            if skipped and skipped[-1].start_char <= start:
                kind, speaker, stop = "left_out", None, min(end, skipped[-1].end_char)
            else:
                kind, speaker = ("speech", quote.speaker) if quote else ("narration", None)
                stop = min(end, skipped[-1].start_char) if skipped else end
            yield VoicedPassage(
                kind=kind, speaker=speaker, text=text[start:stop], start_char=start, end_char=stop
            )
            start = stop

    done = 0
    for quote in quotes:
        yield from around_left_out(done, quote.start_char, None)
        yield from around_left_out(quote.start_char, quote.end_char, quote)
        done = quote.end_char
    yield from around_left_out(done, len(text), None)

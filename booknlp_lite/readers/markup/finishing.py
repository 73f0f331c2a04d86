"""From extracted text to the text of the work. It need not match any file, so the rest can really go."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from booknlp_lite.book.document import Span
from booknlp_lite.readers.paratext import Paratext
from booknlp_lite.readers.plain import mark_paratext
from booknlp_lite.readers.reading import PARAGRAPH_BREAK, Reading

_LONGEST_VERSE = 100  # Code points in a line.


def without_paratext(reading: Reading, name: str, labelled: Sequence[Paratext] = ()) -> Reading:
    """Gutenberg's licence is cut at its markers, since its tags also hold the book's verse."""
    return join_verse(cut_left_out(mark_paratext(reading, name, labelled)))


def join_verse(reading: Reading) -> Reading:
    """In unwrapped text a line break would end a paragraph, and with it a speech that is in verse.

    Between longer lines it stays, since some pages part their paragraphs with a single `<br>`.
    """
    text = PARAGRAPH_BREAK.join(
        paragraph.replace("\n", " ") if max(map(len, paragraph.split("\n"))) <= _LONGEST_VERSE else paragraph
        for paragraph in reading.document.text.split(PARAGRAPH_BREAK)
    )
    return replace(reading, document=replace(reading.document, text=text))


def cut_left_out(reading: Reading) -> Reading:
    document = reading.document
    spans = document.left_out
    n_cut = [0, *accumulate(end - start for start, end in spans)]
    kept = reading.work_text()
    text = kept.strip()
    n_leading = len(kept) - len(kept.lstrip())

    def moved(position: int) -> int:
        n_spans = bisect_right(spans, position, key=lambda span: span.start_char)
        position = max(position, spans[n_spans - 1].end_char) if n_spans else position
        return min(max(position - n_cut[n_spans] - n_leading, 0), len(text))

    starts = sorted({moved(start) for start in document.chapter_starts or ()} - {len(text)})
    headings = [Span(moved(start), moved(end)) for start, end in document.headings]
    return Reading(
        document=replace(
            document,
            text=text,
            left_out=(),
            chapter_starts=tuple(starts) if starts[1:] else None,
            headings=tuple(span for span in headings if span.start_char < span.end_char),
        ),
        about=reading.about,
        omissions=tuple(o._replace(start_char=moved(o.start_char)) for o in reading.omissions),
    )

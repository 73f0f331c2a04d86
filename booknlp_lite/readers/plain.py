"""Plain text stays as it is; what is not the work is only marked."""

from collections.abc import Sequence
from dataclasses import replace

from booknlp_lite.book.document import Document, Span
from booknlp_lite.readers import gutenberg
from booknlp_lite.readers.asides import find_asides
from booknlp_lite.readers.paratext import Paratext, find_paratext
from booknlp_lite.readers.reading import About, Omission, Reading
from booknlp_lite.readers.running_marks import running_marks


def read_plain(text: str, book_id: str, name: str) -> Reading:
    """`name` is the file's stem, which stands in for a source id."""
    about = About(source_format="text", source_id=name)
    if gutenberg.find_body(text):
        about = replace(about, source_format="gutenberg")
    return mark_paratext(Reading(document=Document(book_id=book_id, text=text), about=about), name)


def mark_paratext(reading: Reading, name: str, labelled: Sequence[Paratext] = ()) -> Reading:
    """Mark what the wording shows is not the work, and take in what a Gutenberg header says.

    `labelled` is what the file itself says is not the work.
    """
    text, about = reading.document.text, reading.about
    marked = gutenberg.find_body(text)
    body = marked or Span(0, len(text))
    found = find_paratext(text, body, [*labelled, *find_asides(text, body)], is_gutenberg=marked is not None)
    found += running_marks(text, body)
    if marked:
        about = gutenberg.with_header(about, text[: body.start_char], name)
        found += [Paratext(0, body.start_char, "licence"), Paratext(body.end_char, len(text), "licence")]
    return with_left_out(replace(reading, about=about), found)


def with_left_out(reading: Reading, found: list[Paratext]) -> Reading:
    text = reading.document.text
    left_out: list[Span] = []
    omissions = list(reading.omissions)
    for start, end, reason in sorted(found, key=lambda part: (part.start_char, -part.end_char)):
        start = max(start, left_out[-1].end_char if left_out else 0)
        if text[start:end].strip():
            left_out.append(Span(start, end))
            omissions.append(Omission(start, reason, text[start:end]))
    document = replace(reading.document, left_out=tuple(left_out))
    return replace(reading, document=document, omissions=tuple(sorted(omissions, key=lambda o: o[0])))

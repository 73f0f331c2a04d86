"""The four tab-separated files. Nothing in them is quoted or escaped."""

from collections.abc import Callable, Iterable, Iterator

from booknlp_lite.book.supersenses import supersense_spans
from booknlp_lite.interop.booknlp_format import COLUMNS
from booknlp_lite.interop.writer.view import View

Row = Iterable[object]


def lines(kind: str, view: View) -> Iterator[str]:
    yield "\t".join(COLUMNS[kind]) + "\n"
    for row in _ROWS[kind](view):
        yield "\t".join(map(str, row)) + "\n"


def _token_rows(view: View) -> Iterator[Row]:
    names = ("paragraph_id", "sentence_id", "lemma", "upos", "xpos")
    rows = zip(*(view.tokens[name].to_pylist() for name in names), strict=True)
    sentence_starts: dict[int, int] = {}
    for token, (paragraph, sentence, lemma, upos, xpos) in enumerate(rows):
        in_sentence = token - sentence_starts.setdefault(sentence, token)
        yield (
            *(paragraph, sentence, in_sentence, token, view.words[token], " ".join(lemma.split())),
            *(view.onsets[token], view.offsets[token], upos, xpos),
            *(view.parse.labels[token], view.parse.heads[token], "EVENT" if token in view.events else "O"),
        )


def _quote_rows(view: View) -> Iterator[Row]:
    for first, last, tag, coref in view.speeches:
        mention = (tag.first_token, tag.last_token, tag.text) if tag else (None, None, None)
        yield first, last, *mention, coref, view.span_text(first, last)


def _supersense_rows(view: View) -> Iterator[Row]:
    for start, end, sense in supersense_spans(view.tokens):
        yield start, end - 1, sense, view.span_text(start, end - 1)


_ROWS: dict[str, Callable[[View], Iterable[Row]]] = {
    "tokens": _token_rows,
    "entities": lambda view: view.entities,
    "quotes": _quote_rows,
    "supersense": _supersense_rows,
}

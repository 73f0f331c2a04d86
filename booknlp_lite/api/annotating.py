"""From a file or a string to a `Book`, with a model that is loaded once."""

import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from booknlp_lite.api.book import Book
from booknlp_lite.book.cast import BookCast
from booknlp_lite.book.warnings import warnings_of
from booknlp_lite.errors import BadInput, UnreadableBook
from booknlp_lite.readers import Reading, read_book, read_string

if TYPE_CHECKING:
    from booknlp_lite.pipeline import Pipeline

T = TypeVar("T")
_SENTENCE_END = re.compile(r"""([.!?…—]|--)[_*)\]]*$|["”’'»]$""")
_FILE_SUFFIX = re.compile(r"""[^.]\.\w{1,5}["']?$""")
_MOST_WORDS_IN_A_PATH = 40  # File systems allow 255 bytes to a name.


def annotate(
    source: "str | os.PathLike[str] | None" = None,
    *,
    text: str | None = None,
    model: "str | Path | Pipeline" = "fast",
    cast: "str | os.PathLike[str] | BookCast | None" = None,
    corrections: "str | os.PathLike[str] | Sequence[str | os.PathLike[str]]" = (),
    book_id: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> Book:
    """Annotate one book: a file in any format that `run` reads, or the text itself.

    A `Path` is always a file, and `text=` always a text. A plain string is a text if it reads as prose:
    it ends like a sentence, has several lines or is long. Any other string must name a file, so that
    a mistyped name is an error and not a one-word book. The model is loaded once and reused.

    Whatever in the `cast` file or the `corrections` files has no effect is a warning.
    """
    reading = _read(source, text, book_id)
    document = reading.document if book_id is None else replace(reading.document, book_id=book_id)
    book_cast = _cast_of(document.book_id, Path(cast)) if isinstance(cast, str | os.PathLike) else cast
    for path in [corrections] if isinstance(corrections, str | os.PathLike) else corrections:
        book_cast = _corrected(book_cast, document.book_id, Path(path))
    pipeline = load_pipeline(model, threads, device) if isinstance(model, str | Path) else model
    tables = pipeline.tables(document, book_cast)
    for warning in (*reading.warnings, *warnings_of(tables["quotes"]), *warnings_of(tables["mentions"])):
        warnings.warn(f"{document.book_id}: {warning}", stacklevel=2)
    return Book(document, tables, reading.about.title)


def load_pipeline(model: str | Path = "fast", threads: int | None = None, device: str = "cpu") -> "Pipeline":
    """The process's shared pipeline for these settings."""
    from booknlp_lite.nn.model import SHIPPED_NAMES, model_identity

    # A folder can be retrained, or the working directory changed, while a notebook stays open.
    contents = None if model in SHIPPED_NAMES else model_identity(model)
    return _load_pipeline(model, contents, threads, device)


@lru_cache(maxsize=2)  # Enough to compare two models in a loop.
def _load_pipeline(model: str | Path, contents: object, threads: int | None, device: str) -> "Pipeline":
    from booknlp_lite.pipeline import Pipeline

    return Pipeline(model, threads=threads, device=device)


def _read(source: "str | os.PathLike[str] | None", text: str | None, book_id: str | None) -> Reading:
    if isinstance(text, str) and source is None:
        return read_string(text, book_id or "text")
    if text is not None or not isinstance(source, str | os.PathLike):
        raise BadInput("Give annotate() one book: a file's path, or its text as a string.")
    if isinstance(source, str) and not os.path.exists(os.path.expanduser(source)):
        if _is_prose(source.strip()):
            return read_string(source, book_id or "text")
        raise UnreadableBook(
            f"{source!r}: there is no such file. If these words are the text itself, pass them as text=..."
        )
    return read_book(Path(source).expanduser())


def _is_prose(string: str) -> bool:
    n_words = len(string.split(maxsplit=_MOST_WORDS_IN_A_PATH))
    if n_words > _MOST_WORDS_IN_A_PATH or not n_words:  # The reader says what is wrong with an empty text.
        return True
    # "C:\novels\emma.txt" holds a line break, and a path copied from Explorer comes in quotation marks.
    if _FILE_SUFFIX.search(string):
        return False
    if "\n" in string or string[0] in '"“‘«':
        return True
    # "Can You Forgive Her?" is a title.
    return n_words > 1 and bool(_SENTENCE_END.search(string)) and not string.istitle()


def _cast_of(book_id: str, path: Path) -> BookCast:
    from booknlp_lite.readers.cast_file import read_cast_file

    return _own(read_cast_file(path), book_id, f"{path}: it has no cast")


def _corrected(cast: BookCast | None, book_id: str, path: Path) -> BookCast:
    from booknlp_lite.readers.corrections_file import read_corrections_file

    own, cast = (
        _own(read_corrections_file(path), book_id, f"{path}: it has no corrections"),
        cast or BookCast(()),
    )
    return replace(cast, corrections=(*cast.corrections, *own))


def _own(by_book: dict[str, T], book_id: str, lack: str) -> T:
    if book_id not in by_book:
        raise BadInput(
            f"{lack} for {book_id!r}, only for {', '.join(list(by_book)[:5]) or 'no book'}. "
            "Pass the right id as book_id=..."
        )
    return by_book[book_id]

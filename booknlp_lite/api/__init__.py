"""One book in memory, for notebooks and scripts. `run` is for collections."""

import os
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from booknlp_lite.api.passages import Passage, cut_passages
from booknlp_lite.api.records import (
    Attribute,
    Character,
    Event,
    Mention,
    Quote,
    Records,
    Rows,
    as_frame,
    link_records,
)
from booknlp_lite.book.document import Document
from booknlp_lite.book.schema import TABLES
from booknlp_lite.errors import BadInput, UnreadableBook, require_extra
from booknlp_lite.readers import Reading, read_book, read_string

if TYPE_CHECKING:
    import pandas as pd
    from spacy.tokens import Doc

    from booknlp_lite.book.cast import BookCast
    from booknlp_lite.pipeline import Pipeline

_SENTENCE_END = re.compile(r"""([.!?…—]|--)[_*)\]]*$|["”’'»]$""")
_FILE_SUFFIX = re.compile(r"""[^.]\.\w{1,5}["']?$""")
_MOST_WORDS_IN_A_PATH = 40  # File systems allow 255 bytes to a name.


@dataclass(frozen=True, eq=False, repr=False)
class Book:
    """An annotated book. `tables` holds what `run` would write for it, but for the `books` row."""

    document: Document
    tables: dict[str, pa.Table]
    title: str | None = None

    @property
    def book_id(self) -> str:
        return self.document.book_id

    @property
    def text(self) -> str:
        """What every offset indexes."""
        return self.document.text

    @property
    def characters(self) -> Rows[Character]:
        """Most mentioned first. The other lists are in reading order."""
        return self._records.characters

    @property
    def mentions(self) -> Rows[Mention]:
        return self._records.mentions

    @property
    def quotes(self) -> Rows[Quote]:
        return self._records.quotes

    @property
    def events(self) -> Rows[Event]:
        return self._records.events

    @property
    def attributes(self) -> Rows[Attribute]:
        return self._records.attributes

    def character(self, name: str) -> Character:
        """The character of that name or, failing that, the most mentioned with that alias."""
        wanted = name.casefold()
        found = [c for c in self.characters if c.name.casefold() == wanted]
        found += [c for c in self.characters if wanted in map(str.casefold, c.aliases)]
        if not found:
            names = ", ".join(c.name for c in self.characters[:10]) or "nobody"
            raise BadInput(f"{self.book_id}: nobody is called {name!r}. The cast begins with {names}.")
        return found[0]

    def passages(self) -> list[Passage]:
        """The text as narration and speech, in order. Their texts, joined, are exactly `text`."""
        return list(cut_passages(self.text, self.quotes, self.document.left_out))

    def to_pandas(self, name: str) -> "pd.DataFrame":
        if name not in self.tables:
            raise BadInput(f"A book has no table {name!r}. Choose from {', '.join(self.tables)}.")
        return as_frame(self.tables[name])

    def to_spacy(self, *, labels: str = "spacy") -> "Doc":
        """The book as the spaCy component would give it."""
        require_extra("spacy", "A spaCy Doc", "spacy")
        from booknlp_lite.api.spacy_doc import to_doc

        return to_doc(self, labels=labels)

    @cached_property
    def _records(self) -> Records:
        return link_records(self.tables)

    def _summary(self) -> str:
        names = ("tokens", "characters", "quotes", "events")
        return ", ".join(f"{self.tables[name].num_rows:,} {name}" for name in names)

    def __repr__(self) -> str:
        return f"<Book {self.book_id!r}: {self._summary()}>"

    def _repr_html_(self) -> str:
        from booknlp_lite.api.display import book_html

        return book_html(self.title or self.book_id, self._summary(), self.characters, self.passages())

    def __reduce__(self) -> tuple[Any, ...]:
        # The records point at each other so deeply that pickling them would overflow the stack.
        return Book, (self.document, self.tables, self.title)


def annotate(
    source: "str | os.PathLike[str] | None" = None,
    *,
    text: str | None = None,
    model: "str | Path | Pipeline" = "fast",
    cast: "str | os.PathLike[str] | BookCast | None" = None,
    book_id: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> Book:
    """Annotate one book: a file in any format that `run` reads, or the text itself.

    A `Path` is always a file, and `text=` always a text. A plain string is a text if it reads as prose:
    it ends like a sentence, has several lines or is long. Any other string must name a file, so that
    a mistyped name is an error and not a one-word book. The model is loaded once and reused.
    """
    reading = _read(source, text, book_id)
    document = reading.document if book_id is None else replace(reading.document, book_id=book_id)
    book_cast = _cast_of(document.book_id, Path(cast)) if isinstance(cast, str | os.PathLike) else cast
    pipeline = load_pipeline(model, threads, device) if isinstance(model, str | Path) else model
    return Book(document, pipeline.tables(document, book_cast), reading.about.title)


def load_book(out: "str | os.PathLike[str]", book_id: str) -> Book:
    """A book that `run` has already annotated, from its folder of tables."""
    from booknlp_lite.store import Snapshot

    snapshot = Snapshot(Path(out))
    snapshot.require_text("A book in memory")
    tables = {name: snapshot.table(name, book_ids=[book_id]) for name in TABLES}
    [title] = snapshot.table("books", book_ids=[book_id])["title"].to_pylist()
    return Book(snapshot.document(book_id), tables, title)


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


def _cast_of(book_id: str, path: Path) -> "BookCast":
    from booknlp_lite.readers.cast_file import read_cast_file

    casts = read_cast_file(path)
    if book_id not in casts:
        raise BadInput(
            f"{path}: it has no cast for {book_id!r}, only for {', '.join(list(casts)[:5]) or 'no book'}. "
            "Pass the right id as book_id=..."
        )
    return casts[book_id]

"""An annotated book in memory."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from booknlp_lite.api.passages import VoicedPassage, cut_passages
from booknlp_lite.api.records import (
    Attribute,
    Character,
    Event,
    Mention,
    Place,
    Quote,
    Records,
    Relation,
    Rows,
    Section,
    Whereabouts,
    as_frame,
    link_records,
)
from booknlp_lite.book.document import Document
from booknlp_lite.book.findings import findings_of, with_findings
from booknlp_lite.book.schema import TABLES
from booknlp_lite.errors import BadInput, require_extra

if TYPE_CHECKING:
    import pandas as pd
    from spacy.tokens import Doc
    from spacy.vocab import Vocab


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

    @property
    def places(self) -> Rows[Place]:
        """Most mentioned first."""
        return self._records.places

    @property
    def whereabouts(self) -> Rows[Whereabouts]:
        return self._records.whereabouts

    @property
    def relations(self) -> Rows[Relation]:
        """Each tie of kin, both ways round, in the order of `characters`."""
        return self._records.relations

    @property
    def sections(self) -> Rows[Section]:
        return self._records.sections

    @property
    def point_of_view(self) -> str | None:
        """`first`, `third`, `letters` or `mixed`."""
        return findings_of(self.tables["characters"]).get("point_of_view")

    @property
    def cast_doubt(self) -> float | None:
        """From 0 to 1: the higher, the likelier a wrong main cast."""
        return findings_of(self.tables["characters"]).get("cast_doubt")

    def character(self, name: str) -> Character:
        """The character of that name or, failing that, the most mentioned with that alias."""
        wanted = name.casefold()
        found = [c for c in self.characters if c.name.casefold() == wanted]
        found += [c for c in self.characters if wanted in map(str.casefold, c.aliases)]
        if not found:
            names = ", ".join(c.name for c in self.characters[:10]) or "nobody"
            raise BadInput(f"{self.book_id}: nobody is called {name!r}. The cast begins with {names}.")
        return found[0]

    def place(self, name: str) -> Place:
        """The most mentioned place with that name or alias."""
        for place in self.places:
            if name.casefold() in map(str.casefold, [place.name, *place.aliases]):
                return place
        names = ", ".join(place.name for place in self.places[:10]) or "none"
        raise BadInput(f"{self.book_id}: no place is called {name!r}. Its chief places are: {names}.")

    def passages(self) -> list[VoicedPassage]:
        """The text as narration and speech, in order. Their texts, joined, are exactly `text`."""
        return list(cut_passages(self.text, self.quotes, self.document.left_out))

    def to_pandas(self, name: str) -> "pd.DataFrame":
        if name not in self.tables:
            raise BadInput(f"A book has no table {name!r}. Choose from {', '.join(self.tables)}.")
        return as_frame(self.tables[name])

    def to_spacy(self, *, labels: str = "spacy", vocab: "Vocab | None" = None) -> "Doc":
        """The book as the spaCy component would give it."""
        require_extra("spacy", "A spaCy Doc", "spacy")
        from booknlp_lite.api.spacy_doc import to_doc

        return to_doc(self.text, self.tables["tokens"], self._records, vocab, labels)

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


def load_book(out: "str | os.PathLike[str]", book_id: str) -> Book:
    """A book that `run` has already annotated, from its folder of tables."""
    from booknlp_lite.store import Snapshot

    snapshot = Snapshot(Path(out))
    snapshot.require_text("A book in memory")
    tables = {name: snapshot.table(name, book_ids=[book_id]) for name in TABLES}
    [about] = snapshot.table("books", book_ids=[book_id]).to_pylist()
    tables["characters"] = with_findings(tables["characters"], about)
    return Book(snapshot.document(book_id), tables, about["title"])

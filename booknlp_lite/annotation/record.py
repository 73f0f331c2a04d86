"""An annotated document, whatever tool or model it came from. Offsets are code points of its text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from booknlp_lite.annotation.phrases import form_by_rule
from booknlp_lite.errors import BadInput

LAYERS = ENTITIES, COREFERENCE, EVENTS, SPEAKERS, ADDRESSEES, SYNTAX = (
    "entities",
    "coreference",
    "events",
    "speakers",
    "addressees",
    "syntax",
)
_PASSAGE_NUMBER = re.compile(r"__\d+$")
_LEAST_FORM_SHARE = 0.05  # A few names look like common nouns, so one is no sign that those were marked.


@dataclass(frozen=True, kw_only=True)
class Mark:
    start_char: int
    end_char: int
    place: str = field(default="", compare=False)  # The file and line, for messages.

    @property
    def span(self) -> tuple[int, int]:
        return self.start_char, self.end_char


@dataclass(frozen=True, kw_only=True)
class Mention(Mark):
    type: str | None = None  # None where only coreference was marked.
    form: str | None = None
    entity: str | None = None  # Its chain. None where names were marked apart from the chains.


@dataclass(frozen=True, kw_only=True)
class Event(Mark):
    """A span of several words stands for its first."""


@dataclass(frozen=True, kw_only=True)
class Quote(Mark):
    speaker: str | None = None  # An entity.
    addressees: tuple[str, ...] = ()  # Likewise. A model's come likeliest first. Empty if unknown.

    @property
    def parties(self) -> tuple[str, ...]:
        return (self.speaker, *self.addressees) if self.speaker else self.addressees


@dataclass(frozen=True, kw_only=True)
class Word(Mark):
    starts_sentence: bool = False
    lemma: str | None = None
    upos: str | None = None
    xpos: str | None = None
    head_char: int | None = None  # Where its head starts. A root is its own head.
    relation: str | None = None


M = TypeVar("M", bound=Mark)


@dataclass(frozen=True, kw_only=True)
class Annotated:
    """Marks are by start, then longest first. Silence counts only in `layers`, `types` and `forms`."""

    name: str
    text: str
    annotator: str = ""
    mentions: tuple[Mention, ...] = ()
    events: tuple[Event, ...] = ()
    quotes: tuple[Quote, ...] = ()
    words: tuple[Word, ...] = ()  # Empty where the format has no tokens.
    layers: frozenset[str] = frozenset()
    types: frozenset[str] = frozenset()
    forms: frozenset[str] = frozenset()

    @property
    def book(self) -> str:
        """Exported passages are named `book__number`."""
        return _PASSAGE_NUMBER.sub("", self.name)

    @property
    def n_words(self) -> int:
        return sum(any(map(str.isalnum, word)) for word in self.text.split())

    @property
    def marks(self) -> tuple[Mark, ...]:
        return (*self.mentions, *self.events, *self.quotes, *self.words)

    def wording(self, mark: Mark) -> str:
        return " ".join(self.text[mark.start_char : mark.end_char].split())

    def would_mark(self, wording: str, kind: str | None) -> bool:
        """Whether the annotators were looking for such a mention, so that its absence says it is none."""
        return kind in self.types and form_by_rule(wording) in self.forms

    def section(self, name: str, start: int, end: int) -> "Annotated":
        """The marks that lie wholly in a stretch of the text. Cut between sentences."""

        def within(marks: tuple[M, ...]) -> tuple[M, ...]:
            inside = (mark for mark in starting_in(marks, start, end) if mark.end_char <= end)
            return tuple(moved(mark, lambda at: at - start) for mark in inside)

        return replace(
            self,
            name=name,
            text=self.text[start:end].rstrip(),
            mentions=within(self.mentions),
            events=within(self.events),
            quotes=within(self.quotes),
            words=within(self.words),
        )


def starting_in(marks: tuple[M, ...], start: int, end: int) -> tuple[M, ...]:
    first, last = (bisect_left(marks, edge, key=lambda mark: mark.start_char) for edge in (start, end))
    return marks[first:last]


def moved(mark: M, new_place: Callable[[int], int]) -> M:
    """`new_place` says where the code point at an offset now is."""
    changes = {"start_char": new_place(mark.start_char), "end_char": new_place(mark.end_char - 1) + 1}
    if isinstance(mark, Word) and mark.head_char is not None:
        changes["head_char"] = new_place(mark.head_char)
    return replace(mark, **changes)  # type: ignore[arg-type]


def annotated(name: str, text: str, marks: Iterable[Mark]) -> Annotated:
    """No format says which layers were labelled, so a layer counts only where it has a label."""
    ordered = sorted(marks, key=lambda mark: (mark.start_char, -mark.end_char))

    def all_of(kind: type[M]) -> tuple[M, ...]:
        return tuple(mark for mark in ordered if isinstance(mark, kind))

    mentions, events, quotes, words = all_of(Mention), all_of(Event), all_of(Quote), all_of(Word)
    typed = [mention for mention in mentions if mention.type]
    parties = {who for quote in quotes for who in quote.parties}
    has_chains = any(n > 1 for n in Counter(m.entity for m in mentions if m.entity).values())
    is_labelled = {
        # Someone who attributes speech marks those who speak and hear, and no one else.
        ENTITIES: any(has_chains or mention.entity not in parties for mention in typed),
        COREFERENCE: has_chains,
        EVENTS: bool(events),
        SPEAKERS: any(quote.speaker for quote in quotes),
        ADDRESSEES: any(quote.addressees for quote in quotes),
        SYNTAX: any(word.upos or word.relation for word in words),
    }
    forms = Counter(form_by_rule(text[m.start_char : m.end_char]) for m in typed)
    return Annotated(
        name=name,
        text=text,
        mentions=mentions,
        events=events,
        quotes=quotes,
        words=words,
        layers=frozenset(layer for layer in LAYERS if is_labelled[layer]),
        types=frozenset(m.type for m in typed if m.type),
        forms=frozenset({"PROP", *(f for f, n in forms.items() if n >= _LEAST_FORM_SHARE * len(typed))}),
    )


def chosen_layers(names: Iterable[str] | None) -> frozenset[str]:
    layers = frozenset(LAYERS if names is None else (name.strip().lower() for name in names))
    if unknown := sorted(layers - set(LAYERS)):
        raise BadInput(f"There is no layer {unknown[0]!r}. Choose from: {', '.join(LAYERS)}.")
    return layers

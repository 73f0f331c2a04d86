"""A book's tables as objects that point at each other. Each field is the table column of the same name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import pyarrow as pa

from booknlp_lite.book.schema import RELATIONS, ROLES
from booknlp_lite.errors import BadInput

if TYPE_CHECKING:
    import pandas as pd

Row = TypeVar("Row")


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Character:
    """An individual in the story. Ids mean nothing across books, so characters compare by identity."""

    character_id: int
    name: str
    aliases: list[str]
    gender: str
    is_narrator: bool
    is_named: bool
    is_alluded: bool | None
    is_corrected: bool | None
    occupation: str | None
    occupation_confidence: float | None
    occupation_token_id: int | None
    n_mentions: int
    n_agent: int
    n_patient: int
    n_poss: int
    n_mod: int
    n_quotes: int
    n_spoken_words: int
    n_events: int
    mentions: list["Mention"] = field(default_factory=list)
    quotes: list["Quote"] = field(default_factory=list)  # Those they speak.
    events: list["Event"] = field(default_factory=list)  # As agent or patient.
    attributes: list["Attribute"] = field(default_factory=list)
    whereabouts: list["Whereabouts"] = field(default_factory=list)
    relations: list["Relation"] = field(default_factory=list)  # What they are to others.

    def words(self, role: str) -> list[str]:
        """The lemmas in one role: `agent` (does), `patient` (undergoes), `poss` (has) or `mod` (is)."""
        if role not in ROLES:
            raise BadInput(f"There is no role {role!r}. Choose from {', '.join(ROLES)}.")
        return [attribute.lemma for attribute in self.attributes if attribute.role == role]

    def kin(self, relation: str) -> list["Character"]:
        """Those who are their `spouse`, `parent`, `child` or `sibling`."""
        if relation not in RELATIONS:
            raise BadInput(f"There is no relation {relation!r}. Choose from {', '.join(RELATIONS)}.")
        converse = {"parent": "child", "child": "parent"}.get(relation, relation)
        return [tie.other for tie in self.relations if tie.relation == converse]

    def __repr__(self) -> str:
        return f"Character({self.character_id}, {self.name!r}, gender={self.gender!r})"


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    """A phrase that refers to someone or somewhere: "Miss Harrow", "the curate", "she"."""

    mention_id: int
    text: str
    type: str
    form: str
    character: Character | None
    entity_id: int
    start_char: int
    end_char: int
    start_token: int
    end_token: int
    confidence: float | None
    is_corrected: bool | None
    quote_id: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Quote:
    """A run of direct speech, marks included."""

    quote_id: int
    text: str
    speaker: Character | None
    addressees: list[Character] = field(hash=False)  # Likeliest first.
    speaker_mention: Mention | None = field(repr=False)
    start_char: int
    end_char: int
    start_token: int
    end_token: int
    n_words: int
    confidence: float | None
    is_corrected: bool | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """A word for something that the book presents as really happening."""

    word: str
    lemma: str
    agent: Character | None
    patient: Character | None
    token_id: int
    position: float
    confidence: float
    quote_id: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Attribute:
    """A word that characterizes someone."""

    character: Character
    role: str
    word: str
    lemma: str
    is_negated: bool
    token_id: int
    quote_id: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Relation:
    """`character` is `other`'s spouse, parent, child or sibling."""

    character: Character
    relation: str
    other: Character
    confidence: float
    token_id: int | None
    is_corrected: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    """A chapter, or a letter or diary within one."""

    section_id: int
    chapter_id: int
    title: str | None
    narrator: Character | None
    story_id: int
    start_char: int
    end_char: int
    start_token: int
    end_token: int


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Place:
    """A place that is named or recurs. Like characters, places compare by identity."""

    entity_id: int
    name: str
    aliases: list[str]
    type: str
    is_named: bool
    is_building: bool
    n_mentions: int
    token_id: int
    confidence: float
    mentions: list[Mention] = field(default_factory=list, repr=False)
    whereabouts: list["Whereabouts"] = field(default_factory=list, repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Whereabouts:
    """A character is in, near, going to, coming from or passing through a place."""

    character: Character
    relation: str
    place: Place
    mention: Mention = field(repr=False)  # Of the place.
    token_id: int
    confidence: float
    quote_id: int | None


class Rows(list[Row], Generic[Row]):
    """A list of records that remembers the table they came from."""

    def __init__(self, records: Iterable[Row], table: pa.Table) -> None:
        super().__init__(records)
        self._table = table

    def to_pandas(self) -> "pd.DataFrame":
        return as_frame(self._table)

    def _repr_html_(self) -> str:
        return self.to_pandas().drop(columns="book_id").to_html(max_rows=20, index=False, notebook=True)


class Records(NamedTuple):
    characters: Rows[Character]
    mentions: Rows[Mention]
    quotes: Rows[Quote]
    events: Rows[Event]
    attributes: Rows[Attribute]
    places: Rows[Place]
    whereabouts: Rows[Whereabouts]
    relations: Rows[Relation]
    sections: Rows[Section]


def as_frame(table: pa.Table) -> "pd.DataFrame":
    """Ids that may be null stay integers, where pandas would make them floats."""
    import pandas as pd

    optional_ids = [f.name for f in table.schema if f.nullable and pa.types.is_integer(f.type)]
    return table.to_pandas().astype(dict.fromkeys(optional_ids, pd.Int32Dtype()))


def link_records(tables: Mapping[str, pa.Table]) -> Records:
    rows = {name: tables[name].to_pylist() for name in Records._fields}
    cast = {row["character_id"]: _record(Character, row) for row in rows["characters"]}
    mentions = {
        row["mention_id"]: _record(Mention, row, character=cast.get(row["character_id"]))
        for row in rows["mentions"]
    }
    quotes = [
        _record(
            Quote,
            row,
            speaker=cast.get(row["speaker_id"]),
            addressees=[cast[addressee] for addressee in row["addressee_ids"]],
            speaker_mention=mentions.get(row["speaker_mention_id"]),
        )
        for row in rows["quotes"]
    ]
    events = [
        _record(Event, row, agent=cast.get(row["agent_id"]), patient=cast.get(row["patient_id"]))
        for row in rows["events"]
    ]
    attributes = [_record(Attribute, row, character=cast[row["character_id"]]) for row in rows["attributes"]]
    places = {row["entity_id"]: _record(Place, row) for row in rows["places"]}
    whereabouts = [
        _record(
            Whereabouts,
            row,
            character=cast[row["character_id"]],
            place=places[row["entity_id"]],
            mention=mentions[row["mention_id"]],
        )
        for row in rows["whereabouts"]
    ]
    relations = [
        _record(Relation, row, character=cast[row["character_id"]], other=cast[row["other_id"]])
        for row in rows["relations"]
    ]
    sections = [_record(Section, row, narrator=cast.get(row["narrator_id"])) for row in rows["sections"]]

    for mention in mentions.values():
        if mention.character:
            mention.character.mentions.append(mention)
        if mention.entity_id in places:
            places[mention.entity_id].mentions.append(mention)
    for placed in whereabouts:
        placed.character.whereabouts.append(placed)
        placed.place.whereabouts.append(placed)
    for quote in quotes:
        if quote.speaker:
            quote.speaker.quotes.append(quote)
    for event in events:
        for character in filter(None, {event.agent, event.patient}):
            character.events.append(event)
    for attribute in attributes:
        attribute.character.attributes.append(attribute)
    for tie in relations:
        tie.character.relations.append(tie)
    return Records(
        Rows(cast.values(), tables["characters"]),
        Rows(mentions.values(), tables["mentions"]),
        Rows(quotes, tables["quotes"]),
        Rows(events, tables["events"]),
        Rows(attributes, tables["attributes"]),
        Rows(places.values(), tables["places"]),
        Rows(whereabouts, tables["whereabouts"]),
        Rows(relations, tables["relations"]),
        Rows(sections, tables["sections"]),
    )


def _record(
    kind: type[Row], row: Mapping[str, Any], **links: Character | Mention | Place | list[Character] | None
) -> Row:
    names = (f.name for f in fields(kind))  # type: ignore[arg-type]
    return kind(**{name: row[name] for name in names if name in row}, **links)

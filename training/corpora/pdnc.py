"""The Project Dialogism Novel Corpus: who speaks, to whom and of whom, through whole novels."""

import csv
import re
from ast import literal_eval
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from booknlp_lite.book.cast import BookCast, CastRow
from booknlp_lite.book.document import Document
from booknlp_lite.book.english import DOUBLE_MARKS, PRONOUNS, SINGLE_MARKS, SPEECH_VERBS, TITLES, bare
from booknlp_lite.book.text import Bools, Ints, Tokens, covering, runs
from booknlp_lite.nn.learning.examples import UNKNOWN, Example
from booknlp_lite.nn.nodes import GENDERS, PERSON
from booknlp_lite.stages.segment.chunks import Segments, segment
from booknlp_lite.stages.segment.tokens import tokenize
from training.corpora.gold import PASSAGE_TOKENS, Split, one_hot

HELD_OUT = {
    "dev": ("TheInvisibleMan", "TheMysteriousAffairAtStyles"),
    "test": ("Emma", "TheAwakening", "TheGambler", "AnneOfGreenGables", "NorthangerAbbey"),
}
GENDER_OF = {"F": "she", "M": "he"}
_FIRST_GROUP = 1000  # Entities from here on are groups of characters.


@dataclass(frozen=True, kw_only=True)
class Novel:
    """PDNC's labels on the product's own tokens and quotes. Characters are rows of `names`."""

    document: Document
    segments: Segments
    names: list[str]
    genders: list[str | None]
    is_speech: Bools  # For each of `segments.quotes`.
    speakers: Ints
    addressees: Ints  # (n_quotes, 4), padded with UNKNOWN.
    mentions: dict[tuple[int, int], int]  # Token range to entity, which may be a group or UNKNOWN.


def folders(data: Path, split: Split) -> list[Path]:
    held_out = {name: split for split, names in HELD_OUT.items() for name in names}
    novels = sorted(path.parent for path in (data / "pdnc").glob("*/novel_text.txt"))
    return [folder for folder in novels if held_out.get(folder.name, "train") == split]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def people(folder: Path) -> list[dict[str, str]]:
    rows = _rows(folder / "character_info.csv")
    return [row for row in rows if not re.match("_|Unknowable", row["Main Name"])]


def quotations(folder: Path) -> list[dict[str, str]]:
    return _rows(folder / "quotation_info.csv")


def given_cast(folder: Path, document: Document) -> BookCast:
    """As a cast file would give it: names and genders, less any alias with a word that the book lacks."""
    known = set(map(bare, tokenize(document).spellings))

    def is_in_book(alias: str) -> bool:
        return {bare(word) for word in tokenize(Document(book_id="", text=alias)).spellings} <= known

    rows = (
        CastRow(
            place=folder.name, name=row["Main Name"], aliases=aliases, gender=GENDER_OF.get(row["Gender"])
        )
        for row in people(folder)
        if (aliases := tuple(filter(is_in_book, sorted({row["Main Name"], *literal_eval(row["Aliases"])}))))
    )
    return BookCast(tuple(rows))


def document_of(folder: Path) -> Document:
    return Document(book_id=folder.name, text=(folder / "novel_text.txt").read_text(encoding="utf-8"))


def novel(folder: Path, segments: Segments | None = None) -> Novel:
    document = document_of(folder)
    segments = segments or segment(document)
    tokens, quotes = segments.tokens, segments.quotes
    cast = people(folder)
    bearers: dict[str, set[int]] = defaultdict(set)
    for i, row in enumerate(cast):
        for alias in {row["Main Name"], *literal_eval(row["Aliases"])}:
            bearers[alias].add(i)
    who = {alias: min(ids) if len(ids) == 1 else UNKNOWN for alias, ids in bearers.items()}
    who |= {row["Main Name"]: i for i, row in enumerate(cast)}
    mentions = _names(tokens, who)
    mentions |= {
        (t, t + 1): UNKNOWN for t in np.flatnonzero(tokens.where(lambda w: bare(w) in PRONOUNS)).tolist()
    }
    is_speech, speakers = np.zeros(len(quotes), bool), np.full(len(quotes), UNKNOWN)
    addressees = np.full((len(quotes), 4), UNKNOWN)
    groups: dict[frozenset[str], int] = {}
    for row in quotations(folder):
        speaker = who.get(row["speaker"], UNKNOWN)
        spans = [_token_range(tokens, *span) for span in literal_eval(row["quoteByteSpans"])]
        for start, end in spans:
            found = segments.quotes_within(start, end)
            is_speech[found], speakers[found] = True, speaker
            hearers = [who[name] for name in literal_eval(row["addressees"]) if who.get(name, UNKNOWN) >= 0][
                :4
            ]
            addressees[found, : len(hearers)] = hearers
            # PDNC hardly marks "I".
            mentions |= {(t, t + 1): speaker for t in own_pronouns(tokens, start, end, "i")}
        if tag := _tag_subject(tokens, row["referringExpression"], spans[0]):
            mentions[tag] = speaker
        for part in zip(
            literal_eval(row["mentionSpansList"]), literal_eval(row["mentionEntitiesList"]), strict=False
        ):
            for span, names in zip(*part, strict=False):
                start, end = _token_range(tokens, *span)
                while end > start and (
                    not tokens.is_word[end - 1] or bare(tokens.word(end - 1)) in ("'s", "s")
                ):
                    end -= 1
                if 0 < end - start < 12 and len(names) == 1:
                    mentions[start, end] = who.get(names[0], UNKNOWN)
                elif 0 < end - start < 12 and names:
                    mentions[start, end] = groups.setdefault(frozenset(names), _FIRST_GROUP + len(groups))
    is_inner = covering(segments.told, quotes[:, 0]) >= 0  # PDNC labels the tale, not the speech within it.
    speakers[is_inner], addressees[is_inner] = UNKNOWN, UNKNOWN
    return Novel(
        document=document,
        segments=segments,
        names=[row["Main Name"] for row in cast],
        genders=[GENDER_OF.get(row["Gender"]) for row in cast],
        is_speech=is_speech,
        speakers=speakers,
        addressees=addressees,
        mentions=dict(sorted(mentions.items())),
    )


def _token_range(tokens: Tokens, start_char: int, end_char: int) -> tuple[int, int]:
    start = int(np.searchsorted(tokens.end_char, np.int32(start_char), side="right"))
    return start, int(np.searchsorted(tokens.start_char, np.int32(end_char)))


def own_pronouns(tokens: Tokens, start: int, end: int, person: str) -> Iterator[int]:
    """The tokens of a speech that are some case of "i" or "you", up to any quote within the quote."""
    for token, word in enumerate(tokens.words(start, end), start):
        if token > start and (word in DOUBLE_MARKS or (word in SINGLE_MARKS and not tokens.is_glued[token])):
            return
        if PRONOUNS.get(word.lower()) == person:
            yield token


def _names(tokens: Tokens, who: dict[str, int]) -> dict[tuple[int, int], int]:
    """Runs of capitalized words that hold part of an alias. Those that are no whole alias stay UNKNOWN."""
    aliases = {}
    for alias, character in who.items():
        words = (spelled := tokenize(Document(book_id="", text=alias))).words(0, len(spelled))
        if words and words[0] not in ("A", "An", "One"):
            aliases[tuple(bare(word) for word in words[words[0] == "The" :])] = character
    name_words = {word for alias in aliases for word in alias if len(alias) < 4} - {
        "the",
        "of",
        "and",
        "in",
        "'s",
    }
    in_name = tokens.where(lambda w: w[0].isupper() and (bare(w) in name_words or bare(w) in TITLES))
    found = {}
    for start, end in runs(in_name):
        key = tuple(map(bare, tokens.words(start, end)))
        if key in aliases or (len(key) > 1 and key[0] in TITLES):
            has_article = start > 0 and tokens.word(start - 1).lower() == "the"
            found[start - has_article, end] = aliases.get(key, UNKNOWN)
    return found


def _tag_subject(tokens: Tokens, expression: str, quote: tuple[int, int]) -> tuple[int, int] | None:
    """The pronoun or description in a speech tag: "*she* said", "cried *the old gentleman*"."""
    words = re.findall(r"[\w-]+", expression)
    if not 2 <= len(words) <= 5:
        return None
    nearby = [
        *range(quote[1], quote[1] + 5),
        *range(quote[0] - len(words) - 1, quote[0] - len(words) - 8, -1),
    ]
    start = next((t for t in nearby if t >= 0 and tokens.words(t, t + len(words)) == words), None)
    if start is None:
        return None
    lower = [word.lower() for word in words]
    for i, word in enumerate(lower[:2]):
        if word in ("he", "she", "i"):
            return start + i, start + i + 1
    if lower[0] in SPEECH_VERBS and lower[1] in ("the", "his", "her", "my") and not lower[-1].endswith("ly"):
        return start + 1, start + len(words)
    if lower[-1] in SPEECH_VERBS and lower[0] in ("the", "his", "her", "my"):
        return start, start + len(words) - 1
    return None


def example(book: Novel, mentions: Ints, entities: Ints) -> Example:
    """The whole novel, with the links of these `mentions`."""
    passage = book.segments.passage(0, len(book.segments.tokens))
    return Example(passage=passage, mentions=mentions, **link_layers(book, entities, slice(None)))


def link_layers(book: Novel, entities: Ints, quotes: slice) -> dict[str, Any]:
    """An example's layers for mentions of these entities, and then for some of the quotes."""
    n, entity = len(entities), np.append(entities, book.speakers[quotes])
    genders = ["they" if e >= _FIRST_GROUP else book.genders[e] if e >= 0 else None for e in entity.tolist()]
    return {
        "entity": entity.astype(np.int16),
        "addressees": np.concatenate([np.full((n, 4), UNKNOWN), book.addressees[quotes]]).astype(np.int16),
        "gender": one_hot(genders, GENDERS).astype(np.float16),
        "is_speech": np.append(np.full(n, UNKNOWN), book.is_speech[quotes]).astype(np.float16),
    }


def as_marked(book: Novel) -> Example:
    spans = np.array(list(book.mentions))
    mentions = np.column_stack([spans, np.full(len(spans), PERSON)])
    return example(book, mentions, np.array(list(book.mentions.values())))


def dialogues(book: Novel, n_offsets: int) -> Iterator[tuple[int, int]]:
    """Token ranges with some speech in them, from cutting the novel in so many ways."""
    segments = book.segments
    for offset in range(0, PASSAGE_TOKENS, PASSAGE_TOKENS // n_offsets):
        first = offset + int(segments.tokens.starts_paragraph[offset:].argmax())
        for cut in segments.cuts(PASSAGE_TOKENS, first):
            if len(segments.quotes[segments.quotes_within(*cut)]) > 3:
                yield cut

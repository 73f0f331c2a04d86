"""Model-labelled casts of whole novels, and who is meant in passages of them. See annotations/sources.md."""

import json
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.english import PRONOUNS, TITLES, bare
from booknlp_lite.book.text import Bools, Ints, Tokens, covering
from booknlp_lite.nn.learning.examples import OUTSIDER, UNKNOWN
from booknlp_lite.readers import read_book
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.segment.tokens import tokenize
from training.corpora.gold import Split
from training.corpora.pdnc import own_pronouns

Label = dict[str, Any]  # One line of a file, as annotations/sources.md describes it.
OWN_PASSAGES = Path(__file__).parents[2] / "annotations/passages.jsonl"
_LETTERS = re.compile(r"[A-Za-z]+")


@cache
def _lines(path: Path) -> list[Label]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def casts(data: Path, split: Split) -> list[Label]:
    return _lines(data / f"labelled/casts-{split}.jsonl")


def passages(data: Path, split: Split, book_id: str) -> list[Label]:
    return [p for p in _lines(data / f"labelled/passages-{split}.jsonl") if p["book_id"] == book_id]


def own_passages(book_id: str) -> list[Label]:
    """More of a training novel, chosen for being hard, and stored without their text."""
    return [p for p in _lines(OWN_PASSAGES) if p["book_id"] == book_id]


def path_of(data: Path, cast: Label) -> Path:
    return (
        data
        / "novels"
        / cast["folder"]
        / (cast["book_id"] + (".xml" if cast["folder"] == "eltec" else ".txt"))
    )


def document_of(data: Path, cast: Label) -> Document:
    return read_book(path_of(data, cast)).document


@dataclass(frozen=True, kw_only=True)
class Novel:
    """The labels on the product's own tokens. An entity is a row of the cast, or past it someone else."""

    cast: Label
    segments: Segments
    names: Ints  # (n, 3) start token, end token and row of `bearers`, for each use of an alias.
    bearers: list[list[int]]
    meant: Ints  # For each token that ends a name or heads a marked mention, its entity or OUTSIDER.
    narrator: Ints  # For each token; OUTSIDER where it is told in the third person.
    passages: list[tuple[int, int]]  # Token ranges.
    is_speech: Ints  # For each of `segments.quotes`: 1, 0 or UNKNOWN.
    speakers: Ints
    addressees: Ints

    @property
    def is_in_passage(self) -> Bools:
        spans = np.array(sorted(self.passages), int).reshape(-1, 2)
        return covering(spans, np.arange(len(self.meant))) >= 0

    def gender_of(self, entity: int) -> str | None:
        characters = self.cast["characters"]
        return characters[entity]["gender"] if 0 <= entity < len(characters) else None


class _Letters:
    """Finds text by its letters alone, so that wrapping, marks and notes do not matter."""

    def __init__(self, tokens: Tokens) -> None:
        spelled = [letters_of(word) for word in tokens.spellings]
        self.text = "".join(spelled[i] for i in tokens.spelling_id.tolist())
        self._ends = np.cumsum(np.array([len(word) for word in spelled], int)[tokens.spelling_id])

    def token_at(self, letter: Any) -> Any:
        return np.searchsorted(self._ends, letter, "right")

    def anchor(self, words: str, after: int) -> int:
        """The letter at which some words stand."""
        if words in ("START", "END"):
            return 0 if words == "START" else len(self.text)
        return max(after, self.text.find(letters_of(words), after))

    def with_text(self, passage: Label) -> Label:
        """One of our own passages in the form of the others, with the book's letters for its text."""
        if "text" in passage:
            return passage
        starts = (found.start() for found in re.finditer(passage["from"], self.text))
        texts = (self.text[start : start + passage["n_letters"]] for start in starts)
        if not (text := next((t for t in texts if zlib.crc32(t.encode()) == passage["crc32"]), None)):
            raise ValueError(f"{passage['book_id']} lacks the labelled passage from {passage['from']!r}.")
        fields = ("kind", "start", "end", "who", "to")
        return {"text": text, "marks": [dict(zip(fields, mark, strict=False)) for mark in passage["marks"]]}

    def tokens_of(self, passage: str) -> Ints:
        """The token of each of a passage's letters; UNKNOWN in a paragraph that the book lacks."""
        paragraphs = [letters_of(paragraph) for paragraph in passage.split("\n")]
        places = (self.text.find(own) for own in sorted(paragraphs, key=len, reverse=True) if own)
        near = next((place for place in places if place >= 0), 0)
        start, end = max(0, near - len(passage)), near + len(passage)
        start = max(start, self.text.find("".join(paragraphs)[:120], start, end))
        tokens = []
        for own in paragraphs:
            first = self.text.find(own, start, end + len(passage))
            tokens.append(self.token_at(first + np.arange(len(own))) if first >= 0 else [UNKNOWN] * len(own))
            start = first + len(own) if first >= 0 else start
        return np.concatenate(tokens).astype(int)


def letters_of(text: str) -> str:
    return "".join(_LETTERS.findall(text)).lower()


def novel(cast: Label, marked: list[Label], segments: Segments) -> Novel:
    tokens, quotes, letters = segments.tokens, segments.quotes, _Letters(segments.tokens)
    entities = {character["name"]: i for i, character in enumerate(cast["characters"])}
    names, bearers = _name_uses(cast, tokens)
    meant = np.full(len(tokens), UNKNOWN)
    sole = np.array([ids[0] if len(ids) == 1 else UNKNOWN for ids in bearers], int)
    meant[names[:, 1] - 1] = sole[names[:, 2]]
    narrator = _narrators(cast, letters, entities, len(tokens))
    is_speech, speakers, addressees = np.full((3, len(quotes)), UNKNOWN)
    ranges, is_outermost = [], covering(segments.told, quotes[:, 0]) < 0
    for number, passage in enumerate(map(letters.with_text, marked)):

        def entity_of(who: str, number: int = number) -> int:
            if who[0] == "~":
                return entities.setdefault(f"{number}{who}", len(entities))
            return OUTSIDER if who == "-" else entities.get(who, UNKNOWN)

        token = letters.tokens_of(passage["text"])
        if not (token >= 0).any():
            continue
        ranges.append((int(token[token >= 0][0]), int(token.max()) + 1))
        n_letters = np.cumsum([0, *(c.isascii() and c.isalpha() for c in passage["text"])])
        for mark in passage["marks"]:
            own = token[n_letters[mark["start"]] : n_letters[mark["end"]]]
            if not len(own) or own[-1] < 0:
                continue
            if mark["kind"] != "quote":
                meant[own[-1]] = entity_of(mark["who"])
            elif (
                (row := covering(quotes, own[-1:])[0]) >= 0
                and quotes[row, 0] <= own[0] + 1
                and is_outermost[row]
            ):
                is_speech[row] = mark["who"] != "!"
                speakers[row], addressees[row] = entity_of(mark["who"]), entity_of(mark.get("to") or "?")
    _add_speakers_pronouns(meant, segments, narrator, speakers, addressees)
    return Novel(
        cast=cast,
        segments=segments,
        names=names,
        bearers=bearers,
        meant=meant,
        narrator=narrator,
        passages=ranges,
        is_speech=is_speech,
        speakers=speakers,
        addressees=addressees,
    )


def _narrators(cast: Label, letters: _Letters, entities: dict[str, int], n_tokens: int) -> Ints:
    narrator, at = np.full(n_tokens, OUTSIDER if cast["point_of_view"] == "third" else UNKNOWN), 0
    for stretch in cast["narrators"]:
        at = letters.anchor(stretch["from"], at)
        who = entities.setdefault(stretch["who"], len(entities)) if stretch["who"] else OUTSIDER
        narrator[letters.token_at(at) :] = who
    for tale in cast["tales"]:
        start = letters.anchor(tale["from"], 0)
        span = slice(*letters.token_at([start, letters.anchor(tale["to"], start)]))
        narrator[span] = entities.setdefault(tale["who"], len(entities))
    return narrator


def _name_uses(cast: Label, tokens: Tokens) -> tuple[Ints, list[list[int]]]:
    """Each use of an alias that is not part of a longer name."""
    bearers: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for i, character in enumerate(cast["characters"]):
        for alias in character["aliases"]:
            if alias != alias.lower():
                spelled = tokenize(Document(book_id="", text=alias))
                bearers[tuple(word.replace("’", "'") for word in spelled.words(0, len(spelled)))].append(i)
    row_of = {words: row for row, words in enumerate(bearers)}
    longest, firsts = max(map(len, bearers), default=0), {words[0] for words in bearers}
    in_names = {word for words in bearers for word in words if word[0].isupper()}
    joins = np.append(tokens.where(lambda w: w in in_names or (w.istitle() and bare(w) in TITLES)), False)
    goes_on = np.append(tokens.where(lambda w: w.istitle() and len(w) > 1) & ~tokens.starts_paragraph, False)
    uses, done = [], 0
    for start in np.flatnonzero(tokens.where(lambda word: word.replace("’", "'") in firsts)).tolist():
        words = tuple(word.replace("’", "'") for word in tokens.words(start, start + longest))
        n = next((n for n in range(len(words), 0, -1) if words[:n] in row_of), 0)
        if n and start >= done:
            done = start + n
            if not joins[start - 1] and not goes_on[done]:
                uses.append((start, done, row_of[words[:n]]))
    return np.array(uses, int).reshape(-1, 3), [sorted(set(ids)) for ids in bearers.values()]


def _add_speakers_pronouns(
    meant: Ints, segments: Segments, narrator: Ints, speakers: Ints, hearers: Ints
) -> None:
    """No one marked "I" and "you", but they follow from who narrates, speaks and is spoken to."""
    tokens = segments.tokens
    is_narrated = covering(segments.quotes, np.arange(len(tokens))) < 0
    is_narrated &= covering(segments.told, np.arange(len(tokens))) < 0
    is_own = tokens.where(lambda word: PRONOUNS.get(word.lower()) == "i") & is_narrated & (narrator >= 0)
    meant[is_own] = narrator[is_own]
    for person, entities in (("i", speakers), ("you", hearers)):
        for row in np.flatnonzero(entities >= 0).tolist():
            start, end = segments.quotes[row].tolist()
            meant[list(own_pronouns(tokens, start, end - 1, person))] = entities[row]


def entities_of(book: Novel, mentions: Ints) -> Ints:
    """Who each (start token, end token, ...) is. A label goes to the shortest mention that covers it."""
    entity, shortest = np.full(len(mentions) + 1, UNKNOWN), np.full(len(book.meant), -1)
    for row in np.argsort(mentions[:, 0] - mentions[:, 1], kind="stable").tolist():
        shortest[mentions[row, 0] : mentions[row, 1]] = row
    labelled = np.flatnonzero(book.meant != UNKNOWN)
    entity[shortest[labelled]] = book.meant[labelled]
    return entity[:-1]

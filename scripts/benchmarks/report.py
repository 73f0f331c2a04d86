"""Time `report` on generated books. Their tables come from toy rules, which the tests use too."""

import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from booknlp_lite import store
from booknlp_lite.book.document import Document
from booknlp_lite.book.schema import ROLES, TABLES
from booknlp_lite.readers import About, Reading

CAST = {"Ada": "she", "Ben": "he", "Cora": "she", "Dan": "he", "Eve": "she", "Finn": "he"}
FUNCTION_WORDS = ["the", "a", "of", "upon", "on", "while", "whilst", "and", "very", "not", "was", "she", "he"]
_TOKEN = re.compile(r"\w+(?=n['’]t)|n['’]t|['’](?:s|ll|d|m|ve|re)\b|[^\W_]+|[^\s_]")
Rows = dict[str, list[dict[str, Any]]]


def toy_rows(text: str, cast: Mapping[str, str]) -> Rows:
    """A name is a sure mention, and `she` or `he` a doubtful one of the last such person named.

    A word in -ed is an event, done by the mention before it. A quote is surely spoken by the first
    person named in its paragraph's narration, and else doubtfully by the last speaker but one.
    """
    rows: Rows = defaultdict(list)
    ids = {name: index for index, name in enumerate(cast)}
    tokens, mentions, quotes = rows["tokens"], rows["mentions"], rows["quotes"]
    last: dict[str, int] = {}
    speakers: list[int | None] = [None, None]
    chapter = sentence = 0
    for paragraph, found in enumerate(re.finditer(r"(?:.+\n?)+", text)):
        chapter += paragraph > 0 and found[0].startswith("CHAPTER")
        first_quote, tag, opening = len(quotes), None, None
        for match in _TOKEN.finditer(text, *found.span()):
            word, at = match[0], len(tokens)
            span = {
                "start_char": match.start(),
                "end_char": match.end(),
                "start_token": at,
                "end_token": at + 1,
            }
            opening = span if word == "“" else opening
            row = span | {"token_id": at, "word": word, "text": word, "lemma": word.lower()}
            row |= {"quote_id": len(quotes) if opening else None}
            place = {"paragraph_id": paragraph, "chapter_id": chapter, "sentence_id": sentence}
            tokens.append(row | place | {"upos": _tag(word, cast)})
            sentence += word in ".?!"
            if word in cast:
                last[cast[word]] = ids[word]
                tag = ids[word] if tag is None and not opening else tag
            if (who := ids.get(word, last.get(word.lower()))) is not None:
                form, confidence = ("PROP", 0.95) if word in cast else ("PRON", 0.5)
                row |= {"mention_id": len(mentions), "head_token": at, "type": "PER", "form": form}
                mentions.append(row | {"entity_id": who, "character_id": who, "confidence": confidence})
            elif word.endswith("ed"):
                agent = mentions[-1]["character_id"] if mentions and mentions[-1]["end_token"] == at else None
                rows["events"].append(row | {"agent_id": agent, "position": match.start() / len(text)})
                if agent is not None:
                    row |= {"character_id": agent, "role": "agent", "mention_id": len(mentions) - 1}
                    rows["attributes"].append(row)
            elif word == "”" and opening:
                n_words = sum(token["upos"] != "PUNCT" for token in tokens[opening["start_token"] :])
                ends = {"end_char": match.end(), "end_token": at + 1, "n_words": n_words}
                quotes.append(opening | ends | {"quote_id": len(quotes), "addressee_ids": []})
                opening = None
        if quotes[first_quote:]:
            speakers.append(speakers[-2] if tag is None else tag)
            sure = None if speakers[-1] is None else 0.5 if tag is None else 0.95
            for quote in quotes[first_quote:]:
                quote |= {"speaker_id": speakers[-1], "confidence": sure}
    rows["characters"] = _characters(rows, cast)
    return rows


def _tag(word: str, cast: Mapping[str, str]) -> str:
    if word in cast or not word[-1].isalnum():
        return "PROPN" if word in cast else "PUNCT"
    return "ADP" if word.lower() in FUNCTION_WORDS else "VERB" if word.endswith("ed") else "NOUN"


def _characters(rows: Rows, cast: Mapping[str, str]) -> list[dict[str, Any]]:
    totals: dict[str, Counter[int]] = {
        "n_mentions": Counter(row["character_id"] for row in rows["mentions"]),
        "n_quotes": Counter(row["speaker_id"] for row in rows["quotes"]),
        "n_spoken_words": Counter(row["speaker_id"] for row in rows["quotes"] for _ in range(row["n_words"])),
        "n_events": Counter(row["agent_id"] for row in rows["events"]),
    }
    for role in ROLES:
        totals[f"n_{role}"] = Counter(
            row["character_id"] for row in rows["attributes"] if row["role"] == role
        )
    return [
        {"character_id": index, "name": name, "aliases": [name], "gender": gender, "is_named": True}
        | {column: counts[index] for column, counts in totals.items()}
        for index, (name, gender) in enumerate(cast.items())
    ]


def write_rows(out: Path, book_id: str, text: str, rows: Rows, *, model: str = "toy", **about: Any) -> None:
    """A column that the rows leave out holds null, or else zero, false or nothing."""
    findings = {name: str(about.pop(name, None) or "") for name in ("point_of_view", "cast_doubt")}
    batches = []
    for name, table in TABLES.items():
        values = {}
        for column in table.columns:
            blank = None if column.nullable else {pa.string(): "", pa.bool_(): False}.get(column.type, 0)
            values[column.name] = [row.get(column.name, blank) for row in rows[name]]
        batch = table.rows(book_id, values)
        batches.append((name, batch.replace_schema_metadata(findings) if name == "characters" else batch))
    reading = Reading(document=Document(book_id=book_id, text=text), about=About(**about))
    store.write_book(out, reading, batches, model=model, model_hash=model, fingerprint=book_id)


def write_toy_book(out: Path, book_id: str, text: str, cast: Mapping[str, str] = CAST, **about: Any) -> None:
    write_rows(out, book_id, text, toy_rows(text, cast), **about)


def write_collection(out: Path, n_books: int, n_words: int) -> None:
    """Books of random talk, three to an author, with a long tail of rare words as real ones have."""
    rng = random.Random(0)
    nouns = ["".join(rng.choices("bdfglmnprstaeiou", k=6)) for _ in range(20_000)]
    words = FUNCTION_WORDS + [noun + "ed" * (rank % 5 == 0) for rank, noun in enumerate(nouns)]
    for book in range(n_books):
        drawn = rng.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=n_words)
        paragraphs = []
        for start in range(0, n_words, 40):
            said, told = " ".join(drawn[start : start + 15]), " ".join(drawn[start + 15 : start + 37])
            heading = "CHAPTER\n\n" if start % 4_000 == 0 else ""
            paragraphs.append(f"{heading}“{said} good,” {rng.choice(list(CAST))} answered. {told}.")
        author = book // 3
        about = {"author": f"Author {author}", "author_gender": ("woman", "man")[author % 2]}
        write_toy_book(out, f"book{book}", "\n\n".join(paragraphs), CAST, year=1800 + book % 100, **about)
    store.settle(out)


def timings(scratch: Path) -> Iterator[tuple[str, float]]:
    from booknlp_lite.report import write_report

    for n_books, n_words, n_pages in ((1, 20_000, 1), (1, 200_000, 1), (100, 200, 0), (1_000, 200, 0)):
        out = scratch / f"report-{n_books}-{n_words}"
        write_collection(out, n_books, n_words)
        began = time.perf_counter()
        write_report(out, out.with_suffix(".pages"), max_book_pages=n_pages)
        what = f"a book of {n_words:,} words" if n_pages else f"the index of {n_books:,} books"
        yield f"report, {what}", time.perf_counter() - began

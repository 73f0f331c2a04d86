"""Our tables from one book's BookNLP output."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby

import pyarrow as pa

from booknlp_lite.book.schema import ROLES, TABLES
from booknlp_lite.book.text import is_word
from booknlp_lite.interop.booknlp_format import UNRESOLVED_ID
from booknlp_lite.interop.importer.cast import Row, find_cast
from booknlp_lite.interop.importer.files import Output
from booknlp_lite.interop.importer.tokens import Tokenized

_NEGATIONS = ("not", "n't", "n’t", "never", "no")
_SCENE_GAP_TOKENS = 100  # Narration that ends a conversation, as in Sims and Bamman (2020).


class _Columns:
    """The tokens as lists, and the quote that each stands in."""

    def __init__(self, book: Tokenized) -> None:
        names = ("start_char", "end_char", "word", "lemma", "head")
        self.starts, self.ends, self.words, self.lemmas, self.heads = (
            book.tokens[n].to_pylist() for n in names
        )
        self.text = book.reading.document.text
        self.quote_ids: list[int | None] = [None] * len(self.words)

    def span(self, tokens: range) -> Row:
        start, end = self.starts[tokens[0]], self.ends[tokens[-1]]
        where = {"start_char": start, "end_char": end, "start_token": tokens.start, "end_token": tokens.stop}
        return where | {"text": self.text[start:end]}

    def word(self, token: int) -> Row:
        wording = {"word": self.words[token], "lemma": self.lemmas[token]}
        return wording | {"token_id": token, "quote_id": self.quote_ids[token]}


def build_tables(output: Output, book: Tokenized) -> dict[str, pa.Table]:
    columns = _Columns(book)
    quotes = _quotes(output, book, columns)
    mentions = _mentions(output, book, columns)
    chains = defaultdict(list)
    for mention in mentions:
        if mention["type"] == "PER" and mention["coref"] != UNRESOLVED_ID:
            chains[mention["coref"]].append(mention)
    cast = find_cast(chains, output.genders, {q["coref"] for q in quotes}, columns.quote_ids.count(None))
    ids = {coref: character["character_id"] for coref, character in cast.items()}
    _number_entities(mentions, ids)
    _name_speakers(quotes, mentions, ids)
    attributes = sorted(_attributes(output, book, columns, chains, ids), key=lambda row: row["token_id"])
    events = _events(book, columns, attributes)
    rows = {
        "characters": _with_totals(cast.values(), attributes, quotes, events),
        "attributes": attributes,
        "mentions": mentions,
        "quotes": quotes,
        "events": events,
        "places": [],
        "whereabouts": [],
        "relations": [],
        "sections": list(_sections(book, columns, cast.values())),
    }
    book_id = book.reading.document.book_id
    return {"tokens": book.tokens} | {
        name: TABLES[name].rows(
            book_id, {c.name: [row[c.name] for row in made] for c in TABLES[name].columns[1:]}
        )
        for name, made in rows.items()
    }


def _quotes(output: Output, book: Tokenized, columns: _Columns) -> list[Row]:
    quotes: list[Row] = []
    for row in sorted(output.quotes, key=lambda row: row["quote_start"]):
        tokens = book.place(row["quote_start"], row["quote_end"])
        tokens = range(max(tokens.start, quotes[-1]["end_token"] if quotes else 0), tokens.stop)
        if tokens:
            columns.quote_ids[tokens.start : tokens.stop] = [len(quotes)] * len(tokens)
            quotes.append(
                columns.span(tokens)
                | {
                    "quote_id": len(quotes),
                    "n_words": sum(is_word(columns.words[token]) for token in tokens),
                    "coref": row["char_id"],
                    "tag": (row["mention_start"], row["mention_end"]),
                    "is_corrected": False,
                    "confidence": None,
                }
            )
    return quotes


def _mentions(output: Output, book: Tokenized, columns: _Columns) -> list[Row]:
    found: dict[range, Row] = {}  # BookNLP can list a span twice.
    for row in output.entities:
        if tokens := book.place(row["start_token"], row["end_token"]):
            found.setdefault(tokens, row)
    return [
        columns.span(tokens)
        | {
            "mention_id": mention_id,
            "head_token": _head(tokens, columns),
            "type": found[tokens]["cat"],
            "form": found[tokens]["prop"],
            "coref": found[tokens]["COREF"],
            "tag": (found[tokens]["start_token"], found[tokens]["end_token"]),
            "confidence": None,
            "is_corrected": False,
            "quote_id": columns.quote_ids[tokens.start],
        }
        for mention_id, tokens in enumerate(sorted(found, key=lambda tokens: (tokens.start, -tokens.stop)))
    ]


def _head(tokens: range, columns: _Columns) -> int:
    tops = (t for t in tokens if columns.heads[t] == t or columns.heads[t] not in tokens)
    return next((token for token in tops if is_word(columns.words[token])), tokens[-1])


def _number_entities(mentions: Sequence[Row], ids: Mapping[int, int]) -> None:
    others: dict[object, int] = defaultdict(count(len(ids)).__next__)
    for mention in mentions:
        # One of BookNLP's ids can mix a person with a house.
        character = mention["character_id"] = ids.get(mention["coref"]) if mention["type"] == "PER" else None
        chain = mention["coref"], mention["mention_id"] if mention["coref"] == UNRESOLVED_ID else None
        mention["entity_id"] = others[chain] if character is None else character


def _name_speakers(quotes: Sequence[Row], mentions: Sequence[Row], ids: Mapping[int, int]) -> None:
    """BookNLP has no addressees. Take the last other speaker in the conversation, or else the next."""
    mention_ids = {mention["tag"]: mention["mention_id"] for mention in mentions}
    for quote in quotes:
        speaker = quote["speaker_id"] = ids.get(quote["coref"])
        quote["speaker_mention_id"] = None if speaker is None else mention_ids.get(quote["tag"])
        quote["addressee_ids"] = []
    for in_order in (quotes, quotes[::-1]):
        current = other = previous = None
        for quote in in_order:
            if previous and _gap(previous, quote) > _SCENE_GAP_TOKENS:
                current = other = None
            previous, speaker = quote, quote["speaker_id"]
            if speaker is not None and speaker != current:
                current, other = speaker, current
            if speaker is not None and other is not None and not quote["addressee_ids"]:
                quote["addressee_ids"] = [other]


def _gap(one: Row, other: Row) -> int:
    return max(other["start_token"] - one["end_token"], one["start_token"] - other["end_token"])


def _attributes(
    output: Output,
    book: Tokenized,
    columns: _Columns,
    chains: Mapping[int, list[Row]],
    ids: Mapping[int, int],
) -> Iterator[Row]:
    relations = book.tokens["relation"].to_pylist()
    pairs = zip(columns.heads, columns.words, relations, strict=True)
    negated = {head for head, word, how in pairs if word.lower() in _NEGATIONS and how in ("advmod", "det")}
    for coref, role, their_token, _ in output.listed:
        if coref not in ids or not (tokens := book.place(their_token, their_token)):
            continue
        # `.book` does not say which mention a word came from: take one that hangs on it, or the nearest.
        token, chain = tokens.start, chains[coref]
        governors = (token, columns.heads[token]) if relations[token] == "conj" else (token,)
        after = bisect_left(chain, token, key=lambda mention: mention["start_token"])
        mention = min(
            chain[max(after - 4, 0) : after + 2],
            key=lambda m: (columns.heads[m["head_token"]] not in governors, abs(m["head_token"] - token)),
        )
        yield columns.word(token) | {
            "character_id": ids[coref],
            "role": role,
            "mention_id": mention["mention_id"],
            "is_negated": token in negated,
        }


def _events(book: Tokenized, columns: _Columns, attributes: Sequence[Row]) -> list[Row]:
    first = {
        (row["token_id"], row["role"]): row["character_id"]
        for row in sorted(attributes, key=lambda row: -row["mention_id"])
    }
    return [
        columns.word(token)
        | {
            "agent_id": first.get((token, "agent")),
            "patient_id": first.get((token, "patient")),
            "position": token / len(columns.words),
            "confidence": confidence,
        }
        for token, confidence in book.events.items()
    ]


def _sections(book: Tokenized, columns: _Columns, cast: Iterable[Row]) -> Iterator[Row]:
    """BookNLP knows no headings, and gives a book one narrator at most."""
    narrator_id = next((row["character_id"] for row in cast if row["is_narrator"]), None)
    start = 0
    for section_id, (chapter_id, tokens) in enumerate(groupby(book.tokens["chapter_id"].to_pylist())):
        end = start + len(list(tokens))
        yield columns.span(range(start, end)) | {
            "section_id": section_id,
            "chapter_id": chapter_id,
            "title": None,
            "narrator_id": narrator_id,
            "story_id": 0,
        }
        start = end


def _with_totals(
    cast: Iterable[Row], attributes: Iterable[Row], quotes: Iterable[Row], events: Iterable[Row]
) -> list[Row]:
    totals = Counter((row["character_id"], f"n_{row['role']}") for row in attributes)
    for quote in quotes:
        totals[quote["speaker_id"], "n_quotes"] += 1
        totals[quote["speaker_id"], "n_spoken_words"] += quote["n_words"]
    totals.update((who, "n_events") for event in events for who in {event["agent_id"], event["patient_id"]})
    names = (*(f"n_{role}" for role in ROLES), "n_quotes", "n_spoken_words", "n_events")
    return [row | {name: totals[row["character_id"], name] for name in names} for row in cast]

"""Read the files that BookNLP wrote for one book, and refuse those that are damaged or do not match."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import csv

from booknlp_lite.errors import UnreadableBook
from booknlp_lite.interop.booknlp_format import COLUMNS, MENTION_KEYS, ROLES
from booknlp_lite.readers.files import Refusal, naming

NEEDED = ("book", "entities", "quotes")
EXTENSIONS = (*NEEDED, "tokens", "supersense", "txt")
_TEXT_COLUMNS = {"word", "lemma", "POS_tag", "fine_POS_tag", "dependency_relation", "event"}
_TEXT_COLUMNS |= {"prop", "cat", "text", "mention_phrase", "quote", "supersense_category"}
_RERUN = "Use the files as BookNLP wrote them, or annotate the book with `booknlp-lite run`."


class ListedWord(NamedTuple):
    coref: int
    role: str
    token: int
    word: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Output:
    """Token ids are BookNLP's, and its ranges include both ends."""

    stem: Path
    tokens: pa.Table | None
    entities: list[dict[str, Any]]
    quotes: list[dict[str, Any]]
    supersenses: list[dict[str, Any]]
    listed: list[ListedWord]
    genders: dict[int, dict[str, float]]  # Each label's share, by id.

    def known_words(self) -> Iterator[tuple[int, str]]:
        """Each token that a file other than `.tokens` spells out, perhaps more than once."""
        for rows, first, last, text in (
            (self.entities, "start_token", "end_token", "text"),
            (self.supersenses, "start_token", "end_token", "text"),
            (self.quotes, "quote_start", "quote_end", "quote"),
        ):
            for row in rows:
                words = row[text].split(" ")
                if row[first] < 0 or len(words) != row[last] - row[first] + 1:
                    raise Refusal(f"tokens {row[first]} to {row[last]} do not fit their text. {_RERUN}")
                yield from enumerate(words, row[first])
        yield from ((word.token, word.word) for word in self.listed)


def beside(stem: Path, extension: str) -> Path:
    return stem.with_name(f"{stem.name}.{extension}")  # Ids often have full stops of their own.


def read_output(stem: Path) -> Output:
    """`stem` is the files' path without an extension."""
    if missing := [f".{kind}" for kind in NEEDED if not beside(stem, kind).is_file()]:
        raise UnreadableBook(
            f"{stem}: its {' and '.join(missing)} is missing, as when BookNLP ran without the `coref` step "
            "or was stopped. Annotate the book with `booknlp-lite run`."
        )
    tables = {kind: _read_table(stem, kind) for kind in COLUMNS if beside(stem, kind).is_file()}
    rows = {kind: table.to_pylist() for kind, table in tables.items() if kind != "tokens"}
    with naming(beside(stem, "entities")):
        if unknown := {row["prop"] for row in rows["entities"]} - set(MENTION_KEYS):
            raise Refusal(f"`prop` holds {unknown.pop()!r}, not PROP, NOM or PRON. {_RERUN}")
    listed, genders = _read_characters(beside(stem, "book"), rows["entities"])
    output = Output(
        stem=stem,
        tokens=tables.get("tokens"),
        entities=rows["entities"],
        quotes=rows["quotes"],
        supersenses=rows.get("supersense", []),
        listed=listed,
        genders=genders,
    )
    if output.tokens is not None:
        with naming(beside(stem, "tokens")):
            _check_against_tokens(output, output.tokens)
    return output


def _read_table(stem: Path, kind: str) -> pa.Table:
    path, columns = beside(stem, kind), COLUMNS[kind]
    with naming(path):
        try:
            table = csv.read_csv(
                pa.BufferReader(path.read_bytes() + b"\n"),
                csv.ReadOptions(use_threads=False),
                csv.ParseOptions(delimiter="\t", quote_char=False),
                csv.ConvertOptions(
                    column_types={c: pa.string() if c in _TEXT_COLUMNS else pa.int32() for c in columns},
                    null_values=["None"],
                ),
            )
        except pa.ArrowInvalid as error:
            raise Refusal(f"this is cut short, altered or not UTF-8 ({str(error)[:200]}). {_RERUN}") from None
        if missing := [column for column in columns if table.column_names.count(column) != 1]:
            raise Refusal(
                f"it lacks the column `{missing[0]}`: it was altered, or is the Java BookNLP's. {_RERUN}"
            )
        speaker = ("mention_start", "mention_end", "char_id")
        if holed := [column for column in columns if table[column].null_count and column not in speaker]:
            raise Refusal(f"`{holed[0]}` has None where a number must be. {_RERUN}")
        return table


def _read_characters(
    path: Path, entities: list[dict[str, Any]]
) -> tuple[list[ListedWord], dict[int, dict[str, float]]]:
    with naming(path):
        try:
            entries = json.loads(path.read_bytes())["characters"]
            counts = {entry["id"]: entry["count"] for entry in entries}
            listed = [
                ListedWord(entry["id"], role, int(word["i"]), str(word["w"]))
                for entry in entries
                for role in ROLES
                for word in entry[role]
            ]
            genders = {
                entry["id"]: {label: float(share) for label, share in entry["g"]["inference"].items()}
                for entry in entries
                if entry["g"]
            }
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise Refusal(f"this is not the JSON that BookNLP writes ({error!r}). {_RERUN}") from None
        # A row lost from either file would otherwise pass as a smaller part for that character.
        found = Counter(row["COREF"] for row in entities if row["cat"] == "PER")
        if counts != {coref: n for coref, n in found.items() if n > 1}:
            raise Refusal(
                f"its counts differ from `.entities`: one is cut short or from another run. {_RERUN}"
            )
        return listed, genders


def _check_against_tokens(output: Output, tokens: pa.Table) -> None:
    words = tokens["word"].to_pylist()
    if not words or tokens["token_ID_within_document"].to_pylist() != list(range(len(words))):
        raise Refusal(f"its rows are missing or out of order. {_RERUN}")
    for token, word in output.known_words():
        if not 0 <= token < len(words) or words[token] != word:
            raise Refusal(
                f"the other files have {word!r} as token {token}, and this has not: "
                f"it is cut short or from another run. {_RERUN}"
            )

"""Pairs of a character and a place, with how the two are related (Soni et al. 2023)."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.text import Ints, Tokens
from training.corpora import labelled
from training.corpora.gold import Split, usual_gap

NO_RELATION = "none"
_LABELS = {"IN": "in", "NEAR": "near", "TO": "to", "FROM": "from", "THRU": "through", "NO REL": NO_RELATION}
_MARKS = ("<char>", "</char>", "<place>", "</place>")
# Those of PDNC. No pair quotes one of the labelled novels whose ids are not numbers.
_HELD_OUT = frozenset({"45", "121", "158", "160", "863", "2197", "5230"})


@dataclass(frozen=True, kw_only=True)
class Pairs:
    document: Document  # Their contexts, one after another.
    offsets: Ints  # (n, 4) where the character begins and ends, and then the place, in code points.
    labels: list[str]

    def spans(self, tokens: Tokens) -> tuple[Ints, Ints]:
        """The characters and the places, as (n, 2) token ranges."""
        start = np.searchsorted(tokens.end_char, self.offsets[:, ::2], side="right")
        end = np.maximum(np.searchsorted(tokens.start_char, self.offsets[:, 1::2]), start + 1)
        return np.column_stack([start[:, 0], end[:, 0]]), np.column_stack([start[:, 1], end[:, 1]])


def pairs(data: Path, split: Split) -> Pairs:
    """The valid ones, where both are what they were taken for.

    The training split leaves out the pairs from novels on which other things are scored.
    """
    held_out = held_out_novels(data) if split == "train" else set()
    verdicts = {row["ID"]: row for row in _rows(data / f"places/{split}.labels.tsv")}
    text, offsets, labels = "", [], []
    for row in _rows(data / f"places/{split}.tsv"):
        verdict = verdicts.get(row["ID"], {})
        if verdict.get("valid_relation") == "VALID" and row["book_id"] not in held_out:
            context, marks = _as_printed(row["context_50"] or row["context_100"])  # One lacks it.
            offsets.append([len(text) + marks[mark] for mark in _MARKS])
            labels.append(_LABELS.get(verdict["spatial_relation"], NO_RELATION))
            text += f"{context}\n\n"
    return Pairs(document=Document(book_id=split, text=text), offsets=np.array(offsets), labels=labels)


def held_out_novels(data: Path) -> set[str]:
    """Project Gutenberg's numbers for the dev and test novels."""
    casts = [*labelled.casts(data, "dev"), *labelled.casts(data, "test")]
    return {cast["book_id"].partition("_")[0] for cast in casts} | _HELD_OUT


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _as_printed(context: str) -> tuple[str, dict[str, int]]:
    """The corpus has a space between all tokens, and no paragraphs. Gives where each mark stood."""
    text, marks, before = "", {}, "“"
    for word in _with_turned_quotes([word for word in context.split() if word != "_"]):
        if word in _MARKS:
            marks[word] = len(text)
            continue
        is_joined = "-" in (before, word) or before == "‘" or word == "n’t"
        text += ("\n\n" if before + word == "”“" else "" if is_joined else usual_gap(before, word)) + word
        before = word
    # A context is cut off anywhere, and a speech left open would run on into the next.
    return text + "”" * (text.rfind("“") > text.rfind("”")), marks


def _with_turned_quotes(words: list[str]) -> Iterator[str]:
    """Straight marks open and close in turn. Whether the first opens is judged from the words round all."""
    places = [i for i, word in enumerate(words) if word == '"']
    padded = [*words, "", ""]
    closes = [
        bool(re.match(r'[a-z"]', padded[i + 1]))
        - bool(re.match(r'\w+$|[":]', padded[i - 1]) or (padded[i - 1] == "," and padded[i + 1].istitle()))
        for i in places
    ]
    first = int(sum(closes[::2]) > sum(closes[1::2]))
    turned = {i: "“”"[(first + nth) % 2] for nth, i in enumerate(places)}
    return (turned.get(i, word) for i, word in enumerate(words))

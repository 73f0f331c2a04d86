"""PDNC's novels, whole and from raw text. docs/accuracy.md defines each figure."""

import re
from ast import literal_eval
from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from booknlp_lite.book.document import Document
from booknlp_lite.readers import read_book
from training.corpora import pdnc
from training.corpora.gold import Split
from training.scoring import Figures
from training.scoring.annotating import Shelf
from training.scoring.answers import NOBODY, Answers, calibration_error, pair_characters, percent

_TAG_CHARS = 80  # From the end of a quotation to the end of its speech tag, at most.
_LEAST_QUOTATIONS = 10  # Of a speaker whose gender is scored.
_WORD = re.compile(r"\w+(?:['’-]\w+)*")


def score_pdnc(shelf: Shelf, data: Path, split: Split, only: Container[str] | None) -> Figures:
    """By novel, with our cast and with PDNC's; then calibration, and accuracy against coverage."""
    own, given, verdicts = {}, {}, []
    for folder in (f for f in pdnc.folders(data, split) if only is None or f.name in only):
        gold, reading = Gold(folder), shelf.reading(folder.name, partial(_document, folder))
        own[folder.name], judged = gold.compared(shelf.answers(reading))
        given[folder.name], _ = gold.compared(
            shelf.answers(reading, pdnc.given_cast(folder, reading.document))
        )
        verdicts.append(judged)
    if not verdicts:
        return {}
    pooled = pd.concat(verdicts)
    units = {"quotes": pooled[pooled.unit == "quote"], "mentions": pooled[pooled.unit != "quote"]}
    return {
        "own cast": own | {"mean": pd.DataFrame(own).mean(axis=1).to_dict()},
        "given cast": given | {"mean": pd.DataFrame(given).mean(axis=1).to_dict()},
        "calibration error": {unit: calibration_error(rows) for unit, rows in units.items()},
        "least confidence": {
            str(least): {
                f"{unit} {name}": percent(is_so)
                for unit, rows in units.items()
                for is_kept in [rows.confidence >= least]
                for name, is_so in (("kept", is_kept), ("right", rows.right[is_kept]))
            }
            for least in (0, 0.5, 0.7, 0.9, 0.95)
        },
    }


def _document(folder: Path) -> Document:
    return read_book(folder / "novel_text.txt").document


class Gold:
    """One novel's labels, as places in its text and who is meant there."""

    def __init__(self, folder: Path) -> None:
        self._text = (folder / "novel_text.txt").read_text(encoding="utf-8")
        people = pdnc.people(folder)
        self._gender = {row["Main Name"]: pdnc.GENDER_OF.get(row["Gender"]) for row in people}
        self._name = {alias: row["Main Name"] for row in people for alias in literal_eval(row["Aliases"])}
        self._name |= {name: name for name in self._gender}
        quotations = pdnc.quotations(folder)
        self._spans = np.array([span for row in quotations for span in literal_eval(row["quoteByteSpans"])])
        self._items = pd.DataFrame(
            [item for row in quotations for item in (*self._spoken(row), *self._mentioned(row))]
        )

    def compared(self, answers: Answers) -> tuple[dict[str, float], pd.DataFrame]:
        """The novel's figures, and each item with our confidence and whether we were right."""
        is_quote = self._items.unit == "quote"
        said, meant = answers.said_at(self._items.position), answers.meant_at(self._items.position)
        items = self._items.join(said.where(is_quote, meant))
        name_of = pair_characters(items)
        items["right"] = items.ours.map(name_of) == items.gold
        quotes, mentions, cast = items[is_quote], items[items.unit == "mention"], answers.characters
        heard = zip(quotes.addressee.map(name_of), quotes.hearers, strict=True)
        gender = {name: cast.gender[ours] for ours, name in name_of.items()}
        talkers = [n for n, count in quotes.gold.value_counts().items() if count >= _LEAST_QUOTATIONS]
        our_share = _womens_share(cast.n_spoken_words.groupby(cast.gender).sum())
        gold_share = _womens_share(quotes.n_words.groupby(quotes.gold.map(self._gender)).sum())
        return {
            "speakers": percent(quotes.right),
            **{k: percent(quotes.right[quotes.kind == k]) for k in ("explicit", "anaphoric", "implicit")},
            "answered": percent(quotes.right[quotes.ours != NOBODY]),
            "stray": self._stray(answers.quotes.dropna(subset="speaker_id")),
            "addressees": percent([ours in hearers for ours, hearers in heard if hearers]),
            "mentions": percent(mentions.right),
            "names": percent(mentions.right[mentions.kind == "name"]),
            "pronouns": percent(items.right[items.unit == "pronoun"]),
            "gender": percent([gender.get(n) == self._gender[n] for n in talkers if self._gender[n]]),
            "share_error": abs(our_share - gold_share),
        }, items[["unit", "confidence", "right"]]

    def _spoken(self, row: dict[str, str]) -> Iterator[dict[str, object]]:
        """The quotation, and the "he" or "she" of a two-word tag that follows its first part."""
        if not (speaker := self._name.get(row["speaker"])):
            return
        (start, end), *later = literal_eval(row["quoteByteSpans"])
        yield {
            "unit": "quote",
            "kind": row["quoteType"].lower(),
            "position": (start + end) // 2,
            "gold": speaker,
            "hearers": {
                self._name[alias] for alias in literal_eval(row["addressees"]) if alias in self._name
            },
            "n_words": len(_WORD.findall(row["quoteText"])),
        }
        words = re.findall(r"\w+", row["referringExpression"])
        pronouns = [group for group, word in enumerate(words, 1) if word.lower() in ("he", "she")]
        if len(words) == 2 and pronouns:
            limit = min(end + _TAG_CHARS, later[0][0] if later else len(self._text))
            if tag := re.compile(rf"\W*({words[0]})\s+({words[1]})\b").match(self._text, end, limit):
                yield {"unit": "pronoun", "position": tag.start(pronouns[0]), "gold": speaker}

    def _mentioned(self, row: dict[str, str]) -> Iterator[dict[str, object]]:
        """Mentions of one individual, each placed at its last letter before any possessive ending."""
        parts = zip(
            literal_eval(row["mentionSpansList"]), literal_eval(row["mentionEntitiesList"]), strict=False
        )
        for (start, end), who in (pair for part in parts for pair in zip(*part, strict=False)):
            phrase = re.sub(r"(?:['’]s)?[\W_]*$", "", self._text[start:end])
            if phrase and len(who) == 1 and who[0] in self._name:
                gold = self._name[who[0]]
                kind = "name" if self._name.get(" ".join(phrase.split())) == gold else "other"
                yield {"unit": "mention", "kind": kind, "position": start + len(phrase) - 1, "gold": gold}

    def _stray(self, quotes: pd.DataFrame) -> float:
        starts, ends = np.sort(self._spans, axis=0).T
        n_begun = np.searchsorted(starts, quotes.end_char)
        return percent(n_begun <= np.searchsorted(ends, quotes.start_char, side="right"))


def _womens_share(n_words: pd.Series) -> float:
    she, he = n_words.get("she", 0), n_words.get("he", 0)
    return 100 * she / max(she + he, 1)

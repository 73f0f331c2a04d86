"""Ties of kin and occupations: against the model-labelled casts, and against Massey et al.'s readers."""

import re
from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from booknlp_lite.book.english import TITLES, bare
from training.corpora import labelled
from training.corpora.gold import Split
from training.corpora.labelled import Label
from training.corpora.lives import Triple, both_ways, is_same_work
from training.scoring import Figures
from training.scoring.annotating import Shelf
from training.scoring.answers import Answers, calibration_error, pair_characters, percent
from training.scoring.casts import CastComparison

_SURE = 0.9
_MASSEYS = {"husband/wife": "spouse", "brother/sister": "sibling", "parent": "parent", "child": "child"}


class Lives:
    """One book's ties and occupations, under the labelled names. Those with no such name are not judged."""

    def __init__(self, label: Label, answers: Answers) -> None:
        self.label, self.comparison = label, CastComparison(label, answers)
        name_of = pair_characters(self.comparison.meetings)
        self.ties: dict[Triple, float] = {
            (name_of[row["character_id"]], row["relation"], name_of[row["other_id"]]): row["confidence"]
            for row in answers.tables["relations"].to_pylist()
            if row["character_id"] in name_of and row["other_id"] in name_of
        }
        self._workers = answers.characters.dropna(subset="occupation").rename(index=name_of)

    def tie_verdicts(self) -> Iterator[tuple[float, bool]]:
        gold = both_ways(self.label["relations"])
        return ((sure, tie in gold) for tie, sure in self.ties.items() if tie[0] < tie[2])

    def work_verdicts(self) -> Iterator[tuple[float, bool, bool, bool]]:
        """The confidence, and whether there is a label, and it is the same work, and the same word."""
        for character in self.label["characters"]:
            if character["name"] in self._workers.index:
                ours, theirs = self._workers.loc[character["name"]], character.get("occupation") or ""
                word = ours["occupation"]
                yield ours["occupation_confidence"], bool(theirs), is_same_work(word, theirs), word == theirs


def _lives(shelf: Shelf, data: Path, label: Label) -> Lives:
    reading = shelf.reading(label["book_id"], partial(labelled.document_of, data, label))
    return Lives(label, shelf.answers(reading))


def score_lives(shelf: Shelf, data: Path, split: Split, only: Container[str] | None) -> Figures:
    tie_rows: list[tuple[float, bool]] = []
    work_rows: list[tuple[float, bool, bool, bool]] = []
    f1s, n_ties, n_workers = [], 0, 0
    for label in labelled.casts(data, split):
        if only is None or label["book_id"] in only:
            lives = _lives(shelf, data, label)
            f1s.append(lives.comparison.figures()["relations"])
            tie_rows += lives.tie_verdicts()
            work_rows += lives.work_verdicts()
            n_ties += len(both_ways(label["relations"])) // 2
            n_workers += sum(bool(character.get("occupation")) for character in label["characters"])
    if not f1s:
        return {}
    ties = pd.DataFrame(tie_rows, columns=["confidence", "right"])
    work = pd.DataFrame(work_rows, columns=["confidence", "is_labelled", "right", "is_exact"])
    judged = work[work.is_labelled.astype(bool)]
    return {
        "ties": {
            "F1 among the ten": pd.Series(f1s).mean(),
            "books with any": int(pd.Series(f1s).count()),
            "given": len(ties),
            "right": percent(ties.right),
            "found": 100 * ties.right.sum() / max(1, n_ties),
            "sure": int((ties.confidence >= _SURE).sum()),
            "right where sure": percent(ties.right[ties.confidence >= _SURE]),
            "calibration error": calibration_error(ties),
        },
        "occupations": {
            "labelled": n_workers,
            "given": 100 * len(judged) / max(1, n_workers),
            "right": percent(judged.right),
            "the same word": percent(judged.is_exact),
            "right, if no label is wrong": percent(work.right),
            "calibration error": calibration_error(work),
        },
    }


def score_massey(shelf: Shelf, data: Path) -> Figures:
    """Recall alone, since its readers did not list every tie. Nor did they always put the parent first."""
    rows = pd.read_csv(data / "relations/character_relation_annotations.tsv", sep="\t", quoting=3)
    rows = rows[rows.fine_category.isin(_MASSEYS)]
    labels = [label for split in ("train", "dev", "test") for label in labelled.casts(data, split)]
    found: list[tuple[bool, bool]] = []
    for title, own in rows.groupby("title"):
        slug = "_".join(re.findall(r"[a-z]+", str(title).lower()))
        if label := next((c for c in labels if re.match(rf"\d+_{slug}(_|$)", c["book_id"])), None):
            found += massey_verdicts(own, label, _lives(shelf, data, label).ties)
    return massey_figures(found)


def massey_verdicts(rows: pd.DataFrame, label: Label, ours: Container[Triple]) -> Iterator[tuple[bool, bool]]:
    """For each distinct tie, whether both are in the labelled cast, and whether we have it."""
    seen = set()
    for one, category, other in zip(rows.character_1, rows.fine_category, rows.character_2, strict=True):
        pair, relation = (bearer(one, label), bearer(other, label)), _MASSEYS[category]
        if (key := frozenset((pair[0] or one, pair[1] or other))) not in seen:
            seen.add(key)
            yield all(pair), any((a, relation, b) in ours for a, b in (pair, pair[::-1]))


def massey_figures(verdicts: list[tuple[bool, bool]]) -> Figures:
    rows = pd.DataFrame(verdicts, columns=["is_listed", "is_found"], dtype=bool)
    return {
        "ties": len(rows),
        "recall": percent(rows.is_found),
        "ties within the labelled casts": int(rows.is_listed.sum()),
        "recall of those": percent(rows.is_found[rows.is_listed]),
    }


def bearer(name: str, label: Label) -> str:
    """The one labelled character who has this name, or failing that all its words; or ""."""
    names = {c["name"]: {c["name"], *c["aliases"]} for c in label["characters"]}
    words = set(map(bare, name.split()))
    words_of = {who: set(map(bare, " ".join(own).split())) for who, own in names.items()}
    for bearers in (
        [who for who in names if who == name],
        [who for who, own in names.items() if name in own],
        [who for who in names if words <= words_of[who]],
        [who for who in names if len(words - TITLES) > 1 and words - TITLES <= words_of[who]],
    ):
        if len(bearers) == 1:
            return bearers[0]
    return ""

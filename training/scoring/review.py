"""How much a reader gains by the report's review list. The labels stand in for the reader."""

from collections.abc import Container
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from training.corpora import labelled
from training.corpora.gold import Split
from training.scoring import Figures
from training.scoring.annotating import Shelf
from training.scoring.given import compared
from training.scoring.labelled_reader import LabelledReader
from training.scoring.passages import passage_figures

_N_ANSWERS = (10, 30)
_COUNTED = ["speakers", "pronouns", "spoken_pronouns"]


def score_review(shelf: Shelf, data: Path, split: Split, only: Container[str] | None) -> Figures:
    """Casts are averaged over books, and passages pooled."""
    verdicts: list[pd.DataFrame] = []
    asked: list[dict[str, Any]] = []
    for label in (c for c in labelled.casts(data, split) if only is None or c["book_id"] in only):
        if not (passages := labelled.passages(data, split, label["book_id"])):
            continue
        reading = shelf.reading(label["book_id"], partial(labelled.document_of, data, label))
        found = shelf.answers(reading)
        results = {0: compared(label, passages, found)}
        reader = LabelledReader(label, found, reading.book.discourse.tokens, results[0][1])
        items = list(islice(reader.items(), max(_N_ANSWERS)))
        for n in _N_ANSWERS:
            results[n] = compared(label, passages, shelf.answers(reading, reader.sheets(items[:n])))
            asked += [{"n": n, "kind": item.kind, "wrong": reader.objects_to(item)} for item in items[:n]]
        for n, (figures, judged) in results.items():
            verdicts.append(judged.assign(n=n, book_id=label["book_id"], main_cast=figures["main_cast"]))
    return (
        _figures(pd.concat(verdicts), pd.DataFrame(asked, columns=["n", "kind", "wrong"])) if verdicts else {}
    )


def _figures(verdicts: pd.DataFrame, asked: pd.DataFrame) -> Figures:
    verdicts = verdicts.assign(wrong=verdicts.kind.isin(_COUNTED) & verdicts.gold.notna() & ~verdicts.right)
    wrong = verdicts.groupby(["book_id", "n"]).wrong.sum().unstack()
    return {
        "answers": {
            str(n): passage_figures(judged)
            | {
                "main_cast": judged.groupby("book_id").main_cast.first().mean(),
                "wrong": int(wrong[n].sum()),
                "removed": 100 * (1 - wrong[n].sum() / max(1, wrong[0].sum())),
                "novels made worse": int((wrong[n] > wrong[0]).sum()),
                "asked": int((asked.n == n).sum()),
                "answered no": int(asked.wrong[asked.n == n].sum()),
            }
            for n, judged in verdicts.groupby("n")
        },
        "kinds": {
            str(kind): {"asked": len(own), "answered no": int(own.wrong.sum())}
            for kind, own in asked[asked.n == max(_N_ANSWERS)].groupby("kind")
        },
    }

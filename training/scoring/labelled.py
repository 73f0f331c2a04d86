"""The model-labelled novels, whole and from raw text: their casts, and passages from their middles."""

from collections.abc import Container
from functools import partial
from pathlib import Path

import pandas as pd

from training.corpora import labelled
from training.corpora.gold import Split
from training.scoring import Figures
from training.scoring.annotating import Shelf
from training.scoring.casts import CastComparison
from training.scoring.passages import passage_calibration, passage_figures, passage_verdicts


def score_labelled(
    shelf: Shelf, data: Path, split: Split, only: Container[str] | None, *, shows_faults: bool = False
) -> Figures:
    """Casts are averaged over books, and passages pooled."""
    casts, verdicts = {}, {}
    for label in labelled.casts(data, split):
        book_id = label["book_id"]
        if only is not None and book_id not in only:
            continue
        answers = shelf.answers(shelf.reading(book_id, partial(labelled.document_of, data, label)))
        comparison = CastComparison(label, answers)
        casts[book_id] = comparison.figures()
        if passages := labelled.passages(data, split, book_id):
            verdicts[book_id] = passage_verdicts(passages, answers, comparison.meetings)
        if shows_faults:
            print(book_id, *(f"  {name}: {fault}" for name, fault in comparison.faults.items()), sep="\n")
    if not casts:
        return {}
    books = pd.DataFrame(casts).T
    figures: dict[str, Figures] = {
        "casts": casts | {"mean": books.mean().to_dict()},
        "in all": {"leads of the wrong gender": int(books["leads of the wrong gender"].sum())},
        "cast_doubt": doubt_figures(books),
    }
    if verdicts:
        pooled = pd.concat(verdicts.values())
        figures["passages"] = {name: passage_figures(v) for name, v in (verdicts | {"all": pooled}).items()}
        figures["calibration error"] = passage_calibration(pooled)
    return figures


def doubt_figures(books: pd.DataFrame) -> dict[str, float]:
    """Doubt that ranks wrong casts first has a negative correlation with `main_cast`."""
    ranked = books.dropna(subset="cast_doubt").sort_values("cast_doubt", ascending=False, kind="stable")
    if not (third := len(ranked) // 3):
        return {}
    return {
        "Spearman with main_cast": ranked.cast_doubt.corr(ranked.main_cast, method="spearman"),
        "main_cast, most doubted third": ranked.main_cast.head(third).mean(),
        "main_cast, least doubted third": ranked.main_cast.tail(third).mean(),
    }

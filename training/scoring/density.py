"""Event density in whole books, against the ratios that Sims, Park and Bamman (2019) publish."""

from functools import partial
from pathlib import Path

import pandas as pd

from booknlp_lite.book.document import Document
from booknlp_lite.readers import read_book
from training.scoring import Figures
from training.scoring.annotating import Shelf


def score_density(shelf: Shelf, data: Path) -> Figures:
    texts = data / "published/sims2019/texts"
    published = pd.read_csv(texts / "index.tsv", sep="\t").set_index("book_id").published_ratio * 100
    ours = pd.Series(index=published.index, dtype=float)
    for book_id in published.index:
        reading = shelf.reading(str(book_id), partial(_document, texts / f"{book_id}.txt"))
        ours[book_id] = 100 * len(shelf.answers(reading).tables["events"]) / len(reading.book.event)
    errors = ours - published
    return {
        "r": ours.corr(published),
        "mean error, points": errors.abs().mean(),
        "bias, points": errors.mean(),
    }


def _document(path: Path) -> Document:
    return read_book(path).document

"""Each model's rankers, fitted on what its own export finds in the training books."""

import copy
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from booknlp_lite.nn.model import RANKERS, write_manifest
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.stages.ranker import Ranker
from booknlp_lite.train.rankers import LabelledBook, fit_cast_rankers, fit_rankers
from training.books import from_cast, from_litbank, from_pdnc
from training.corpora import casts, litbank, pdnc
from training.encoding import StoredVectors

_PAGE_TOKENS, _PAGES_EACH = 150, 4


def add_rankers(data: Path, work: Path, fast: Path, best: Path) -> None:
    """`best` would take an hour over the model-labelled casts, so it uses the cast rankers of `fast`."""
    pipeline = Pipeline(fast)
    books = list(labelled_books(data, work, pipeline))
    cast_rankers = fit_cast_rankers(books + [from_cast(c, pipeline.read(d)) for d, c in casts.novels(data)])
    write_rankers(pipeline, books, cast_rankers)
    pipeline = Pipeline(best)
    write_rankers(pipeline, list(labelled_books(data, work, pipeline)), cast_rankers)


def write_rankers(pipeline: Pipeline, books: list[LabelledBook], cast_rankers: Mapping[str, Ranker]) -> None:
    (pipeline.folder / RANKERS).write_bytes(save(fit_rankers(books, cast_rankers)))
    write_manifest(pipeline.folder, pipeline.predictor.config)


def labelled_books(data: Path, work: Path, pipeline: Pipeline) -> Iterator[LabelledBook]:
    for novel in map(pdnc.novel, pdnc.folders(data, "train")):
        reader, stored = copy.copy(pipeline), work / f"encoded/{novel.document.book_id}.npy"
        if pipeline.predictor.config.is_frozen and stored.exists():
            reader.stages = [StoredVectors(np.load(stored, mmap_mode="r")), *pipeline.stages[1:]]
        yield from_pdnc(novel, reader.read(novel.document, segments=novel.segments))
    for whole in litbank.excerpts(data, "train"):
        # Users give single pages too, where nobody has been named often.
        pages = (whole.part(*cut) for cut in whole.segments.cuts(_PAGE_TOKENS))
        for excerpt in (whole, *islice((page for page in pages if len(page.quotes)), _PAGES_EACH)):
            yield from_litbank(excerpt, pipeline.read(excerpt.document, segments=excerpt.segments))

"""The rankers, fitted on what the two exported networks find in the training books."""

import copy
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from booknlp_lite.nn.model import RANKERS, TOKENIZER, WEIGHTS, read_manifest, write_manifest
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.stages.tagging.network import Link
from training.books import from_cast, from_litbank, from_pdnc
from training.corpora import casts, litbank, pdnc
from training.encoding import StoredVectors
from training.fitting import LabelledBook, fit_cast_rankers, fit_rankers
from training.folds import fold_of, only_linker
from training.steps import predictor_of

_PAGE_TOKENS, _PAGES_EACH = 150, 4


def add_rankers(data: Path, work: Path, fast: Path, best: Path) -> None:
    """Both models get the same ones: two readings of each book teach more than a model's own does.

    `best` would take an hour over the model-labelled casts, so only `fast` teaches the cast rankers.
    """
    pipeline = Pipeline(fast)
    books = list(labelled_books(data, work, pipeline))
    cast_rankers = fit_cast_rankers(books + [from_cast(c, pipeline.read(d)) for d, c in casts.novels(data)])
    books += labelled_books(data, work, Pipeline(best))
    rankers = save(fit_rankers(books, cast_rankers))
    for folder in (fast, best):
        (folder / RANKERS).write_bytes(rankers)
        write_manifest(folder, read_manifest(folder)[0])


def labelled_books(data: Path, work: Path, pipeline: Pipeline) -> Iterator[LabelledBook]:
    config, readers = pipeline.predictor.config, _by_fold(pipeline)
    for place, novel in enumerate(map(pdnc.novel, pdnc.folders(data, "train"))):
        reader = copy.copy(readers[fold_of(place, config)])
        if config.is_frozen and (stored := work / f"encoded/{novel.document.book_id}.npy").exists():
            reader.stages = [StoredVectors(np.load(stored, mmap_mode="r")), *reader.stages[1:]]
        yield from_pdnc(novel, reader.read(novel.document, segments=novel.segments))
    for place, whole in enumerate(litbank.excerpts(data, "train")):
        reader = readers[fold_of(place, config)]
        # Users give single pages too, where nobody has been named often.
        pages = (whole.part(*cut) for cut in whole.segments.cuts(_PAGE_TOKENS))
        for excerpt in (whole, *islice((page for page in pages if len(page.quotes)), _PAGES_EACH)):
            yield from_litbank(excerpt, reader.read(excerpt.document, segments=excerpt.segments))


def _by_fold(pipeline: Pipeline) -> list[Pipeline]:
    """A linker is nearly always right about its own training books, and rankers would learn to trust it."""
    config = pipeline.predictor.config
    if config.n_linkers == 1:
        return [pipeline]
    network = Network(config).load(pipeline.folder / WEIGHTS)
    tokenizer = (pipeline.folder / TOKENIZER).read_text(encoding="utf-8")
    readers = [copy.copy(pipeline) for _ in range(config.n_linkers)]
    for member, reader in enumerate(readers):
        link = Link(predictor_of(only_linker(network, member), tokenizer))
        reader.stages = [link if isinstance(stage, Link) else stage for stage in pipeline.stages]
    return readers

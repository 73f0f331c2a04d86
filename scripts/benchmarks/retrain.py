"""Time the annotation commands and training."""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from booknlp_lite import Pipeline, store
from booknlp_lite.annotation import export_annotations, read_annotations
from booknlp_lite.annotation.record import SPEAKERS
from booknlp_lite.readers import SAMPLE, read_string
from booknlp_lite.retrain import evaluate, train
from booknlp_lite.retrain.recipe import Recipe, recipe_for


def timings(scratch: Path) -> Iterator[tuple[str, float]]:
    for n_words in (2_000, 20_000):
        for what, step in _steps(scratch / f"retrain-{n_words}", n_words):
            started = time.perf_counter()
            step()
            yield f"{what}, {n_words:,} words", time.perf_counter() - started


def _steps(folder: Path, n_words: int) -> Iterator[tuple[str, Callable[[], object]]]:
    paragraphs, coin = SAMPLE.read_text(encoding="utf-8").split("\n\n"), random.Random(0)
    pipeline, out = Pipeline(), folder / "out"
    for number in range(n_words // 1000):
        reading = read_string("\n\n".join(coin.sample(paragraphs, len(paragraphs))), f"story-{number}")
        store.write_book(
            out, reading, pipeline.stream(reading.document), model="", model_hash="", fingerprint=""
        )
    for tool in ("brat", "inception", "conllu"):
        yield f"export {tool}", partial(export_annotations, out, folder / tool, tool, words=n_words)
        yield f"read {tool}", partial(read_annotations, folder / tool)
    yield "evaluate", partial(evaluate, folder / "brat")
    never_early = replace(recipe_for([SPEAKERS], has_new_types=False), patience=Recipe.rounds)
    yield "train, every round", partial(train, folder / "brat", folder / "model", recipe=never_early)

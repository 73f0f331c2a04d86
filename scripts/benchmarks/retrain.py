"""Time the annotation commands and training. Run as a script, it draws the learning curve on GUM.

python -m scripts.benchmarks.retrain DATA WORK [--genre fiction] [--words 2000 5000 10000]
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from booknlp_lite import Pipeline, store
from booknlp_lite.annotation import Annotated, Project, export_annotations, read_annotations
from booknlp_lite.annotation.record import COREFERENCE, ENTITIES, EVENTS, SPEAKERS, SYNTAX, Quote, annotated
from booknlp_lite.annotation.scores import ALL, scores_of, scores_text
from booknlp_lite.readers import SAMPLE, read_string
from booknlp_lite.retrain import evaluate, train
from booknlp_lite.retrain.alignment import aligned
from booknlp_lite.retrain.evaluation import compared
from booknlp_lite.retrain.recipe import Recipe
from booknlp_lite.retrain.report import before_and_after
from training.corpora import pdnc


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
    never_early = Recipe(patience=Recipe().rounds)
    yield "train, every round", partial(train, folder / "brat", folder / "model", recipe=never_early)


def learning_curve(data: Path, work: Path, genre: str, budgets: Sequence[int], model: str) -> pd.DataFrame:
    """Retrain on GUM's people and their chains, and score on its dev and test documents of the genre.

    Only people, because GUM's other types are not ours: learning those would be no fair gain. The layers
    that were not retrained are scored too: syntax on GUM, events on LitBank's dev books, and speakers on
    those and PDNC's dev novels.
    """
    gum, litbank = data / "ud/gum", data / "litbank"
    pool = [_people(d) for path in sorted(gum.glob(f"train/GUM_{genre}_*")) for d in _read(path)]
    random.Random(0).shuffle(pool)
    test = [
        replace(_people(document), layers=frozenset({ENTITIES, COREFERENCE, SYNTAX}))
        for path in sorted(gum.glob("en_gum-ud-*.conllu"))
        for document in _read(path)
        if f"_{genre}_" in document.name
    ]
    for name in (litbank / "splits/coref_lrec2020/0/dev.ids").read_text().split():
        for layer, path in ((EVENTS, f"events/tsv/{name}"), (SPEAKERS, f"quotations/tsv/{name[:-4]}.ann")):
            if (litbank / path).stat().st_size and (
                layer != EVENTS or "EVENT" in (litbank / path).read_text("utf-8")
            ):
                test += _read(litbank / path)
    test += [part for folder in pdnc.folders(data, "dev") for part in _speakers(pdnc.novel(folder))]
    documents = [aligned(document) for document in test]
    before = scores_of(compared(Pipeline(model), documents))
    tables = []
    for budget in budgets:
        chosen: list[Annotated] = []
        for document in pool:
            if sum(d.n_words for d in chosen) + document.n_words / 2 <= budget:
                chosen.append(document)
        project = Project(documents=chosen, versions=[[d] for d in chosen], unlabelled=[], notes=[])
        started = time.perf_counter()
        train(project, folder := work / f"{genre}-{budget}", model=model)
        seconds = round(time.perf_counter() - started)
        table = before_and_after(before, scores_of(compared(Pipeline(folder), documents)))
        tables.append(table[table.group == ALL].assign(words=sum(d.n_words for d in chosen), seconds=seconds))
    return pd.concat(tables).drop(columns="group")


def _read(path: Path) -> list[Annotated]:
    return read_annotations(path).documents


def _speakers(novel: pdnc.Novel) -> Iterator[Annotated]:
    """In parts, so that one turn of the cast does not move the whole score."""
    segments, text = novel.segments, novel.document.text
    start_char, end_char = segments.tokens.start_char.tolist(), segments.tokens.end_char.tolist()
    quotes = [
        Quote(start_char=start_char[start], end_char=end_char[end - 1], speaker=novel.names[who])
        for (start, end), who in zip(segments.quotes, novel.speakers, strict=True)
        if who >= 0
    ]
    whole = annotated(novel.document.book_id, text, quotes)
    for start, end in segments.cuts(5_000):
        yield whole.section(f"{whole.name} {start}", start_char[start], end_char[end - 1])


def _people(document: Annotated) -> Annotated:
    people = tuple(mention for mention in document.mentions if mention.type == "PER")
    return replace(
        document, mentions=people, types=frozenset({"PER"}), layers=frozenset({ENTITIES, COREFERENCE})
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the corpora, laid out as annotations/sources.md says")
    parser.add_argument(
        "work", type=Path, help="a new folder for the models; GUM's licence forbids shipping them"
    )
    parser.add_argument("--genre", default="fiction")
    parser.add_argument("--words", dest="budgets", type=int, nargs="+", default=[2_000, 5_000, 10_000])
    parser.add_argument("--model", default="fast")
    print(scores_text(learning_curve(**vars(parser.parse_args()))))

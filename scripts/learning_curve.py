"""How much retraining gains from so many labelled words. Run it again to resume.

python -m scripts.learning_curve DATA WORK conversation [--words 2000 8000] [--seeds 3]
"""

import argparse
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import sem, t

from booknlp_lite import Pipeline
from booknlp_lite.annotation import Annotated, Project, read_annotations
from booknlp_lite.annotation.record import COREFERENCE, ENTITIES, SYNTAX, Quote, annotated
from booknlp_lite.annotation.scores import interval, main_scores, scores_of, scores_text
from booknlp_lite.book.text import covering, starts_run
from booknlp_lite.files.atomic import replacing
from booknlp_lite.nn.model import model_identity
from booknlp_lite.readers import read_book
from booknlp_lite.retrain import train
from booknlp_lite.retrain.alignment import aligned
from booknlp_lite.retrain.evaluation import compared
from booknlp_lite.retrain.training import CARD
from booknlp_lite.stages.segment.chunks import segment
from training.scoring.dialogues import NOVELS, labelled_lines


class Study(NamedTuple):
    pool: Callable[[int], list[Annotated]]  # For a seed, the documents in the order in which they are taken.
    scored: list[Annotated]


def gum(data: Path, genre: str) -> Study:
    """Only people and their chains, because GUM's other types are not ours: those would be no fair gain.

    Syntax, and the speakers of a novel, show what becomes of layers that were not labelled.
    """

    def people(pattern: str, *more_layers: str) -> Iterator[Annotated]:
        layers = frozenset({ENTITIES, COREFERENCE, *more_layers})
        for path in sorted((data / "ud/gum").glob(pattern)):
            for document in read_annotations(path).documents:
                if f"_{genre}_" in document.name:
                    mentions = tuple(m for m in document.mentions if m.type == "PER")
                    yield replace(document, mentions=mentions, types=frozenset({"PER"}), layers=layers)

    pool = list(people(f"train/GUM_{genre}_*"))
    scored = [*people("en_gum-ud-*.conllu", SYNTAX), *dialogue(data).scored]
    return Study(lambda seed: random.Random(seed).sample(pool, len(pool)), scored)


def dialogue(data: Path) -> Study:
    """Natalie House's speakers and addressees: her dev novel's first chapters teach, and the rest score."""
    book_id, labels = NOVELS["dev"]
    document = read_book(data / f"novels/modern/{book_id}.txt").document
    segments = segment(document)
    tokens, (first, stop) = segments.tokens, segments.quotes.T
    spans = np.column_stack([tokens.start_char[first], tokens.end_char[stop - 1]])
    rows = pd.read_csv(data / f"noveldialogues/{labels}.csv", keep_default_na=False)
    lines = labelled_lines(rows, document.text).query("position >= 0")
    line_of = dict(zip(covering(spans, lines.position.to_numpy()).tolist(), lines.itertuples(), strict=True))
    quotes, line = [], None
    for row, (start, end) in enumerate(spans.tolist()):
        # A line runs on across a speech tag.
        runs_on = row and tokens.paragraph_id[first[row]] == tokens.paragraph_id[first[row - 1]]
        line = line_of.get(row, line if runs_on else None)
        hearers = tuple(sorted(filter(None, line.hearers))) if line else ()
        quotes.append(Quote(start_char=start, end_char=end, speaker=line and line.gold, addressees=hearers))
    whole = annotated(book_id, document.text, quotes)
    starts = tokens.start_char[starts_run(tokens.chapter_id)].tolist()
    starts = starts[: len(starts) // 2 + 1]
    chapters = [whole.section(f"{book_id}__{start}", start, end) for start, end in pairwise(starts)]
    return Study(lambda seed: chapters, [whole.section(book_id, starts[-1], len(whole.text))])


def learning_curve(
    data: Path, work: Path, genre: str, budgets: Sequence[int], n_seeds: int, model: str
) -> pd.DataFrame:
    """A row for each budget and layer, with the mean gain's 95% intervals: over seeds, and over the text."""
    study = dialogue(data) if genre == "dialogue" else gum(data, genre)
    work = work / f"{genre}-{model_identity(model)[1]}"
    scored = cache(lambda: [aligned(document) for document in study.scored])

    def draws(name: str, model_of: Callable[[], str | Path]) -> pd.DataFrame:
        """A column for each layer: its score, then each resample's."""
        if not (path := work / f"{name}.parquet").exists():
            scores = main_scores(scores_of(compared(Pipeline(model_of()), scored())))
            with replacing(path) as draft:
                pd.DataFrame({layer: score.draws for layer, score in scores.items()}).to_parquet(draft)
        return pd.read_parquet(path)

    def run(budget: int, seed: int) -> tuple[int, pd.DataFrame]:
        chosen, folder = _within(study.pool(seed), budget), work / f"{budget}-{seed}"

        def retrained() -> Path:
            if not (folder / CARD).exists():
                project = Project(documents=chosen, versions=[[d] for d in chosen], unlabelled=[], notes=[])
                train(project, folder, model=model, seed=seed)
            return folder

        return sum(d.n_words for d in chosen), draws(folder.name, retrained)

    before, rows = draws("start", lambda: model), []
    for budget in budgets:
        n_words, afters = zip(*(run(budget, seed) for seed in range(n_seeds)), strict=True)
        for layer in before:
            gains = np.array([after[layer] - before[layer] for after in afters])
            mean = gains.mean(0)
            margin = t.ppf(0.975, n_seeds - 1) * sem(gains[:, 0]) if n_seeds > 1 else np.nan
            each = " ".join(f"{gain:+.1f}" for gain in gains[:, 0])
            bounds = (mean[0] - margin, mean[0] + margin, *interval(mean))
            rows.append((round(np.mean(n_words)), layer, before[layer][0], each, mean[0], *bounds))
    names = ["words", "layer", "before", "gains", "mean", "seeds_low", "seeds_high", "text_low", "text_high"]
    return pd.DataFrame(rows, columns=names)


def _within(pool: Sequence[Annotated], budget: int) -> list[Annotated]:
    """The first documents, to the nearest one."""
    sizes = np.array([document.n_words for document in pool])
    return list(pool[: max(1, int((sizes.cumsum() - sizes / 2 <= budget).sum()))])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the corpora, laid out as annotations/sources.md says")
    parser.add_argument("work", type=Path, help="for the models; GUM's licence forbids shipping them")
    parser.add_argument("genre", help="one of GUM's, or `dialogue` for the speakers of a novel")
    parser.add_argument("--words", dest="budgets", type=int, nargs="+", default=[2_000, 8_000])
    parser.add_argument("--seeds", dest="n_seeds", type=int, default=3)
    parser.add_argument("--model", default="fast")
    print(scores_text(learning_curve(**vars(parser.parse_args()))))

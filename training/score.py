"""Score a model through the public pipeline. A shipped model's figures go into docs/scores.json.

python -m training.score DATA [--split dev] [--model DIR] [--only labelled pdnc] [--readings DIR]
"""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from booknlp_lite.nn.model import SHIPPED_NAMES, model_identity
from booknlp_lite.pipeline import Pipeline
from training.scoring import Figures
from training.scoring.annotating import Shelf
from training.scoring.density import score_density
from training.scoring.dialogues import score_dialogues
from training.scoring.excerpts import score_litbank
from training.scoring.given import score_example, score_given
from training.scoring.labelled import score_labelled
from training.scoring.lives import score_lives, score_massey
from training.scoring.names import score_names
from training.scoring.pdnc import score_pdnc
from training.scoring.places import score_places
from training.scoring.record import SCORES, record
from training.scoring.review import score_review
from training.scoring.words import score_lemmas, score_semcor, score_treebanks

CORPORA = (
    "labelled",
    "given",
    "example",
    "lives",
    "massey",
    "review",
    "pdnc",
    "noveldialogues",
    "litbank",
    "places",
    "names",
    "ud",
    "semcor",
    "lemmas",
    "sims",
)


def main() -> None:
    options = _options()
    pipeline = Pipeline(options.model, threads=options.threads)
    name, model_hash = pipeline.model_name, pipeline.model_hash
    is_shipped = name in SHIPPED_NAMES and model_identity(name) == (name, model_hash)
    scores = options.scores or (SCORES if is_shipped and not options.novels else None)
    print(f"model {name} {model_hash}, {options.split} splits; recorded in {scores or 'no file'}")
    with TemporaryDirectory() as scratch:
        scorers = _scorers(pipeline, Shelf(pipeline, options.readings or Path(scratch)), options)
        for corpus in options.only:
            print(f"\n# {corpus}", flush=True)
            if not (figures := scorers[corpus]()):
                print("It has no such novels in this split.")
                continue
            if scores:
                record(scores, name, model_hash, options.split, corpus, figures)
            _show(figures)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the corpora, laid out as annotations/sources.md says")
    parser.add_argument("--split", choices=["train", "dev", "test"], default="test")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--only", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--novels", nargs="+", help="only these of labelled and pdnc; not for the docs")
    parser.add_argument("--readings", type=Path, help="keeps the network's output for each novel, to reuse")
    parser.add_argument("--faults", action="store_true", help="list each labelled novel's wrong characters")
    parser.add_argument("--scores", type=Path, help="record the figures in this file instead")
    options = parser.parse_args()
    if options.split == "train" and not set(options.only) <= {"labelled", "lives", "pdnc"}:
        parser.error("--split train needs --only labelled, lives or pdnc")
    return options


def _scorers(
    pipeline: Pipeline, shelf: Shelf, options: argparse.Namespace
) -> dict[str, Callable[[], Figures]]:
    data, split = options.data, options.split
    return {
        "example": lambda: score_example(shelf, data, split),
        "given": lambda: score_given(shelf, data, split, options.novels),
        "labelled": lambda: score_labelled(shelf, data, split, options.novels, shows_faults=options.faults),
        "lives": lambda: score_lives(shelf, data, split, options.novels),
        "massey": lambda: score_massey(shelf, data),
        "review": lambda: score_review(shelf, data, split, options.novels),
        "pdnc": lambda: score_pdnc(shelf, data, split, options.novels),
        "noveldialogues": lambda: score_dialogues(shelf, data, split),
        "litbank": lambda: score_litbank(pipeline, data, split),
        "places": lambda: score_places(pipeline, data, split),
        "names": lambda: score_names(pipeline, data, split),
        "ud": lambda: score_treebanks(pipeline, data, split),
        "semcor": lambda: score_semcor(pipeline, data, split),
        "lemmas": lambda: score_lemmas(pipeline, data, split),
        "sims": lambda: score_density(shelf, data),
    }


def _show(figures: Figures, prefix: str = "") -> None:
    for name, value in figures.items():
        if not isinstance(value, Mapping):
            print(f"{prefix}{name}: {value:.3g}", flush=True)
        elif value and all(isinstance(row, Mapping) for row in value.values()):
            table = pd.DataFrame(value).T.dropna(axis=1, how="all").rename_axis(name)
            print(table.to_string(float_format="{:.3g}".format, na_rep="-"), flush=True)
        else:
            _show(value, f"{name}: ")


if __name__ == "__main__":
    main()

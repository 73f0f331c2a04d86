"""Rebuild the shipped models from the public corpora. Stop it at any time; the same command resumes.

python -m training.build DATA WORK MODELS
"""

import argparse
from pathlib import Path

import numpy as np

from booknlp_lite.nn.learning.examples import Pack
from booknlp_lite.nn.learning.scoring import vectors_of
from booknlp_lite.nn.model import MANIFEST
from booknlp_lite.nn.modules.export import write_model
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.pipeline.plan import BOOK_STAGES
from booknlp_lite.stages.state.ranker import SHIPPED_RANKERS, load_rankers
from training.best import train_best
from training.digest import write_rankers
from training.middles import pack_middles
from training.pack import build_pack
from training.places import fit_place_rankers
from training.pupils import pupils_of
from training.rankers import fit_rankers
from training.relinked import train_relinked
from training.senses import add_senses
from training.shipping import without_encoder
from training.steps import predictor_of
from training.supervised import train_supervised
from training.tuned import tune_best, tune_fast


def export_balanced(network: Network, tokenizer: str, dev: Pack, model: Path) -> None:
    """Event density is a count, so the tagger must find as many events as there are, sure or not."""
    predictor = predictor_of(network, tokenizer)
    scores = np.concatenate([predictor.tag(e.passage, vectors_of(predictor, e))[0].event for e in dev])
    threshold = np.sort(scores)[-int(sum(e.event.sum() for e in dev if e.event is not None))]
    network.tagger.event.bias.data -= float(np.log(threshold / (1 - threshold)))
    write_model(network, tokenizer, model)


def build_networks(data: Path, work: Path, models: Path) -> None:
    untuned, best = work / "untuned", work / "best"
    build_pack(data, work / "pack")
    if not (untuned / "best" / MANIFEST).exists():
        export_balanced(*train_best(data, work), Pack(work / "encoded/litbank-dev.arrow"), untuned / "best")
    if not (untuned / "fast" / MANIFEST).exists():
        train_supervised(work)
        export_balanced(*train_relinked(data, work), Pack(work / "pack/litbank-dev.arrow"), untuned / "fast")
    pack_middles(data, work, untuned / "best")
    write_model(*tune_best(work, untuned / "best"), best)
    tuned = tune_fast(data, work, untuned / "fast", best)
    export_balanced(*tuned, Pack(work / "pack/litbank-dev.arrow"), models / "fast")
    for model in (best, models / "fast"):
        add_senses(data, model)
    without_encoder(best, models / "best")


def build_rankers(data: Path, work: Path, models: Path, folder: Path, first: str | None = None) -> None:
    """Those before the `first` are kept as they are in `folder`."""
    names = list(BOOK_STAGES)
    kept = {
        name: r for name, r in load_rankers(folder).items() if first and name in names[: names.index(first)]
    }
    pupils = list(pupils_of(data, work / "readings", models / "fast"))
    rankers = fit_rankers(pupils, kept)
    rankers |= fit_place_rankers(data, work / "readings", models / "fast", rankers)
    write_rankers(rankers, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the corpora, laid out as annotations/sources.md says")
    parser.add_argument("work", type=Path, help="a folder for the pack, the checkpoints and the whole models")
    parser.add_argument("models", type=Path, help="where to write fast/ and best/ as they ship")
    parser.add_argument("--rankers", type=Path, default=SHIPPED_RANKERS, help="where to write the rankers")
    parser.add_argument("--only-rankers", action="store_true", help="keep the networks as they are")
    parser.add_argument("--first", choices=BOOK_STAGES, help="keep the rankers of the stages before this one")
    options = parser.parse_args()
    if not options.only_rankers:
        build_networks(options.data, options.work, options.models)
    build_rankers(options.data, options.work, options.models, options.rankers, options.first)


if __name__ == "__main__":
    main()

"""Rebuild the shipped models from the public corpora. Stop it at any time; the same command resumes.

python -m training.build DATA WORK MODELS
"""

import argparse
from pathlib import Path

import numpy as np

from booknlp_lite.nn.learning.examples import Pack
from booknlp_lite.nn.learning.scoring import vectors_of
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.preparing import prepare
from training.best import train_best
from training.pack import build_pack
from training.rankers import add_rankers
from training.relinked import train_relinked
from training.shipping import without_encoder
from training.steps import export, predictor_of
from training.supervised import train_supervised


def export_balanced(network: Network, tokenizer: str, dev: Pack, model: Path) -> None:
    """Event density is a count, so the tagger must find as many events as there are, sure or not."""
    predictor = predictor_of(network, tokenizer)
    scores = np.concatenate([predictor.tag(e.passage, vectors_of(predictor, e))[0].event for e in dev])
    threshold = np.sort(scores)[-int(sum(e.event.sum() for e in dev if e.event is not None))]
    network.tagger.event.bias.data -= float(np.log(threshold / (1 - threshold)))
    export(network, tokenizer, model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the corpora, laid out as annotations/sources.md says")
    parser.add_argument("work", type=Path, help="a folder for the pack, the checkpoints and the whole models")
    parser.add_argument("models", type=Path, help="where to write fast/ and best/ as they ship")
    parser.add_argument("--only-rankers", action="store_true", help="keep the networks as they are")
    options = parser.parse_args()
    data, work, fast, best = options.data, options.work, options.models / "fast", options.work / "best"
    if not options.only_rankers:
        build_pack(data, work / "pack")
        export_balanced(*train_best(data, work), Pack(work / "encoded/litbank-dev.arrow"), best)
        train_supervised(work)
        export_balanced(*train_relinked(data, work), Pack(work / "pack/litbank-dev.arrow"), fast)
    elif not best.exists():
        prepare(best)
    add_rankers(data, work, fast, best)
    without_encoder(best, options.models / "best")


if __name__ == "__main__":
    main()

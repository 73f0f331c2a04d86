"""Rebuild the `fast` model from the public corpora. Stop it at any time; the same command resumes.

python -m training.build DATA WORK MODEL
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from booknlp_lite.nn.model import RANKERS, checked_config, write_manifest
from booknlp_lite.nn.modules.export import write_model
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.nn.torch_runtime import TorchRuntime
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.train.examples import Pack
from booknlp_lite.train.rankers import LabelledBook, fit_rankers
from training.books import from_litbank, from_pdnc
from training.corpora import litbank, pdnc
from training.corpora.gold import Split
from training.distilled import train_distilled
from training.pack import build_pack
from training.steps import STUDENT, start
from training.supervised import train_supervised


def export_student(work: Path, model: Path) -> None:
    network, tokenizer = start(work, "fast")
    _balance_events(network.load(work / STUDENT), tokenizer, Pack(work / "pack/litbank-dev.arrow"))
    model.mkdir(parents=True, exist_ok=True)
    (model / RANKERS).write_bytes(save({}))  # They are fitted next, on what this very export finds.
    write_model(network, tokenizer, model)


def _balance_events(network: Network, tokenizer: str, dev: Pack) -> None:
    """Event density is a count, so the tagger must find as many events as there are, sure or not."""
    predictor = Predictor(network.config, tokenizer, TorchRuntime(network))
    scores = np.concatenate([predictor.tag(e.passage, predictor.encode(e.passage))[0].event for e in dev])
    threshold = np.sort(scores)[-int(sum(e.event.sum() for e in dev if e.event is not None))]
    network.tagger.event.bias.data -= float(np.log(threshold / (1 - threshold)))


def labelled_books(data: Path, split: Split, pipeline: Pipeline) -> Iterator[LabelledBook]:
    for novel in map(pdnc.novel, pdnc.folders(data, split)):
        yield from_pdnc(novel, pipeline.read(novel.document, segments=novel.segments))
    for excerpt in litbank.excerpts(data, split):
        yield from_litbank(excerpt, pipeline.read(excerpt.document, segments=excerpt.segments))


def add_rankers(data: Path, model: Path) -> None:
    config = checked_config(model)
    books = list(labelled_books(data, "train", Pipeline(model, device="cpu")))
    (model / RANKERS).write_bytes(save(fit_rankers(books)))
    write_manifest(model, config)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the corpora, laid out as annotations/sources.md says")
    parser.add_argument("work", type=Path, help="a folder for the pack and the checkpoints")
    parser.add_argument("model", type=Path, help="the folder to write")
    parser.add_argument("--recipe", choices=["supervised", "distilled"], default="supervised")
    parser.add_argument("--only", choices=["pack", "rankers"], help="the pack, or MODEL's rankers")
    options = parser.parse_args()
    if options.only != "rankers":
        build_pack(options.data, options.work / "pack", with_teacher=options.recipe == "distilled")
    if options.only is None:
        (train_distilled if options.recipe == "distilled" else train_supervised)(options.work)
        export_student(options.work, options.model)
    if options.only != "pack":
        add_rankers(options.data, options.model)


if __name__ == "__main__":
    main()

"""Rebuild the `fast` model from the public corpora. Stop it at any time; the same command resumes.

python -m training.build DATA WORK MODEL
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from safetensors.numpy import save_file

from booknlp_lite.nn.config import Config
from booknlp_lite.nn.model import RANKERS, checked_config, write_manifest
from booknlp_lite.nn.modules.export import write_model
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.train.rankers import LabelledBook, fit_rankers
from training.books import from_litbank, from_pdnc
from training.corpora import litbank, pdnc
from training.corpora.gold import Split
from training.networks import train_networks
from training.pack import build_pack


def export_student(work: Path, model: Path) -> None:
    config = Config.from_dict(json.loads((work / "pack/fast.json").read_text()))
    model.mkdir(parents=True, exist_ok=True)
    save_file({}, model / RANKERS)  # They are fitted next, on what this very export finds.
    tokenizer = (work / "pack/fast-tokenizer.json").read_text(encoding="utf-8")
    write_model(Network(config).load(work / "student.safetensors"), tokenizer, model)


def labelled_books(data: Path, split: Split, pipeline: Pipeline) -> Iterator[LabelledBook]:
    for novel in map(pdnc.novel, pdnc.folders(data, split)):
        yield from_pdnc(novel, pipeline.read(novel.document, segments=novel.segments))
    for excerpt in litbank.excerpts(data, split):
        yield from_litbank(excerpt, pipeline.read(excerpt.document, segments=excerpt.segments))


def add_rankers(data: Path, model: Path) -> None:
    config = checked_config(model)
    save_file(
        fit_rankers(list(labelled_books(data, "train", Pipeline(model, device="cpu")))), model / RANKERS
    )
    write_manifest(model, config)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the corpora, laid out as annotations/sources.md says")
    parser.add_argument("work", type=Path, help="a folder for the pack, checkpoints and labels: 6 GB")
    parser.add_argument("model", type=Path, help="the folder to write")
    parser.add_argument(
        "--only", choices=["pack", "rankers"], help="the pack alone, or MODEL's rankers alone"
    )
    options = parser.parse_args()
    if options.only != "rankers":
        build_pack(options.data, options.work / "pack")
    if options.only is None:
        train_networks(options.work)
        export_student(options.work, options.model)
    if options.only != "pack":
        add_rankers(options.data, options.model)


if __name__ == "__main__":
    main()

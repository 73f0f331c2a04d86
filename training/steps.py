"""What both recipes do: start a network from the pack, train it, and report on it."""

import json
import time
from collections.abc import Sequence
from pathlib import Path

import torch

from booknlp_lite.nn.config import Config
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.nn.torch_runtime import TorchRuntime
from booknlp_lite.train.batches import Batches
from booknlp_lite.train.examples import Example, Pack
from booknlp_lite.train.loop import Schedule, fit
from booknlp_lite.train.scoring import score_examples

Mix = list[tuple[Sequence[Example], float]]  # Each corpus, and how many of its passages a batch holds.
STUDENT = "student.safetensors"  # Either recipe's result, in the work folder.


def start(work: Path, name: str) -> tuple[Network, str]:
    """An untrained `fast` or `best` network, and its tokenizer."""
    torch.manual_seed(0)
    config = Config.from_dict(json.loads((work / f"pack/{name}.json").read_text()))
    network = Network(config).load(work / f"pack/{name}-start.safetensors")
    return network, (work / f"pack/{name}-tokenizer.json").read_text(encoding="utf-8")


def mix_of(work: Path, rates: dict[str, float]) -> Mix:
    return [(Pack(*sorted(work.glob(f"*/{corpus}.arrow"))), rate) for corpus, rate in rates.items()]


def train(checkpoint: Path, network: Network, tokenizer: str, mix: Mix, schedule: Schedule) -> None:
    started, reported = time.monotonic(), 0.0
    for step in fit(network, Batches(network.config, tokenizer, mix, seed=0), schedule, checkpoint):
        if step.progress >= min(1, reported + 0.05):
            reported = step.progress
            losses = " ".join(f"{name} {loss:.3f}" for name, loss in step.losses.items() if loss > 0)
            print(
                f"{checkpoint.stem} {reported:.0%}, {time.monotonic() - started:.0f} s: {losses}", flush=True
            )


def report(work: Path, network: Network, tokenizer: str) -> None:
    predictor = Predictor(network.config, tokenizer, TorchRuntime(network))
    for path in sorted(work.glob("pack/*-dev.arrow")):
        print(path.stem, score_examples(predictor, Pack(path)), flush=True)

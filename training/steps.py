"""What the recipes share: start a network from the pack, train it, report on it and export it."""

import json
import operator
import time
from collections.abc import Callable, Sequence
from multiprocessing import get_context
from pathlib import Path

import torch
from safetensors.numpy import save

from booknlp_lite.cores import usable_cores
from booknlp_lite.nn.config import Config
from booknlp_lite.nn.learning.batches import Batches
from booknlp_lite.nn.learning.examples import Example, Pack
from booknlp_lite.nn.learning.loop import Schedule, fit
from booknlp_lite.nn.learning.scoring import score_examples
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.nn.torch_runtime import TorchRuntime

Mix = list[tuple[Sequence[Example], float]]  # Each corpus, and how many of its passages a batch holds.


def start(work: Path, name: str) -> tuple[Network, str]:
    """An untrained `fast` or `best` network, and its tokenizer."""
    torch.manual_seed(0)
    config = Config.from_dict(json.loads((work / f"pack/{name}.json").read_text()))
    network = Network(config).load(work / f"pack/{name}-start.safetensors")
    return network, (work / f"pack/{name}-tokenizer.json").read_text(encoding="utf-8")


def train(
    checkpoint: Path, network: Network, tokenizer: str, mix: Mix, schedule: Schedule, seed: int = 0
) -> None:
    torch.set_flush_denormal(True)
    started, reported = time.monotonic(), 0.0
    for step in fit(network, Batches(network.config, tokenizer, mix, seed), schedule, checkpoint):
        if step.progress >= min(1, reported + 0.05):
            reported = step.progress
            losses = " ".join(f"{name} {loss:.3f}" for name, loss in step.losses.items() if loss > 0)
            print(
                f"{checkpoint.stem} {reported:.0%}, {time.monotonic() - started:.0f} s: {losses}", flush=True
            )


def save_part(network: Network, prefix: str, path: Path) -> None:
    path.write_bytes(save({k: v for k, v in network.stored_weights().items() if k.startswith(prefix)}))


def predictor_of(network: Network, tokenizer: str) -> Predictor:
    return Predictor(network.config, tokenizer, TorchRuntime(network))


def report(packs: Path, network: Network, tokenizer: str) -> None:
    for path in sorted(packs.glob("*-dev.arrow")):
        print(path.stem, score_examples(predictor_of(network, tokenizer), Pack(path)), flush=True)


def on_each_core(jobs: Sequence[Callable[[], None]]) -> None:
    with get_context("spawn").Pool(usable_cores()) as pool:
        pool.map(operator.call, jobs, chunksize=1)

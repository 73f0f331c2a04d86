"""A recipe for a GPU: train a base-size teacher, label novels with it, and train the student on them.

    python -m training.distilled WORK tagger mentions teacher label student

The steps read only WORK/pack, so they run on a GPU machine that has neither the corpora nor a network.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from booknlp_lite.nn.modules.network import dequantize
from booknlp_lite.nn.modules.pretrained import add_adapters, load_adapters, stored_adapters
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.nn.torch_runtime import TorchRuntime
from booknlp_lite.train.distil import labelled_by, with_mentions_of
from booknlp_lite.train.examples import Example, Pack, write_pack
from booknlp_lite.train.loop import Schedule
from training.steps import mix_of, report, start, train

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
N_PROCESSES = min(12, os.cpu_count() or 1) if DEVICE == "cuda" else 0
ADAPTER_RANK = 56
N_PARTS = 48  # Labelling resumes from the last whole part.
STEPS = ("tagger", "mentions", "teacher", "label", "student")
Labeller = Callable[[Predictor, Example], Example]

# Passages of about 2,000 tokens in each batch.
TAGGER_MIX = {"litbank": 2.0, "ud": 2.0, "semcor": 1.0}
TEACHER_MIX = {"litbank": 1.25, "dialogue": 5.0, "ud": 1.75, "semcor": 0.75}
STUDENT_MIX = {"labelled": 15.0, "ud": 1.25, "semcor": 0.4}
STUDENT_LITBANK = 0.3
TAGGER = Schedule(steps=350, rate=1e-3, head_rate=1.5e-3, crf_from=2, n_loaders=N_PROCESSES)
TEACHER = Schedule(steps=2400, rate=7e-4, head_rate=7e-4, crf_from=0.75, n_loaders=N_PROCESSES)
STUDENT = Schedule(
    steps=9000, rate=6e-4, head_rate=1.2e-3, crf_from=0.93, tames_outliers=True, n_loaders=N_PROCESSES
)


def train_tagger(work: Path, schedule: Schedule = TAGGER) -> None:
    """The teacher's first stage: enough to find the mentions that PDNC leaves unmarked."""
    network, tokenizer = start(work, "best")
    add_adapters(network, ADAPTER_RANK)
    train(work / "tagger.checkpoint", network.to(DEVICE), tokenizer, mix_of(work, TAGGER_MIX), schedule)
    save_file(stored_adapters(network), work / "tagger.safetensors")


def find_mentions(work: Path) -> None:
    _label(work, "tagger", "pdnc", "dialogue", with_mentions_of)


def train_teacher(work: Path, schedule: Schedule = TEACHER) -> None:
    network, tokenizer = start(work, "best")
    add_adapters(network, ADAPTER_RANK)
    network.load_state_dict(dequantize(load_file(work / "tagger.safetensors")), strict=False)
    train(work / "teacher.checkpoint", network.to(DEVICE), tokenizer, mix_of(work, TEACHER_MIX), schedule)
    save_file(stored_adapters(network), work / "teacher.safetensors")
    report(work, network, tokenizer)


def label_novels(work: Path) -> None:
    _label(work, "teacher", "novels", "labelled", labelled_by)


def train_student(work: Path, schedule: Schedule = STUDENT) -> None:
    network, tokenizer = start(work, "fast")
    # The rankers learn from the student's links on LitBank, which must be no better than on a new book.
    tags_only = [replace(example, entity=None, gender=None) for example in Pack(work / "pack/litbank.arrow")]
    mix = [*mix_of(work, STUDENT_MIX), (tags_only, STUDENT_LITBANK)]
    train(work / "student.checkpoint", network.to(DEVICE), tokenizer, mix, schedule)
    network.save(work / "student.safetensors")
    report(work, network, tokenizer)


def _label(work: Path, adapters: str, source: str, target: str, label: Labeller) -> None:
    """Decoding is NumPy's work, so it takes several processes to keep a GPU busy."""
    n = max(1, N_PROCESSES)
    with multiprocessing.get_context("spawn").Pool(n) as pool:
        pool.map(
            partial(_label_parts, work, adapters, source, target, label),
            [range(i, N_PARTS, n) for i in range(n)],
        )


def _label_parts(work: Path, adapters: str, source: str, target: str, label: Labeller, parts: range) -> None:
    if N_PROCESSES:
        torch.set_num_threads(1)
        torch.backends.cuda.enable_cudnn_sdp(False)
    with torch.device(DEVICE):
        network, tokenizer = start(work, "best")
        load_adapters(network, load_file(work / f"{adapters}.safetensors"))
    teacher = Predictor(network.config, tokenizer, TorchRuntime(network))
    examples = Pack(work / f"pack/{source}.arrow")
    for part in parts:
        if not (path := work / f"part-{part}/{target}.arrow").exists():
            path.parent.mkdir(exist_ok=True)
            write_pack(path, (label(teacher, examples[i]) for i in range(part, len(examples), N_PARTS)))


def train_distilled(work: Path, steps: Sequence[str] = STEPS, seconds: float = float("inf")) -> None:
    """Steps that are already done are skipped, and one that was stopped resumes."""
    trainings = {
        "tagger": (train_tagger, TAGGER),
        "teacher": (train_teacher, TEACHER),
        "student": (train_student, STUDENT),
    }
    for step in steps:
        if step not in trainings:
            (find_mentions if step == "mentions" else label_novels)(work)
        elif not (work / f"{step}.safetensors").exists():
            training, schedule = trainings[step]
            training(work, replace(schedule, seconds=seconds))
        print(f"{step}: done at {time.strftime('%H:%M:%S')}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("steps", nargs="+", choices=STEPS)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="end each training by then")
    train_distilled(**vars(parser.parse_args()))

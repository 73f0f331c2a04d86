"""The second stage of `fast`: it learns from what `best` makes of fiction, ten times LitBank's amount."""

from pathlib import Path

from booknlp_lite.nn.learning.examples import Example, Pack, short_parts
from booknlp_lite.nn.learning.loop import Schedule
from booknlp_lite.nn.modules.network import Network
from training.best import trained_so_far
from training.corpora import pdnc
from training.corpora.gold import SHORT_TOKENS
from training.steps import Mix, predictor_of, report, start, train
from training.supervised import SUPERVISED
from training.teaching import Dialogue

SCHEDULE = Schedule(steps=1200, rate=2.5e-4, head_rate=7e-4, crf_from=0.8)
WINDOWS = {"ud": 2.0, "semcor": 3.0, "litbank": 0.5}  # In each batch, beside one long passage.
_LITBANK_SHARE = 0.125  # Of the long passages. Only LitBank has every link.


def train_distilled(data: Path, work: Path) -> tuple[Network, str]:
    network, tokenizer = start(work, "fast")
    if not (path := work / "distilled.safetensors").exists():
        network.load(work / SUPERVISED)
        train(work / "distilled.checkpoint", network, tokenizer, _mix(data, work), SCHEDULE)
        network.save(path)
        report(work / "pack", network, tokenizer)
    return network.load(path), tokenizer


def _mix(data: Path, work: Path) -> Mix:
    def windows_of(corpus: str) -> list[Example]:
        return [part for e in Pack(work / f"taught/{corpus}.arrow") for part in short_parts(e, SHORT_TOKENS)]

    dialogue = Dialogue(work, pdnc.folders(data, "train"), predictor_of(*trained_so_far(work)))
    return [
        (dialogue, 1 - _LITBANK_SHARE),
        (Pack(work / "taught/litbank.arrow"), _LITBANK_SHARE),
        *((windows_of(corpus), n) for corpus, n in WINDOWS.items()),
    ]

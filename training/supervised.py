"""The first stage of `fast`: the labelled corpora alone, in about an hour on two cores.

Two processes train one set of weights in shared memory, without locks (Niu et al. 2011). One takes
long passages, which the linker needs, and the other short ones, which give the tagger more varied
batches. Their steps interleave differently each time, so no two runs give quite the same weights.
"""

from pathlib import Path

import numpy as np
import torch

from booknlp_lite.nn.learning.examples import Pack
from booknlp_lite.nn.learning.loop import Schedule
from booknlp_lite.nn.modules.network import Network
from training.steps import Mix, report, start, train

SUPERVISED = "supervised.safetensors"
LONG = Schedule(steps=1300, rate=2.5e-4, head_rate=1.2e-3, crf_from=0.6)
SHORT = Schedule(steps=1900, rate=2.5e-4, head_rate=2e-3, crf_from=2)


def train_supervised(work: Path) -> None:
    if (work / SUPERVISED).exists():
        return
    network, tokenizer = start(work, "fast")
    torch.multiprocessing.spawn(_train_share, (work, network.share_memory(), tokenizer), nprocs=2)
    network.save(work / SUPERVISED)
    report(work / "pack", network, tokenizer)


def _train_share(share: int, work: Path, network: Network, tokenizer: str) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(share)
    if share == 0:
        train(work / "long.checkpoint", network, tokenizer, _long_passages(work), LONG)
    else:
        mix: Mix = [(Pack(work / "pack/ud-short.arrow"), 6), (Pack(work / "pack/semcor-short.arrow"), 2)]
        train(work / "short.checkpoint", network, tokenizer, mix, SHORT)


def _long_passages(work: Path) -> Mix:
    """One to a step. PDNC is seen once at most, so that the rankers meet it much as they will a new book."""
    litbank, pdnc = list(Pack(work / "pack/litbank.arrow")), Pack(work / "pack/pdnc.arrow")
    dialogue = [pdnc[int(i)] for i in np.random.default_rng(0).permutation(len(pdnc))[:600]]
    return [(litbank * 13 + dialogue, 1)]

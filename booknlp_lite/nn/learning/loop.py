"""The one training loop."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch

from booknlp_lite.nn.learning.batches import Batches
from booknlp_lite.nn.learning.losses import WEIGHTS, losses
from booknlp_lite.nn.modules.network import Network

_WARM_UP = 0.05
_CHECKPOINT_EVERY_S = 120


@dataclass(frozen=True, kw_only=True)
class Schedule:
    steps: int
    rate: float
    head_rate: float
    crf_from: float = 0  # The CRF's loop over tokens is slow, so it may join late in the run.
    tames_outliers: bool = False
    with_chains: bool = False
    in_halves: bool = (
        False  # On a CPU too. With AVX-512's bfloat16 that doubles the speed; without, it crawls.
    )


@dataclass(frozen=True, kw_only=True)
class Step:
    number: int
    progress: float  # From 0 to 1.
    losses: dict[str, torch.Tensor]


def _rate_of(name: str, parameter: torch.Tensor, schedule: Schedule) -> float:
    """Adam moves every weight about equally, so a layer with thousands of inputs would move too far."""
    if name.startswith("encoder"):
        return schedule.rate
    return schedule.head_rate / (5 if parameter.dim() > 1 and parameter.shape[1] > 2048 else 1)


def fit(network: Network, batches: Batches, schedule: Schedule, checkpoint: Path) -> Iterator[Step]:
    """Train the parameters that require gradients, yielding after each step. Resumes from `checkpoint`."""
    trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
    device = next(network.parameters()).device
    on_gpu = device.type == "cuda"
    if on_gpu:
        torch.backends.cuda.enable_cudnn_sdp(False)  # It plans anew for each batch size.
        torch.set_float32_matmul_precision("high")
    groups = [
        {"params": [p], "rate": _rate_of(name, p, schedule), "weight_decay": 0.02 * (p.dim() > 1)}
        for name, p in trained.items()
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    first = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, device, weights_only=True)
        network.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        first = state["step"]
    saved_at = time.monotonic()
    for number in range(first + 1, schedule.steps + 1):
        progress = number / schedule.steps
        warmth = min(1, number / (_WARM_UP * schedule.steps))
        for group in optimizer.param_groups:
            group["lr"] = group["rate"] * warmth * min(1, 0.01 + (1 - progress) * 1.4)
        network.train()
        batch = {name: values.to(device) for name, values in batches[number - 1].items()}
        with torch.autocast(device.type, torch.bfloat16, enabled=on_gpu or schedule.in_halves):
            found = losses(
                network,
                batch,
                with_crf=progress >= schedule.crf_from,
                with_chains=schedule.with_chains,
                tames_outliers=schedule.tames_outliers,
            )
        torch.stack([WEIGHTS[name] * loss for name, loss in found.items()]).sum().backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if time.monotonic() - saved_at > _CHECKPOINT_EVERY_S:
            state = {"weights": trained, "optimizer": optimizer.state_dict(), "step": number}
            torch.save(state, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
            saved_at = time.monotonic()
        yield Step(number=number, progress=progress, losses={k: v.detach() for k, v in found.items()})

"""The last stage of both networks: learning who is meant in the middles of novels.

The linkers of `best` learn from the labelled passages, and then teach the whole of `fast` on several times
as much text. The linker of `fast` gains nothing unless its encoder learns with it.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from safetensors.numpy import load_file

from booknlp_lite.nn.learning.disguises import Disguised
from booknlp_lite.nn.learning.examples import Example, Pack, write_pack
from booknlp_lite.nn.learning.halves import has_halves
from booknlp_lite.nn.learning.loop import Schedule
from booknlp_lite.nn.learning.partial_labels import with_links_of
from booknlp_lite.nn.loading import load_predictor
from booknlp_lite.nn.model import TOKENIZER, WEIGHTS, read_manifest
from booknlp_lite.nn.modules.linker import N_FINE_RELATIONS, N_RELATIONS
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.weights import dequantize
from training.corpora import labelled
from training.corpora.given_names import unfamiliar_names
from training.folds import only_linker
from training.middles import DIALOGUE, MARKED, UNMARKED
from training.pupils import is_kept_from_fast
from training.steps import Mix, on_each_core, report, save_part, train

TEACHER = Schedule(steps=2400, rate=0, head_rate=5e-4, with_chains=True)
TEACHER_MIX = {MARKED: 1.0, DIALOGUE: 0.2, "litbank": 0.12}  # Passages in each batch.
STUDENT = Schedule(steps=4400, rate=2e-4, head_rate=6e-4, crf_from=0.93, with_chains=True)
STUDENT_MIX = {
    MARKED: 0.33,
    UNMARKED: 0.57,
    DIALOGUE: 0.1,
    "litbank": 0.1,
    "ud-short": 1.2,
    "semcor-short": 1.5,
}
_SCORED_ELSEWHERE = ("219_heart_of_darkness",)  # The LinES test set has its parse.


def opened(model: Path) -> tuple[Network, str]:
    return Network(read_manifest(model)[0]).load(model / WEIGHTS), (model / TOKENIZER).read_text("utf-8")


def tune_best(work: Path, model: Path) -> tuple[Network, str]:
    network, tokenizer = opened(model)
    members = range(network.config.n_linkers)
    on_each_core([partial(tune_linker, work, model, member, TEACHER) for member in members])
    for member in members:
        network.update(dequantize(load_file(work / f"tuned-linker-{member}.safetensors")))
    return network, tokenizer


def tune_linker(work: Path, model: Path, member: int, schedule: Schedule) -> None:
    if (path := work / f"tuned-linker-{member}.safetensors").exists():
        return
    network, tokenizer = opened(model)
    alone = only_linker(network, member)
    alone.requires_grad_(False).linker.requires_grad_()
    packs = {kind: Pack(*sorted((work / kind).glob("*.arrow"))) for kind in (MARKED, DIALOGUE)}
    packs["litbank"] = Pack(work / "encoded/litbank.arrow")
    mix: Mix = [(packs[name], n) for name, n in TEACHER_MIX.items()]
    schedule = replace(schedule, in_halves=has_halves())
    train(path.with_suffix(".checkpoint"), alone, tokenizer, mix, schedule, seed=member)
    save_part(network, f"linker.members.{member}.", path)


def teach(teacher: Path, source: Path, target: Path) -> None:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        write_pack(target, map(partial(with_links_of, load_predictor(teacher, "cpu")), Pack(source)))


def tune_fast(data: Path, work: Path, model: Path, teacher: Path) -> tuple[Network, str]:
    network, tokenizer = opened(model)
    network = _with_fine_relations(network)
    if not (path := work / "tuned.safetensors").exists():
        packs, names = _lessons(data, work, teacher), unfamiliar_names(data)
        mix: Mix = [(Disguised(packs[name], names), n) for name, n in STUDENT_MIX.items()]
        # For heads as narrow as these, plain products in bfloat16 take half as long as the fused kernel.
        network.encoder.bert.config._attn_implementation = "eager" if has_halves() else "sdpa"
        network.encoder.pieces.requires_grad_(False)  # Most of the weights, and of the optimizer's work.
        train(work / "tuned.checkpoint", network, tokenizer, mix, replace(STUDENT, in_halves=has_halves()))
        network.save(path)
        report(work / "pack", network, tokenizer)
    return network.load(path), tokenizer


def _lessons(data: Path, work: Path, teacher: Path) -> dict[str, Sequence[Example]]:
    casts = labelled.casts(data, "train")
    kept_out = {cast["book_id"] for place, cast in enumerate(casts) if is_kept_from_fast(place)}
    sources = {
        kind: [
            path
            for path in sorted((work / kind).glob("*.arrow"))
            if path.stem not in _SCORED_ELSEWHERE and not (kind == MARKED and path.stem in kept_out)
        ]
        for kind in (MARKED, UNMARKED, DIALOGUE)
    }
    taught = {p: work / "taught" / p.relative_to(work) for paths in sources.values() for p in paths}
    on_each_core([partial(teach, teacher, *pair) for pair in taught.items() if not pair[1].exists()])
    packs: dict[str, Sequence[Example]] = {k: Pack(*map(taught.__getitem__, v)) for k, v in sources.items()}
    return packs | {name: Pack(work / f"pack/{name}.arrow") for name in STUDENT_MIX.keys() - packs.keys()}


def _with_fine_relations(network: Network) -> Network:
    """The teacher's further relations between nodes, at first with no weight."""
    if network.config.has_fine_relations:
        return network
    finer, weights = Network(replace(network.config, has_fine_relations=True)), network.state_dict()
    for name, value in weights.items():
        if ".taste." in name:
            by_score = value.unflatten(0, (-1, N_RELATIONS))
            added = torch.zeros_like(by_score[:, :N_FINE_RELATIONS])
            weights[name] = torch.cat([by_score, added], 1).flatten(0, 1)
    finer.load_state_dict(weights)
    return finer

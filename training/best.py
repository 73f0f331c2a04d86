"""The `best` network. Its encoder is frozen, so the tagger and the linker train apart, on stored vectors."""

from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from booknlp_lite.nn.learning.examples import Example, Pack, short_parts, write_pack
from booknlp_lite.nn.learning.loop import Schedule
from booknlp_lite.nn.modules.export import write_model
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.passage import ROW_TOKENS
from booknlp_lite.nn.weights import dequantize
from training.corpora import pdnc
from training.encoding import encode_novel, encode_pack
from training.folds import only_linker, without_fold
from training.steps import Mix, on_each_core, predictor_of, report, save_part, start, train
from training.teaching import Dialogue, Teacher

GOLD = ("ud", "litbank", "semcor")
TAGGER_ROWS = {"ud": 7.5, "litbank": 4.0, "semcor": 5.5}  # In each batch.
TAGGER = Schedule(steps=3000, rate=0, head_rate=1.8e-3, crf_from=0.6)
LINKER = Schedule(steps=3400, rate=0, head_rate=6e-4, with_chains=True)
_LITBANK_PASSAGES = 0.25  # In each batch, beside one of a novel.
_DEV = ("litbank-dev", "ewt-dev", "fiction-dev", "semcor-dev")


def train_best(data: Path, work: Path) -> tuple[Network, str]:
    encode(data, work)
    train_tagger(work)
    teach(data, work)
    for member in range(start(work, "best")[0].config.n_linkers):
        train_linker(data, work, member)
    return trained_so_far(work)


def encode(data: Path, work: Path) -> None:
    """With the int8 export, so that the heads learn from the very vectors that they will be given."""
    model, folder = work / "untrained", work / "encoded"
    folder.mkdir(exist_ok=True)
    write_model(*start(work, "best"), model)
    jobs = [partial(encode_pack, model, work / f"pack/{n}.arrow", folder / f"{n}.arrow") for n in GOLD + _DEV]
    jobs += [partial(encode_novel, model, novel, folder / f"{novel.name}.npy") for novel in _novels(data)]
    on_each_core(jobs)


def train_tagger(work: Path) -> None:
    def rows_of(corpus: str) -> list[Example]:
        return [row for e in Pack(work / f"encoded/{corpus}.arrow") for row in short_parts(e, ROW_TOKENS)]

    if (path := work / "best-tagger.safetensors").exists():
        return
    network, tokenizer = trained_so_far(work)
    network.requires_grad_(False).tagger.requires_grad_()
    mix: Mix = [(rows_of(name), n) for name, n in TAGGER_ROWS.items()]
    train(work / "tagger.checkpoint", network, tokenizer, mix, TAGGER)
    save_part(network, "tagger.", path)
    report(work / "encoded", network, tokenizer)


def teach(data: Path, work: Path) -> None:
    """Tag every corpus, for the linker and for `fast` to learn from."""
    teacher = Teacher(predictor_of(*trained_so_far(work)), Pack(work / "pack/litbank.arrow"))
    (work / "taught").mkdir(exist_ok=True)
    for novel in _novels(data):
        if not (path := work / f"taught/{novel.name}.arrow").exists():
            write_pack(path, [teacher.novel(pdnc.novel(novel), np.load(work / f"encoded/{novel.name}.npy"))])
    for corpus in GOLD:
        if not (path := work / f"taught/{corpus}.arrow").exists():
            write_pack(path, map(teacher.completed, Pack(work / f"encoded/{corpus}.arrow")))


def train_linker(data: Path, work: Path, member: int) -> None:
    """Each of the committee is kept from some books, so that their errors differ."""
    if (path := work / f"best-linker-{member}.safetensors").exists():
        return
    network, tokenizer = trained_so_far(work)
    novels = without_fold(pdnc.folders(data, "train"), member, network.config)
    excerpts = without_fold(Pack(work / "encoded/litbank.arrow"), member, network.config)
    alone = only_linker(network, member)
    alone.requires_grad_(False).linker.requires_grad_()
    mix: Mix = [(Dialogue(work, novels), 1), (excerpts, _LITBANK_PASSAGES)]
    train(work / f"linker-{member}.checkpoint", alone, tokenizer, mix, LINKER)
    save_part(network, f"linker.members.{member}.", path)
    report(work / "encoded", alone, tokenizer)


def trained_so_far(work: Path) -> tuple[Network, str]:
    network, tokenizer = start(work, "best")
    for path in work.glob("best-*.safetensors"):
        network.update(dequantize(load_file(path)))
    return network, tokenizer


def _novels(data: Path) -> list[Path]:
    return pdnc.folders(data, "dev") + pdnc.folders(data, "train")

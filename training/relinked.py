"""The last stage of `fast`: its linker alone, on stored vectors, where a step costs an eighth as much."""

from functools import partial
from pathlib import Path

from booknlp_lite.nn.learning.examples import Pack
from booknlp_lite.nn.learning.loop import Schedule
from booknlp_lite.nn.modules.export import write_model
from booknlp_lite.nn.modules.network import Network
from training.best import trained_so_far
from training.corpora import pdnc
from training.distilled import train_distilled
from training.encoding import encode_novel, encode_pack
from training.steps import Mix, on_each_core, predictor_of, report, train
from training.teaching import Dialogue

SCHEDULE = Schedule(steps=2000, rate=0, head_rate=4e-4, with_chains=True)
_LITBANK_PASSAGES = 0.15  # In each batch, beside one of a novel.


def train_relinked(data: Path, work: Path) -> tuple[Network, str]:
    network, tokenizer = train_distilled(data, work)
    if not (path := work / "relinked.safetensors").exists():
        folder, novels = work / "student", pdnc.folders(data, "train")
        write_model(network, tokenizer, model := folder / "model")
        jobs = [partial(encode_novel, model, novel, folder / f"{novel.name}.npy") for novel in novels]
        jobs += [partial(encode_pack, model, work / "pack/litbank.arrow", folder / "litbank.arrow")]
        on_each_core(jobs)
        dialogue = Dialogue(work, novels, predictor_of(*trained_so_far(work)), folder)
        mix: Mix = [(dialogue, 1), (Pack(folder / "litbank.arrow"), _LITBANK_PASSAGES)]
        network.requires_grad_(False).linker.requires_grad_()
        train(work / "relinked.checkpoint", network, tokenizer, mix, SCHEDULE)
        network.save(path)
        report(work / "pack", network, tokenizer)
    return network.load(path), tokenizer

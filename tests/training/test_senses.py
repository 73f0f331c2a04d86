"""Fitting the choice of supersenses onto a copy of `fast`, from corpora that it can only learn by lexicon."""

import shutil

import numpy as np
import pytest

from booknlp_lite import Pipeline, annotate
from booknlp_lite.annotation import Project
from booknlp_lite.errors import BadModel
from booknlp_lite.nn.model import SENSES, SHIPPED, TOKENIZER, WEIGHTS, read_manifest, write_manifest
from booknlp_lite.nn.modules.export import write_model
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.torch_runtime import TorchRuntime
from booknlp_lite.retrain import train
from booknlp_lite.retrain.recipe import Recipe
from tests.retrain.conftest import log
from tests.training.miniature import SURNAMES
from training import senses
from training.corpora import wordnet
from training.sense_counts import SenseCounts

LABELS = read_manifest(SHIPPED / "fast")[0].labels.supersense
# Each word's supersense is drawn by lot, so no network could guess it.
NOUNS = """door coach river lamp horse letter bread hill priest coin song storm garden knife cloak ship candle
    bridge wolf apple sword mirror cellar feather ladder barrel meadow ribbon hammer orchard"""
LOTS = dict(zip(NOUNS.split(), np.random.default_rng(0).integers(10, size=30).tolist(), strict=True))
TEXT = "She saw the orchard. She saw the hammer. She gave up the ribbon."


def write_corpora(data):
    (files := data / "semcor/brown1/tagfiles").mkdir(parents=True)
    (data / "semcor/lexnames.tsv").write_text("".join(f"{i:02}\t{s}\n" for i, s in enumerate(LABELS)))
    for number, noun in enumerate(NOUNS.split()[:-3]):  # The last three are in WordNet alone.
        lines = ["<p pnum=1>"]
        for verb, sense in (("saw", 30), ("gave_up", 31)):
            lines += ["<s snum=1>", "<wf pos=PRP>She</wf>", f"<wf lexsn=2:{sense}:00::>{verb}</wf>"]
            lines += [
                "<wf pos=DT>the</wf>",
                f"<wf lexsn=1:{LOTS[noun]:02}:00::>{noun}</wf>",
                "<punc>.</punc>",
            ]
        (files / f"br-k{number:02}1").write_text("\n".join(lines))
    (data / "wordnet").mkdir()
    parts = {"noun": {noun: [lot] for noun, lot in LOTS.items()}, "verb": {"see": [31, 30], "give_up": [31]}}
    for part, words in parts.items():
        synsets = (f"{i:08} {i:02} {part[0]} 01 word 0 000 | a gloss\n" for i in range(len(LABELS)))
        (data / f"wordnet/data.{part}").write_text("  1 A licence.\n" + "".join(synsets))
        rows = (
            f"{w} n {len(s)} 1 @ {len(s)} 0 {' '.join(f'{i:08}' for i in s)}  \n" for w, s in words.items()
        )
        (data / f"wordnet/index.{part}").write_text("  1 A licence.\n" + "".join(rows))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("senses")
    write_corpora(root / "data")
    shutil.copytree(SHIPPED / "fast", root / "model")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(senses, "N_EPOCHS", 40)
        patch.setattr(senses, "BATCH_SIZE", 32)
        senses.add_senses(root / "data", root / "model")
    return root


def supersenses(model):
    tokens = annotate(text=TEXT, model=model).tables["tokens"].to_pylist()
    return [(t["word"], t["supersense"], t["continues_supersense"]) for t in tokens if t["supersense"]]


@pytest.mark.parametrize("runtime", ["onnx", "torch"])
def test_a_word_that_only_wordnet_has_gets_its_sense_and_a_phrase_is_one_span(root, runtime):
    folder, device = root / "model", "cpu"
    if runtime == "torch":
        device = TorchRuntime(Network(read_manifest(folder)[0]).load(folder / WEIGHTS))
    orchard, hammer, ribbon = ((noun, LABELS[LOTS[noun]], False) for noun in ("orchard", "hammer", "ribbon"))
    saw, gave, up = ("saw", LABELS[30], False), ("gave", LABELS[31], False), ("up", LABELS[31], True)
    assert supersenses(Pipeline(folder, device=device)) == [saw, orchard, saw, hammer, gave, up, ribbon]


def test_the_file_is_checked_and_a_model_without_it_keeps_its_taggers_senses(root, tmp_path):
    folder = shutil.copytree(root / "model", tmp_path / "model")
    (folder / SENSES).unlink()
    with pytest.raises(BadModel, match=r"senses\.npz: this file of the model is missing"):
        Pipeline(folder)
    write_manifest(folder, read_manifest(folder)[0])
    assert ("saw", "verb.perception", False) in supersenses(Pipeline(folder))


def test_retraining_keeps_them_and_a_network_written_anew_does_not(root, tmp_path):
    logs = [log(f"log-{i}", "the Heron", f"Miss {name}") for i, name in enumerate(SURNAMES)]
    project = Project(documents=logs, versions=[[d] for d in logs], unlabelled=[], notes=[])
    folder = tmp_path / "ships"
    train(project, folder, model=root / "model", recipe=Recipe(rounds=1, round_steps=1))
    assert supersenses(folder) == supersenses(root / "model")
    assert np.load(folder / SENSES)["licence"] == "A licence."
    network = Network(read_manifest(folder)[0]).load(folder / WEIGHTS)
    write_model(network, (folder / TOKENIZER).read_text(encoding="utf-8"), folder)
    assert Pipeline(folder).predictor.senses is None


def test_wordnets_order_of_senses_is_not_read(root):
    assert wordnet.senses(root / "data")["see"] == [LABELS[30], LABELS[31]]


def test_a_use_is_not_evidence_for_itself():
    def counts(uses):
        file, entry, sense = np.transpose(uses)
        return SenseCounts({"a": 1, "b": 2}, {}, ["noun.x", "noun.y"], file=file, entry=entry, sense=sense)

    others = [(1, 1, 2), (2, 1, 2)]
    evidence, row, is_listed = counts([(0, 1, 1), (0, 2, 1), *others]).of_uses()
    assert evidence[row[0]] == pytest.approx(counts(others).of_entries(np.array([1]))[0])
    assert is_listed.tolist() == [True, False, True, True]
    assert not evidence[row[1]].any()

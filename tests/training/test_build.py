"""The whole of `training.build`, on miniature corpora, with tiny encoders and a few dozen steps at most."""

import json
import pickle
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file
from tokenizers import BertWordPieceTokenizer
from transformers import BertConfig, BertModel, RobertaConfig, RobertaModel

from booknlp_lite import Pipeline, annotate
from booknlp_lite.nn import model, preparing
from booknlp_lite.nn.hub import HUB_WEIGHTS, MINILM, ROBERTA
from booknlp_lite.nn.learning.loop import Schedule
from booknlp_lite.pipeline.plan import book_stages
from booknlp_lite.stages.ranking import RankingStage
from booknlp_lite.stages.stage import ChunkStage
from booknlp_lite.stages.state.ranker import load_rankers, shipped_rankers
from tests.training import miniature
from training import (
    best,
    build,
    calibration,
    distilled,
    middles,
    pack,
    places,
    pruning,
    pupils,
    rankers,
    relinked,
    shipping,
    steps,
    supervised,
    tuned,
)

STORY = miniature.story("unseen", 4)


def write_hub(folder):
    words = sorted({word.lower() for word in miniature.WORDS})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", '"', "mr", *words]
    tokenizer = BertWordPieceTokenizer({piece: i for i, piece in enumerate(pieces)})
    shape = {"hidden_size": 24, "intermediate_size": 24, "num_hidden_layers": 2, "num_attention_heads": 3}
    shape |= {"vocab_size": len(pieces), "max_position_embeddings": 514}
    torch.manual_seed(0)
    encoders = {MINILM: BertModel(BertConfig(**shape)), ROBERTA: RobertaModel(RobertaConfig(**shape))}
    for hub, encoder in encoders.items():
        (own := folder / hub.repository).mkdir(parents=True)
        weights = {hub.prefix + name: value for name, value in encoder.state_dict().items()}
        weights[f"{hub.prefix}embeddings.word_embeddings.weight"] *= (
            20  # Else a word is lost in its position.
        )
        save_file(weights, own / HUB_WEIGHTS)
        (own / "config.json").write_text(json.dumps(encoder.config.to_dict()))
        tokenizer.save(str(own / "tokenizer.json"))


def scale_down(patch, hub):
    patch.setattr(pack, "snapshot_download", lambda repository, **_: hub / repository)
    for module in (shipping, preparing):
        patch.setattr(module, "hf_hub_download", lambda repository, name, revision: hub / repository / name)
    narrow = {"entity_width": 16, "parser_width": 8, "linker_width": 16}
    frozen = {"read_layers": [1, 2], "adapter_width": 16, "n_linkers": 2}
    patch.setitem(pack._SHAPES, "fast", pack._SHAPES["fast"] | narrow)
    patch.setitem(pack._SHAPES, "best", pack._SHAPES["best"] | narrow | frozen)
    patch.setitem(pack._CHANGED_SETTINGS["best"], "num_hidden_layers", 2)
    patch.setattr(pack, "sample_windows", lambda *a: calibration.sample_windows(*a[:-1], [*a[-1]] * 40))
    patch.setattr(pruning, "KEPT_NEURONS", 16)
    patch.setattr(pruning, "KEPT_HEADS", 2)
    patch.setattr(middles, "_TOKENS", 300)
    patch.setattr(middles, "_HELD_OUT_TOKENS", 0)
    patch.setattr(pupils, "_PAGES_EACH", 1)
    patch.setattr(places, "Pipeline", lambda model: Pipeline(threads=1))  # The tiny one has seen no place.
    for module in (best, supervised, distilled, relinked, tuned):
        for name, schedule in vars(module).items():
            if isinstance(schedule, Schedule):
                patch.setattr(module, name, replace(schedule, steps=3))
    # These go on until they find the mentions. An untrained tagger finds so many that the linkers crawl.
    patch.setattr(best, "TAGGER", replace(best.TAGGER, steps=30, head_rate=3e-2, crf_from=0.95))
    patch.setattr(supervised, "LONG", replace(supervised.LONG, steps=30, head_rate=3e-2, crf_from=0.95))
    patch.setattr(tuned, "TEACHER", replace(tuned.TEACHER, steps=15, head_rate=2e-2))  # To know speech.
    patch.setattr(tuned, "has_halves", lambda: False)  # So that every processor trains alike.
    patch.setattr(best, "TAGGER_ROWS", dict.fromkeys(best.TAGGER_ROWS, 2))
    for kind, fit in rankers.FITS.items():
        epochs = 3 if issubclass(kind, RankingStage) else 60  # A small cast's lessons are a single batch.
        patch.setitem(rankers.FITS, kind, replace(fit, width=16, epochs=epochs, n_members=1))


def stay_in_one_process(patch):
    """Each new process would take seconds to import torch, and would not be scaled down."""

    def on_each_core(jobs):
        for job in jobs:
            pickle.loads(pickle.dumps(job))()

    def spawn(function, arguments, nprocs):
        for number in range(nprocs):
            function(number, *arguments)

    for module in (best, middles, relinked, tuned):
        assert module.on_each_core is steps.on_each_core
        patch.setattr(module, "on_each_core", on_each_core)
    patch.setattr(torch.multiprocessing, "spawn", spawn)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Holds `data`, and the `work`, `models` and `rankers` that were built from it."""
    root, n_threads = tmp_path_factory.mktemp("build"), torch.get_num_threads()
    miniature.write_corpora(root / "data")
    write_hub(root / "hub")
    with pytest.MonkeyPatch.context() as patch:
        scale_down(patch, root / "hub")
        stay_in_one_process(patch)
        torch.set_num_threads(1)
        try:
            run_build(root, root / "rankers")
            yield root
        finally:  # Training sets these for the whole process.
            torch.set_flush_denormal(False)
            torch.set_num_threads(n_threads)


def run_build(root, rankers, *options):
    folders = root / "data", root / "work", root / "models"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["build", *map(str, folders), "--rankers", str(rankers), *options])
        build.main()


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_every_ranker_is_fitted_on_the_features_that_the_shipped_ones_read(root):
    built = load_rankers(root / "rankers")
    assert {n: set(r.features) for n, r in built.items()} == {
        n: set(r.features) for n, r in shipped_rankers().items()
    }
    assert all(torch.tensor(w).isfinite().all() for r in built.values() for w in r.members[0].values())


@pytest.mark.parametrize("name", ["fast", "best"])
def test_a_built_model_annotates_a_story_with_the_built_rankers(root, name, monkeypatch, tmp_path):
    folder = root / "models" / name
    if name == "best":  # As a user's copy is made: it must match the checksums that the build wrote.
        (folder / "README.md").write_text("A card.")
        for module in (model, preparing):
            monkeypatch.setattr(module, "SHIPPED", root / "models")
        folder = preparing.prepare(tmp_path)

    def with_built_rankers(stages):
        chunk_stages = [stage for stage in stages if isinstance(stage, ChunkStage)]
        return [*chunk_stages, *book_stages(load_rankers(root / "rankers"))]

    assert model.SENSES in model.read_manifest(folder)[1]
    book = annotate(text=STORY.text, model=Pipeline(folder, threads=1, edit_stages=with_built_rankers))
    assert book.tables["tokens"]["word"].to_pylist() == [w.text for words in STORY.sentences for w in words]
    assert set(STORY.people) <= {alias for character in book.characters for alias in character.aliases}
    assert [quote.text for quote in book.quotes] == list(map(STORY.wording, STORY.quotes))


def test_the_rankers_are_refitted_from_the_stored_readings_alone(root, tmp_path, monkeypatch):
    for module in (pupils, places):
        monkeypatch.setattr(module, "Pipeline", lambda model: pytest.fail(f"{model} was loaded."))
    run_build(root, tmp_path / "rankers", "--only-rankers")
    assert contents(tmp_path / "rankers") == contents(root / "rankers")

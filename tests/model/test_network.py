"""The torch definition, against its export and in training."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from booknlp_lite.book.document import Document
from booknlp_lite.nn.learning import loop
from booknlp_lite.nn.learning.batches import Batches
from booknlp_lite.nn.learning.distil import labelled_by
from booknlp_lite.nn.learning.examples import Example, Pack, short_parts, write_pack
from booknlp_lite.nn.learning.losses import chain_loss, losses
from booknlp_lite.nn.loading import model_folder
from booknlp_lite.nn.model import TOKENIZER, WEIGHTS
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.nodes import Trait
from booknlp_lite.readers import SAMPLE
from booknlp_lite.stages.segment.chunks import segment
from training.folds import only_linker, without_fold

FOLDER = model_folder("fast")
VOCABULARY = (FOLDER / TOKENIZER).read_text(encoding="utf-8")
SEGMENTS = segment(Document(book_id="test", text=SAMPLE.read_text(encoding="utf-8")))


def test_no_weight_can_saturate_a_processor_without_vnni():
    weights = load_file(FOLDER / WEIGHTS)
    linear = [name for name in weights if weights.get(f"{name}_scale", np.zeros((0, 0))).ndim == 1]
    assert len(linear) > 50
    assert max(2 * 255 * int(np.abs(weights[name]).max()) for name in linear) < 2**15


@pytest.fixture(scope="module")
def lessons(pipeline, tmp_path_factory):
    passages = (Example(passage=SEGMENTS.passage(*cut)) for cut in islice(SEGMENTS.cuts(120), 3))
    path = tmp_path_factory.mktemp("pack") / "labelled.arrow"
    write_pack(path, (labelled_by(pipeline.predictor, example) for example in passages))
    return Pack(path)


@pytest.fixture
def tiny(pipeline):
    config = pipeline.predictor.config
    bert = config.bert | {
        "hidden_size": 24,
        "num_hidden_layers": 1,
        "intermediate_size": 24,
        "hidden_dropout_prob": 0,
    }

    def make():
        torch.manual_seed(0)
        return Network(replace(config, bert=bert, attention_width=24, linker_layers=1))

    return make


def test_training_learns_and_resumes_where_it_stopped(tiny, lessons, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_EVERY_S", 0)
    batches = Batches(tiny().config, VOCABULARY, [(lessons, 3)], seed=0)
    schedule = loop.Schedule(steps=8, rate=3e-3, head_rate=3e-3)
    steps = list(loop.fit(whole := tiny(), batches, schedule, tmp_path / "whole"))
    assert all(steps[-1].losses[name] < steps[0].losses[name] for name in ("upos", "head", "crf", "pointer"))
    list(islice(loop.fit(tiny(), batches, schedule, tmp_path / "stopped"), 5))
    resumed = tiny()
    assert [s.number for s in loop.fit(resumed, batches, schedule, tmp_path / "stopped")] == [6, 7, 8]
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


def test_an_unlabelled_layer_teaches_nothing(tiny, lessons):
    events_only = [Example(passage=lessons[0].passage, event=lessons[0].event, mentions=lessons[0].mentions)]
    batch = Batches(tiny().config, VOCABULARY, [(events_only, 1)], seed=0)[0]
    found = losses(tiny(), batch, with_crf=True, with_chains=True, tames_outliers=False)
    assert [name for name, loss in found.items() if loss != 0] == ["event"]


def test_a_part_of_an_example_keeps_each_label_with_its_token_or_node(pipeline):
    whole = labelled_by(pipeline.predictor, Example(passage=SEGMENTS.passage(0, len(SEGMENTS.tokens))))
    parts = list(short_parts(whole, 128))
    starts = np.cumsum([0, *(len(part.passage) for part in parts)])[:-1]
    placed = list(zip(parts, starts, strict=True))
    assert len(parts) > 5 and max(len(part.passage) for part in parts) <= 128
    assert np.array_equal(np.concatenate([part.head + at for part, at in placed]), whole.head)
    spans = np.concatenate([part.mentions[:, :2] + at for part, at in placed])
    assert np.array_equal(spans, whole.mentions[:, :2])
    forms = np.concatenate([part.form[: len(part.mentions)] for part in parts])
    assert np.array_equal(forms, whole.form[: len(whole.mentions)])


@pytest.mark.parametrize(("antecedent", "is_right"), [(0, True), (1, False)])
def test_a_speaker_s_label_judges_the_unlabelled_pronoun_on_the_way(antecedent, is_right):
    """Ann, Kate, an unlabelled "she", and a quote of Ann's that points at it."""
    traits = torch.zeros(1, 4, len(Trait))
    traits[0, :, Trait.KIND] = torch.tensor([2, 2, 2, 1])
    batch = {"traits": traits, "entity": torch.tensor([[0, 1, -1, 0]]), "form": torch.zeros(1, 4, 3)}
    pointer = 20 * torch.eye(4)[None, [0, 1, antecedent, 2]]
    assert chain_loss(pointer, batch) == pytest.approx(0 if is_right else -np.log(1e-3), abs=0.01)


def test_each_linker_of_a_committee_trains_alone_and_on_other_books(tiny, lessons):
    config = replace(tiny().config, n_linkers=3, has_fine_relations=True)
    network, batch = Network(config), Batches(config, VOCABULARY, [(lessons, 2)], seed=0)[0]
    found = losses(only_linker(network, 1), batch, with_crf=False, with_chains=False, tames_outliers=False)
    found["pointer"].backward()
    assert [member.narrow.weight.grad is not None for member in network.linker.members] == [
        False,
        True,
        False,
    ]
    assert without_fold(range(6), 1, config) == [0, 2, 3, 5]

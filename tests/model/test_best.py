"""Preparing `best`, with a tiny encoder in place of the hub's."""

import errno
import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from huggingface_hub import try_to_load_from_cache
from safetensors.numpy import load_file
from safetensors.torch import save_file
from transformers import RobertaConfig, RobertaModel

import booknlp_lite
from booknlp_lite.book.document import Document
from booknlp_lite.errors import BadModel, BadOutput
from booknlp_lite.nn import model, preparing
from booknlp_lite.nn.hub import HUB_WEIGHTS, ROBERTA, hub_weights
from booknlp_lite.nn.loading import load_predictor, model_folder
from booknlp_lite.nn.model import TOKENIZER, WEIGHTS, checked_config, model_identity, read_manifest
from booknlp_lite.nn.modules.export import write_model
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.passage import PieceCutter
from booknlp_lite.readers import SAMPLE
from booknlp_lite.stages.segment.chunks import segment
from training import shipping
from training.calibration import calibrated

SHIPPED = model.SHIPPED
VOCABULARY = (SHIPPED / "fast" / TOKENIZER).read_text(encoding="utf-8")
PASSAGE = segment(Document(book_id="test", text=SAMPLE.read_text(encoding="utf-8"))).passage(0, 150)
WINDOWS = PieceCutter(VOCABULARY, pools_pieces=False).windows(PASSAGE, 384)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A folder with the hub's files and the shipped ones, and the hub's own network."""
    root = tmp_path_factory.mktemp("release")
    config, _ = read_manifest(SHIPPED / "best")
    bert = config.bert | {"hidden_size": 24, "intermediate_size": 48, "num_hidden_layers": 2}
    config = replace(config, bert=bert, attention_width=24, read_layers=[1, 2], adapter_width=16)
    torch.manual_seed(0)
    settings = bert | {"num_hidden_layers": 3, "max_position_embeddings": 514, "initializer_range": 0.2}
    roberta = RobertaModel(RobertaConfig(**settings), add_pooling_layer=False).eval()
    (hub := root / "cache/snapshots/revision").mkdir(parents=True)
    save_file({f"roberta.{name}": value for name, value in roberta.state_dict().items()}, hub / HUB_WEIGHTS)
    (hub / TOKENIZER).write_bytes(VOCABULARY.encode())
    network = Network(config)
    network.update(dict(hub_weights(ROBERTA, hub / HUB_WEIGHTS, config)))
    sample = torch.from_numpy(WINDOWS.pieces), torch.from_numpy(WINDOWS.flags)
    write_model(calibrated(network, sample), VOCABULARY, root / "whole")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shipping, "hf_hub_download", lambda _, name, revision: hub / name)
        shipping.without_encoder(root / "whole", root / "models/best")
    (root / "models/best/README.md").write_text("A card.")
    return root, roberta


@pytest.fixture
def downloads(release, monkeypatch, tmp_path):
    root, asked = release[0], []

    def download(repository, name, revision):
        assert (repository, revision) == (ROBERTA.repository, ROBERTA.revision)
        asked.append(name)
        return root / "cache/snapshots/revision" / name

    for module in (model, preparing):
        monkeypatch.setattr(module, "SHIPPED", root / "models")
    monkeypatch.setattr(preparing, "hf_hub_download", download)
    monkeypatch.setattr(preparing, "cached_assets_path", lambda *parts: tmp_path.joinpath("assets", *parts))
    return asked


def test_the_prepared_encoder_gives_the_hub_s_own_layers(release, downloads):
    vectors = load_predictor("best", "cpu").encode(PASSAGE)
    pieces = torch.from_numpy(WINDOWS.pieces[:1, : WINDOWS.lengths[0], 0])
    with torch.no_grad():
        layers = release[1](pieces, output_hidden_states=True).hidden_states
    own = load_file(release[0] / "models/best" / preparing.OWN_WEIGHTS)
    wanted = torch.cat(layers[1:3], -1)[0, WINDOWS.token_slots].numpy()
    assert np.abs(vectors[:, :48] - (wanted - own["encoder.mean"]) / own["encoder.spread"]).mean() < 0.05
    assert not any(name.endswith("query.weight") and name.startswith("encoder") for name in own)


def test_workers_that_start_together_prepare_it_once(downloads):
    with ThreadPoolExecutor(4) as pool:
        [folder] = set(pool.map(model_folder, ["best"] * 4))
    assert sorted(downloads) == [HUB_WEIGHTS, TOKENIZER]
    assert model_identity(folder) == model_identity("best")


def test_a_full_disk_leaves_no_model_and_the_next_try_mends_it(downloads, tmp_path, monkeypatch):
    def fail(source, target):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(preparing.shutil, "copyfile", fail)
        with pytest.raises(BadOutput, match="No space left"):
            preparing.prepare(tmp_path / "best")
    with pytest.raises(BadModel, match="no model is here"):
        checked_config(tmp_path / "best")
    assert checked_config(preparing.prepare(tmp_path / "best")).is_frozen


def test_a_damaged_copy_is_made_again(downloads):
    weights = preparing.prepare() / WEIGHTS
    weights.write_bytes(weights.read_bytes()[:-1])
    assert checked_config(preparing.prepare()).is_frozen


def test_without_a_network_the_message_says_what_to_do(downloads, monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError("Name or service not known")

    monkeypatch.setattr(preparing, "hf_hub_download", refuse)
    with pytest.raises(BadModel, match=r"service not known.*booknlp-lite prepare -o DIR"):
        booknlp_lite.Pipeline("best")


def test_a_user_s_folder_is_never_written_over(downloads, tmp_path):
    (card := tmp_path / "README.md").write_text("Mine.")
    with pytest.raises(BadOutput, match="not empty"):
        preparing.prepare(tmp_path)
    assert card.read_text() == "Mine." and not downloads


def test_the_shipped_files_match_their_manifest():
    _, files = read_manifest(SHIPPED / "best")
    for name in files.keys() - {WEIGHTS, TOKENIZER}:
        assert hashlib.sha256((SHIPPED / "best" / name).read_bytes()).hexdigest() == files[name]
    assert sum(path.stat().st_size for path in (SHIPPED / "best").iterdir()) <= 20e6


@pytest.mark.skipif(
    not isinstance(try_to_load_from_cache(ROBERTA.repository, HUB_WEIGHTS, revision=ROBERTA.revision), str),
    reason="needs the hub's encoder; run `booknlp-lite prepare`",
)
def test_best_reads_the_sample_story_and_a_text_s_first_word(tmp_path):
    books = [booknlp_lite.annotate(Path(SAMPLE), model=m) for m in ("fast", preparing.prepare(tmp_path))]
    by_fast, by_best = ({(c.name, c.gender) for c in book.characters[:3]} for book in books)
    assert by_best == by_fast
    assert booknlp_lite.annotate(text="Tom met Mrs. Vane.", model=tmp_path).mentions[0].text == "Tom"

"""Turn the corpora and hub encoders into a pack, which is all that the networks' training reads."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download

from booknlp_lite.nn.config import Config, Labels
from booknlp_lite.nn.hub import HUB_WEIGHTS, MINILM, ROBERTA, HubEncoder, hub_weights
from booknlp_lite.nn.learning.examples import Example, Pack, part_of, write_pack
from booknlp_lite.nn.modules.network import Network
from training.calibration import calibrated, sample_windows
from training.corpora import litbank, pdnc, semcor, ud
from training.corpora.gold import SHORT_TOKENS
from training.pruning import pruned

_SHAPES: dict[str, dict[str, Any]] = {
    "fast": {
        "pools_pieces": True,
        "window_slots": 224,
        "entity_width": 96,
        "parser_width": 128,
        "linker_width": 192,
    },
    "best": {
        "pools_pieces": False,
        "window_slots": 384,
        "entity_width": 128,
        "parser_width": 256,
        "linker_width": 256,
        "read_layers": [4, 8],
        "adapter_width": 384,
        "has_fine_relations": True,
        "n_linkers": 3,
    },
}
_CHANGED_SETTINGS: dict[str, dict[str, Any]] = {
    "fast": {"hidden_dropout_prob": 0.05},
    "best": {"hidden_dropout_prob": 0.2, "num_hidden_layers": 8},
}
_BERT_SETTINGS = (
    *("vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"),
    "layer_norm_eps",
)


def build_pack(data: Path, pack: Path) -> None:
    pack.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    sentences = ud.with_compounds_joined(ud.ewt(data, "train") + ud.gum_training(data))
    labels = _labels([word for sentence in sentences for word in sentence], data)
    corpora = {
        "ud": lambda: ud.examples(ud.treebank("ud", sentences), labels),
        "ud-short": lambda: ud.examples(ud.treebank("ud", sentences), labels, SHORT_TOKENS),
        "ewt-dev": lambda: ud.examples(ud.treebank("ewt", ud.ewt(data, "dev")), labels),
        "fiction-dev": lambda: ud.examples(ud.treebank("gum", ud.gum_fiction(data, "dev")), labels),
        "litbank": lambda: map(litbank.example, litbank.excerpts(data, "train")),
        "litbank-dev": lambda: map(litbank.example, litbank.excerpts(data, "dev")),
        "semcor": lambda: semcor.examples(data, "train"),
        "semcor-short": lambda: semcor.examples(data, "train", SHORT_TOKENS),
        "semcor-dev": lambda: semcor.examples(data, "dev"),
        "pdnc": lambda: _dialogue(pdnc.folders(data, "train"), 2),
        "pdnc-dev": lambda: _dialogue(pdnc.folders(data, "dev"), 1),
    }
    for name, examples in corpora.items():
        if not (path := pack / f"{name}.arrow").exists():
            write_pack(path, examples())
    for name, encoder in (("fast", MINILM), ("best", ROBERTA)):
        if not (pack / f"{name}.json").exists():
            _start_network(name, encoder, labels, pack)


def _dialogue(folders: list[Path], n_offsets: int) -> Iterator[Example]:
    for book in map(pdnc.novel, folders):
        whole = pdnc.as_marked(book)
        yield from (part_of(whole, *cut) for cut in pdnc.dialogues(book, n_offsets))


def _labels(words: list[ud.Word], data: Path) -> Labels:
    def common(field: str) -> list[str]:
        counts = Counter(getattr(word, field) for word in words)
        return [label for label, n in counts.most_common() if n >= 3 and label]

    return Labels(
        upos=common("upos"),
        xpos=common("xpos"),
        lemma=common("script"),
        relation=common("relation"),
        supersense=semcor.supersenses(data),
        entity=litbank.ENTITY_TYPES,
    )


def _start_network(name: str, encoder: HubEncoder, labels: Labels, pack: Path) -> None:
    files = ["config.json", HUB_WEIGHTS, "tokenizer.json"]
    hub = Path(snapshot_download(encoder.repository, revision=encoder.revision, allow_patterns=files))
    settings = json.loads((hub / "config.json").read_text())
    bert = {key: settings[key] for key in _BERT_SETTINGS}
    bert |= {"attention_probs_dropout_prob": 0.0} | _CHANGED_SETTINGS[name]
    network = Network(
        Config(
            name=name,
            bert=bert,
            attention_width=bert["hidden_size"],
            labels=labels,
            linker_layers=3,
            **_SHAPES[name],
        )
    )
    network.update(dict(hub_weights(encoder, hub / HUB_WEIGHTS, network.config)))
    tokenizer = shutil.copyfile(hub / "tokenizer.json", pack / f"{name}-tokenizer.json")
    sample = sample_windows(network, tokenizer.read_text(encoding="utf-8"), Pack(pack / "litbank.arrow"))
    network = (calibrated if network.config.is_frozen else pruned)(network, sample)
    network.save(pack / f"{name}-start.safetensors")
    (pack / f"{name}.json").write_text(json.dumps(asdict(network.config)))

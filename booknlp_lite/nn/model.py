"""A model is a folder of plain data: loading one never runs code from it."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from booknlp_lite.errors import BadModel
from booknlp_lite.nn.config import Config

FORMAT_VERSION = 1
SHIPPED_NAMES = ("fast", "best")
MANIFEST = "model.json"
WEIGHTS, TOKENIZER = "weights.safetensors", "tokenizer.json"
SENSES = "senses.npz"  # A model without it keeps its tagger's supersenses.
PARTS = ("encoder", "tagger", "linker")  # Each has an ONNX graph, which refers to the weights file.
_REMEDY = "Install booknlp-lite again, or copy the model's folder afresh."

_PACKAGE = Path(__file__).parents[1]
SHIPPED = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


def model_identity(model: str | Path) -> tuple[str, str]:
    """A model's name, and a hash that changes with any of its files. Reads only the manifest."""
    manifest = _manifest(SHIPPED / model if model in SHIPPED_NAMES else Path(model))
    digest = hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
    return manifest["network"]["name"], digest[:16]


def read_manifest(folder: Path) -> tuple[Config, dict[str, str]]:
    """The network's settings, and each file's checksum."""
    manifest = _manifest(folder)
    return Config.from_dict(manifest["network"]), manifest["sha256"]


def checked_config(folder: Path) -> Config:
    """A flipped bit in the weights would give wrong tables and no error, so every file is checked."""
    config, files = read_manifest(folder)
    for name, expected in files.items():
        if not (path := folder / name).is_file():
            raise BadModel(f"{path}: this file of the model is missing. {_REMEDY}")
        if _sha256(path) != expected:
            raise BadModel(f"{path}: this file of the model is damaged (its checksum is wrong). {_REMEDY}")
    return config


def write_manifest(folder: Path, config: Config) -> None:
    """Written last: a folder without one is not a model."""
    files = sorted(
        p for p in folder.iterdir() if p.suffix in (".safetensors", ".onnx") or p.name in (TOKENIZER, SENSES)
    )
    manifest = {
        "format_version": FORMAT_VERSION,
        "sha256": {path.name: _sha256(path) for path in files},
        "network": asdict(config),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def _manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise BadModel(
            f"{folder}: no model is here ({MANIFEST} is missing). Give `fast`, `best` or a model's folder."
        )
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise BadModel(
                f"{path}: this model was written by a later release. Upgrade booknlp-lite to use it."
            )
        Config.from_dict(manifest["network"])
        manifest["sha256"][WEIGHTS]
    except (ValueError, KeyError, TypeError) as error:
        raise BadModel(f"{path}: this file of the model is damaged ({error}). {_REMEDY}") from None
    return manifest


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""A learned voice, and its file: safetensors, with all but the arrays as JSON in the header."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from booknlp_lite.errors import BadModel
from booknlp_lite.explore.voice.network import WordGRU
from booknlp_lite.explore.voice.vocabulary import Vocabulary
from booknlp_lite.files.atomic import replacing
from booknlp_lite.files.own import own_file

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Voice:
    network: WordGRU
    vocabulary: Vocabulary
    runs: np.ndarray  # As in `Corpus`.
    is_speech: bool
    provenance: dict[str, Any]  # Of its training.


def save_voice(voice: Voice, path: Path) -> None:
    about = {
        "format_version": FORMAT_VERSION,
        "vocabulary": asdict(voice.vocabulary),
        "is_speech": voice.is_speech,
        "provenance": voice.provenance,
    }
    arrays = {**voice.network.state_dict(), "runs": torch.from_numpy(voice.runs)}
    with own_file(path), replacing(path) as draft:
        draft.write_bytes(save(arrays, {"voice": json.dumps(about, default=str)}))


def load_voice(path: Path) -> Voice:
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})["voice"])
            if about["format_version"] > FORMAT_VERSION:
                raise BadModel(f"{path}: a later release saved this voice. Upgrade booknlp-lite.")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        runs = arrays.pop("runs").numpy()
        with torch.device("meta"):  # No weights are drawn, so the caller's random state stays as it was.
            network = WordGRU(*arrays["vectors"].shape)
        network.load_state_dict(arrays, assign=True)
        return Voice(
            network=network.eval(),
            vocabulary=Vocabulary(**about["vocabulary"]),
            runs=runs,
            is_speech=about["is_speech"],
            provenance=about["provenance"],
        )
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise BadModel(
            f"{path}: this is not a saved voice, or it is damaged. Give a folder of tables, or a file "
            "that `explore imitate --save` wrote."
        ) from error

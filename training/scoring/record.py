"""docs/scores.json: each figure of the shipped models, by model, split and corpus."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from booknlp_lite.files.atomic import replacing
from training.scoring import Figures

SCORES = Path(__file__).parents[2] / "docs/scores.json"


def read_scores(path: Path = SCORES) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}


def record(path: Path, model: str, model_hash: str, split: str, corpus: str, figures: Figures) -> None:
    """Replace one corpus's entry, and leave the rest."""
    scores = read_scores(path)
    entry = {"model_hash": model_hash, "figures": _measured(figures)}
    scores.setdefault(model, {}).setdefault(split, {})[corpus] = entry
    with replacing(path) as draft:
        draft.write_text(json.dumps(scores, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _measured(figures: Figures) -> Figures:
    """JSON has no NaN, so what could not be measured is left out."""
    kept: dict[str, float | Figures] = {}
    for name, value in figures.items():
        if isinstance(value, Mapping):
            kept[name] = _measured(value)
        elif not math.isnan(value):
            kept[name] = value if isinstance(value, int) else round(float(value), 4)
    return kept

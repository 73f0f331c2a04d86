"""What each ranker's features came to, on one fixed book, when it was fitted.

A test holds the code to this, so that a feature cannot change its meaning without a refit.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from booknlp_lite.pipeline.plan import BOOK_STAGES, book_stages
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.state.ranker import Ranker
from training.readings import load_reading

DIGEST = "digest.json"
# What the network once found in stories of our own. It is stored, so that a new network changes nothing here.
FIXED_BOOK = Path(__file__).with_name("fixed_book.npz")


def digest_of(rankers: Mapping[str, Ranker]) -> dict[str, Any]:
    """For each ranker, a hash of its file, and each feature's mean over its stage's questions.

    The means are weighted by place, so that moving a value counts too. Processors round differently, so they
    are compared as numbers and not hashed.
    """
    book, digest = load_reading(FIXED_BOOK).book, {}
    for name, stage in zip(BOOK_STAGES, book_stages(rankers), strict=True):
        if isinstance(stage, LearnedStage):
            (questions,) = stage.questions(book)
            is_real = questions.candidates >= 0
            weights = np.broadcast_to(1 + questions.rows[:, None] % 3, is_real.shape)[is_real]
            means = np.average(questions.stacked(list(questions.features))[is_real], 0, weights)
            digest[name] = {
                "sha256": hashlib.sha256(stage.ranker.to_bytes()).hexdigest(),
                "features": {
                    key: float(f"{mean:.4g}") for key, mean in zip(questions.features, means, strict=True)
                },
            }
        book = stage.run(book)
    return digest


def write_rankers(rankers: Mapping[str, Ranker], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("*.safetensors"):
        stale.unlink()
    for name, ranker in rankers.items():
        (folder / f"{name}.safetensors").write_bytes(ranker.to_bytes())
    (folder / DIGEST).write_text(json.dumps(digest_of(rankers), indent=0) + "\n", encoding="utf-8")

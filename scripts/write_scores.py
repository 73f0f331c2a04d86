"""Rewrite the marked blocks of the docs from docs/scores.json. A test fails when one is stale.

A block begins `<!-- scores: CALL -->`, where CALL is a call of a macro in score_blocks.md.jinja.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from booknlp_lite.nn.model import model_identity
from training.scoring.record import read_scores

ROOT = Path(__file__).parents[1]
PAGES = (
    "README.md",
    "docs/accuracy.md",
    "docs/wuthering-heights.md",
    "models/fast/README.md",
    "models/best/README.md",
)
_MACROS = Path(__file__).with_name("score_blocks.md.jinja")
_BLOCK = re.compile(r"(<!-- scores: (.+?) -->\n).*?(<!-- /scores -->)", re.DOTALL)


def with_scores(page: str, scores: Mapping[str, Any]) -> str:
    def figure(model: str, corpus: str, *names: str, split: str = "test", form: str = ".1f") -> str:
        """A dash if it was not measured."""
        found: Any = scores
        for key in (model, split, corpus, "figures", *names):
            if (found := found.get(key)) is None:
                return "–"
        return f"{found:.0f}" if isinstance(found, int) or found == 100 else f"{found:{form}}"

    environment = Environment(trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    macros = environment.from_string(_MACROS.read_text(encoding="utf-8"), {"figure": figure}).module

    def rewritten(block: re.Match[str]) -> str:
        return f"{block[1]}{environment.compile_expression(block[2])(vars(macros))}{block[3]}"

    return _BLOCK.sub(rewritten, page)


def main() -> None:
    scores = read_scores()
    for page in (ROOT / name for name in PAGES):
        page.write_text(with_scores(page.read_text(encoding="utf-8"), scores), encoding="utf-8")
    for model, splits in scores.items():
        shipped = model_identity(model)[1]
        for split, corpora in splits.items():
            if old := [corpus for corpus, entry in corpora.items() if entry["model_hash"] != shipped]:
                print(f"{model}, {split}: not scored since the model changed: {' '.join(old)}")


if __name__ == "__main__":
    main()

"""Scores of a model through the public pipeline. Each `score_` function gives named figures for a corpus."""

from collections.abc import Mapping

Figures = Mapping[str, "float | Figures"]

"""Scoring a model through the whole pipeline, so that the scores are those of the tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from booknlp_lite.annotation import Annotated, Project, read_annotations
from booknlp_lite.annotation.comparison import Comparison, Mistake
from booknlp_lite.annotation.predictions import from_tables
from booknlp_lite.annotation.scores import score_table, scores_of
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.retrain.alignment import Aligned, aligned


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    scores: pd.DataFrame  # From 0 to 100, with 95% intervals: for all marks, by type and by gender.
    errors: pd.DataFrame


def evaluate(
    annotations: str | Path | Project, model: str | Path = "fast", *, layers: Iterable[str] | None = None
) -> Evaluation:
    """Score every labelled layer. The model finds its own mentions and quotes."""
    comparisons = compared(Pipeline(model), map(aligned, project_of(annotations, layers).documents))
    return Evaluation(
        scores=score_table(scores_of(comparisons)),
        errors=pd.DataFrame([m for c in comparisons for m in c.mistakes], columns=Mistake._fields),
    )


def project_of(annotations: str | Path | Project, layers: Iterable[str] | None) -> Project:
    if not isinstance(annotations, Project):
        return read_annotations(annotations, layers=layers)
    if layers is not None:
        raise TypeError("A project has its layers already. Give `layers` to `read_annotations`.")
    return annotations


def compared(pipeline: Pipeline, documents: Iterable[Aligned]) -> list[Comparison]:
    return [Comparison(document.key, response_of(pipeline, document)) for document in documents]


def response_of(pipeline: Pipeline, document: Aligned) -> Annotated:
    tables = pipeline.tables(document.document, segments=document.segments)
    key, tokens = document.key, document.segments.tokens
    spans = list(zip(tokens.start_char.tolist(), tokens.end_char.tolist(), strict=True))
    return from_tables(key.name, key.text, spans, tables)

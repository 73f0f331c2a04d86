"""How far annotators agree, in the measures that score a model, so that the two can be compared."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pandas as pd

from booknlp_lite.annotation.comparison import Comparison
from booknlp_lite.annotation.project import Project, read_annotations
from booknlp_lite.annotation.scores import interval, main_scores, scores_of
from booknlp_lite.annotation.versions import onto


def agreement(annotations: str | Path | Project) -> pd.DataFrame:
    """A row for each pair of annotators and each layer that both labelled in some text."""
    project = annotations if isinstance(annotations, Project) else read_annotations(annotations)
    by_pair = defaultdict(list)
    for versions in project.versions:
        for one, other in combinations(sorted(versions, key=lambda version: version.annotator), 2):
            if one.annotator != other.annotator and (layers := one.layers & other.layers):
                key = replace(one, layers=layers, forms=one.forms | other.forms)
                by_pair[one.annotator, other.annotator].append(Comparison(key, onto(other, one.text)))
    rows = [
        (
            *pair,
            layer,
            s.measure,
            s.value,
            *interval(s.draws),
            sum(layer in c.key.layers for c in comparisons),
        )
        for pair, comparisons in by_pair.items()
        for layer, s in main_scores(scores_of(comparisons)).items()
    ]
    columns = ["annotator", "other", "layer", "measure", "score", "low", "high", "n_documents"]
    return pd.DataFrame(rows, columns=columns)

"""Scores from 0 to 100, pooled over documents, with percentile-bootstrap intervals."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd

from booknlp_lite.annotation.chains import B_CUBED, METRICS
from booknlp_lite.annotation.comparison import Comparison, Count
from booknlp_lite.annotation.record import ADDRESSEES, COREFERENCE, ENTITIES, EVENTS, LAYERS, SPEAKERS
from booknlp_lite.book.text import Floats
from booknlp_lite.measures.display import table_text

ALL = "all"
N_DRAWS = 1000
# With fewer documents than this, resampling them says little, so stretches of their text are resampled.
ENOUGH_DOCUMENTS = 8
_N_STRETCHES, _SHORTEST_STRETCH_CHARS = 40, 100
_PARTS = ["recalled", "wanted", "correct", "found"]


class Score(NamedTuple):
    layer: str
    measure: str
    group: str  # "all", an entity type or a gender.
    n: int  # Marks in the key.
    draws: Floats  # The score, then each resample's. One key is always resampled alike, so draws pair up.

    @property
    def value(self) -> float:
        return float(self.draws[0])


def interval(draws: Floats) -> tuple[float, float]:
    """95%. Not a number if nothing could be resampled."""
    resampled = draws[1:][~np.isnan(draws[1:])]
    low, high = np.percentile(resampled, [2.5, 97.5]) if len(resampled) else (np.nan, np.nan)
    return float(low), float(high)


def scores_of(comparisons: Sequence[Comparison], n_draws: int = N_DRAWS) -> list[Score]:
    """Each layer's main score comes before its others."""
    scores: list[Score] = []
    for layer in LAYERS:
        labelled = [c for c in comparisons if layer in c.key.layers]
        if any(count.layer == layer and count.wanted for c in labelled for count in c.counts):
            scores += _Layer(layer, labelled, n_draws).scores()
    return scores


def main_scores(scores: Sequence[Score]) -> dict[str, Score]:
    return {
        layer: first for layer in LAYERS if (first := next((s for s in scores if s.layer == layer), None))
    }


def score_table(scores: Sequence[Score]) -> pd.DataFrame:
    rows = [(s.layer, s.measure, s.group, s.value, *interval(s.draws), s.n) for s in scores]
    return pd.DataFrame(rows, columns=["layer", "measure", "group", "score", "low", "high", "n"])


def scores_text(table: pd.DataFrame) -> str:
    """To one decimal place: the intervals support no more."""
    tenths = {
        name: [None if np.isnan(x) else Decimal(f"{x:.1f}") for x in table[name]]
        for name in table.select_dtypes(float)
    }
    return table_text(table.assign(**tenths))


class _Layer:
    def __init__(self, layer: str, comparisons: Sequence[Comparison], n_draws: int) -> None:
        lengths = np.array([len(c.key.text) for c in comparisons])
        stretch = max(_SHORTEST_STRETCH_CHARS, lengths.sum() // _N_STRETCHES)
        if len(comparisons) >= ENOUGH_DOCUMENTS:
            stretch = lengths.max()
        firsts = np.cumsum([0, *-(-lengths // stretch)])
        rows = [
            (first + count.start_char // stretch, *count)
            for first, comparison in zip(firsts, comparisons, strict=False)
            for count in comparison.counts
            if count.layer == layer
        ]
        self._layer, n_units = layer, firsts[-1]
        self._counts = pd.DataFrame(rows, columns=["unit", *Count._fields]).astype(
            dict.fromkeys(_PARTS, float)
        )
        picks = np.random.default_rng(0).multinomial(n_units, np.full(n_units, 1 / n_units), n_draws)
        self._weights = np.vstack([np.ones(n_units), picks])

    def scores(self) -> Iterator[Score]:
        counts = self._counts
        if self._layer == COREFERENCE:
            parts = [self._score(f"{metric} F1", counts[counts.metric == metric]) for metric in METRICS]
            mentions = counts[counts.metric == B_CUBED]
            mean = np.mean([part.draws for part in parts], axis=0)
            yield Score(COREFERENCE, "CoNLL F1", ALL, parts[1].n, mean)
            yield from parts
            # Chains may have been marked without types, and then only the response has any.
            yield from (score for score in self._by(f"{B_CUBED} F1", mentions, "type") if score.n)
            yield from self._by(f"{B_CUBED} F1", mentions, "gender")
        elif self._layer in (ENTITIES, EVENTS):
            yield from (self._score(measure, counts) for measure in ("F1", "precision", "recall"))
            yield from self._by("F1", counts, "type")
            yield from self._by("recall", counts, "gender")  # A spurious mention has no gender in the key.
        elif self._layer in (SPEAKERS, ADDRESSEES):
            yield self._score("accuracy", counts)
            yield from self._by("accuracy", counts, "gender")
        else:
            metrics = sorted(set(counts.metric), key=lambda metric: (metric != "LAS", metric))
            yield from (self._score(metric, counts[counts.metric == metric]) for metric in metrics)

    def _by(self, measure: str, counts: pd.DataFrame, column: str) -> Iterator[Score]:
        return (self._score(measure, rows, str(group)) for group, rows in counts.groupby(column))

    def _score(self, measure: str, counts: pd.DataFrame, group: str = ALL) -> Score:
        sums = counts.groupby("unit")[_PARTS].sum()
        recalled, wanted, correct, found = (self._weights[:, sums.index] @ sums.to_numpy()).T
        recall, precision = recalled / wanted.clip(1e-9), correct / found.clip(1e-9)
        f1 = 2 * recall * precision / (recall + precision).clip(1e-9)
        draws = 100 * {"recall": recall, "precision": precision}.get(measure, f1)
        draws[1:][(wanted + found == 0)[1:] | (len(sums) < 2)] = np.nan
        return Score(self._layer, measure, group, round(wanted[0]), draws)

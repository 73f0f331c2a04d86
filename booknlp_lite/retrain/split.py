"""Which documents train, which say when to stop, and which are held out for the final scores."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from booknlp_lite.annotation.record import LAYERS, Annotated
from booknlp_lite.errors import BadInput
from booknlp_lite.retrain.alignment import aligned

_HELD_OUT_SHARE, _STOPPING_SHARE = 0.15, 0.1
_N_PARTS = 6
# The largest share of a layer's words that may be set aside, before a finer unit is tried.
_MOST_FOR_SCORES = {"book": 0.35, "document": 0.5, "part of a document": 0.5}
_MOST_FOR_STOPPING = {"book": 0.25, "document": 0.25, "part of a document": 0.5}


@dataclass(frozen=True, kw_only=True)
class Split:
    training: list[Annotated]
    stopping: list[Annotated]
    held_out: list[Annotated]
    unit: str  # What was held out whole: "book", "document" or "part of a document".

    @property
    def layers(self) -> list[str]:
        return [layer for layer in LAYERS if any(layer in document.layers for document in self.training)]


def split(documents: Sequence[Annotated], seed: int) -> Split:
    """Passages of a book share its names, so a book stays on one side wherever there are enough."""
    rest, held_out, unit = _set_aside(documents, _HELD_OUT_SHARE, _MOST_FOR_SCORES, seed)
    training, stopping, _ = _set_aside(rest, _STOPPING_SHARE, _MOST_FOR_STOPPING, seed)
    return Split(training=training, stopping=stopping, held_out=held_out, unit=unit)


def _set_aside(
    documents: Sequence[Annotated], share: float, limits: dict[str, float], seed: int
) -> tuple[list[Annotated], list[Annotated], str]:
    for unit, most in limits.items():
        if unit == "part of a document":
            documents = [part for document in documents for part in _parts(document)]
        groups = defaultdict(list)
        for document in documents:
            groups[document.book if unit == "book" else document.name].append(document)
        aside, lacking = _choose({name: _lessons(group) for name, group in groups.items()}, share, most, seed)
        if not lacking:
            kept = [document for name, group in groups.items() if name not in aside for document in group]
            return kept, [document for name in sorted(aside) for document in groups[name]], unit
    raise BadInput(
        f"There is too little text labelled for {' and '.join(lacking)} both to train on and to test on. "
        "Annotate more, or leave that out with --layers."
    )


def _lessons(documents: Sequence[Annotated]) -> Counter[str]:
    """Words for each layer, and mentions for each entity type."""
    counts = Counter(m.type for document in documents for m in document.mentions if m.type)
    for document in documents:
        counts.update(dict.fromkeys(document.layers, document.n_words))
    return counts


def _choose(
    groups: dict[str, Counter[str]], share: float, most: float, seed: int
) -> tuple[set[str], list[str]]:
    """The groups to set aside, and the layers that none of them has."""
    total: Counter[str] = sum(groups.values(), Counter())
    taken: Counter[str] = Counter()
    chosen = set()
    shuffled = random.Random(seed).sample(sorted(groups), len(groups))

    def has_a_types_last(name: str) -> bool:
        return any(taken[key] + n == total[key] for key, n in groups[name].items())

    for layer in LAYERS:
        for name in sorted(shuffled, key=has_a_types_last):
            if name in chosen or not groups[name][layer] or taken[layer] >= share * total[layer]:
                continue
            fits = all(taken[key] + groups[name][key] <= most * total[key] for key in LAYERS)
            if fits and not (taken[layer] and has_a_types_last(name)):
                chosen.add(name)
                taken += groups[name]
    return chosen, [layer for layer in LAYERS if total[layer] and not taken[layer]]


def _parts(document: Annotated) -> Iterator[Annotated]:
    """Cut between sentences, and inside no quote or mention."""
    segments = aligned(document).segments
    breaks = segments.tokens.start_char[segments.starts_sentence]
    for mark in (*document.quotes, *document.mentions):
        breaks = breaks[(breaks <= mark.start_char) | (breaks >= mark.end_char)]
    n_chars = len(document.text)
    edges = np.append(breaks[1:], n_chars)
    cuts = np.unique(edges[np.searchsorted(edges, np.linspace(0, n_chars, _N_PARTS + 1)[1:])])
    for number, (start, end) in enumerate(pairwise([0, *cuts.tolist()]), 1):
        yield document.section(f"{document.name}, part {number}", start, end)

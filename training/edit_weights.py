"""Fit the `WEIGHTS` of sharing.py and following.py, in booknlp_lite/stages/edits/, and print them.

python -m training.edit_weights DATA READINGS [--novels N]

Both are logits over a dozen features, learned from the labelled passages of the training novels.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.pipeline.plan import book_stages
from booknlp_lite.stages.edits.correcting import CorrectAnswers
from booknlp_lite.stages.edits.following import Neighbours
from booknlp_lite.stages.edits.sharing import ShareNames, shared_uses
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.ranker import Features, shipped_rankers
from training.corpora import labelled
from training.readings import load_reading
from training.scoring.given import given_cast

_PENALTY = 3.0


class Lessons(NamedTuple):
    names: list[str]
    features: Floats  # (n, n_candidates, n_names)
    is_real: Ints  # (n, n_candidates)
    right: Ints


def _until(book: Analysis, kind: type) -> Analysis:
    for stage in book_stages(shipped_rankers()):
        if isinstance(stage, kind):
            break
        book = stage.run(book)
    return book


def _entities(book: Analysis, novel: labelled.Novel) -> Ints:
    """Who each node is in the labels, as a row of their cast or past it; negative if unknown."""
    discourse = book.discourse
    entity = np.where(discourse.is_person, novel.meant[discourse.head_token], -9)
    rows = np.searchsorted(discourse.segments.quotes[:, 0], discourse.graph.start_token[discourse.quotes])
    entity[discourse.quotes] = np.append(novel.speakers, -9)[rows]
    return entity


def sharing_lessons(book: Analysis, novel: labelled.Novel) -> Iterator[Lessons]:
    book = _until(replace(book, given_cast=given_cast(novel.cast, book.discourse.tokens)), ShareNames)
    questions = shared_uses(book)
    ids = {character["name"]: i for i, character in enumerate(novel.cast["characters"])}
    bearers = np.array([*(ids.get(c.name, -8) for c in book.cast), -8])[questions.candidates]
    is_right = bearers == _entities(book, novel)[questions.rows, None]
    if (kept := is_right.any(1)).any():
        names = list(questions.features)
        yield Lessons(
            names, questions.stacked(names)[kept], questions.candidates[kept] >= 0, is_right[kept].argmax(1)
        )


def following_lessons(book: Analysis, novel: labelled.Novel) -> Iterator[Lessons]:
    """Each wrong answer is corrected in turn, alone."""
    book = _until(book, CorrectAnswers)
    entity, best, neighbours = _entities(book, novel), book.who.best, Neighbours(book)
    ours = Beliefs.summed(int(entity.max(initial=0)) + 1, entity, best, np.ones(len(best))).best
    truth = np.where((entity >= 0) & (entity < len(novel.cast["characters"])), ours[entity.clip(0)], -1)
    is_marked = novel.is_in_passage[book.discourse.graph.start_token] & ~book.discourse.is_pronoun("i", "you")
    for node in np.flatnonzero(is_marked & (truth >= 0) & (best >= 0) & (truth != best)).tolist():
        others, instead, features = neighbours.questions(node, int(truth[node]))
        # What matters is whether a change mends or breaks.
        changes, stays = truth[others] == instead, truth[others] == best[others]
        yield _yes_or_no({name: f[changes | stays] for name, f in features.items()}, changes[changes | stays])


def _yes_or_no(features: Features, is_so: Ints) -> Lessons:
    stacked = np.stack(list(features.values()), 1).astype(float)
    return Lessons(
        list(features), np.stack([0 * stacked, stacked], 1), np.ones((len(is_so), 2), bool), is_so.astype(int)
    )


def fit(parts: Sequence[Lessons]) -> dict[str, float]:
    width = max(part.is_real.shape[1] for part in parts)
    pads = [((0, 0), (0, width - part.is_real.shape[1])) for part in parts]
    features = np.concatenate(
        [np.pad(p.features, (*pad, (0, 0))) for p, pad in zip(parts, pads, strict=True)]
    )
    is_real = np.concatenate([np.pad(p.is_real, pad) for p, pad in zip(parts, pads, strict=True)])
    right = np.eye(width)[np.concatenate([part.right for part in parts])]

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs = log_softmax(np.where(is_real, features @ weights, -1e4), 1)
        slope = np.einsum("nc,ncf->f", np.exp(logs) - right, features) + 2 * _PENALTY * weights
        return float(_PENALTY * weights @ weights - (logs * right).sum()), slope

    weights = minimize(loss, np.zeros(features.shape[2]), jac=True, method="L-BFGS-B").x
    return dict(zip(parts[0].names, weights.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("readings", type=Path, help="by a network that was not trained on these passages")
    parser.add_argument("--novels", type=int, default=60, help="how many of the shortest teach following")
    options = parser.parse_args()
    paths = {
        c["book_id"]: options.readings / f"{c['book_id']}.npz" for c in labelled.casts(options.data, "train")
    }
    shortest = sorted(paths, key=lambda book_id: paths[book_id].stat().st_size)[: options.novels]
    sharing: list[Lessons] = []
    following: list[Lessons] = []
    for label in labelled.casts(options.data, "train"):
        passages = labelled.passages(options.data, "train", label["book_id"])
        shares = any(mark["kind"] == "shared_name" for passage in passages for mark in passage["marks"])
        if shares or label["book_id"] in shortest:
            book = load_reading(paths[label["book_id"]]).book
            novel = labelled.novel(label, passages, book.discourse.segments)
            sharing += sharing_lessons(book, novel) if shares else ()
            following += following_lessons(book, novel) if label["book_id"] in shortest else ()
    print("sharing", fit(sharing), "following", fit(following), sep="\n")


if __name__ == "__main__":
    main()

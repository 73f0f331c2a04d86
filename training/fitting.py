"""Fitting the book stages' rankers, pass by pass, on books whose people are labelled."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch.nn.functional import binary_cross_entropy_with_logits

from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.nn.learning.examples import UNKNOWN
from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.pipeline.plan import PASSES
from booknlp_lite.stages.cast.aliases import NamePairs
from booknlp_lite.stages.cast.given import GivenCast
from booknlp_lite.stages.cast.grouping import Pairs
from booknlp_lite.stages.cast.names import find_names
from booknlp_lite.stages.cast.stage import FindCast, FirstRound
from booknlp_lite.stages.resolve.ranking import RankingStage
from booknlp_lite.stages.resolve.speakers import RankAddressees
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.ranker import Ranker, rank

NOBODY = -2  # Known to be no one person.


@dataclass(frozen=True, kw_only=True)
class LabelledBook:
    """Arrays have one entry for each node of the book's graph."""

    book: Analysis
    entity: Ints  # Who a mention means or who speaks a quote; else UNKNOWN or NOBODY.
    addressees: Ints  # (n, 4) entities, padded with UNKNOWN.
    weight: Floats

    @property
    def has_speakers(self) -> bool:
        """Without them only the cast is labelled."""
        return bool((self.entity[self.book.discourse.graph.kind == QUOTE] >= 0).any())

    def entities_of_cast(self) -> Ints:
        """For each character and then for -1, its entity. Pairs are one to one, so a split costs."""
        who, n = self.book.who.best, len(self.book.cast)
        both = (who >= 0) & (self.entity >= 0)
        entities, column = np.unique(self.entity[both], return_inverse=True)
        agreement = np.zeros((n, len(entities)))
        np.add.at(agreement, (who[both], column), 1)
        paired = np.full(n + 1, NOBODY - 1)
        for character, entity in zip(*linear_sum_assignment(agreement, maximize=True), strict=True):
            if agreement[character, entity]:
                paired[character] = entities[entity]
        return paired

    def forgiving_the_cast(self) -> tuple[Ints, Floats]:
        """`entities_of_cast` and `weight`, so that a ranker is not blamed for what it cannot mend.

        Both halves of a split person are right, and a person merged into another is not asked about.
        """
        entity_of, anchor = self.entities_of_cast(), self.book.anchor
        named = (anchor >= 0) & (self.entity >= 0) & (self.book.name_id >= 0)
        n_names = np.zeros((len(entity_of), self.entity.max(initial=0) + 1))
        np.add.at(n_names, (anchor[named], self.entity[named]), 1)
        entity_of = np.where((entity_of < 0) & (n_names.max(1) >= 3), n_names.argmax(1), entity_of)
        merged = np.setdiff1d(np.flatnonzero(n_names.sum(0) >= 10), entity_of)
        return entity_of, self.weight * ~np.isin(self.entity, merged)


class Lessons(NamedTuple):
    features: Floats  # (n, n_candidates, n_features)
    is_real: Bools
    is_right: Bools
    weight: Floats


def fit_rankers(
    books: Sequence[LabelledBook], cast_rankers: Mapping[str, Ranker], report: Callable[[str], None] = print
) -> dict[str, Floats]:
    """Each pass learns from what the passes before it really believed, errors and all."""
    rankers = dict(cast_rankers)
    books = [replace(b, book=FindCast(rankers["names"], rankers["people"]).run(b.book)) for b in books]
    for name, kind in PASSES.items():
        lessons = [part for b in books for part in pass_lessons(kind(Ranker({})), b)]
        epochs = 4 if name.startswith("mentions") else 6
        rankers[name] = fit_ranker(
            lessons, width=64, epochs=epochs, decay=0.2, blur=0.2, many=kind is RankAddressees
        )
        books = [replace(b, book=kind(rankers[name]).run(b.book)) for b in books]
        report(f"{name}: fitted on {sum(len(part.weight) for part in lessons):,} questions")
    return {
        f"{name}/{key}": value for name, ranker in rankers.items() for key, value in ranker.weights.items()
    }


def fit_cast_rankers(books: Sequence[LabelledBook]) -> dict[str, Ranker]:
    lessons = []
    for labelled in books:
        names = find_names(labelled.book.discourse)
        lessons += pair_lessons(NamePairs(names, labelled.book.discourse), names.of_node, labelled)
    of_names = fit_ranker(lessons, width=32, epochs=25, decay=0.5, blur=0.5)
    lessons = []
    for labelled in books:
        first = FirstRound(labelled.book.discourse, GivenCast(None, labelled.book.discourse), of_names)
        lessons += pair_lessons(first.pairs, first.anchor, labelled)
    return {"names": of_names, "people": fit_ranker(lessons, width=48, epochs=40, decay=0.5, blur=0.8)}


def pair_lessons(pairs: Pairs, label: Ints, labelled: LabelledBook) -> list[Lessons]:
    """`label` gives each node its name or person. That is taken to be the entity of most of its nodes."""
    if not len(pairs.pairs):
        return []
    count, known = np.bincount(label[label >= 0]), (label >= 0) & (labelled.entity >= 0)
    bearer = np.full(len(count), UNKNOWN)
    for (one, entity), _ in Counter(zip(label[known], labelled.entity[known], strict=True)).most_common()[
        ::-1
    ]:
        bearer[one] = entity
    ones, others = bearer[pairs.pairs].T
    # A name that is often used and never labelled belongs to someone outside the labelled cast.
    is_judged = ((bearer >= 0) | (count >= 4))[pairs.pairs].all(1) & ((ones >= 0) | (others >= 0))
    # PDNC sometimes lists a speaker's other name as one more character, much mentioned and never speaking.
    is_quote = labelled.book.discourse.graph.kind == QUOTE
    is_doubtful = (bearer >= 0) & (count >= 30) & ~np.isin(bearer, labelled.entity[is_quote])
    is_judged &= (ones == others) | ~(is_doubtful[pairs.pairs].any(1) & labelled.has_speakers)
    is_open = np.bincount(label[label >= 0], labelled.weight[label >= 0] == 0) > 0.6 * count
    is_judged &= ~is_open[pairs.pairs].any(1)
    weight = np.sqrt(count[pairs.pairs].min(1))
    lessons = (pairs.questions().features, np.ones((len(ones), 1), bool), (ones == others)[:, None], weight)
    return [Lessons(*(part[is_judged] for part in lessons))]


def pass_lessons(stage: RankingStage, labelled: LabelledBook) -> Iterator[Lessons]:
    if not labelled.book.cast:
        return
    entity_of, weight = labelled.forgiving_the_cast()
    wanted = labelled.addressees if isinstance(stage, RankAddressees) else labelled.entity[:, None]
    for rows, candidates, features in stage.questions(labelled.book):
        is_right = (entity_of[candidates][:, :, None] == wanted[rows, None]).any(2)
        is_judged = (wanted[rows, 0] != UNKNOWN) & (weight[rows] > 0)
        yield Lessons(*(part[is_judged] for part in (features, candidates >= 0, is_right, weight[rows])))


def fit_ranker(
    lessons: Sequence[Lessons], *, width: int, epochs: int, decay: float, blur: float, many: bool = False
) -> Ranker:
    """With `many`, several candidates can be right, and each is weighed against none of them."""
    features, is_real, is_right, weight = (
        torch.from_numpy(np.concatenate(parts)) for parts in zip(*lessons, strict=True)
    )
    seen = features[:: 1 + len(features) // 20_000][is_real[:: 1 + len(features) // 20_000]]
    mean, spread = seen.mean(0), seen.std(0).clamp(min=0.1)
    features = (features - mean).div_(spread)
    random = torch.Generator().manual_seed(0)
    shapes = {
        "see": (features.shape[2], width),
        "field": (width, width),
        "weigh": (width, width),
        "score": (width,),
        "none": (width,),
    }
    weights = {
        name: torch.randn(shape, generator=random) * 0.6 / shape[0] ** 0.5 for name, shape in shapes.items()
    }
    weights |= {"see_bias": torch.zeros(width), "field_bias": torch.zeros(width)}
    batches = [
        rows for _ in range(epochs) for rows in torch.randperm(len(features), generator=random).split(128)
    ]
    optimizer = torch.optim.AdamW(
        [w.requires_grad_() for w in weights.values()], weight_decay=decay, fused=True
    )
    rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, len(batches) + 1, pct_start=0.1)
    for rows in batches:
        # Blurring the features keeps the ranker from leaning on the fine detail of fifteen novels.
        blurred = features[rows] + blur * torch.randn(features[rows].shape, generator=random)
        logits, right = rank(weights, blurred, is_real[rows], torch), is_right[rows]
        if many:
            each = binary_cross_entropy_with_logits(
                logits[:, :-1] - logits[:, -1:], right.float(), reduction="none"
            )
            loss = (each * is_real[rows]).sum(1)
        else:
            right = torch.cat([right, ~right.any(1, keepdim=True)], 1)
            loss = -logits.log_softmax(1).masked_fill(~right, -1e4).logsumexp(1)
        optimizer.zero_grad()
        (loss * weight[rows] / weight.mean()).mean().backward()
        optimizer.step()
        rates.step()
    fitted = {name: value.detach() for name, value in weights.items()}
    fitted["see"] = fitted["see"] / spread[:, None]
    fitted["see_bias"] = fitted["see_bias"] - mean @ fitted["see"]
    return Ranker({name: value.numpy() for name, value in fitted.items()})

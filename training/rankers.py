"""The rankers, fitted stage by stage on stored readings of the training books."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from booknlp_lite.pipeline.plan import BOOK_STAGES
from booknlp_lite.stages.cast.allusions import FindAllusions
from booknlp_lite.stages.cast.doubts import DoubtCast
from booknlp_lite.stages.cast.first_person import FindFirstPerson
from booknlp_lite.stages.cast.gender import FindGenders
from booknlp_lite.stages.cast.grouping import GroupCast
from booknlp_lite.stages.cast.narrators import NameNarrators
from booknlp_lite.stages.cast.people import FindPeople
from booknlp_lite.stages.describe.occupations import FindOccupations
from booknlp_lite.stages.describe.relations import FindFamilies, RankKin
from booknlp_lite.stages.ranking import LearnedStage, RankingStage
from booknlp_lite.stages.resolve.mentions import RankMentions
from booknlp_lite.stages.resolve.speakers import RankAddressees, RankSpeakers
from booknlp_lite.stages.state.ranker import Ranker
from training import lessons
from training.fitting import Fit, Lessons, fit_ranker, weighed
from training.life_lessons import life_lessons, with_excerpts
from training.pupils import Pupil

FITS: dict[type[LearnedStage], Fit] = {
    FindPeople: Fit(width=32, epochs=6, decay=0.2, blur=0.3, n_members=2),
    FindGenders: Fit(width=24, epochs=20, decay=0.2, blur=0.2, n_members=2),
    GroupCast: Fit(width=64, epochs=4, decay=1.0, blur=0.45, n_members=6),
    FindFirstPerson: Fit(width=16, epochs=8, decay=0.5, blur=0.3, n_members=2),
    NameNarrators: Fit(width=24, epochs=25, decay=0.5, blur=0.5, n_members=4),
    RankSpeakers: Fit(width=64, epochs=6, decay=0.5, blur=0.2),
    RankAddressees: Fit(width=64, epochs=6, decay=0.5, blur=0.2),
    RankMentions: Fit(width=64, epochs=6, decay=0.5, blur=0.15),
    DoubtCast: Fit(width=24, epochs=12, decay=0.5, blur=0.3, n_members=3),
    FindAllusions: Fit(width=16, epochs=25, decay=0.5, blur=0.4, n_members=3),
    RankKin: Fit(width=24, epochs=12, decay=1.0, blur=0.55, n_members=3),
    FindFamilies: Fit(width=24, epochs=12, decay=1.0, blur=0.55, n_members=5),
    FindOccupations: Fit(width=16, epochs=30, decay=0.5, blur=0.4, n_members=4),
}


def fit_rankers(
    pupils: Sequence[Pupil],
    kept: Mapping[str, Ranker],
    names: Iterable[str] = BOOK_STAGES,
    report: Callable[[str], None] = print,
) -> dict[str, Ranker]:
    """Each stage learns from what those before it really believed, errors and all. The `kept` stay."""
    rankers = dict(kept)
    for name in names:
        started, kind = time.process_time(), BOOK_STAGES[name]
        if kind is RankKin:
            pupils = with_excerpts(pupils)
        if issubclass(kind, LearnedStage) and name not in rankers:
            rankers[name] = _fitted(kind, pupils)
        stage = kind(rankers[name]) if issubclass(kind, LearnedStage) else kind()
        for pupil in pupils:
            pupil.book = stage.run(pupil.book)
        report(f"{name}: {time.process_time() - started:.0f} s")
        if name == "families":  # The last that learns.
            break
    return rankers


def _fitted(kind: type[LearnedStage], pupils: Sequence[Pupil]) -> Ranker:
    stage, fit = kind(Ranker()), FITS[kind]
    if isinstance(stage, RankingStage):
        return fit_ranker(
            (weighed(part, p.weight) for p in pupils for part in lessons.node_lessons(stage, p.labelled)), fit
        )

    def of_casts(lessons_in: Callable[[Pupil], Iterable[Lessons]]) -> list[Lessons]:
        teaching = (pupil for pupil in pupils if pupil.truth.cast_weight)
        return [
            weighed(part, p.truth.cast_weight * p.weight**0.5) for p in teaching for part in lessons_in(p)
        ]

    if kind in (RankKin, FindFamilies, FindOccupations):
        return fit_ranker(of_casts(lambda p: life_lessons(stage, p)), fit)
    if kind is FindPeople:
        return fit_ranker(of_casts(lambda p: lessons.people_lessons(stage, p.book, p.truth)), fit)
    if kind is GroupCast:
        # It must also learn what to do after its own mistakes, so a first ranker leads the way.
        random = np.random.default_rng(0)
        guided = of_casts(lambda p: lessons.group_lessons(p.labelled, None, random))
        first = fit_ranker(guided, replace(fit, n_members=1, epochs=fit.epochs // 2))
        return fit_ranker(guided + of_casts(lambda p: lessons.group_lessons(p.labelled, first, random)), fit)
    lessons_in = {
        FindGenders: lessons.gender_lessons,
        FindFirstPerson: lessons.first_person_lessons,
        NameNarrators: lessons.narrator_lessons,
        DoubtCast: lessons.doubt_lessons,
        FindAllusions: lessons.allusion_lessons,
    }[kind]
    return fit_ranker(of_casts(lambda p: lessons_in(stage, p.labelled)), fit)

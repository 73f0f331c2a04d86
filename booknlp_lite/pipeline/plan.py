"""The stages that run by default, and the check on a list of one's own."""

from collections.abc import Mapping, Sequence

from booknlp_lite.errors import BadInput
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.stages.cast.allusions import FindAllusions
from booknlp_lite.stages.cast.descriptions import FindDescribed
from booknlp_lite.stages.cast.doubts import DoubtCast
from booknlp_lite.stages.cast.first_person import FindFirstPerson
from booknlp_lite.stages.cast.gender import FindGenders
from booknlp_lite.stages.cast.grouping import GroupCast
from booknlp_lite.stages.cast.narrators import NameNarrators
from booknlp_lite.stages.cast.people import FindPeople
from booknlp_lite.stages.describe.occupations import FindOccupations
from booknlp_lite.stages.describe.places import FindPlaces
from booknlp_lite.stages.describe.relations import FindFamilies, RankKin
from booknlp_lite.stages.describe.roles import FindRoles
from booknlp_lite.stages.describe.whereabouts import FindWhereabouts
from booknlp_lite.stages.edits.admitting import AdmitGiven
from booknlp_lite.stages.edits.audit import AuditCast
from booknlp_lite.stages.edits.correcting import CorrectAnswers, CorrectNarration
from booknlp_lite.stages.edits.narrating import HoldNarrators
from booknlp_lite.stages.edits.sharing import ShareNames
from booknlp_lite.stages.ranking import LearnedStage, RankingStage
from booknlp_lite.stages.resolve.chains import ChainMentions
from booknlp_lite.stages.resolve.mentions import RankMentions
from booknlp_lite.stages.resolve.settle import SettleCast
from booknlp_lite.stages.resolve.speakers import RankAddressees, RankSpeakers
from booknlp_lite.stages.resolve.tellers import FindTellers
from booknlp_lite.stages.stage import BookStage, ChunkStage, Layer, Stage
from booknlp_lite.stages.state.ranker import Ranker, shipped_rankers
from booknlp_lite.stages.tagging.mending import MendMentions
from booknlp_lite.stages.tagging.network import Encode, Link, Tag
from booknlp_lite.stages.tagging.phrases import FitMentions

# The cast depends on who speaks, speakers on pronouns, and pronouns on both, so the stages take turns.
# Each learned one has a ranker of its name, fitted on what the stages before it really believed.
BOOK_STAGES: dict[str, type[BookStage]] = {
    "given": AdmitGiven,
    "people": FindPeople,
    "shared": ShareNames,
    "genders-1": FindGenders,
    "groups-1": GroupCast,
    "first-person": FindFirstPerson,
    "narrators": NameNarrators,
    "given-narrators-1": HoldNarrators,
    "described": FindDescribed,
    "genders-2": FindGenders,
    "corrected-narration": CorrectNarration,
    "speakers-1": RankSpeakers,
    "tellers": FindTellers,
    "mentions-1": RankMentions,
    "groups-2": GroupCast,
    "given-narrators-2": HoldNarrators,
    "speakers-2": RankSpeakers,
    "speakers-3": RankSpeakers,
    "addressees": RankAddressees,
    "genders-3": FindGenders,
    "mentions-2": RankMentions,
    "corrections": CorrectAnswers,
    "allusions": FindAllusions,
    "doubts": DoubtCast,
    "settle": SettleCast,
    "audit": AuditCast,
    "occupations": FindOccupations,
    "kin": RankKin,
    "families": FindFamilies,
    "chains": ChainMentions,
    "places": FindPlaces,
    "whereabouts": FindWhereabouts,
    "roles": FindRoles,
}


def default_stages(predictor: Predictor) -> list[Stage]:
    return [Encode(predictor), *tagging_stages(predictor), Link(predictor), *book_stages(shipped_rankers())]


def tagging_stages(predictor: Predictor) -> list[ChunkStage]:
    return [Tag(predictor), FitMentions(predictor.config.labels), MendMentions(predictor.config.labels)]


def book_stages(rankers: Mapping[str, Ranker]) -> list[BookStage]:
    stages = [
        kind(rankers.get(name, Ranker())) if issubclass(kind, LearnedStage) else kind()
        for name, kind in BOOK_STAGES.items()
    ]
    last = {type(stage): stage for stage in stages if isinstance(stage, RankingStage)}
    again = [last[kind] for kind in (RankSpeakers, RankAddressees, RankMentions)]
    return [CorrectAnswers(again) if isinstance(stage, CorrectAnswers) else stage for stage in stages]


def check_stages(stages: Sequence[Stage]) -> None:
    """Report every unmet requirement together."""
    problems = []
    provided: set[Layer] = set()
    for i, stage in enumerate(stages):
        name = type(stage).__name__
        if missing := stage.requires - provided:
            problems.append(f"{name} requires {'; '.join(sorted(layer.value for layer in missing))}")
        if isinstance(stage, ChunkStage) and any(isinstance(earlier, BookStage) for earlier in stages[:i]):
            problems.append(f"{name} reads chunks, so it must come before the book stages")
        provided |= stage.provides
    if problems:
        raise BadInput(f"These stages cannot run in this order. {'. '.join(problems)}. Add or move a stage.")

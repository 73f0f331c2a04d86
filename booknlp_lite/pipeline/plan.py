"""The stages that run by default, and the check on a list of one's own."""

from collections.abc import Mapping, Sequence

from booknlp_lite.book.text import Floats
from booknlp_lite.errors import BadInput
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.stages.cast.stage import FindCast
from booknlp_lite.stages.describe.roles import FindRoles
from booknlp_lite.stages.resolve.chains import ChainMentions
from booknlp_lite.stages.resolve.mentions import RankMentions
from booknlp_lite.stages.resolve.ranking import RankingStage
from booknlp_lite.stages.resolve.settle import SettleCast
from booknlp_lite.stages.resolve.speakers import RankAddressees, RankSpeakers
from booknlp_lite.stages.stage import BookStage, ChunkStage, Layer, Stage
from booknlp_lite.stages.state.ranker import Ranker
from booknlp_lite.stages.tagging.mending import MendMentions
from booknlp_lite.stages.tagging.network import Encode, Link, Tag
from booknlp_lite.stages.tagging.phrases import FitMentions

# Speakers depend on pronouns and pronouns on speakers, so they take turns. Each pass has its own weights.
PASSES: dict[str, type[RankingStage]] = {
    "speakers-1": RankSpeakers,
    "mentions-1": RankMentions,
    "speakers-2": RankSpeakers,
    "speakers-3": RankSpeakers,
    "addressees": RankAddressees,
    "mentions-2": RankMentions,
}


def default_stages(predictor: Predictor, rankers: Mapping[str, Floats]) -> list[Stage]:
    return [Encode(predictor), *tagging_stages(predictor), Link(predictor), *book_stages(rankers)]


def tagging_stages(predictor: Predictor) -> list[ChunkStage]:
    return [Tag(predictor), FitMentions(predictor.config.labels), MendMentions(predictor.config.labels)]


def book_stages(rankers: Mapping[str, Floats]) -> list[BookStage]:
    return [
        FindCast(Ranker.named("names", rankers), Ranker.named("people", rankers)),
        *(stage(Ranker.named(name, rankers)) for name, stage in PASSES.items()),
        SettleCast(),
        ChainMentions(),
        FindRoles(),
    ]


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

"""Places against LitBank's chains, and whereabouts against the pairs of Soni et al."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from scorch.scores import conll2012

from booknlp_lite.book.place_words import PLACE_TYPES, RELATIONS
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.stages.describe.whereabouts import FindWhereabouts, is_placed
from booknlp_lite.stages.stage import BookStage
from booknlp_lite.stages.state.analysis import Analysis
from training.corpora import litbank, places
from training.corpora.gold import Split
from training.places import are_right, pair_questions
from training.scoring.annotating import with_mentions
from training.scoring.excerpts import Chains, chains_of


def score_places(pipeline: Pipeline, data: Path, split: Split) -> dict[str, float]:
    return _score_chains(pipeline, data, split) | _score_pairs(pipeline, data, split)


def _score_chains(pipeline: Pipeline, data: Path, split: Split) -> dict[str, float]:
    """All mentions of places count, those that stand alone too, as in LitBank's own scores."""
    chains: dict[str, Chains] = defaultdict(list)
    sure, is_right = list[float](), list[bool]()
    for excerpt in litbank.excerpts(data, split):
        name, is_place = excerpt.document.book_id, np.isin(litbank.ENTITY_TYPES, PLACE_TYPES)
        gold = np.column_stack([excerpt.mentions[:, :2], excerpt.chains])[is_place[excerpt.mentions[:, 2]]]
        chains["gold"] += chains_of(name, gold.tolist())
        own, given = (_analysed(p, excerpt) for p in (pipeline, with_mentions(pipeline, excerpt.mentions)))
        for setting, book in (("own", own), ("given", given)):
            is_wanted = np.append(np.isin(book.discourse.syntax.labels.entity, PLACE_TYPES), False)
            found = np.column_stack([book.discourse.spans, book.entity])[is_wanted[book.discourse.graph.kind]]
            chains[setting] += chains_of(name, found.tolist())
        sure += [chance for place in own.places for chance in place.sure]
        is_right += are_right(own, [place.nodes for place in own.places], excerpt).tolist()
    return {
        "chains, gold mentions": 100 * conll2012(chains["gold"], chains["given"]),
        "chains, own mentions": 100 * conll2012(chains["gold"], chains["own"]),
        "mentions right": 100 * float(np.mean(is_right)),
        "mentions' confidence": 100 * float(np.mean(sure)),
    }


def _analysed(pipeline: Pipeline, excerpt: litbank.Excerpt) -> Analysis:
    book = pipeline.read(excerpt.document, segments=excerpt.segments)
    for stage in pipeline.stages:
        book = stage.run(book) if isinstance(stage, BookStage) else book
    return book


def _score_pairs(pipeline: Pipeline, data: Path, split: Split) -> dict[str, float]:
    """The ranker's likeliest answer for each given pair; and those of them that would get a row."""
    pairs = places.pairs(data, split)
    questions = pair_questions(pipeline.read(pairs.document), pairs)
    ranker = next(stage.ranker for stage in pipeline.stages if isinstance(stage, FindWhereabouts))
    chances, labels = ranker.choice(questions), np.array(pairs.labels)
    answer = np.array([*RELATIONS, places.NO_RELATION])[ranker.logits(questions).argmax(1)]
    has_row, is_related = is_placed(questions, chances), labels != places.NO_RELATION
    row_is_right = (np.array(RELATIONS)[chances.argmax(1)] == labels)[has_row]
    shares = {
        "relations": answer == labels,
        "always in": labels == "in",
        "rows right": row_is_right,
        "rows' confidence": chances.max(1)[has_row],
        "rows with some relation": is_related[has_row],
        "related pairs with a row": has_row[is_related],
    }
    return {"pairs": len(labels)} | {name: 100 * float(np.mean(own)) for name, own in shares.items()}

"""The rankers of places and whereabouts. They learn from corpora of their own, and not from the pupils."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.place_words import PLACE_TYPES, RELATIONS
from booknlp_lite.book.text import Bools
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.pipeline.plan import BOOK_STAGES, book_stages
from booknlp_lite.stages.describe.clauses import Clauses
from booknlp_lite.stages.describe.place_chains import place_chains
from booknlp_lite.stages.describe.places import FindPlaces, listed_chains
from booknlp_lite.stages.describe.placing import placing_questions
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.ranker import Questions, Ranker
from training.books import matching_rows
from training.corpora import litbank, places
from training.fitting import Fit, Lessons, fit_ranker, lessons_of
from training.readings import load_reading, save_reading

PLACES = Fit(width=8, epochs=150, decay=1.0, blur=0.5, n_members=3)
WHEREABOUTS = Fit(width=32, epochs=25, decay=2.0, blur=0.8, n_members=3)


def fit_place_rankers(
    data: Path, folder: Path, fast: Path, rankers: Mapping[str, Ranker]
) -> dict[str, Ranker]:
    """Those that `rankers` lacks. What `fast` reads is kept in `folder`."""
    pipeline = cache(Pipeline)

    def reading(name: str, document: Document, segments: Segments | None = None) -> Analysis:
        if not (path := folder / "places" / f"{name}.npz").exists():
            save_reading(path, document, pipeline(fast).read(document, segments=segments))
        return load_reading(path).book

    def place_lessons() -> Iterator[Lessons]:
        # The network has learned LitBank's training excerpts, and would seem never to err.
        held_out = places.held_out_novels(data)
        for excerpt in litbank.excerpts(data, "dev"):
            if excerpt.document.book_id.partition("_")[0] in held_out:
                continue
            book = reading(excerpt.document.book_id, excerpt.document, excerpt.segments)
            for stage in book_stages(rankers)[: list(BOOK_STAGES).index("places")]:
                book = stage.run(book)
            chains = [
                [m.node for m in own] for own in listed_chains(place_chains(book, Clauses(book.discourse)))
            ]
            for questions in FindPlaces(Ranker()).questions(book):
                is_right = are_right(book, chains, excerpt)
                yield lessons_of(questions, is_right[:, None], np.ones(len(is_right)))

    def whereabouts_lessons() -> Iterator[Lessons]:
        pairs = places.pairs(data, "train")
        questions = pair_questions(reading("pairs", pairs.document), pairs)
        yield lessons_of(questions, np.array(pairs.labels)[:, None] == RELATIONS, np.ones(len(pairs.labels)))

    recipes: dict[str, tuple[Callable[[], Iterator[Lessons]], Fit]] = {
        "places": (place_lessons, PLACES),
        "whereabouts": (whereabouts_lessons, WHEREABOUTS),
    }
    return {
        name: fit_ranker(lessons(), fit) for name, (lessons, fit) in recipes.items() if name not in rankers
    }


def pair_questions(book: Analysis, pairs: places.Pairs) -> Questions:
    return placing_questions(book, Clauses(book.discourse), *pairs.spans(book.discourse.tokens))


def are_right(book: Analysis, chains: Sequence[Sequence[int]], excerpt: litbank.Excerpt) -> Bools:
    """For each node of each chain, whether LitBank has it as the place that most of that chain means."""
    is_place = np.isin(litbank.ENTITY_TYPES, PLACE_TYPES)[excerpt.mentions[:, 2]]
    gold = np.append(np.array(excerpt.chains)[is_place], -1)
    meant = gold[matching_rows(book.discourse.syntax, excerpt.mentions[is_place], book.discourse.spans)]
    verdicts = []
    for own in (meant[list(nodes)].tolist() for nodes in chains):
        chief = max(own, key=Counter(chain for chain in own if chain >= 0).__getitem__)
        verdicts += [chain == chief >= 0 for chain in own]
    return np.array(verdicts, bool)

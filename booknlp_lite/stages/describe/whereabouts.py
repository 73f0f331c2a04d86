"""Who is in, near, going to, coming from or passing through each place, after Soni et al. (2023)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.stages.describe.clauses import Clauses
from booknlp_lite.stages.describe.placing import outer_phrase, placing_questions
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.places import Whereabouts
from booknlp_lite.stages.state.ranker import Questions

_NEIGHBOURS = 5  # Nodes on each side of a place.
_LEAST_PLACED = 0.6  # The probability of any relation. "To" and "in" often share it.

# The product of the three chances is too low: annotators who differ over "to" and "in" may both be right.
_SOFTENING = 0.5


class FindWhereabouts(LearnedStage):
    requires = frozenset({Layer.PLACES, Layer.REFERENTS})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        if book.places and book.cast:
            yield _pairs(book)[2]

    def run(self, book: Analysis) -> Analysis:
        if not (book.places and book.cast):
            return book
        person, place, questions = _pairs(book)
        if not len(asked := np.flatnonzero(_is_stated(questions))):
            return book
        features = {name: column[asked] for name, column in questions.features.items()}
        person, place, questions = (
            person[asked],
            place[asked],
            Questions(asked, questions.candidates[asked], features),
        )
        chances, sure = self.ranker.choice(questions), np.zeros(len(book.entity))
        for own in book.places:
            sure[list(own.nodes)] = own.sure
        confidence = (chances.max(1) * book.who.confidence[person] * sure[place]) ** _SOFTENING
        kept = np.flatnonzero(is_placed(questions, chances))
        # "She went to her room" places her once.
        kept = kept[np.argsort(-confidence[kept], kind="stable")]
        pairs = np.column_stack([place, book.who.best[person]])[kept]
        kept = kept[np.unique(pairs, axis=0, return_index=True)[1]]
        kept = kept[np.argsort(book.discourse.head_token[place[kept]], kind="stable")]
        found = Whereabouts(person[kept], place[kept], chances.argmax(1)[kept], confidence[kept])
        return replace(book, whereabouts=found)


def is_placed(questions: Questions, chances: Floats) -> Bools:
    return _is_stated(questions) & (chances.sum(1) >= _LEAST_PLACED)


def _is_stated(questions: Questions) -> Bools:
    """The sentence must tie the two together, and state it as a fact."""
    features = questions.features
    is_an_idiom = features["place.world"] & ~features["place.named"]  # "The happiest man in the world".
    return features["cue.for_them"] & ~features["doubted"] & ~is_an_idiom


def _pairs(book: Analysis) -> tuple[Ints, Ints, Questions]:
    """Each mention of a place, with the subject of its clause and the characters round it in that clause."""
    discourse, clauses = book.discourse, Clauses(book.discourse)
    head, is_character = discourse.head_token, (book.who.best >= 0) & discourse.is_person
    places = np.sort(np.concatenate([place.nodes for place in book.places]))
    verb = clauses.verb_of(outer_phrase(clauses, head[places]))
    node_at = np.full(len(discourse.tokens) + 1, -1, np.int32)
    node_at[head[is_character]] = np.flatnonzero(is_character)
    around = (places[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)).clip(0, len(head) - 1)
    is_in_clause = clauses.verb_of(head[around]) == verb[:, None]
    around = np.where(is_in_clause & ~clauses.has("nmod:poss")[head[around]], around, -1)
    subject = clauses.subject[verb]
    partner = np.append(clauses.child(clauses.has("conj")), -1)[subject]
    people = np.column_stack([node_at[subject], node_at[partner], around])
    is_apart = discourse.quote[people] != discourse.quote[places, None]  # A speech and its tag.
    row, column = np.nonzero((people >= 0) & is_character[people] & ~is_apart)
    place, person = np.unique(np.column_stack([places[row], people[row, column]]), axis=0).T
    return person, place, placing_questions(book, clauses, discourse.spans[person], discourse.spans[place])

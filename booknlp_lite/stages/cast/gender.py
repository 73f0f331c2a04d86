"""Whether each character is "she" or "he", from evidence that our own guesses cannot have made.

A wrong guess from the look of a name would confirm itself, since no "she" would then be given to it. So what
counts is titles, words of kinship, how people are addressed, and the pronouns that follow a name directly.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.book.english import MENS_WORDS, SPOUSE, WOMENS_WORDS
from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.stages.cast.encounters import sure_speakers
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.names import is_given_name
from booknlp_lite.stages.state.ranker import Features, Questions

# A narrator has so many mentions that a wrong guess would move a whole book's figures.
_LEAST_CHANCE, _LEAST_FOR_A_NARRATOR = 0.68, 0.8
_LEAST_THEY = 3  # Pronouns.


class FindGenders(LearnedStage):
    """With no evidence the chances are even."""

    requires = frozenset({Layer.CAST})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        if not book.cast:
            return
        features: Features = {}
        for name, votes in _votes(book).items():
            margin, total = votes - votes[:, ::-1], votes.sum(1, keepdims=True)
            features[f"{name}.lead"] = margin / (total + 1)
            # The linker makes one guess about a name, however often it repeats it.
            if not name.startswith(("look", "linked")):
                features[f"{name}.certainty"] = np.arcsinh(margin / np.sqrt(total + 2))
        # Most names that the linker has not met are men's surnames, so its "he" says less than its "she".
        features["look_of_a_rare_name.for_he"] = features["look_of_a_rare_name.lead"][:, 1:].clip(min=0) * [
            -1,
            1,
        ]
        yield Questions(np.arange(len(book.cast)), np.tile([0, 1], (len(book.cast), 1)), features)

    def run(self, book: Analysis) -> Analysis:
        for questions in self.questions(book):
            chances = self.ranker.choice(questions) + 1e-9
            is_she = chances[:, 0] / chances.sum(1)
            # A title is certain, unless a stray one among many names: "Miss Tom" in jest.
            is_certain = book.titles.sum(1) > 0.2 * book.count(book.anchor[book.names.of_node >= 0])
            is_she = np.where(is_certain & (book.titles.min(1) == 0), book.titles[:, 0] > 0, is_she)
            least = np.where(book.of_cast("is_narrator")[:-1], _LEAST_FOR_A_NARRATOR, _LEAST_CHANCE)
            gender = np.select([is_she > least, is_she < 1 - least], ["she", "he"], "unknown")
            gender = np.where(_is_they(book), "they", gender)
            cast = [
                replace(c, is_she={"she": 1, "he": 0}.get(c.gender, 0.5))
                if c.has_given_gender
                else replace(c, is_she=0.5 if own == "they" else chance, gender=own)
                for c, chance, own in zip(book.cast, is_she.tolist(), gender.tolist(), strict=True)
            ]
            book = replace(book, cast=cast)
        return book


def _follows(book: Analysis) -> tuple[Ints, Ints]:
    """Subjects with an anchor, and the next person in their paragraph, unless an object: "Ann saw him"."""
    discourse = book.discourse
    someone = discourse.is_person & ~discourse.is_pronoun("i", "you", "we")
    is_object = discourse.syntax.has_relation("obj", "iobj", "obl", "nmod")[discourse.head_token]
    people = np.flatnonzero(someone)
    people = people[np.argsort(discourse.quote[people] >= 0, kind="stable")]
    first, second = people[:-1], people[1:]
    follows = (book.anchor[first] >= 0) & discourse.is_subject[first] & ~is_object[second]
    follows &= discourse.paragraph[first] == discourse.paragraph[second]
    return first[follows], second[follows]


def _is_they(book: Analysis) -> Bools:
    first, second = _follows(book)
    they, others = (
        book.count(book.anchor[first[book.discourse.is_pronoun(*persons)[second]]])
        for persons in (["they"], ["she", "he"])
    )
    # "Tom said they were late" is common enough, so it must be the rule for someone who has no Mr. or Miss.
    is_usual = (they > 4 * others) & (they > book.count(book.anchor[first]) / 3)
    return (they >= _LEAST_THEY) & is_usual & ~book.titles.any(1)


def _votes(book: Analysis) -> dict[str, Floats]:
    """Each is (n_characters, 2): for she, and for he."""
    discourse, graph, anchor, who = book.discourse, book.discourse.graph, book.anchor, book.who
    pronoun = np.column_stack([discourse.is_pronoun("she"), discourse.is_pronoun("he")])
    noun = (
        np.column_stack(
            [discourse.tokens.bare_among(own)[discourse.head_token] for own in (WOMENS_WORDS, MENS_WORDS)]
        )
        & (discourse.is_person & (book.names.of_node < 0))[:, None]
    )

    def votes(characters: Ints, sexes: Floats | Bools, weights: Floats | Bools | float = 1.0) -> Floats:
        return np.column_stack([book.count(characters, sexes[:, i] * weights) for i in range(2)])

    first, second = _follows(book)
    is_phrase = (anchor >= 0) & ~discourse.is_pronoun()
    rare = (not name.titled_gender and not any(map(is_given_name, name.words)) for name in book.names.names)
    is_rare, target = np.array([*rare, False])[book.names.of_node], graph.pointer_node[:, 0]
    pointed_at = np.where(is_phrase[target] & (graph.pointer_offset[:, 0] != 0), anchor[target], -1)
    # "Ann, my sister" and "I am an old man".
    subject_of = np.full(len(discourse.tokens), -1)
    subjects = np.flatnonzero(discourse.is_subject & (anchor >= 0))
    subject_of[discourse.syntax.head[discourse.head_token[subjects]]] = anchor[subjects]
    # A narrator is never "he" or "she" in their own narration, but is called "sir" or "my girl".
    speaker, sure = sure_speakers(book)
    called = np.flatnonzero(discourse.is_vocative & noun.any(1))
    turn, quote = discourse.turn[called], discourse.quote[called]
    beside = np.append(turn - 1, turn + 1)
    exchange = np.append(discourse.exchange, -1)
    is_another = (speaker[beside] != np.tile(speaker[turn], 2)) & (
        exchange[beside] == np.tile(exchange[turn], 2)
    )
    spouses = np.flatnonzero((discourse.relation == SPOUSE) & (discourse.possessor >= 0))
    owners = discourse.possessor[spouses]
    return {
        "titles": book.titles,
        "described_as": votes(anchor, noun),
        "said_to_be": votes(subject_of[discourse.head_token], noun),
        "look_of_a_known_name": votes(anchor, graph.gender, is_phrase & ~is_rare),
        "look_of_a_rare_name": votes(anchor, graph.gender, is_phrase & is_rare),
        "next_pronoun": votes(anchor[first], pronoun[second]),
        "linked_pronoun": votes(pointed_at, pronoun, graph.pointer[:, 0]),
        "linked_noun": votes(pointed_at, noun, graph.pointer[:, 0]),
        "answers_to": votes(speaker[beside], np.tile(noun[called], (2, 1)), sure[beside] * is_another),
        "addressed_as": votes(book.addressees.best[quote], noun[called], book.addressees.confidence[quote]),
        "married_to": votes(who.best[owners], noun[spouses, ::-1], who.confidence[owners]),
    }

"""From beliefs to decisions: who is kept in the cast, their gender, and which answers are given."""

from dataclasses import replace

import numpy as np

from booknlp_lite.book.cast import Character
from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.nn.nodes import GENDERS, QUOTE
from booknlp_lite.stages.cast.descriptions import RECURRING_MENTIONS
from booknlp_lite.stages.cast.given import name_in
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs

# Below these, nobody is the better answer.
LEAST_SPEAKER, LEAST_REFERENT, LEAST_FIRST_ADDRESSEE, LEAST_OTHER_ADDRESSEE = 0.2, 0.35, 0.1, 0.5
# The rankers take the cast as given. On the dev novels their probabilities ran 6 to 17 points high, mostly
# from faults in the cast, and on the training novels not at all.
_TRUST_IN_THE_CAST = 0.96
_STRAY_PRONOUNS = 0.02  # For each "I".


class SettleCast(BookStage):
    """Leaves the cast in order of mentions, and at most one belief for each node."""

    requires = frozenset({Layer.CAST})

    def run(self, book: Analysis) -> Analysis:
        is_quote, n = book.discourse.graph.kind == QUOTE, len(book.cast)
        is_sure = book.who.confidence >= np.where(is_quote, LEAST_SPEAKER, LEAST_REFERENT)
        is_group = book.discourse.is_plural | book.discourse.is_pronoun("we")
        who = np.where(is_sure & (~is_group | (book.anchor >= 0)), book.who.best, -1)
        n_mentions = np.bincount(who[~is_quote] + 1, minlength=n + 1)[1:]
        n_quotes = np.bincount(who[is_quote] + 1, minlength=n + 1)[1:]
        genders = _genders(book, who, is_quote)
        kept = [
            i
            for i in np.argsort(-n_mentions, kind="stable").tolist()
            if _stays(book.cast[i], n_mentions[i], n_quotes[i])
        ]
        new_id = np.full(n + 1, -1)
        new_id[kept] = np.arange(len(kept))
        least = [LEAST_FIRST_ADDRESSEE, *[LEAST_OTHER_ADDRESSEE] * (book.addressees.weight.shape[1] - 1)]
        hearers = np.where(book.addressees.weight >= least, new_id[book.addressees.character], -1)
        is_given = np.array([*(character.is_given for character in book.cast), False])[book.anchor]
        confidence = book.who.confidence * np.where(is_given, 1, _TRUST_IN_THE_CAST)
        return replace(
            book,
            cast=[replace(book.cast[i], gender=genders[i]) for i in kept],
            anchor=new_id[book.anchor],
            who=Beliefs.summed(len(who), np.arange(len(who)), new_id[who], confidence),
            addressees=Beliefs(hearers, book.addressees.weight * (hearers >= 0)),
        )


def _stays(character: Character, n_mentions: int, n_quotes: int) -> bool:
    least = 1 if character.is_named or character.is_narrator or character.is_given else RECURRING_MENTIONS
    return not character.is_dropped and (n_quotes > 0 or n_mentions >= least)


def _genders(book: Analysis, who: Ints, is_quote: Bools) -> list[str]:
    """Pronouns decide. Titles count as several, and the linker's reading of other mentions as a few."""
    discourse, n = book.discourse, len(book.cast)

    def total(nodes: Bools, weights: Floats) -> Floats:
        return np.bincount(who[nodes] + 1, weights[nodes], n + 1)[1:].astype(float)

    votes = np.column_stack([total(discourse.is_pronoun(g), book.who.confidence) for g in GENDERS]).astype(
        float
    )
    # Whoever is always at hand gathers a few pronouns by mistake, and a nameless narrator has few others.
    is_nameless = np.array([c.is_narrator and not c.is_named for c in book.cast], bool)
    mistaken = _STRAY_PRONOUNS * total(discourse.is_pronoun("i"), book.who.confidence) * is_nameless
    votes = (votes - mistaken[:, None]).clip(min=0)
    others = ~is_quote & ~discourse.is_pronoun()
    reading = np.column_stack([total(others, discourse.gender[:, i]) for i in range(2)]).astype(float)
    leaning = (reading[:, 0] - reading[:, 1]) / (reading.sum(1) + 0.25)
    strength = np.abs(leaning) ** 4 * (1 + np.log1p(reading.sum(1)))
    votes[np.arange(n), (leaning < 0).astype(int)] += strength
    genders = []
    for character, counts in zip(book.cast, votes, strict=True):
        for name in filter(None, map(name_in, character.aliases[:3])):
            if name.titled_gender:
                counts[GENDERS.index(name.titled_gender)] += 4
        top = int(counts.argmax())
        is_clear = (
            counts[top] >= (3 if GENDERS[top] == "they" else 0.5) and counts[top] >= 0.65 * counts.sum()
        )
        genders.append(
            character.gender if character.has_given_gender else GENDERS[top] if is_clear else "unknown"
        )
    return genders

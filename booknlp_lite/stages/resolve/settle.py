"""From beliefs to decisions: who is kept in the cast, what they are called, and which answers are given."""

from collections import Counter
from dataclasses import replace

import numpy as np

from booknlp_lite.book.cast import Character
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.stages.cast.descriptions import RECURRING_MENTIONS, description_of
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.names import EPITHETS, Names, is_given_name

# Below these, nobody is the better answer.
LEAST_SPEAKER, LEAST_REFERENT, LEAST_FIRST_ADDRESSEE, LEAST_OTHER_ADDRESSEE = 0.15, 0.3, 0.05, 0.5
_COMMON_SHARE = 0.03  # Of the uses of a character's usual name.


class SettleCast(BookStage):
    """Leaves the cast in order of mentions, and at most one belief for each node."""

    requires = frozenset({Layer.CAST})

    def run(self, book: Analysis) -> Analysis:
        discourse, is_quote = book.discourse, book.discourse.graph.kind == QUOTE
        is_sure = book.who.confidence >= np.where(is_quote, LEAST_SPEAKER, LEAST_REFERENT)
        is_group = discourse.is_plural | discourse.is_pronoun("we")
        who = np.where(is_sure & (~is_group | (book.anchor >= 0)), book.who.best, -1)
        n_mentions, n_quotes = book.count(who[~is_quote]), book.count(who[is_quote])
        order = np.argsort(-n_mentions, kind="stable").tolist()
        wanted = {i for i in book.pins.characters if i >= 0 and not book.cast[i].is_dropped}
        kept = [i for i in order if i in wanted or _stays(book.cast[i], n_mentions[i], n_quotes[i])]
        new_id = np.full(len(book.cast), -1)
        new_id[kept] = np.arange(len(kept))
        hearers = book.addressees
        least = [LEAST_FIRST_ADDRESSEE, *[LEAST_OTHER_ADDRESSEE] * (hearers.weight.shape[1] - 1)]
        # The rankers take the cast as given.
        confidence = book.who.confidence.clip(max=1) * (1 - book.of_cast("misplaced")[who])
        book = replace(
            book,
            who=Beliefs.summed(len(who), np.arange(len(who)), who, confidence),
            addressees=Beliefs(hearers.character, hearers.weight * (hearers.weight >= least)),
        ).renumbered(new_id, [book.cast[i] for i in kept])
        book = replace(book.pinned(), cast=_with_names(book))
        return replace(book, cast=_without_guessed_genders(book))


def _stays(character: Character, n_mentions: float, n_quotes: float) -> bool:
    least = 1 if character.is_named or character.is_narrator or character.is_given else RECURRING_MENTIONS
    return not character.is_dropped and (n_quotes > 0 or n_mentions >= least)


def _without_guessed_genders(book: Analysis) -> list[Character]:
    """The look of a rare name is no ground for a gender.

    It nearly always says "he", and a novel drops so many names that they would swamp a count of characters.
    """
    who = np.where(book.discourse.graph.kind == QUOTE, -1, book.who.best)
    is_bare = [not (name.titled_gender or any(map(is_given_name, name.words))) for name in book.names.names]
    n_mentions, n_bare = book.count(who), book.count(who[np.array([*is_bare, False])[book.names.of_node]])
    is_guess = (n_bare == n_mentions) & (n_mentions < RECURRING_MENTIONS)
    return [
        replace(character, gender="unknown") if guessed and not character.has_given_gender else character
        for character, guessed in zip(book.cast, is_guess, strict=False)
    ]


def _with_names(book: Analysis) -> list[Character]:
    nodes = np.flatnonzero((book.anchor >= 0) & ~book.discourse.is_pronoun())
    nodes = nodes[np.argsort(book.anchor[nodes], kind="stable")]
    edges = np.searchsorted(book.anchor[nodes], np.arange(len(book.cast) + 1))
    n_with_word = Counter(word for name in book.names.names for word in set(name.words))
    cast = []
    for character, start, end in zip(book.cast, edges, edges[1:], strict=False):
        own = book.names.of_node[nodes[start:end]]
        uses = Counter(own[own >= 0].tolist())
        aliases = tuple(dict.fromkeys(_spelled(book.names, name) for name, _ in uses.most_common()))
        if character.name:
            name = character.name
        elif uses:
            name = _spelled(book.names, _name_shown(book.names, own[own >= 0].tolist(), n_with_word))
        else:
            name = "the narrator" if character.is_narrator else _description_shown(book, nodes[start:end])
        cast.append(replace(character, name=name, aliases=aliases))
    return cast


def _spelled(names: Names, name: int) -> str:
    return names.spellings[name].most_common(1)[0][0]


def _name_shown(names: Names, in_order: list[int], n_with_word: Counter[str]) -> int:
    """The usual name, or a fuller form of it that the book uses too.

    A rare one may be a joke, a heading ("Ann Returns") or a stranger who was joined by mistake. So it must be
    what they are introduced by, and its added words must be in other names as well.
    """
    uses, early = Counter(in_order), in_order[: max(5, len(in_order) // 10)]
    usual, n_usual = uses.most_common(1)[0]
    words = set(names.names[usual].words)
    fuller = (
        i
        for i, n in uses.most_common()
        if not names.names[usual].title
        and not (name := names.names[i]).title
        and words < set(name.words)
        and not EPITHETS.intersection(name.words[:1])
        and n >= 2
        and (
            n >= _COMMON_SHARE * n_usual or (i in early and all(n_with_word[word] > 1 for word in name.words))
        )
    )
    return next(fuller, usual)


def _description_shown(book: Analysis, nodes: Ints) -> str:
    descriptions = Counter(description_of(book.discourse, node) for node in nodes.tolist())
    return max(descriptions, key=lambda text: descriptions[text] + 1.5 * text.startswith("the "))

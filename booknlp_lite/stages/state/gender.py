"""Whether a name is a woman's or a man's in this book, before any pronoun is resolved.

The linker guesses from the look of a name, and a wrong guess would confirm itself: it would never give
that name a "she". So the book has its say, through the pronouns that follow the name directly.
"""

from typing import TYPE_CHECKING

import numpy as np

from booknlp_lite.book.english import MENS_TITLES, TITLES, WOMENS_TITLES, bare
from booknlp_lite.book.text import Floats
from booknlp_lite.nn.decode import sigmoid
from booknlp_lite.nn.nodes import PROP

if TYPE_CHECKING:
    from booknlp_lite.stages.state.discourse import Discourse

# Limits on a guess, in log-odds of she. Most names that the linker has not met are men's surnames, so it
# takes unfamiliar women for men and hardly ever the reverse: its "he" must be the easier to overrule.
_GUESS = (-1.3, 2.5)
_TITLE = 8.0


def gender_of_nodes(discourse: "Discourse") -> Floats:
    """The linker's (n_nodes, 3) probabilities, with one reading of she or he for all mentions of a name."""
    graph, tokens = discourse.graph, discourse.tokens
    is_name = discourse.is_person & (graph.form == PROP) & ~discourse.is_plural
    nodes = np.flatnonzero(is_name)
    # "The Countess Vane" has her title second.
    start = np.minimum(
        graph.start_token + ~tokens.where(lambda word: bare(word) in TITLES)[graph.start_token],
        graph.end_token - 1,
    )
    title = tokens.where(lambda word: bare(word) in WOMENS_TITLES)[start].astype(np.int64)
    title -= tokens.where(lambda word: bare(word) in MENS_TITLES)[start]
    name = np.full(len(graph), -1)
    # "Ann Vane" goes with "Ann", and not with "Vane", who is her brother.
    in_name = np.flatnonzero(discourse.syntax.has_upos("PROPN") & ~tokens.where(lambda w: bare(w) in TITLES))
    first = np.append(in_name, len(tokens))[np.searchsorted(in_name, graph.start_token)]
    word = discourse.word_id[np.where(first < graph.end_token, first, discourse.head_token)]
    keys, name[nodes] = np.unique((word * 3 + title + 1)[nodes], return_inverse=True)
    she, he = (np.bincount(name[nodes], graph.gender[nodes, i], len(keys)) + 0.02 for i in range(2))
    guess = np.log(she / he).clip(*_GUESS) + _TITLE * (keys % 3 - 1)

    votes = np.zeros((2, len(keys)))
    in_speech = discourse.quote >= 0
    someone = discourse.is_person & ~discourse.is_plural & ~discourse.is_pronoun("i", "you", "we", "they")
    # An object is seldom the subject just named: "Ann saw him".
    is_object = discourse.syntax.has_relation("obj", "iobj", "obl", "nmod")[discourse.head_token]
    for people in (np.flatnonzero(someone & in_speech), np.flatnonzero(someone & ~in_speech)):
        first, second = people[:-1], people[1:]
        follows = is_name[first] & discourse.is_subject[first] & ~is_object[second]
        follows &= discourse.paragraph[first] == discourse.paragraph[second]
        for row, pronoun in enumerate(("she", "he")):
            votes[row] += np.bincount(
                name[first[follows & discourse.is_pronoun(pronoun)[second]]], minlength=len(keys)
            )
    evidence = 1.5 * (votes[0] - votes[1]) / np.sqrt(votes.sum(0) + 4)

    gender = graph.gender.copy()
    is_she = sigmoid(1.5 * (guess + evidence))[name[nodes]]
    gender[nodes, :2] = np.column_stack([is_she, 1 - is_she]) * (1 - gender[nodes, 2:])
    return gender

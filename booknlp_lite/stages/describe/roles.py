"""What people do, have done to them, have and are, read off the parse.

These are the four roles of Underwood, Bamman and Lee (2018). A conjunct shares the role of the first,
and a relative pronoun stands for its noun.
"""

from dataclasses import replace

import numpy as np

from booknlp_lite.book.text import Bools, Ints, Tokens
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis, Roles
from booknlp_lite.stages.state.syntax import Syntax

AGENT, PATIENT, POSS, MOD = range(4)
_NEGATIONS = frozenset({"not", "n't", "n’t", "n t", "never", "no", "neither", "nor"})


class FindRoles(BookStage):
    requires = frozenset({Layer.TAGS, Layer.MENTIONS})
    provides = frozenset({Layer.ROLES})

    def run(self, book: Analysis) -> Analysis:
        discourse = book.discourse
        node_at = np.full(len(discourse.tokens), -1)
        nodes = np.flatnonzero((book.who.best >= 0) & (discourse.graph.kind >= 0))
        node_at[discourse.head_token[nodes]] = nodes  # Of nested mentions with one head, the innermost.
        bearer, role, token = role_triples(discourse.tokens, discourse.syntax, node_at >= 0).T
        return replace(book, roles=Roles(token, role, node_at[bearer]))


def role_triples(tokens: Tokens, syntax: Syntax, is_wanted: Bools) -> Ints:
    """(n, 3): the head token of a wanted phrase, its role, and the word that it has that role in."""
    head, has = syntax.head, syntax.has_relation
    is_verb, is_conjunct = syntax.has_upos("VERB"), has("conj")
    is_passive = is_verb & syntax.has_child(has("aux:pass", "nsubj:pass"))
    is_predicate = syntax.has_upos("ADJ", "NOUN") & ~syntax.has_child(has("case"))
    has_copula = syntax.has_child(has("cop"))

    # Pairs of a bearer, and the token whose place in the tree it shares.
    bearer = np.flatnonzero(is_wanted)
    place = np.where(is_conjunct[bearer] & ~has_copula[bearer], head[bearer], bearer)
    relative = np.flatnonzero(tokens.among({"who", "whom", "whose", "that"}) & ~has("mark", "det"))
    clause = np.where(has("nmod:poss")[relative], head[head[relative]], head[relative])
    stands_in = has("acl:relcl")[clause] & is_wanted[head[clause]]
    bearer, place = np.append(bearer, head[clause[stands_in]]), np.append(place, relative[stands_in])

    def found(is_so: Bools, role: int, who: Ints, word: Ints) -> Ints:
        return np.column_stack([who[is_so], np.full(is_so.sum(), role), word[is_so]])

    is_subject = has("nsubj", "nsubj:pass")[place]
    sharers = np.flatnonzero(is_conjunct & ~syntax.has_child(has("nsubj", "nsubj:pass", "expl")))
    subject, verb = with_conjuncts(bearer[is_subject], head[place[is_subject]], sharers, head)
    # In "she was seen and followed", the second verb has no auxiliary of its own.
    is_passive |= (
        is_conjunct & is_passive[head] & syntax.has_xpos("VBN") & ~syntax.has_child(has("aux", "obj"))
    )
    owns = has("nmod:poss")[place]
    things = np.flatnonzero(
        is_conjunct & syntax.has_upos("NOUN") & ~syntax.has_child(has("det", "nmod:poss"))
    )
    owner, thing = with_conjuncts(bearer[owns], head[place[owns]], things, head)
    triples = np.concatenate(
        [
            found(is_verb[verb] & ~is_passive[verb], AGENT, subject, verb),
            found(is_passive[verb], PATIENT, subject, verb),
            found((is_predicate & (has_copula | (is_conjunct & has_copula[head])))[verb], MOD, subject, verb),
            found(has("obl:agent")[place] & is_verb[head[place]], AGENT, bearer, head[place]),
            found(has("obj")[place] & is_verb[head[place]], PATIENT, bearer, head[place]),
            found(tokens.is_word[thing], POSS, owner, thing),
        ]
    )
    return triples[np.lexsort(triples.T)]


def with_conjuncts(bearers: Ints, words: Ints, conjuncts: Ints, head: Ints) -> tuple[Ints, Ints]:
    """Each pair, and one more for each of `conjuncts` that hangs on its word."""
    conjuncts = conjuncts[np.argsort(head[conjuncts], kind="stable")]
    first, end = (np.searchsorted(head[conjuncts], words, side) for side in ("left", "right"))
    pair = np.repeat(np.arange(len(words)), end - first)
    nth = np.arange(len(pair)) - np.searchsorted(pair, pair)
    return np.append(bearers, bearers[pair]), np.append(words, conjuncts[first[pair] + nth])


def is_negated(tokens: Tokens, syntax: Syntax) -> Bools:
    return syntax.has_child(
        tokens.among(_NEGATIONS) & syntax.has_relation("advmod", "det", "cc", "cc:preconj")
    )

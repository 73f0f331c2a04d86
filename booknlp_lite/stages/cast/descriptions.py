"""People known only by a description: "the stranger", "my aunt"."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from booknlp_lite.book.cast import Character
from booknlp_lite.book.english import AFTER_A_HEAD, word_set
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.nodes import QUOTE
from booknlp_lite.stages.stage import BookStage, Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.paths import follow_pointers

# These fit anyone, so they stand for one person only within a scene.
_GENERAL = word_set(
    """man woman girl boy lady gentleman fellow child person creature other one voice another latter former
    speaker companion friend lad youth visitor guest somebody someone first second third"""
)
_SCENE_TOKENS = 3000
_LEAST_LINK = 0.35
RECURRING_MENTIONS = 6


def _roots(parent: Ints) -> Ints:
    """Where each node's chain of parents ends."""
    while (parent[parent] != parent).any():
        parent = parent[parent]
    return parent


def description_of(discourse: Discourse, node: int) -> str:
    """A mention's words up to its head, in lower case."""
    start, head = discourse.graph.start_token[node], discourse.head_token[node]
    words = discourse.words(node)[: head - start + 1]
    # Where the parse puts the head too late, as in "the woman in a low voice".
    ends = (i for i, word in enumerate(words) if i > 1 and word.isalpha() and word in AFTER_A_HEAD)
    return (
        " ".join(word for word in words[: next(ends, None)] if word not in AFTER_A_HEAD)
        .lower()
        .replace(" ’s", "'s")
        .replace(" 's", "'s")
    )


def fits_anyone(discourse: Discourse, node: int) -> bool:
    return discourse.tokens.word(discourse.head_token[node]).lower() in _GENERAL


class FindDescribed(BookStage):
    requires = frozenset({Layer.CAST})

    def run(self, book: Analysis) -> Analysis:
        anchor, people = book.anchor.copy(), _described(book)
        for character, nodes in enumerate(people, len(book.cast)):
            anchor[nodes] = character
        book = replace(book, anchor=anchor, cast=[*book.cast, *[Character(is_named=False)] * len(people)])
        return replace(book, who=follow_pointers(book.discourse, anchor, book.of_cast("is_she")))


def _described(book: Analysis) -> list[list[int]]:
    """The describing mentions of each unnamed person who speaks or recurs."""
    discourse, graph, anchor = book.discourse, book.discourse.graph, book.anchor
    guess = np.where(book.who.confidence > _LEAST_LINK, book.who.best, -1)
    is_single = discourse.is_person & ~discourse.is_plural & ~discourse.is_pronoun("we", "they")
    # In speech, "sir" and "your mother" change with the speaker, so only narration's descriptions count.
    describes = is_single & ~discourse.is_pronoun() & (anchor < 0) & (discourse.quote < 0)
    pointed = graph.pointer_node[:, 0]
    root = _roots(np.minimum(pointed, np.arange(len(graph))))
    is_free = is_single & (guess < 0)
    size = np.bincount(root[is_free], minlength=len(graph))
    speakers = np.where(discourse.tag >= 0, discourse.tag, np.where(graph.pointer[:, 0] > 0.6, pointed, -1))
    speakers = speakers[discourse.quotes]
    speaks = (
        np.bincount(root[speakers[(speakers >= 0) & (graph.kind[speakers] != QUOTE)]], minlength=len(graph))
        > 0
    )

    def key(node: int) -> tuple[int, int]:
        owner = discourse.possessor[node]
        return int(discourse.head_word[node]), int(guess[owner]) if owner >= 0 else -2

    bearers: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    chains: dict[int, list[int]] = defaultdict(list)
    for node in np.flatnonzero(describes).tolist():
        if discourse.tokens.word(graph.start_token[node]).lower() not in ("a", "an"):
            bearers[key(node)][int(guess[node])] += 1
        if guess[node] < 0 and (speaks[root[node]] or size[root[node]] >= RECURRING_MENTIONS):
            chains[int(root[node])].append(node)

    people: list[list[int]] = []
    latest: dict[tuple[int, int], list[int]] = {}
    for nodes in chains.values():
        votes = Counter(
            key(node) for node in nodes for _ in range(1 + 2 * (discourse.tagged_quote[node] >= 0))
        )
        usual = votes.most_common(1)[0][0]
        sample = next(node for node in nodes if key(node) == usual)
        is_general = fits_anyone(discourse, sample) or usual[1] == -1
        named = max((n for character, n in bearers[usual].items() if character >= 0), default=0)
        if not is_general and named >= max(2, 0.25 * bearers[usual].total()):
            continue  # Elsewhere in the book this is what a named character is called.
        known = latest.get(usual)
        is_new = discourse.tokens.word(graph.start_token[nodes[0]]).lower() in ("a", "an", "another")
        is_near = (
            known is not None and graph.start_token[nodes[0]] - graph.start_token[known[-1]] < _SCENE_TOKENS
        )
        if known is not None and not is_new and (is_near or not is_general):
            known.extend(nodes)
        else:
            people.append(nodes)
            latest[usual] = nodes
    return people

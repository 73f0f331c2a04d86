"""The stories of a collection: runs of chapters that share next to no people with the rest."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from booknlp_lite.book.text import Ints, run_ids
from booknlp_lite.stages.state.names import EVERY_STORY, Name, Names, is_given_name

_MOST_SHARED = 0.15  # Of the names used on the two sides of a break. In most novels it is over a half.
_LEAST_USES = 15  # Of names in a story.
_LEAST_STORIES = 3
_MOST_CHAPTERS = 3  # To a story, on average. A traveller too meets new people in each part of a long book.
_MOST_RECURRING = 3  # People who go through a whole collection, as a detective and his friend do.


def find_stories(names: Names, chapter: Ints, n_chapters: int) -> Ints:
    """The story of each chapter. `chapter` is that of each node."""
    nodes = np.flatnonzero(names.of_node >= 0)
    words = [name.words[-1] if name.words else name.title for name in names.names]
    word = np.unique(words, return_inverse=True)[1][names.of_node[nodes]] if words else nodes
    cells, n_uses = np.unique(np.column_stack([word, chapter[nodes]]), axis=0, return_counts=True)
    spread = np.bincount(cells[:, 0])
    widest = np.argsort(-spread, kind="stable")[:_MOST_RECURRING]
    recurs = np.isin(cells[:, 0], widest[spread[widest] > 0.7 * len(np.unique(cells[:, 1]))])
    (word, at), n_uses = cells[~recurs].T, n_uses[~recurs]
    # The uses of a word that are shared across a break are those on whichever side has fewer.
    total, so_far = np.bincount(word, n_uses)[word], np.cumsum(n_uses)
    so_far -= (so_far - n_uses)[np.searchsorted(word, word)]
    change = np.minimum(so_far, total - so_far) - np.minimum(so_far - n_uses, total - so_far + n_uses)
    shared, before = (np.cumsum(np.bincount(at, uses, n_chapters)) for uses in (change, n_uses))
    starts, last = np.zeros(n_chapters, bool), 0.0
    for i in range(n_chapters - 1):
        fewer = min(before[i], before[-1] - before[i])
        if min(fewer, before[i] - last) >= _LEAST_USES and shared[i] <= _MOST_SHARED * fewer:
            starts[i + 1], last = True, before[i]
    story = run_ids(starts)
    # A prologue, or a hero's first few adventures, may stand apart from the novel that follows.
    largest = np.bincount(story[at], n_uses).max(initial=0)
    return story * (
        story[-1] + 1 >= max(_LEAST_STORIES, n_chapters / _MOST_CHAPTERS) and largest <= 0.6 * n_uses.sum()
    )


def within_stories(names: Names, story: Ints, listed: Container[Name]) -> Names:
    """Each story gets its own Mary or Colonel, unless they are in most. A rarer name is one person's.

    `story` is that of each node."""
    if not story.any():
        return names
    nodes = np.flatnonzero(names.of_node >= 0)
    name = names.of_node[nodes]
    n_stories = np.bincount(np.unique(np.column_stack([name, story[nodes]]), axis=0)[:, 0])
    recurs = n_stories >= max(_LEAST_STORIES, (story.max() + 1) / 2)
    is_rare = [len(n.words) > 1 or (bool(n.words) and not is_given_name(n.words[0])) for n in names.names]
    recurs |= ((n_stories > 1) & is_rare) | [name in listed for name in names.names]
    keys = np.column_stack([name, np.where(recurs[name], EVERY_STORY, story[nodes])])
    of_node = names.of_node.copy()
    keys, of_node[nodes] = np.unique(keys, axis=0, return_inverse=True)
    return replace(
        names,
        names=[names.names[i]._replace(story=own) for i, own in keys.tolist()],
        spellings=[names.spellings[i] for i in keys[:, 0]],
        of_node=of_node,
    )

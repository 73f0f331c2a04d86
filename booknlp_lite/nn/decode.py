"""From scores to spans and trees, in NumPy, for both runtimes."""

from itertools import pairwise

import numpy as np

from booknlp_lite.book.text import Floats, Ints

FORBIDDEN = -1e4


def viterbi(emissions: Floats, lengths: Ints, transitions: Floats, first: Floats, last: Floats) -> Ints:
    """The best beginning/inside/outside tags for many rows at once.

    emissions:   (n_rows, n_cells, n_tags); tag 0 is outside, odd tags begin a span, the next continues it
    transitions: (from, to); `first` and `last` score a row's two ends
    returns:     (n_rows, n_cells), 0 at padding
    """
    n_rows, n_cells, n_tags = emissions.shape
    tag = np.arange(n_tags)
    is_inside = (tag > 0) & (tag % 2 == 0)
    allowed = ~is_inside | (tag[:, None] == tag) | (tag[:, None] == tag - 1)
    steps = np.where(allowed, transitions, FORBIDDEN).astype(np.float32)
    # Rows last, so that each step is a few long vector operations. Keeping the scores rather than
    # back-pointers saves an argmax over every pair of tags.
    scores = np.array(emissions[:, : lengths.max()].transpose(1, 2, 0), np.float32, order="C")
    scores[0] += np.where(is_inside, FORBIDDEN, first)[:, None]
    for_each_row = np.repeat(steps[:, :, None], n_rows, 2)
    for before, here in pairwise(scores):
        here += np.maximum.reduce(before[:, None] + for_each_row)
    # Going back, padding has a tag of its own, and the step to that scores a row's end.
    is_real = np.arange(n_cells)[:, None] < lengths
    padding = np.where(is_real, -np.inf, np.inf).astype(np.float32)[: len(scores), :, None]
    choices = np.concatenate([scores.transpose(0, 2, 1), padding], 2)
    onward = np.pad(np.vstack([steps.T, last]), ((0, 0), (0, 1))).astype(np.float32)
    tags = np.full((n_cells + 1, n_rows), n_tags)
    for cell in reversed(range(len(scores))):
        tags[cell] = (choices[cell] + onward.take(tags[cell + 1], 0)).argmax(1)
    return (tags[:-1] * is_real).T


def spans_of(tags: Ints) -> Ints:
    """(n_spans, 3) start, end and label. An inside tag with nothing to continue begins a span."""
    label = (tags - 1) // 2
    continues = (tags % 2 == 0) & (tags > 0) & (label == np.append(-1, label[:-1]))
    starts = np.flatnonzero((tags > 0) & ~continues)
    ends = np.flatnonzero((tags > 0) & ~np.append(continues[1:], False)) + 1
    return np.column_stack([starts, ends, label[starts]])


def nested_spans(layers: Ints) -> Ints:
    """The spans of every layer of tags, by start and then longest first. Lower layers win a conflict."""
    kept = np.zeros((0, 3), int)
    for tags in layers:
        spans = spans_of(tags)
        start, end = spans[:, :1], spans[:, 1:2]
        crosses = (start < kept[:, 0]) & (kept[:, 0] < end) & (end < kept[:, 1])
        crosses |= (kept[:, 0] < start) & (start < kept[:, 1]) & (kept[:, 1] < end)
        repeats = (start == kept[:, 0]) & (end == kept[:, 1])
        kept = np.concatenate([kept, spans[~(crosses | repeats).any(1)]])
    return kept[np.lexsort((-kept[:, 1], kept[:, 0]))]


def broken_sentences(heads: Ints, sentence_id: Ints) -> Ints:
    """The sentences whose heads are not a tree with one root. A root is its own head."""
    is_root = heads == np.arange(len(heads))
    ancestors = heads
    for _ in range(8):  # Doubling reaches 256 levels, more than a sentence has tokens.
        ancestors = ancestors[ancestors]
    is_broken = np.bincount(sentence_id, is_root) != 1
    is_broken[sentence_id[~is_root[ancestors]]] = True
    return np.flatnonzero(is_broken)


def best_tree(scores: Floats) -> Ints:
    """The best heads with exactly one root. `scores` is (dependent, head); its diagonal scores roots.

    Chu and Liu's, and Edmonds's, algorithm: shrink a cycle to one node, solve, and open it again.
    """
    arcs = scores.copy()
    np.fill_diagonal(arcs, -np.inf)
    heads = arcs.argmax(1)
    # Under some penalty on roots, the node that gains most by being one is the only node that would choose
    # to. All trees with one root pay that alike, so if these choices make a tree, it is the best of them.
    root = (scores.diagonal() - arcs.max(1)).argmax()
    heads[root] = root
    ancestors = heads
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    in_cycles = ancestors[ancestors != root]
    if not len(in_cycles):
        return heads
    members = [int(in_cycles[0])]
    while heads[members[-1]] != members[0]:
        members.append(int(heads[members[-1]]))
    cycle, rest = np.array(members), np.delete(np.arange(len(scores)), members)
    # What each member gains by leaving the cycle for a head among the rest or, last, to be the root.
    ways_out = np.column_stack([scores[cycle][:, rest], scores[cycle, cycle]])
    gains = ways_out - scores[cycle, heads[cycle], None]
    into_cycle = scores[rest][:, cycle]
    smaller = np.empty((len(rest) + 1,) * 2)
    smaller[:-1, :-1], smaller[:-1, -1], smaller[-1] = scores[rest][:, rest], into_cycle.max(1), gains.max(0)
    solved = best_tree(smaller)
    leaver = cycle[gains[:, solved[-1]].argmax()]
    chosen = np.append(rest, leaver)[solved]
    heads[rest] = np.where(solved[:-1] < len(rest), chosen[:-1], cycle[into_cycle.argmax(1)])
    heads[leaver] = chosen[-1]
    return heads


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)

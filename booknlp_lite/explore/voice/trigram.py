"""The baseline: a trigram model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman)."""

import numpy as np


def trigram_chances(learned: np.ndarray, asked: np.ndarray, n_ids: int) -> np.ndarray:
    """The probability of each id of `asked` after those before it. Both texts begin as if after two id 0s."""
    grams, counts = np.unique(_trigrams(learned, n_ids), return_counts=True)
    orders = [(grams, counts)]
    for order in (2, 1):
        # A lower order counts the different words that a gram follows, not its uses.
        orders.append(np.unique(orders[-1][0] % n_ids**order, return_counts=True))
    wanted = _trigrams(asked, n_ids)
    chances = np.full(len(asked), 1 / n_ids)
    for order, (grams, counts) in enumerate(reversed(orders), 1):
        gram, discounts = wanted % n_ids**order, _discounts(counts)
        contexts, context_of = np.unique(grams // n_ids, return_inverse=True)
        total, spared = (
            _look_up(contexts, np.bincount(context_of, part), gram // n_ids) for part in (counts, discounts)
        )
        mixed = (_look_up(grams, counts - discounts, gram) + spared * chances) / total.clip(1)
        chances = np.where(total > 0, mixed, chances)
    return chances


def _trigrams(ids: np.ndarray, n_ids: int) -> np.ndarray:
    """Each as one number, whose digits in base `n_ids` are its three ids."""
    padded = np.pad(ids.astype(np.int64), (2, 0))
    return (padded[:-2] * n_ids + padded[1:-1]) * n_ids + padded[2:]


def _discounts(counts: np.ndarray) -> np.ndarray:
    """One for the grams seen once, one for twice and one for more, from how many there are of each."""
    n_seen = np.bincount(counts.clip(max=5), minlength=6)[1:5].clip(1)
    times = np.arange(1, 4)
    discounts = times - (times + 1) * n_seen[0] / (n_seen[0] + 2 * n_seen[1]) * n_seen[1:] / n_seen[:-1]
    return discounts.clip(0.1)[counts.clip(max=3) - 1]  # A tiny text can give an estimate below zero.


def _look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0)

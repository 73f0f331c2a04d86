"""95% bootstrap intervals, given only where they hold their level. scripts/interval_coverage.py checks it."""

import hashlib

import numpy as np
from scipy.special import ndtr, stdtrit

FEWEST_UNITS = 10
FEWEST_EFFECTIVE = 5
# What a quarter of the works lack, such as a rare word, comes in bursts that a small sample seldom has.
FEWEST_IF_SPARSE, _SPARSE_BELOW = 40, 0.75
_SLIGHT_SKEW = 0.2  # Below this, the percentiles hold their level as they are.
_PICKS_AT_ONCE = 250_000  # Small enough to stay in the processor's cache.


def resample(sums: np.ndarray, *, n_draws: int, seed: int, label: str) -> np.ndarray:
    """(n_units, n_parts) -> (n_draws, n_parts): the totals of each draw of units with replacement."""
    # Seeded by the group's label, so that its interval is the same whatever other groups there are.
    rng = np.random.default_rng([seed, *hashlib.sha256(label.encode()).digest()[:8]])
    n_units = len(sums)
    step = max(1, _PICKS_AT_ONCE // n_units)
    totals = []
    for done in range(0, n_draws, step):
        n_rows = min(step, n_draws - done)
        picks = rng.integers(n_units, size=(n_rows, n_units))
        picks += np.arange(n_rows)[:, None] * n_units
        times_drawn = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        totals.append(times_drawn.astype(float) @ sums)
    return np.concatenate(totals)


def effective_size(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """(n_units, n_ratios) twice -> (n_ratios,): how many equal units a ratio of sums is worth.

    This is Kish's effective sample size, for whichever side is the less evenly spread. It is NaN where
    the units are too few for an interval.
    """
    n_units = np.count_nonzero(bottom, axis=0)
    is_sparse = np.count_nonzero(top, axis=0) < _SPARSE_BELOW * n_units
    with np.errstate(invalid="ignore"):
        size = np.minimum(*(abs(side).sum(axis=0) ** 2 / (side**2).sum(axis=0) for side in (top, bottom)))
    is_enough = n_units >= np.where(is_sparse, FEWEST_IF_SPARSE, FEWEST_UNITS)
    return np.where(is_enough & (size >= FEWEST_EFFECTIVE), size, np.nan)


def interval(draws: np.ndarray, size: np.ndarray) -> np.ndarray:
    """(n_draws, n_ratios) and their effective sizes -> (2, n_ratios). Draws without a value are skipped.

    Plain percentiles cover 89% at ten works, so they are expanded as Student's t is (Hesterberg 2014).
    """
    tail = np.nan_to_num(ndtr(-_critical_value(size)))
    ranked = np.sort(draws.T)  # NaN sorts last. Several times faster than nanquantile.
    last = np.maximum(np.isfinite(ranked).sum(axis=1) - 1, 0)
    bounds = ranked[np.arange(len(ranked)), np.rint(np.array([tail, 1 - tail]) * last).astype(int)]
    # Works that all agree show nothing of how far others might differ.
    return np.where(np.isfinite(size) & ~np.isclose(bounds[0], bounds[1], atol=1e-12), bounds, np.nan)


def allowance_for_bursts(draws: np.ndarray, size: np.ndarray) -> np.ndarray:
    """As for `interval` -> (n_ratios,): how much to raise its upper end.

    A sample that lacks a word's greatest bursts has both too low a value and too little spread. To first
    order, a bootstrap t interval lies this much higher. Raising the lower end too loses coverage, since a
    sample's skewness is itself so unsure.
    """
    has_value = np.isfinite(draws)
    n = has_value.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        errors = np.where(has_value, draws - np.nansum(draws, axis=0) / n, 0)
        squares = errors * errors
        spread = np.sqrt(squares.sum(axis=0) / n)
        skewness = (squares * errors).sum(axis=0) / n / spread**3
    return np.where(skewness > _SLIGHT_SKEW, skewness * spread * _critical_value(size) ** 2 / 2, 0)


def _critical_value(size: np.ndarray) -> np.ndarray:
    return stdtrit(size - 1, 0.975) * np.sqrt(size / (size - 1))

"""How often the 95% intervals hold the truth, in simulated collections. Prints a table of docs/measures.md.

python scripts/interval_coverage.py
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from booknlp_lite.measures.bootstrap import Bootstrap
from booknlp_lite.measures.trend import fit_trend

SIZES = (10, 20, 40, 100)
Works = tuple[np.ndarray, np.ndarray, float]  # Each work's numerator and denominator, and the true ratio.
Kind = Callable[[np.random.Generator, int], Works]


def _lengths(rng: np.random.Generator, n: int) -> np.ndarray:
    return rng.lognormal(0, 0.8, n)  # The middle nine tenths of novels differ fourteenfold.


def share(rng: np.random.Generator, n: int) -> Works:
    lengths = _lengths(rng, n)
    return lengths * rng.beta(4, 5, n), lengths, 4 / 9


def mean(rng: np.random.Generator, n: int) -> Works:
    return rng.gamma(12, 0.045 / 12, n), np.ones(n), 0.045


def word(shape: float) -> Kind:
    """Ten uses in a book of middling length. The smaller the shape, the more books differ."""

    def uses(rng: np.random.Generator, n: int) -> Works:
        lengths = _lengths(rng, n)
        return rng.poisson(lengths * rng.gamma(shape, 10 / shape, n)), lengths, 10

    return uses


def coverage(kind: Kind, n_works: int, of: str = "value", n_trials: int = 1_000) -> tuple[float, float]:
    """The share of trials that get an interval, and the share of those intervals that hold the truth.

    Each trial is a group, or two for a difference. Groups and years are alike, so those truths are 0.
    """
    rng, n_groups = np.random.default_rng(0), n_trials * (2 if of == "difference" else 1)
    top, bottom, truth = kind(rng, n_works * n_groups)
    unit = np.arange(len(top))
    works = pd.DataFrame({"group": unit // n_works, "unit": unit, "year": rng.integers(1840, 1921, len(top))})
    groups, parts = pd.DataFrame({"trial": range(n_groups)}), pd.DataFrame({"top": top, "bottom": bottom})
    bootstrap = Bootstrap(groups, works, parts, {"ratio": ("top", "bottom")}, n_draws=2_000, seed=0)
    if of == "trend":
        trend = fit_trend(bootstrap, ["ratio"])
        assert trend
        rows = trend.table
    else:
        rows = bootstrap.table() if of == "value" else bootstrap.differences()[::2]
    given, truth = rows.dropna(subset="low"), truth if of == "value" else 0
    return len(given) / len(rows), ((given["low"] <= truth) & (truth <= given["high"])).mean()


def main() -> None:
    cases = {
        "A pooled share": (share, "value"),
        "A mean over works": (mean, "value"),
        "A difference of shares": (share, "difference"),
        "A share's trend": (share, "trend"),
        "A common word's rate": (word(1.5), "value"),
        "A word that comes in bursts": (word(0.3), "value"),
    }
    print(f"| Works | {' | '.join(map(str, SIZES))} |\n|---|{'---|' * len(SIZES)}")
    for name, (kind, of) in cases.items():
        found = (coverage(kind, n_works, of) for n_works in SIZES)
        cells = (f"{held:.0%} ({given:.0%})" if given else "– (0%)" for given, held in found)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

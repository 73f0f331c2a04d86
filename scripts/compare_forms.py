"""Check that one work in different forms gives the same cast and the same measures.

    python scripts/compare_forms.py FIRST OTHER... [--tolerance 0.05]

Each form is compared with the first. The exit status is 1 if any misses the target.
"""

import argparse
import re
import sys
from pathlib import Path
from typing import NamedTuple

from booknlp_lite.book.counts import count_words
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.readers import read_book

N_MAIN = 10  # All but one of them must be shared.


class Profile(NamedTuple):
    cast: list[str]
    event_density: float  # Events per word.
    womens_share: float  # Of the words that characterize a "she" or a "he".


def profile(pipeline: Pipeline, path: Path) -> Profile:
    n_words, tables = 0, {}
    for name, rows in pipeline.stream(read_book(path).document):
        if name == "tokens":
            n_words += count_words(rows)
        else:
            tables[name] = rows
    characters = tables["characters"].to_pylist()
    attention = {"she": 0, "he": 0}
    for row in characters:
        if row["gender"] in attention:
            attention[row["gender"]] += row["n_agent"] + row["n_patient"] + row["n_poss"] + row["n_mod"]
    cast = [re.sub(r"^(?:the|my|our) |[^\w ]", "", row["name"].lower()) for row in characters[:N_MAIN]]
    return Profile(cast, len(tables["events"]) / n_words, attention["she"] / sum(attention.values()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("forms", nargs="+", type=Path)
    parser.add_argument("--tolerance", type=float, default=0.05, help="Relative; 0.1 suits two scans.")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    pipeline = Pipeline(threads=options.threads)
    profiles = [profile(pipeline, path) for path in options.forms]
    first, n_missed = profiles[0], 0
    for path, other in zip(options.forms, profiles, strict=True):
        n_shared = sum(name in first.cast for name in other.cast)
        density = other.event_density / first.event_density - 1
        share = other.womens_share / first.womens_share - 1
        is_met = n_shared >= len(first.cast) - 1 and max(abs(density), abs(share)) <= options.tolerance
        n_missed += not is_met
        print(
            f"{'met' if is_met else 'MISSED'}\t{path.name}\tcast {n_shared}/{len(first.cast)}"
            f"\tevent density {other.event_density:.4f} ({density:+.1%})"
            f"\twomen's share {other.womens_share:.3f} ({share:+.1%})\n\t{', '.join(other.cast)}"
        )
    return int(n_missed > 0)


if __name__ == "__main__":
    sys.exit(main())

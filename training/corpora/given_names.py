"""Given names from the US Social Security Administration's counts of births."""

import csv
import gzip
from collections import Counter
from pathlib import Path

_RAREST, _COMMONEST = 30, 3000  # Births, for a name to count as unfamiliar.


def unfamiliar_names(data: Path) -> tuple[list[str], list[str]]:
    """Women's and men's."""
    women: Counter[str] = Counter()
    men: Counter[str] = Counter()
    with gzip.open(data / "given_names/us_ssa_by_decade.tsv.gz", "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            women[row["name"]] += int(row["female"])
            men[row["name"]] += int(row["male"])
    rare = [name for name in women if _RAREST <= women[name] + men[name] <= _COMMONEST]
    return [n.title() for n in rare if women[n] > men[n]], [n.title() for n in rare if women[n] <= men[n]]

"""Run every `explore` command on ELTeC's tables, and print the figures that docs/explore.md reports.

python scripts/explore_eltec.py OUT [RESULTS]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

THREE_NOVELS = "author IN (SELECT author FROM books GROUP BY author HAVING count(DISTINCT work_id) >= 3)"
RUNS = {
    "topics": ["topics"],
    "style": ["style"],
    "style-three": ["style", "--where", THREE_NOVELS],
    "style-three-burrows": ["style", "--where", THREE_NOVELS, "--delta", "burrows"],
    "voices": ["style", "--unit", "character"],
    "classify": ["classify", "author_gender"],
    "compare": ["compare", "author_gender"],
    "compare-year": ["compare", "year"],
    "trends": ["trends", "carriage", "train", "motor", "--by", "decade"],
    "neighbours": ["neighbours", "horse", "church", "money"],
    "overlap": ["overlap"],
    "sentiment": ["sentiment"],
}


def timed(out: Path, arguments: list[str], result: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes of one command, in a process of its own."""
    command, *options = arguments
    line = [sys.executable, "-m", "booknlp_lite", "explore", command, str(out), *options, "-o", str(result)]
    log = result.with_suffix(".log")
    began = time.perf_counter()
    with log.open("w") as file:
        _, status, usage = os.wait4(subprocess.Popen(line, stdout=file, stderr=file).pid, 0)
    if status:
        sys.exit(f"explore {command} failed:\n{log.read_text()}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="ELTeC's tables")
    parser.add_argument("results", type=Path, nargs="?", help="a folder for each command's files")
    given = parser.parse_args()
    results = given.results or Path(tempfile.mkdtemp(prefix="explore-"))
    results.mkdir(parents=True, exist_ok=True)

    print("| Run | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    for name, arguments in RUNS.items():
        seconds, cpu_seconds, megabytes = timed(given.out, arguments, results / f"{name}.parquet")
        print(f"| {name} | {seconds:.0f} | {cpu_seconds:.0f} | {megabytes:.0f} |", flush=True)

    print("\n| Delta | Candidate authors | Blocks | Given to the right author |\n|---|---|---|---|")
    three = pd.read_parquet(results / "style-three.parquet")["author"].unique()
    for name, delta in (("style-three", "cosine"), ("style-three-burrows", "burrows"), ("style", "cosine")):
        blocks = pd.read_parquet(results / f"{name}.parquet")
        is_right = blocks["is_own_author"][blocks["author"].isin(three)]
        print(f"| {delta} | {blocks['author'].nunique()} | {len(is_right):,} | {is_right.mean():.1%} |")

    print("\n| Topic | Top words |\n|---|---|")
    for topic, words in pd.read_parquet(results / "topics.parquet").groupby("topic")["word"]:
        print(f"| {topic} | {' '.join(words[:10])} |")
    print(f"\nThe tables and figures are in {results}")


if __name__ == "__main__":
    main()

"""What `run`, `remove` and `compact` cost around the model, on tiny generated books and a stand-in annotator.

For the check at full scale, with each command's peak memory (POSIX only):

    python -m scripts.benchmarks.collection 100000 SCRATCH
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from tests.collection.stand_in import write_stories

ROOT = Path(__file__).parents[2]


def timings(scratch: Path) -> Iterator[tuple[str, float]]:
    for n_books in (200, 2_000):
        for what, command in _steps(scratch.absolute() / f"collection-{n_books}", n_books):
            started = time.perf_counter()
            subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
            yield f"{what}, {n_books:,} tiny books, stand-in annotator", time.perf_counter() - started


def _steps(folder: Path, n_books: int) -> Iterator[tuple[str, list[str | Path]]]:
    shelf, out, sheet = write_stories(folder / "books", n_books), folder / "out", folder / "sheet.csv"
    rows = (
        f"story{n},Story {n},Author {n % 999},{1800 + n % 200},{'FM'[n % 2]},g{n % 9}" for n in range(n_books)
    )
    sheet.write_text("\n".join(["id,title,author,year,gender,genre", *rows]))
    program: list[str | Path] = [sys.executable, "-m", "tests.collection.stand_in"]
    run = [*program, "run", shelf, "-o", out]
    yield "run", run
    yield "resume with nothing to do", run
    yield "resume and apply a sheet", [*run, "--metadata", sheet]
    yield "measure gender", [*program, "measure", "gender", out]
    yield "remove a book", [*program, "remove", out, "story0"]
    yield "run it again", run
    yield "compact", [*program, "compact", out]
    yield "resume after compacting", run


if __name__ == "__main__":
    for what, command in _steps(Path(sys.argv[2]).absolute(), int(sys.argv[1])):
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            sys.exit(f"{what} failed")
        elapsed_s, cpu_s = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)  # Of the largest process.
        print(f"{what}: {elapsed_s:.1f} s, {cpu_s:.1f} s of CPU, {peak_mb:.0f} MB", flush=True)

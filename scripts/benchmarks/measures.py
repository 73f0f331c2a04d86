"""Time `measure`, `query`, `check` and the graph exports on generated tables.

For the check at full scale, with each command's peak memory (POSIX only):

    python -m scripts.benchmarks.measures 100000 SCRATCH
"""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from booknlp_lite import __version__, store
from booknlp_lite.book.schema import CHARACTERS
from booknlp_lite.store import ledger
from booknlp_lite.store.formats import filled
from booknlp_lite.store.schema import PART_TABLES
from booknlp_lite.store.upkeep import PART_BOOKS
from scripts.benchmarks.report import write_collection, write_toy_book

_CAST_SIZE = 100
_PROGRAM = [sys.executable, "-m", "booknlp_lite"]
_AT_SCALE = [
    f"measure {name} OUT{grouping}"
    for name in ("gender", "events")
    for grouping in ("", " --by year,author_gender")
]
_ON_STORIES = [
    "measure gender OUT --words OUT.words.csv",
    "measure events OUT --timeline OUT.timeline.csv",
    "measure differentiation OUT",
    "measure networks OUT",
    "measure networks OUT --timeline OUT.chapters.csv",
    "measure places OUT",
    "measure propagation OUT",
    "query OUT 'FROM quotes' -o OUT.quotes.csv",
    "check sample OUT -o OUT.sample.csv",
    "export graphml OUT -o OUT.graphs",
    "export gexf OUT -o OUT.graphs --cut 10",
]
_ON_A_CROWD = ["measure networks OUT", "export graphml OUT -o OUT.graphs"]


def write_crowd(out: Path, n_speakers: int) -> None:
    """All speak in one scene, and then some in pairs, so that the ties differ in weight."""
    rng, names = np.random.default_rng(0), [f"Guest{number}" for number in range(n_speakers)]
    lines = [f"“It is late,” said {name} to {rng.choice(names)}." for name in names]
    lines += [f"Rain fell. Wind blew. Night came. Day came.\n\n{line}" for line in lines[::2]]
    write_toy_book(out, "crowd", "\n\n".join(lines), dict.fromkeys(names, "she"))


def write_casts(out: Path, n_books: int, books_per_part: int) -> None:
    """Only `books` and `characters` get rows, as the two measures read no more. Ten books share an author."""
    rng, layout = np.random.default_rng(0), store.create(out)
    for name, table in PART_TABLES.items():
        pq.write_table(table.arrow_schema().empty_table(), layout.work / name)
    entries = []
    for start in range(0, n_books, books_per_part):
        numbers, part = range(start, min(start + books_per_part, n_books)), f"book-{start:016x}"
        pq.write_table(_casts(numbers, rng), layout.part_file("characters", part), compression="zstd")
        for name in PART_TABLES.keys() - {"characters"}:
            layout.part_file(name, part).symlink_to(layout.work / name)
        for number in numbers:
            n_tokens = int(rng.integers(40_000, 250_000))
            entries.append(
                dict.fromkeys(("model", "model_hash", "fingerprint"), "generated")
                | {"book_id": f"book{number:07}", "title": f"Title {number}", "year": 1800 + number % 200}
                | {
                    "author": f"Author {number // 10}",
                    "author_gender": ("woman", "man")[number // 10 % 3 > 0],
                }
                | {
                    "n_tokens": n_tokens,
                    "n_words": n_tokens * 5 // 6,
                    "n_events": rng.binomial(n_tokens, 0.05),
                }
                | {
                    "is_text_free": False,
                    "product_version": __version__,
                    "format_version": store.FORMAT_VERSION,
                }
                | {"part": part, "n_part_books": len(numbers), "written_ns": 0}
                | {"n_shingles": n_tokens, "sketch": rng.bytes(512)}
            )
    ledger.fold(layout, pa.Table.from_pylist(entries, ledger.SCHEMA))
    store.settle(out)


def _casts(numbers: range, rng: np.random.Generator) -> pa.Table:
    n = len(numbers) * _CAST_SIZE
    rank = np.arange(n) % _CAST_SIZE
    columns: dict[str, object] = {
        name: rng.poisson(2_000 / (rank + 1)) for name in CHARACTERS.arrow_schema().names if name[:2] == "n_"
    }
    columns |= {
        "book_id": np.repeat([f"book{number:07}" for number in numbers], _CAST_SIZE),
        "character_id": rank,
        "name": pa.repeat("Someone", n),
        "aliases": pa.repeat(["Someone"], n),
        "gender": rng.choice(["she", "he", "unknown"], n, p=[0.3, 0.6, 0.1]),
        "is_narrator": (rank == 0) & (rng.random(n) < 0.2),
        "is_named": rng.random(n) < 0.8,
        "is_alluded": rng.random(n) < 0.1,
    }
    return filled(pa.table(columns), CHARACTERS.arrow_schema())


def _command(words: str, out: Path) -> list[str]:
    return [*_PROGRAM, *(word.replace("OUT", str(out)) for word in shlex.split(words))]


def _timed(commands: list[str], out: Path, size: str) -> Iterator[tuple[str, float]]:
    for words in commands:
        started = time.perf_counter()
        subprocess.run(_command(words, out), capture_output=True, check=True)
        yield f"{words}, {size}", time.perf_counter() - started


def timings(scratch: Path) -> Iterator[tuple[str, float]]:
    for n_books in (1_000, 10_000):
        write_casts(out := scratch / f"measures-casts-{n_books}", n_books, 1)
        yield from _timed(_AT_SCALE, out, f"{n_books:,} books")
    for n_books in (6, 60):
        write_collection(out := scratch / f"measures-stories-{n_books}", n_books, 20_000)
        yield from _timed(_ON_STORIES, out, f"{n_books} books of 20,000 words")
    for n_speakers in (100, 1_000):
        write_crowd(out := scratch / f"measures-crowd-{n_speakers}", n_speakers)
        yield from _timed(_ON_A_CROWD, out, f"{n_speakers:,} speakers in one scene")


def _check_scale(n_books: int, scratch: Path) -> None:
    for layout, books_per_part in (("compacted", PART_BOOKS), ("a file per book", 1)):
        out = scratch / f"measures-{n_books}-{books_per_part}"
        if not out.exists():
            # In a process of its own, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as writer:
                writer.submit(write_casts, out, n_books, books_per_part).result()
        for words in _AT_SCALE:
            started = time.perf_counter()
            _, status, usage = os.wait4(
                subprocess.Popen(_command(words, out), stdout=subprocess.DEVNULL).pid, 0
            )
            if status:
                sys.exit(f"{words} failed")
            elapsed_s, cpu_s = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
            peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
            print(f"{words}, {layout}: {elapsed_s:.1f} s, {cpu_s:.1f} s of CPU, {peak_mb:.0f} MB", flush=True)


if __name__ == "__main__":
    _check_scale(int(sys.argv[1]), Path(sys.argv[2]).absolute())

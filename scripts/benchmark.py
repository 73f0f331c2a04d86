"""Time booknlp-lite beside BookNLP, through each interface. Run it on an idle machine (Linux or macOS).

    python scripts/benchmark.py NOVELS --peer "PYTHON time_booknlp.py small" [--only novel stages ...]

NOVELS is a folder of at least 20 plain-text novels, one of them over 200,000 words.
"""

import argparse
import json
import random
import re
import runpy
import shlex
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

NOVEL_WORDS, SHAPE_WORDS, PAGE_WORDS = 200_000, 40_000, 300


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float  # Of the largest single process.


# A child's peak memory counts from its parent's, so a small process starts each command.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def cost_of(*arguments: object) -> Cost:
    seconds, peak = subprocess.check_output([sys.executable, "-c", _LAUNCHER, *map(str, arguments)]).split()
    return Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6)


def opening(text: str, n_words: int) -> str:
    return text[
        : next(
            word.start() for i, word in enumerate(re.finditer(r"\S+|\Z", text)) if i == n_words or not word[0]
        )
    ]


class Benchmark:
    def __init__(self, novels: Path, scratch: Path, peer_words_per_s: float, model: str) -> None:
        self._model = model
        self._paths = sorted(novels.glob("*.txt"), key=lambda path: path.stat().st_size)
        self._scratch, self._peer, self._numbers = scratch, peer_words_per_s, count()

    def _texts(self) -> Iterator[str]:
        return (path.read_text(encoding="utf-8") for path in self._paths)

    @cached_property
    def _novel(self) -> str:
        return opening(next(text for text in self._texts() if len(text.split()) >= NOVEL_WORDS), NOVEL_WORDS)

    def _folder_of(self, texts: Iterable[str]) -> tuple[Path, int]:
        folder = self._scratch / f"books-{next(self._numbers)}"
        folder.mkdir()
        n_words = 0
        for i, text in enumerate(texts):
            (folder / f"{i}.txt").write_text(text, encoding="utf-8")
            n_words += len(text.split())
        return folder, n_words

    def _run(self, label: str, texts: Iterable[str], *options: object) -> float:
        """The whole command, start-up included."""
        folder, n_words = self._folder_of(texts)
        out = folder.with_suffix(".out")
        cost = cost_of("-m", "booknlp_lite", "run", folder, "-o", out, "--model", self._model, *options)
        size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
        self._report(label, n_words, cost, f", {size / n_words:.1f} bytes a word")
        return n_words / cost.seconds

    def _report(self, label: str, n_words: int, cost: Cost, more: str = "") -> None:
        speed = n_words / cost.seconds
        print(
            f"{label}: {n_words:,} words, {cost.seconds:.2f} s, {speed:,.0f} words/s, "
            f"{speed / self._peer:.1f} x BookNLP, {cost.peak_mb:.0f} MB{more}"
        )

    def novel(self) -> None:
        self._run("one novel", [self._novel])
        self._run("a story", [opening(self._novel, 2000)])
        print(f"--help: {cost_of('-m', 'booknlp_lite', '--help').seconds:.2f} s")
        print(f"import: {cost_of('-c', 'import booknlp_lite').seconds:.2f} s")

    def stages(self) -> None:
        """On one thread, so that each stage's time is its own."""
        from booknlp_lite.pipeline import Pipeline
        from booknlp_lite.readers import read_string
        from booknlp_lite.stages.segment.chunks import segment
        from booknlp_lite.stages.stage import BookStage

        seconds: Counter[str] = Counter()

        def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
            def call(*arguments: Any) -> Any:
                started = time.perf_counter()
                result = function(*arguments)
                seconds[name] += time.perf_counter() - started  # type: ignore[assignment]
                return result

            return call

        pipeline = Pipeline(self._model, threads=1)
        for part in ("encode", "tag", "link"):
            setattr(pipeline.predictor, part, timed(part, getattr(pipeline.predictor, part)))
        for stage in pipeline.stages:
            if isinstance(stage, BookStage):
                object.__setattr__(stage, "run", timed(type(stage).__name__, stage.run))
        started = time.perf_counter()
        document = timed("read", read_string)(self._novel, "novel").document
        for _ in pipeline.stream(document, segments=timed("segment", segment)(document)):
            pass
        total = time.perf_counter() - started
        for name, spent in [*seconds.items(), ("tables and the rest", total - sum(seconds.values()))]:
            print(f"{name}: {spent:.2f} s, {spent / total:.1%}")
        print(f"the encoder alone: {NOVEL_WORDS / seconds['encode']:,.0f} words/s on a core")
        print(
            f"all stages: {NOVEL_WORDS / total:,.0f} words/s, {seconds['encode'] / total:.0%} of that limit"
        )

    def collection(self) -> None:
        novels = [text for text in self._texts() if len(text.split()) >= 40_000][:20]
        on_all = self._run("20 novels, all cores", novels)
        on_one = self._run("20 novels, one single-thread worker", novels, "--workers", 1, "--threads", 1)
        print(f"all cores over one: {on_all / on_one:.2f}")

    def long(self) -> None:
        self._run("one long file", [opening("\n\n".join(self._texts()), 10 * NOVEL_WORDS)])

    def pages(self) -> None:
        words = re.findall(r"\S+\s*", opening("\n\n".join(self._texts()), 2000 * PAGE_WORDS))
        pages = ["".join(words[start : start + PAGE_WORDS]) for start in range(0, len(words), PAGE_WORDS)]
        self._run("2,000 one-page files", pages)
        loop = "from pathlib import Path; import os, sys, booknlp_lite as b\n"
        loop += "for page in os.scandir(sys.argv[1]): b.annotate(Path(page), model=sys.argv[2])"
        for n in (100, 600):
            folder, n_words = self._folder_of(pages[:n])
            self._report(f"annotate, {n} pages in a loop", n_words, cost_of("-c", loop, folder, self._model))

    def shapes(self) -> None:
        text, chance = opening(self._novel, SHAPE_WORDS), random.Random(0)
        syllables = ("ba", "ren", "dol", "mi", "tho", "wick", "lan", "sey", "gar", "pe")
        names = chance.sample(["".join(parts) for parts in product(syllables, repeat=4)], 5000)
        replies = ("“Yes.”", "“Why do you ask me?”", "“I told her so,” said Tom.", "“Did you, Ann?”")
        shapes = {
            "a novel": text,
            "no line breaks": " ".join(text.split()),
            "no full stops": re.sub(r"[.!?]", "", text),
            "one unclosed quote": "“" + " ".join(re.sub(r'["“”]', "", text).split()),
            "5,000 distinct names": "\n\n".join(
                f"Then Mr. {n.title()} came in, and he sat down." for n in names
            ),
            "all dialogue": "\n\n".join(chance.choices(replies, k=SHAPE_WORDS // 4)),
        }
        for label, shape in shapes.items():
            self._run(label, [shape])

    def commands(self) -> None:
        sys.path.insert(0, str(Path(__file__).parents[1]))  # Some of them borrow the tests' generated books.
        for script in sorted(Path(__file__).parent.glob("benchmarks/*.py")):
            (scratch := self._scratch / script.stem).mkdir()
            for label, seconds in runpy.run_path(str(script))["timings"](scratch):
                print(f"{script.stem}: {label}: {seconds:.2f} s")


def main() -> None:
    parts = ("novel", "stages", "shapes", "pages", "collection", "long", "commands")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("novels", type=Path)
    parser.add_argument("--peer", help="a command that prints BookNLP's words_per_s as JSON")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    peer = {"words_per_s": float("nan")}
    if options.peer:
        peer = json.loads(subprocess.run(shlex.split(options.peer), capture_output=True, check=True).stdout)
        print(f"BookNLP: {peer}")
    with TemporaryDirectory() as scratch:
        benchmark = Benchmark(options.novels, Path(scratch), peer["words_per_s"], options.model)
        for part in options.only:
            print(f"\n{part}")
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()

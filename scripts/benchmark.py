"""Time booknlp-lite beside BookNLP, through each interface. Run it on an idle machine (Linux or macOS).

    python scripts/benchmark.py NOVELS --peer "PYTHON time_booknlp.py small" [--only novel stages ...]
    python scripts/benchmark.py NOVELS --against CHECKOUT --only release

NOVELS is a folder of at least 20 plain-text novels, one of them over 200,000 words.
CHECKOUT is another version of this repository, which is timed by turns with this one.
"""

import argparse
import json
import os
import random
import re
import runpy
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

NOVEL_WORDS, SHAPE_WORDS, PAGE_WORDS = 200_000, 40_000, 300
ROOT = Path(__file__).absolute().parents[1]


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
# Given a folder of pages, a model, and a file for the seconds that all but the first page took.
_LOOP = """
import sys, time, warnings
from pathlib import Path
from booknlp_lite import annotate
warnings.simplefilter("ignore")
first, *pages = sorted(Path(sys.argv[1]).iterdir())
annotate(first, model=sys.argv[2])
started = time.perf_counter()
for page in pages:
    annotate(page, model=sys.argv[2])
Path(sys.argv[3]).write_text(str((time.perf_counter() - started) * (len(pages) + 1) / len(pages)))
"""


def cost_of(*arguments: object, checkout: Path = ROOT) -> Cost:
    command = [sys.executable, "-c", _LAUNCHER, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    seconds, peak = subprocess.check_output(command, cwd=checkout, env=environment).split()
    return Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6)


def opening(text: str, n_words: int) -> str:
    return text[
        : next(
            word.start() for i, word in enumerate(re.finditer(r"\S+|\Z", text)) if i == n_words or not word[0]
        )
    ]


class Benchmark:
    def __init__(
        self, novels: Path, scratch: Path, peer_words_per_s: float, model: str, other: Path | None
    ) -> None:
        self._model, self._other = model, other
        self._paths = sorted(novels.glob("*.txt"), key=lambda path: path.stat().st_size)
        self._scratch, self._peer, self._numbers = scratch, peer_words_per_s, count()

    def _texts(self) -> Iterator[str]:
        return (path.read_text(encoding="utf-8") for path in self._paths)

    @cached_property
    def _novel(self) -> str:
        return opening(next(text for text in self._texts() if len(text.split()) >= NOVEL_WORDS), NOVEL_WORDS)

    def _collection(self, n_novels: int) -> list[str]:
        return list(islice((text for text in self._texts() if len(text.split()) >= 40_000), n_novels))

    def _pages(self, n_pages: int) -> list[str]:
        words = re.findall(r"\S+\s*", opening("\n\n".join(self._texts()), n_pages * PAGE_WORDS))
        return ["".join(words[start : start + PAGE_WORDS]) for start in range(0, len(words), PAGE_WORDS)]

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

    def _command_cost(self, folder: Path, checkout: Path) -> Cost:
        out = self._scratch / f"out-{next(self._numbers)}"
        return cost_of(
            "-m", "booknlp_lite", "run", folder, "-o", out, "--model", self._model, checkout=checkout
        )

    def _loop_cost(self, folder: Path, checkout: Path = ROOT) -> Cost:
        """Without start-up."""
        seconds = self._scratch / "seconds"
        whole = cost_of("-c", _LOOP, folder, self._model, seconds, checkout=checkout)
        return Cost(float(seconds.read_text()), whole.peak_mb)

    def warm_up(self) -> None:
        """An installed package has its bytecode, which a checkout may lack or be unable to write."""
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(self._scratch / "bytecode")
        folder, _ = self._folder_of([opening(self._novel, PAGE_WORDS)])
        for checkout in filter(None, (ROOT, self._other)):
            self._command_cost(folder, checkout)

    def release(self) -> None:
        """The best of a few runs of each checkout, taken by turns."""
        if not self._other:
            print("Give --against to compare with another checkout.")
            return
        pages = self._pages(300)
        for label, texts, cost, n_runs in (
            ("one novel", [self._novel], self._command_cost, 3),
            ("a story", [opening(self._novel, 2000)], self._command_cost, 3),
            ("6 novels", self._collection(6), self._command_cost, 2),
            ("run, 300 one-page files", pages, self._command_cost, 1),
            ("annotate, 60 pages in a loop", pages[::5], self._loop_cost, 2),
        ):
            folder, n_words = self._folder_of(texts)
            runs = [[cost(folder, checkout) for checkout in (self._other, ROOT)] for _ in range(n_runs)]
            theirs, ours = (
                Cost(min(c.seconds for c in own), max(c.peak_mb for c in own))
                for own in zip(*runs, strict=True)
            )
            self._report(f"{label}, {self._other.name}", n_words, theirs)
            self._report(label, n_words, ours, f"; {theirs.seconds / ours.seconds:.2f} x its speed")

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
        """On one thread, so that each stage's time is its own. A tenth of the novel shows how each grows."""
        from booknlp_lite.pipeline import Pipeline
        from booknlp_lite.readers import read_string
        from booknlp_lite.stages.segment.chunks import segment
        from booknlp_lite.stages.stage import BookStage

        seconds: dict[str, float] = defaultdict(float)

        def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
            def call(*arguments: Any) -> Any:
                started = time.perf_counter()
                result = function(*arguments)
                seconds[name] += time.perf_counter() - started
                return result

            return call

        pipeline = Pipeline(self._model, threads=1)
        for part in ("encode", "tag", "link"):
            setattr(pipeline.predictor, part, timed(part, getattr(pipeline.predictor, part)))
        for stage in pipeline.stages:
            if isinstance(stage, BookStage):
                object.__setattr__(stage, "run", timed(type(stage).__name__, stage.run))
        shorter: dict[str, float] = {}
        for n_words in (PAGE_WORDS, NOVEL_WORDS // 10, NOVEL_WORDS):  # The page takes the cost of imports.
            shorter, text = dict(seconds), opening(self._novel, n_words)
            seconds.clear()
            started = time.perf_counter()
            document = timed("read", read_string)(text, "novel").document
            for _ in pipeline.stream(document, segments=timed("segment", segment)(document)):
                pass
            total = time.perf_counter() - started
            seconds["tables and the rest"] = total - sum(seconds.values())
        for name, spent in seconds.items():
            print(f"{name}: {spent:.2f} s, {spent / total:.1%}; {spent / shorter[name]:.1f} x a tenth's")
        print(f"the encoder alone: {NOVEL_WORDS / seconds['encode']:,.0f} words/s on a core")
        print(
            f"all stages: {NOVEL_WORDS / total:,.0f} words/s, {seconds['encode'] / total:.0%} of that limit"
        )

    def collection(self) -> None:
        novels = self._collection(20)
        on_all = self._run("20 novels, all cores", novels)
        on_one = self._run("20 novels, one single-thread worker", novels, "--workers", 1, "--threads", 1)
        print(f"all cores over one: {on_all / on_one:.2f}")

    def long(self) -> None:
        self._run("one long file", [opening("\n\n".join(self._texts()), 10 * NOVEL_WORDS)])

    def pages(self) -> None:
        pages = self._pages(2000)
        self._run("2,000 one-page files", pages)
        for n in (100, 600):
            folder, n_words = self._folder_of(pages[:n])
            self._report(f"annotate, {n} pages in a loop", n_words, self._loop_cost(folder))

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
        for script in sorted(Path(__file__).parent.glob("benchmarks/*.py")):
            (scratch := self._scratch / script.stem).mkdir()
            for label, seconds in runpy.run_path(str(script))["timings"](scratch):
                print(f"{script.stem}: {label}: {seconds:.2f} s")


def main() -> None:
    parts = ("release", "novel", "stages", "shapes", "pages", "collection", "long", "commands")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("novels", type=Path)
    parser.add_argument("--peer", help="a command that prints BookNLP's words_per_s as JSON")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.path.insert(0, str(ROOT))  # Some parts borrow the tests' generated books.
    peer = {"words_per_s": float("nan")}
    if options.peer:
        peer = json.loads(subprocess.run(shlex.split(options.peer), capture_output=True, check=True).stdout)
        print(f"BookNLP: {peer}")
    with TemporaryDirectory() as scratch:
        model = str(Path(options.model).absolute()) if Path(options.model).is_dir() else options.model
        other = options.against and options.against.absolute()
        benchmark = Benchmark(options.novels, Path(scratch), peer["words_per_s"], model, other)
        benchmark.warm_up()
        for part in options.only:
            print(f"\n{part}")
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()

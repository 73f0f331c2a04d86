"""Install the lowest version that pyproject.toml allows of each dependency, and run the main commands.

    python scripts/check_lowest.py [FOLDER]

Needs Python 3.11, for which those versions have wheels, and a package index. Given a folder, it keeps the
environment there for the next time.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
_SHEET = 'book_id,author,year,author_gender,copies\nbell,Vane,1850,F,"1,200"\noars,Finch,1901,M,30\n'
_OARS = "“Come in, Zoë,” said Mr. Vane. She did not move, and he shut the café door behind her.\n"
_WORKBOOK = """
import openpyxl
book = openpyxl.Workbook()
for row in (["id", "shelf"], ["bell", "top"], ["oars"]):
    book.active.append(row)
book.active.merge_cells("B2:B3")
book.save("sheet.xlsx")
"""
# Without flock, the store takes a lease, which older versions of filelock lack.
_NO_FLOCK = """
import errno, fcntl
from booknlp_lite import store
def flock(*_):
    raise OSError(errno.ENOSYS, "no flock")
fcntl.flock = flock
store.compact("out")
"""
_ON_DASK = """
import booknlp_lite
from distributed import LocalCluster
local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
    assert booknlp_lite.run("books/oars.txt", "dask", scheduler=cluster.scheduler_address).n_annotated == 1
"""
_COMMANDS = (
    "--help",
    "run --help",
    "run books -o out --workers 1 --metadata sheet.csv --metadata sheet.xlsx",
    "compact out",
    "query out 'FROM books' -o books.parquet",
    "query out 'FROM quotes WHERE text LIKE ?' --param %Zoë% -o zoe.csv",
    "measure gender out --by author_gender -o gender.csv --words words.csv --figure gender.png",
    "measure events out --by shelf,decade --timeline timeline.csv",
    "measure networks out",
    "measure propagation out",
    "explore sentiment out -o sentiment.csv",
    "check sample out -o sample.csv",
    "export cast out -o cast.csv",
    "export gexf out -o graphs",
    "export booknlp out -o booknlp",
    "report out",
    "remove out oars",
)


def lowest_versions() -> list[str]:
    """Of the base install and `cluster`. The tests hold `torch` and `spacy` to one version."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["cluster"]]
    return [re.sub(r">=([^,]+).*", r"==\1", requirement) for requirement in wanted]


def check(environment: Path, work: Path) -> list[str]:
    """Returns what failed."""
    python = environment / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    install = ["pip", "install", "--quiet", "--no-compile", "--only-binary", ":all:", *lowest_versions()]
    subprocess.run([python, "-m", *install], check=True)

    (work / "books").mkdir(parents=True)
    shutil.copy(next((ROOT / "booknlp_lite/readers/sample").glob("*.txt")), work / "books/bell.txt")
    (work / "books/oars.txt").write_text(_OARS * 3, encoding="cp1252")
    (work / "sheet.csv").write_text(_SHEET, encoding="utf-8")
    steps = {
        "a workbook": ["-c", _WORKBOOK],
        **{command: ["-m", "booknlp_lite", *shlex.split(command)] for command in _COMMANDS},
        **({} if os.name == "nt" else {"without flock": ["-c", _NO_FLOCK]}),
        "on Dask": ["-c", _ON_DASK],
    }
    failed = []
    for name, arguments in steps.items():
        settings = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
        done = subprocess.run([python, *arguments], cwd=work, env=settings, capture_output=True, check=False)
        print(f"{'FAILED' if done.returncode else 'ok'}: {name}", flush=True)
        if done.returncode:
            print(done.stderr.decode(errors="replace")[-1500:])
            failed.append(name)
    if (work / "zoe.csv").exists() and "Zoë" not in (work / "zoe.csv").read_text(encoding="utf-8"):
        print("FAILED: the cp1252 book was misread")
        failed.append("decoding")
    return failed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        environment = Path(sys.argv[1] if sys.argv[1:] else f"{scratch}/environment").absolute()
        sys.exit(bool(check(environment, Path(scratch, "work"))))

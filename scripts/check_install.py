"""Check that the committed project installs and runs as users will have it.

    python scripts/check_install.py [resolve] [windows] [install]

Needs the `dev` extra, git, uv on the PATH and a package index. With no arguments, it checks everything.
"""

import os
import stat
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_28")
MAX_BYTES = 10**9
AWKWARD = "Émile Zola's livres"

# Every Python process of the job, workers too, imports this as `sitecustomize`.
_GUARD = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "os.fork"):
        raise SystemExit(f"The main job used {event}.")

sys.addaudithook(refuse)
"""


def call(*command: object, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, check=False)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace")
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{output}")
    return done.stdout.decode(errors="replace")


@contextmanager
def read_only(folder: Path) -> Iterator[None]:
    """Modes do not stop root, so the files are also compared afterwards."""

    def state() -> dict[Path, os.stat_result]:
        return {path: path.stat() for path in (folder, *folder.rglob("*")) if "__pycache__" not in path.parts}

    before = state()
    for path, status in before.items():
        path.chmod(stat.S_IMODE(status.st_mode) & ~0o222)
    try:
        yield
    finally:
        for path, status in before.items():
            path.chmod(stat.S_IMODE(status.st_mode))
    changed = [p for p, now in state().items() if p not in before or now.st_mtime != before[p].st_mtime]
    if changed:
        raise RuntimeError(f"The job wrote into its own install: {changed[0]}")


def run_main_job(command: Sequence[object], package: Path, scratch: Path, *python_path: Path) -> None:
    """Annotate two books with workers and query them: offline, in a C locale and outside the checkout."""
    books, guard = scratch / AWKWARD, scratch / "guard"
    for folder in (books, guard):
        folder.mkdir(parents=True)
    (guard / "sitecustomize.py").write_text(_GUARD, encoding="utf-8")
    [sample] = (package / "readers" / "sample").glob("*.txt")
    (books / "café.txt").write_bytes(sample.read_bytes())
    (books / "two words.txt").write_bytes("“Come in, Zoë,” said Mr. Vane. She did not move.\n".encode())
    env = {name: value for name, value in os.environ.items() if not name.startswith(("LC_", "PYTHON"))} | {
        "LC_ALL": "C",
        "HOME": str(scratch / "no such home"),
        "PYTHONPATH": os.pathsep.join(map(str, (guard, *python_path))),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    out = scratch / "résultats 1"
    with read_only(package):
        call(*command, "run", books, "-o", out, "--workers", 2, cwd=scratch, env=env)
        found = call(*command, "query", out, "SELECT DISTINCT book_id FROM quotes", cwd=scratch, env=env)
    if "café" not in found or "two words" not in found:
        raise RuntimeError(f"Both books should have quotes, but the query gave:\n{found}")
    if forbidden := [path for path in out.rglob("*") if set(path.name) & set('<>:"\\|?*')]:
        raise RuntimeError(f"Windows forbids the name {forbidden[0].name}")


def resolve(scratch: Path) -> Iterator[str]:
    """pip would read environment markers as this machine's, whatever its --platform says."""
    project = ROOT / "pyproject.toml"
    extras = tomllib.loads(project.read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    for extra in ("", *(name for name in extras if name != "dev")):
        for platform in PLATFORMS:
            for python in PYTHONS:
                target = ("--python-platform", platform, "--python-version", python)
                chosen = ("--extra", extra) if extra else ()
                call("uv", "pip", "compile", project, "--only-binary", ":all:", *target, *chosen, env=env)
        yield f"{extra or 'base'}: wheels for {', '.join(PLATFORMS)} on Python {', '.join(PYTHONS)}"


def windows(scratch: Path) -> Iterator[str]:
    """The type stubs know which modules and calls Windows lacks."""
    call(
        sys.executable, "-m", "mypy", "--platform", "win32", "--cache-dir", scratch, "booknlp_lite", cwd=ROOT
    )
    yield "no POSIX-only calls"


def install(scratch: Path) -> Iterator[str]:
    clone, dist, venv = scratch / "clone", scratch / "dist", scratch / f"{AWKWARD} venv"
    # Never a shallow clone: pip's partial clone of one made git 2.39 start processes without end.
    call("git", "clone", ROOT, clone)
    call(sys.executable, "-m", "build", "--outdir", dist, clone)
    call(sys.executable, "-m", "venv", venv)
    scripts = venv / ("Scripts" if os.name == "nt" else "bin")
    sources = {
        "wheel": next(dist.glob("*.whl")),
        "sdist": next(dist.glob("*.tar.gz")),
        "git": f"git+{clone.as_uri()}",
    }
    for name, source in sources.items():
        call(scripts / "python", "-m", "pip", "install", source)
        package = next(venv.glob("**/site-packages/booknlp_lite"))
        run_main_job([scripts / "booknlp-lite"], package, scratch / name)
        n_bytes = sum(path.stat().st_size for path in package.parent.rglob("*") if path.is_file())
        if n_bytes > MAX_BYTES:
            raise RuntimeError(f"The base install takes {n_bytes:,} bytes.")
        yield f"{name}: ran the main job; {n_bytes / 10**6:,.0f} MB with its dependencies"
        call(scripts / "python", "-m", "pip", "uninstall", "--yes", "booknlp-lite")


def main() -> None:
    checks = {check.__name__: check for check in (resolve, windows, install)}
    if unknown := set(sys.argv[1:]) - set(checks):
        sys.exit(f"There is no check {unknown.pop()!r}. Choose from {', '.join(checks)}.")
    for name in sys.argv[1:] or checks:
        with tempfile.TemporaryDirectory() as scratch:
            for line in checks[name](Path(scratch)):
                print(line, flush=True)


if __name__ == "__main__":
    main()

"""The files of an annotation project, in folders or in INCEpTION's zips of zips."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from booknlp_lite.errors import BadInput
from booknlp_lite.readers.files import Archive, decode, naming, read_bytes

_DEEPEST_ZIP = 2
_LINE_END = re.compile(r"\r\n?|\n")  # `splitlines` would also cut at characters that a token may hold.


@dataclass(frozen=True)
class Findings:
    """The whole project's, so that all are reported together."""

    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(
        default_factory=list
    )  # Sound marks that no model can hold, and so were left out.


@dataclass(frozen=True)
class File:
    path: Path  # Runs on through zips, as if they were folders.
    read: Callable[[], bytes]
    findings: Findings

    def data(self) -> bytes:
        with naming(self.path, BadInput):
            return self.read()

    def text(self) -> str:
        with naming(self.path, BadInput):
            return decode(self.read())

    def lines(self) -> list[tuple[str, str]]:
        """Each line's place, and the line."""
        return [(f"{self.path}:{n}", line) for n, line in enumerate(_LINE_END.split(self.text()), 1)]

    def report(self, place: object, message: str) -> None:
        self.findings.problems.append(f"{place}: {message}")

    def note(self, place: object, message: str) -> None:
        self.findings.notes.append(f"{place}: {message}")


def files_under(root: Path, findings: Findings) -> Iterator[File]:
    """A lone `.ann` or `.txt` brings its other half."""
    if not root.exists():
        raise BadInput(f"{root}: there is no such file or folder. Check the path.")
    paths = sorted(root.rglob("*")) if root.is_dir() else [root]
    if root.is_file() and root.suffix in (".ann", ".txt"):
        paths = [root.with_suffix(".ann"), root.with_suffix(".txt")]
    for path in paths:
        if path.is_file() and not _is_hidden(path.relative_to(root if root.is_dir() else root.parent)):
            yield from _unzipped(File(path, partial(read_bytes, path), findings), _DEEPEST_ZIP)


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _unzipped(file: File, depth: int) -> Iterator[File]:
    if file.path.suffix.lower() != ".zip" or not depth:
        yield file
        return
    try:
        with naming(file.path, BadInput):
            archive = Archive(zipfile.ZipFile(file.path if file.path.is_file() else io.BytesIO(file.read())))
    except BadInput as error:
        file.findings.problems.append(str(error))
        return
    for name in sorted(archive.sizes):
        if not _is_hidden(Path(name)):
            member = File(file.path / name.lstrip("/"), partial(archive.read, name), file.findings)
            yield from _unzipped(member, depth - 1)

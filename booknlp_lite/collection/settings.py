"""What `OUT` remembers of the options that decide its contents. Only an explicit option changes them."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from booknlp_lite import store
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.readers.cast_file import without_wording
from booknlp_lite.readers.files import naming
from booknlp_lite.store import remembered
from booknlp_lite.store.layout import REMEMBERED, Layout, for_writing

FORGETTABLE = ("casts", "corrections", "metadata", "missing")
OWN_LOADER = ""  # In place of a model that was a Python object, and cannot be found again.
_KIND = "settings"
_MOST_COPIED_BYTES = 64 * 2**20  # A whole hathifile is over a gigabyte.
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class GivenFile:
    """A cast file, a corrections file or a sheet, as it was when it was given."""

    path: str
    stamp: str  # Changes with its content.
    copy: str | None  # Its name in `OUT`. A very large file has none, and is read again where it lies.
    id_column: str | None = None
    year_column: str | None = None
    gender_column: str | None = None
    is_withdrawn: bool = False  # Whether it lists corrections to take back.

    @classmethod
    def at(cls, path: Path) -> "GivenFile":
        with naming(path, BadInput):
            status = path.stat()
            if status.st_size > _MOST_COPIED_BYTES:
                return cls(os.path.abspath(path), f"{status.st_size}-{status.st_mtime_ns}", None)
            stamp = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        return cls(os.path.abspath(path), stamp, f"copy-{stamp}{path.suffix}")

    def kept_at(self, out: Path) -> Path:
        return out / REMEMBERED / self.copy if self.copy else Path(self.path)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """One run's, in which None is an option not given, or the sum of all runs'."""

    model: str | None = None
    join_volumes: bool | None = None
    casts: tuple[GivenFile, ...] = ()  # Of files, a later outranks an earlier.
    corrections: tuple[GivenFile, ...] = ()
    sheets: tuple[GivenFile, ...] = ()
    forget: tuple[str, ...] = ()

    def then(self, later: "Settings") -> "Settings":
        return Settings(
            model=self.model if later.model is None else later.model,
            join_volumes=self.join_volumes if later.join_volumes is None else later.join_volumes,
            casts=_added(() if "casts" in later.forget else self.casts, later.casts),
            corrections=_added(() if "corrections" in later.forget else self.corrections, later.corrections),
            sheets=_added(() if "metadata" in later.forget else self.sheets, later.sheets),
            forget=tuple(sorted({*self.forget, *later.forget})),
        )

    def sheet(
        self,
        path: Path,
        id_column: str | None = None,
        year_column: str | None = None,
        gender_column: str | None = None,
    ) -> GivenFile:
        """A sheet that is given again keeps the columns that were named for it."""
        new = GivenFile.at(path)
        old = next((sheet for sheet in reversed(self.sheets) if sheet.path == new.path), new)
        return replace(
            new,
            id_column=id_column or old.id_column,
            year_column=year_column or old.year_column,
            gender_column=gender_column or old.gender_column,
        )


def _added(earlier: tuple[GivenFile, ...], later: tuple[GivenFile, ...]) -> tuple[GivenFile, ...]:
    return (*(file for file in earlier if file not in later), *later)


def recall(out: Path) -> Settings:
    settings = Settings()
    for path in remembered.paths(Layout.of(out), _KIND) if store.exists(out) else ():
        try:
            said = json.loads(path.read_bytes())
            kinds = ("casts", "corrections", "sheets")
            files = {kind: tuple(GivenFile(**file) for file in said.get(kind, ())) for kind in kinds}
            settings = settings.then(Settings(**said | files))
        except (OSError, ValueError, AttributeError, TypeError) as error:
            raise BadOutput(
                f"{path}: this file is damaged. Restore it, or delete it and give that run's options again."
            ) from error
    return settings


def remember(out: Path, given: Settings) -> None:
    layout = for_writing(out)
    with layout.changing():
        for file in (*given.casts, *given.sheets):
            if file.copy and not file.kept_at(out).exists():
                keep = without_wording if layout.is_text_free and file in given.casts else Path.read_bytes
                layout.save(file.kept_at(out), keep(Path(file.path)))
        if (before := recall(out)).then(given) != before:
            remembered.add(layout, _KIND, ".json", json.dumps(asdict(given), indent=1).encode())


def note_edits(files: Iterable[GivenFile], option: str) -> None:
    """Someone who has edited a file may expect the next run to follow it."""
    for file in {file.path: file for file in files}.values():
        is_readable = os.path.isfile(file.path) and os.access(file.path, os.R_OK)
        if file.copy and is_readable and GivenFile.at(Path(file.path)).stamp != file.stamp:
            _log.warning(
                f"{file.path} has changed since it was given. To apply the changes, pass it to {option}."
            )

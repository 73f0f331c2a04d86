"""A file is written whole or not at all."""

import errno
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from booknlp_lite.errors import BadOutput

DRAFT_SUFFIX = ".draft"
_PAUSES_S = (0.05, 0.2, 0.75)


@contextmanager
def replacing(path: Path, drafts: Path | None = None) -> Iterator[Path]:
    """A draft that takes the place of `path` once it is whole. It lies beside it, or in `drafts`."""
    draft = (drafts or path.parent) / f".{secrets.token_hex(8)}{DRAFT_SUFFIX}"
    with _refusals(f"{path}: cannot be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            move_into_place(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def move_into_place(draft: Path, path: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())  # Or a power cut could leave the file hollow.
    for pause_s in _PAUSES_S:
        # Windows refuses while any program has `path` open, which is often for only a moment.
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause_s)
    draft.replace(path)


def writing_to(folder: Path) -> AbstractContextManager[None]:
    """Turns what the system refuses into a message."""
    return _refusals(f"{folder}: cannot write here")


@contextmanager
def _refusals(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            remedy = "Free some space"
        elif isinstance(error, PermissionError):
            remedy = "Close any program that has it open, and check that you may write there"
        else:
            remedy = "Check the path and its disk"
        raise BadOutput(
            f"{what} ({error.strerror or error}). {remedy}, then run the command again."
        ) from error

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from booknlp_lite.errors import BadOutput


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadOutput(f"{path}: cannot be written ({error.strerror or error}).") from error

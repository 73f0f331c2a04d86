"""A result may replace an earlier result, but never a user's own file or one that they have edited since.

So each leaves its digest in a hidden folder beside it.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from booknlp_lite.errors import BadOutput
from booknlp_lite.files.atomic import replacing

DIGESTS = ".booknlp-lite"


def digest_path(path: Path) -> Path:
    """It has an ending of its own, so that a search for `*.csv` does not find it."""
    return path.parent / DIGESTS / f"{path.name}.sha256"


def check_replaceable(path: Path) -> None:
    try:
        is_free = not path.is_file() or not path.stat().st_size or _is_ours(path)
    except (OSError, ValueError):
        is_free = False
    if not is_free:
        raise BadOutput(
            f"{path}: this file exists, and is not as booknlp-lite wrote it. "
            "Choose another name, or delete it."
        )


@contextmanager
def own_file(path: Path) -> Iterator[None]:
    """For a block that writes `path`, which is under a name that the user chose."""
    check_replaceable(path)
    yield
    with replacing(digest_path(path)) as draft:
        draft.write_bytes(_digest(path))


def _is_ours(path: Path) -> bool:
    if (mark := digest_path(path)).exists():
        return mark.read_bytes() == _digest(path)
    # Release 0.1.0 left no digests, but its measures have their provenance beside them.
    provenance = json.loads(path.with_name(f"{path.name}.json").read_bytes())
    return isinstance(provenance, dict) and "product_version" in provenance


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()

"""Which code annotates the books. The version number cannot say, since an install from git keeps it."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_ANNOTATING = ("book", "nn", "pipeline", "readers", "stages", "store/text_free.py")
# Changes to these leave every book's rows as they were, and must not cost a collection a second run.
_BESIDE = ("nn/learning/", "readers/sheets/", "readers/sample/", "readers/sources.py", "readers/passing.py")
_TEXT = (".py", ".txt", ".tsv", ".csv", ".json")
_LITTER = ("~", ".pyc", ".orig", ".rej", ".bak", "Thumbs.db")


@cache
def code_hash(package: Path = PACKAGE) -> str:
    """Of the source and of the data beside it, such as word lists and rankers. The same on every system."""
    paths = (path for top in _ANNOTATING for path in (package / top, *(package / top).rglob("*")))
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(package).as_posix() for path in paths if path.is_file()):
        if not (name.startswith(_BESIDE) or name.endswith(_LITTER) or "/." in name or "__pycache__" in name):
            content = (package / name).read_bytes()
            if name.endswith(_TEXT):
                content = content.replace(b"\r\n", b"\n")  # As git checks them out on Windows.
            digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()[:16]

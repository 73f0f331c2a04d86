"""Each book's cast: that of the latest cast file to name the book."""

import logging
from collections.abc import Sequence
from pathlib import Path

from booknlp_lite.book.cast import BookCast
from booknlp_lite.collection.settings import GivenFile
from booknlp_lite.readers.cast_file import read_cast_file

_log = logging.getLogger(__name__)


def remembered_casts(out: Path, files: Sequence[GivenFile]) -> dict[str, BookCast]:
    casts: dict[str, BookCast] = {}
    for file in files:
        copy = file.kept_at(out)
        if not copy.exists():
            _log.warning(f"The copy of {file.path} is lost. Pass that file to --cast again.")
            continue
        casts |= read_cast_file(copy, shown_as=file.path)
    return casts

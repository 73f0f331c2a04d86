"""Each book's cast: that of the latest cast file to name the book."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from booknlp_lite.book.cast import BookCast
from booknlp_lite.collection.settings import GivenFile
from booknlp_lite.readers.cast_file import read_cast_file

_log = logging.getLogger(__name__)


def remembered_casts(out: Path, files: Sequence[GivenFile]) -> dict[str, BookCast]:
    casts = {}
    for file in files:
        copy = file.kept_at(out)
        if not copy.exists():
            _log.warning(f"The copy of {file.path} is lost. Pass that file to --cast again.")
            continue
        for book_id, cast in read_cast_file(copy).items():
            # A mistake is mended in the user's file, so messages name that.
            rows = tuple(replace(row, place=row.place.replace(str(copy), file.path)) for row in cast.rows)
            casts[book_id] = replace(cast, rows=rows)
    return casts

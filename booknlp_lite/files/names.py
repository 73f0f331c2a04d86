"""File names for books, whose ids can hold anything: `uc2.ark:/13960/t0ht2h45x`."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable

_AS_HATHITRUST = str.maketrans(":/", "+=")
_FORBIDDEN = re.compile(r'[<>"\\|?*\x00-\x1f]|^[. ]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # Reserved on Windows.
_MAX_BYTES = 200


def file_stems(book_ids: Iterable[str]) -> dict[str, str]:
    """The id itself where every file system allows it. Stems differ even where case is ignored."""
    stems = {book_id: _allowed(book_id) for book_id in book_ids}
    uses = Counter(stem.casefold() for stem in stems.values())
    return {
        book_id: stem if uses[stem.casefold()] == 1 else f"{stem}-{_digest(book_id)}"
        for book_id, stem in stems.items()
    }


def _allowed(book_id: str) -> str:
    stem = book_id.translate(_AS_HATHITRUST).encode()[:_MAX_BYTES].decode(errors="ignore")
    stem = _FORBIDDEN.sub("_", stem)
    return f"_{stem}" if not stem or _DEVICE.match(stem) else stem


def _digest(book_id: str) -> str:
    return hashlib.sha256(book_id.encode()).hexdigest()[:8]

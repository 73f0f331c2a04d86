"""Which books are one work: volumes by their metadata, and copies by their text."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from booknlp_lite.store.sketch import SKETCH_SIZE
from booknlp_lite.store.volumes import Volume, volume_sets

# The share of a book's shingles that other books must hold. OCR errors in either copy spoil many, while
# different novels share next to none. Short pieces can share much by formula, so they must be nearly equal.
_COPIED, _COPIED_IF_SHORT, _SHORT_WORDS = 0.4, 0.95, 1_000
_MIN_MATCHES = 8  # Fewer, in a much longer book, could be stock phrases.
_WHOLE = 0.9  # A copy with this share of the longest copy's words may stand for it.
_HOLDERS = 4  # Books remembered for each shingle, so that a stock phrase cannot make the search quadratic.


def find_works(books: pa.Table) -> tuple[list[str], list[bool]]:
    """`work_id` and `is_duplicate` for the ledger's rows, which depend on no order of running."""
    ids, n_words = books["book_id"].to_pylist(), books["n_words"].to_pylist()
    works = _Groups(len(ids))
    for members in volume_sets(map(Volume, *(books[name].to_pylist() for name in Volume._fields))):
        for member in members[1:]:
            works.join(members[0], member)

    is_duplicate = [False] * len(ids)
    whole_copies: dict[int, list[int]] = defaultdict(list)
    for copy, original, share in _copies(books, works):
        works.join(original, copy)
        is_duplicate[copy] = True
        if n_words[copy] >= _WHOLE * n_words[original] and share >= _COPIED:
            whole_copies[original].append(copy)

    # Studies date a work by its first printing, so the earliest copy stands for it, then the cleanest.
    years, qualities = books["year"].to_pylist(), books["ocr_quality"].to_pylist()
    for original, copies in whole_copies.items():
        best = min(original, *copies, key=lambda i: (years[i] or 9999, -round(qualities[i] or 1, 2), i))
        is_duplicate[original], is_duplicate[best] = True, False

    work_ids: dict[int, str] = {}
    for index, book_id in enumerate(ids):
        if not is_duplicate[index]:
            work_ids.setdefault(works.root(index), book_id)
    return [work_ids[works.root(index)] for index in range(len(ids))], is_duplicate


def _copies(books: pa.Table, works: "_Groups") -> Iterator[tuple[int, int, float]]:
    """Each book that longer originals contain, the one that holds most of it, and how much that holds.

    Books are taken longest first and compared only with originals, so a thousand reprints cost no more
    each than two do.
    """
    sketches, n_shingles = books["sketch"], books["n_shingles"].to_pylist()
    n_words = books["n_words"].to_pylist()
    shared = _shared_hashes(sketches)
    if not len(shared):
        return
    holders = np.full((len(shared), _HOLDERS), -1, np.int32)
    for book in sorted(range(len(books)), key=lambda index: -n_words[index]):
        hashes = np.frombuffer(sketches[book].as_py(), "<u4")
        rows = np.searchsorted(shared, hashes).clip(max=len(shared) - 1)
        rows = rows[shared[rows] == hashes]
        if len(rows) < _MIN_MATCHES:
            continue
        held = holders[rows]
        shares: dict[int, float] = {}
        by_work: dict[int, float] = defaultdict(float)  # Editions divide a work into volumes differently.
        for other, n_matches in Counter(held[held >= 0].tolist()).items():
            if n_matches >= _MIN_MATCHES:
                # The longer book's sketch reaches less far up the hashes, so fewer of ours can be in it.
                n_comparable = min(len(hashes), SKETCH_SIZE * n_shingles[book] / n_shingles[other])
                shares[other] = n_matches / n_comparable
                by_work[works.root(other)] += shares[other]
        needed = _COPIED_IF_SHORT if n_words[book] < _SHORT_WORDS else _COPIED
        originals = [other for other in shares if by_work[works.root(other)] >= needed]
        if originals:
            original = max(originals, key=shares.__getitem__)
            yield book, original, shares[original]
        else:
            n_held = (held >= 0).sum(axis=1)
            has_room = n_held < _HOLDERS
            holders[rows[has_room], n_held[has_room]] = book


def _shared_hashes(sketches: pa.ChunkedArray) -> np.ndarray:
    """The hashes that stand in more than one sketch, sorted."""
    joined = bytearray()
    for chunk in sketches.chunks:
        for start in range(0, len(chunk), 2_000):
            joined += b"".join(chunk[start : start + 2_000].to_pylist())
    hashes = np.frombuffer(joined, "<u4")
    hashes.sort()
    is_repeat = hashes[1:] == hashes[:-1]
    return hashes[1:][is_repeat & ~np.r_[False, is_repeat[:-1]]] if is_repeat.any() else hashes[:0]


class _Groups:
    """Union-find over positions."""

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def root(self, member: int) -> int:
        parents = self._parents
        while parents[member] != member:
            parents[member] = parents[parents[member]]
            member = parents[member]
        return member

    def join(self, one: int, other: int) -> None:
        self._parents[self.root(other)] = self.root(one)

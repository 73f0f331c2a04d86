"""A small sample of a text's shingles, from which its overlap with any other can be estimated.

A shingle is a run of letters. Spaces, case and punctuation are dropped first, so wrapping, hyphenation
and quotation marks make no difference. The sample is the shingles with the smallest hashes (Broder 1997).
"""

import string
from typing import NamedTuple

import numpy as np

SKETCH_SIZE = 128
SHINGLE = 20  # Four or five words: rare by chance, yet short enough to fall between OCR errors.
_BLOCK = 1 << 18
_NOT_KEPT = bytes(set(range(256)) - set((string.ascii_letters + string.digits).encode()))


class Sketch(NamedTuple):
    n_shingles: int  # Distinct ones; an estimate when there are more than the sketch holds.
    hashes: bytes  # The low 32 bits of each sampled hash, little-endian.


def sketch(text: str) -> Sketch:
    letters = text.encode("ascii", "ignore").translate(None, _NOT_KEPT).lower()
    smallest = np.empty(0, np.uint64)
    for start in range(0, len(letters) - SHINGLE + 1, _BLOCK):
        hashes = shingle_hashes(letters[start : start + _BLOCK + SHINGLE - 1])
        if len(smallest) == SKETCH_SIZE:
            hashes = hashes[hashes < smallest[-1]]
        hashes = np.sort(np.concatenate([smallest, hashes]))
        smallest = hashes[np.r_[True, hashes[1:] != hashes[:-1]]][:SKETCH_SIZE]
    n_shingles = len(smallest)
    if n_shingles == SKETCH_SIZE:
        n_shingles = min(round((SKETCH_SIZE - 1) * 2**64 / int(smallest[-1])), len(letters))
    return Sketch(n_shingles, smallest.astype("<u4").tobytes())


def overlap(one: bytes, other: bytes) -> float:
    """The share of hashes that two sketches have in common: near 1 for one text, near 0 for two."""
    ours, theirs = (set(np.frombuffer(hashes, "<u4").tolist()) for hashes in (one, other))
    return len(ours & theirs) / max(len(ours), len(theirs), 1)


def shingle_hashes(letters: bytes) -> np.ndarray:
    """One well-mixed 64-bit hash for each shingle, made from three overlapping 8-letter words."""
    n = len(letters) - SHINGLE + 1
    hashes = np.zeros(n, np.uint64)
    for offset in (0, 8, SHINGLE - 8):
        hashes ^= np.ndarray(n, "<u8", letters, offset, strides=(1,))
        for _ in range(2):
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(32)
    return hashes

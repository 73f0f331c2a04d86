"""Which strings are words: by a list of common ones, and by what the book itself uses."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from booknlp_lite.book.english import common_words

WORD = re.compile(r"[^\W\d_]+")
# What OCR reads, and what was printed.
_CONFUSIONS = (
    *(("li", "h"), ("ii", "n"), ("ii", "u"), ("Av", "w"), ("vv", "w"), ("rn", "m"), ("ri", "n")),
    *(("u", "n"), ("n", "u"), ("x", "n"), ("b", "h"), ("c", "e"), ("ft", "ff"), ("U", "ll")),
)


class Vocabulary:
    def __init__(self, lines: Iterable[str]) -> None:
        self._counts: Counter[str] = Counter()
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._compounds: Counter[tuple[str, str]] = Counter()
        for line in lines:
            lower = line.lower()
            words = WORD.findall(lower)
            self._counts.update(words[1:-1])  # The first and last may be halves.
            self._pairs.update(pairwise(lower.split()))
            self._compounds.update(re.findall(r"\b(\w+)-(?=(\w+))", lower) if "-" in lower else ())

    def knows(self, word: str) -> bool:
        return word.lower() in common_words() or word.lower() in self._counts

    def is_compound(self, left: str, right: str) -> bool:
        """Whether a hyphen between these at a line's end is the author's, as in "kindling-wood"."""
        n_hyphenated = self._compounds[left.lower(), right.lower()]
        n_solid = self._counts[(left + right).lower()]
        if n_hyphenated or n_solid:
            return n_hyphenated > n_solid
        if right[0].isupper() and not left.isupper():
            return True
        halves_are_words = all(len(half) > 2 and half.lower() in common_words() for half in (left, right))
        return halves_are_words and not self.knows(left + right) and not left[0].isupper()

    def is_broken(self, left: str, right: str) -> bool:
        """Whether a line's last word and the next one's first are surely one word that lost its hyphen."""
        return self.knows(left + right) and not (self.knows(left) and self.knows(right))

    def may_be_broken(self, left: str, right: str) -> bool:
        """The same for "be" / "fore", in a scan that is known to lose hyphens."""
        if self.knows(left + right):
            return self._pairs[left.lower(), right.lower()] < max(
                1, self._counts[(left + right).lower()] / 10
            )
        return not self.knows(right)

    def corrected(self, word: str) -> str:
        """ "tlie" for "the" and "Emmelixe" for "Emmeline": a usual slip away from a far commoner word."""
        if len(word) < 4 or word.lower() in common_words():
            return word
        for seen, printed in _CONFUSIONS:
            for slip in re.finditer(seen, word) if seen in word else ():
                mended = word[: slip.start()] + printed + word[slip.end() :]
                if self._counts[mended.lower()] >= 20 * max(1, self._counts[word.lower()]):
                    return mended
        return word


def ocr_quality(text: str) -> float:
    """The share of words that are common English words, or names that the book uses three times or more."""
    pieces = Counter(piece.strip("\"'“”‘’.,;:!?()[]") for piece in re.split(r"[\s—–-]+", text))
    n_words = n_sound = 0
    for piece, count in pieces.items():
        if WORD.search(piece):
            word = re.sub(r"(?:n['’]t|['’](?:s|d|m|ll|ve|re))$", "", piece)
            n_words += count
            n_sound += count * (word.lower() in common_words() or (word.istitle() and pieces[word] >= 3))
    return n_sound / n_words if n_words else 0.0

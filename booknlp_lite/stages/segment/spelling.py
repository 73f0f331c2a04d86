"""One spelling for a word, however it was printed or saved. Offsets still index the text as it is."""

import re
import unicodedata
from itertools import combinations

import numpy as np

from booknlp_lite.book.english import common_words, word_set
from booknlp_lite.book.text import Ints

INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_UNWRITTEN = re.compile(rf"[{INVISIBLE}]|(?<=[-.])\s+")
# Windows' marks become control codes in a file that was converted as if it were Latin-1.
_LETTERS = dict(zip("ſ\u2010\u2011ʼ\x85\x91\x92\x93\x94\x96\x97", "s--’…‘’“”–—", strict=True))
_LIGATURES = str.maketrans({ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"})
_MISREAD, _READ = word_set("fhe faid fuch fhould moft muft"), word_set("she said such should most must")


def with_usual_letters(text: str) -> str:
    """Of the same length."""
    if "\x93" not in text and "\x92" not in text:
        text = text.replace("\x85", "\n")  # Alone, it is Unicode's "next line".
    for unusual, usual in _LETTERS.items():
        text = text.replace(unusual, usual)
    return text


def usual_spellings(written: list[str], spelling_id: Ints) -> list[str]:
    spellings = [word if word.isascii() and word.isalpha() else _clean(word) for word in written]
    counts = list(zip(spellings, np.bincount(spelling_id, minlength=len(written)).tolist(), strict=True))
    n_misread = sum(count for word, count in counts if word in _MISREAD)
    if n_misread > max(2, sum(count for word, count in counts if word in _READ) / 4):
        return [_with_long_s(word) if "f" in word else word for word in spellings]
    return spellings


def _clean(word: str) -> str:
    return unicodedata.normalize("NFC", _UNWRITTEN.sub("", word)).translate(_LIGATURES) or word


def _with_long_s(word: str) -> str:
    """OCR reads the long s as f. It never ends a word. "fame" for "same" is a word too, and so stays."""
    places = [place for place, letter in enumerate(word[:-1]) if letter == "f"][:4]
    for n_changed in range(len(places) + 1):
        for changed in combinations(places, n_changed):
            mended = "".join("s" if place in changed else letter for place, letter in enumerate(word))
            if mended.lower() in common_words() and mended not in ("fo", "fet", "fide", "fir"):
                return mended
    return word

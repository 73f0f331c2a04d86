"""What one line shows of being a heading: its number, or the look of a title."""

import re
from typing import NamedTuple

from booknlp_lite.book.english import word_set

# These name a division wherever they stand before a number. Any other word must recur to be believed.
DIVISIONS = word_set("chapter book part volume letter stave canto episode act scene")
_ABBREVIATED = {"chap": "chapter", "ch": "chapter", "chapt": "chapter", "vol": "volume", "ep": "episode"}
_CARDINALS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred"""
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth
    sixtieth seventieth eightieth ninetieth hundredth"""
_VALUES = {
    word: value
    for words in (_CARDINALS, _ORDINALS)
    for word, value in zip(words.split(), [*range(1, 20), *range(20, 101, 10)], strict=True)
}
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500}
_ROMAN = r"(?=[IVXLCD])(?:CD|D?C{0,3})(?:XC|XL|L?X{0,4})(?:IX|IV|V?I{0,4})"
_SPELLED = "(?:{0})(?:(?:[- ]|(?<=hundred) and )(?:{0})){{0,3}}".format(
    "|".join(sorted(_VALUES, key=len, reverse=True))
)
# After the number: nothing, a mark and anything, or a capitalized title.
_TITLE = r"(?![\w'’])(?:\W*$|\s*[^\w\s,]+\s*(?P<title>.+)|\s+(?P<bare_title>[^a-z].*))"
_NAMED = re.compile(
    rf"(?P<word>[A-Z][A-Za-z]+)\.?\s*(?:#|No\. )?(?:(?i:the) )?"
    rf"(?P<number>\d{{1,4}}|(?<![A-Za-z])(?i:{_SPELLED}|last|{_ROMAN})){_TITLE}"
)
_ORDINAL_FIRST = re.compile(
    rf"(?:(?i:the) )?(?=[A-Z])(?P<number>(?i:{'|'.join(_ORDINALS.split())})) (?P<word>[A-Z][A-Za-z]+){_TITLE}"
)
_BARE = re.compile(rf"(?P<number>\d{{1,3}}|{_ROMAN}|[ivx]{{1,5}}(?=\W*$)|(?i:{_SPELLED})){_TITLE}")
_ORNAMENTS = " *#_=~+|<>[]{}§•·❦⁂-–—"
_MINOR_WORDS = word_set(
    "a an and as at but by de for from in into is of on or the to upon with s concluded continued"
)
_LONGEST_TITLE, _LONGEST_IN_CAPITALS = 16, 60  # Words.


class Numbering(NamedTuple):
    word: str  # "chapter", "episode"; for a bare number, how it is written: "1", "I" or "one".
    number: int  # 0 for "the last".
    has_title: bool

    @property
    def is_bare(self) -> bool:
        return self.word in ("1", "I", "one")


def without_ornaments(line: str) -> str:
    return " ".join(line.replace("_", "").split()).strip(_ORNAMENTS)


def numbering_of(line: str) -> Numbering | None:
    """Of "CHAPTER IV.", "Episode 2: Low Water", "First Night", "- 3 -" or "Twelve", less its ornaments."""
    if re.fullmatch(r"\(\w+\)|chapter [\w-]+(?::.*)?", line):
        line = line.strip("()").replace("chapter", "Chapter")
    found = _ORDINAL_FIRST.match(line) or _BARE.match(line) or _NAMED.match(line)
    if found is None or (found["bare_title"] and "word" not in found.groupdict() and not is_title(line)):
        return None
    number = found["number"].lower()
    if number.isdecimal():
        style, value = "1", int(number)
    elif re.fullmatch(_ROMAN, number.upper()):
        digits = [_ROMAN_VALUES[letter] for letter in number.upper()]
        signed = (-d if d < after else d for d, after in zip(digits, [*digits[1:], 0], strict=True))
        style, value = "I", sum(signed)
    else:
        style, value = "one", 0
        for part in (_VALUES.get(word, 0) for word in re.split("[- ]", number)):
            value = max(value, 1) * part if part == 100 else value + part
    word = found.groupdict().get("word", "").lower()
    return Numbering(
        _ABBREVIATED.get(word, word) or style, value, bool(found["title"] or found["bare_title"])
    )


def is_title(line: str) -> bool:
    """Whether a line is in capitals, is capitalized, or is short and lacks a sentence's last stop."""
    words = re.findall(r"[^\W_]+", line)
    if not words or line[0].islower() or re.search(r"[,:;]$|[,.!?—-]['\"”’»“」]$|\.\.\.$|…$", line):
        return False
    if line.isupper():
        return len(words) <= _LONGEST_IN_CAPITALS
    return len(words) <= _LONGEST_TITLE and (line[-1] not in ".!?" or is_capitalized(line))


def is_capitalized(line: str) -> bool:
    return all(not word.islower() or word in _MINOR_WORDS for word in re.findall(r"\b[^\W\d_]\w*", line))

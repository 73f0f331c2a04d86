"""Outermost quotations, between marks of any style or after a dash.

A paragraph's end closes any quote, so one stray mark spoils one paragraph at most, and a speech
that is reopened in each paragraph gives a quote for each.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.english import (
    CLOSING_MARKS,
    DOUBLE_MARKS,
    OPENING_MARKS,
    SINGLE_MARKS,
    SPEECH_VERBS,
    is_dash,
)
from booknlp_lite.book.text import Ints, Tokens

_LONGEST_TERM = 8  # Tokens in a quoted title or term, which can close straight after a letter.
_LOOK_AHEAD = 8  # Marks.
_LONGEST_NAME = 7  # Tokens, with the marks.
_NAME = re.compile(r"(?:the )?[A-Z][\w.'’-]*(?: (?:[A-Z][\w.-]*|the|of|['’]s))*(?: [.,])?")
# "She called" alone is a speech tag.
_NAMING = re.compile(
    r"\b(?:(?:nick)?named|dubbed|christened|styled|termed|entitled|known as|name of|nickname|alias"
    r"|(?:they|we|was|were|is|are|be|been|being|so|\w+ly|always|every\w+|people|man|one) call(?:ed)?"
    r"|call(?:s|ed|ing)? (?:him|her|me|it|them|us|you|\w+self))$"
)


class Mark(NamedTuple):
    token: int
    is_double: bool
    opens: bool  # Both of these can hold: a straight mark with a space on each side.
    closes: bool
    is_sure: bool  # False for what may be an apostrophe: 'ere, the ladies' room.


def find_quotes(tokens: Tokens) -> Ints:
    """(n_quotes, 2) token ranges, marks included, in order."""
    edges = np.append(np.flatnonzero(tokens.starts_paragraph), len(tokens))
    may_be_mark = tokens.where(lambda w: w in DOUBLE_MARKS or w in SINGLE_MARKS or w[:2] in ("'T", "’T"))
    sides = _sides(tokens)
    marks = {
        paragraph: [_read_mark(tokens, token, sides) for token in group]
        for paragraph, group in groupby(np.flatnonzero(may_be_mark).tolist(), tokens.paragraph_id.item)
    }
    dashed = set(np.flatnonzero(tokens.where(is_dash)[edges[:-1]]).tolist())
    # Only a paragraph's first mark votes, so that a tale within a tale does not outvote its frame.
    votes = Counter(
        next((m.is_double for m in group if m.opens and m.is_sure), None) for group in marks.values()
    )
    uses_dashes = len(dashed) > votes[True] + votes[False]
    uses_single = votes[False] > votes[True] / 4
    quotes: list[tuple[int, int]] = []
    for paragraph in sorted(marks.keys() | dashed):
        start, end = edges[paragraph : paragraph + 2].tolist()
        if uses_dashes and paragraph in dashed:
            quotes.extend(_after_a_dash(tokens.words(start, end), start))
        else:
            quotes.extend(_between_marks(tokens, marks.get(paragraph, []), start, end, uses_single))
    spans = np.array(quotes, np.int32).reshape(-1, 2)
    spans = spans[tokens.words_before[spans[:, 1]] > tokens.words_before[spans[:, 0]]]
    return spans[np.array([not _is_nickname(tokens, *span) for span in spans.tolist()], bool)]


def _sides(tokens: Tokens) -> dict[str, bool]:
    """Whether each mark with a side of its own opens, in this book: „so“ and »so« go the other way round."""
    sides = dict.fromkeys(OPENING_MARKS, True) | dict.fromkeys(CLOSING_MARKS, False)
    ends_paragraph = np.append(tokens.starts_paragraph[1:], True)
    leans_left = (tokens.is_glued[:-1] & ~tokens.is_glued[1:]) | ends_paragraph
    leans_right = (tokens.is_glued[1:] & ~tokens.is_glued[:-1]) | tokens.starts_paragraph
    for mark in sides.keys() & {*tokens.spellings} - {"’"}:  # That one opens "’em" too.
        here = tokens.among({mark})
        n_closing, n_opening = (here & leans_left).sum(), (here & leans_right).sum()
        if min(n_closing, n_opening) > max(n_closing, n_opening) / 2:
            del sides[mark]  # It serves for both, as a straight mark does.
        elif n_closing != n_opening:
            sides[mark] = bool(n_opening > n_closing)
    return sides


def _is_nickname(tokens: Tokens, start: int, end: int) -> bool:
    """The man they called “Lanky.” John “Lanky” Hall."""
    if end - start > _LONGEST_NAME or tokens.starts_paragraph[start]:
        return False
    name = " ".join(tokens.words(start + 1, end - 1))
    before, after = " ".join(tokens.words(max(0, start - 3), start)), "".join(tokens.words(end, end + 1))
    if not _NAME.fullmatch(name):
        return False
    is_middle_name = name[-1].isalpha() and tokens.word(start - 1).istitle() and after.istitle()
    return is_middle_name or _NAMING.search(before) is not None


def _read_mark(tokens: Tokens, token: int, sides: dict[str, bool]) -> Mark:
    mark = tokens.word(token)
    if mark[-1].isalpha():  # 'Tis, whose apostrophe can serve as the opening mark too.
        return Mark(token, is_double=False, opens=True, closes=False, is_sure=False)
    is_first = bool(tokens.starts_paragraph[token])
    is_last = token + 1 == len(tokens) or bool(tokens.starts_paragraph[token + 1])
    before, after = " " if is_first else tokens.word(token - 1), " " if is_last else tokens.word(token + 1)
    leans_left = bool(tokens.is_glued[token]) and before not in "([" and not is_dash(before)
    leans_right = bool(tokens.is_glued[token + 1]) and after not in ",.;:!?)]"
    if is_first or is_last:
        opens, closes = is_first, not is_first
    elif mark in sides:
        opens = sides[mark]
        closes = not opens and (mark != "’" or not (leans_right and after.isalpha()))
    elif leans_left and leans_right:
        opens, closes = after[0].isalnum(), not after[0].isalnum() or mark in DOUBLE_MARKS
    else:
        opens, closes = not leans_left, not leans_right
        opens &= leans_right or not tokens.is_glued[token + 1]
    if mark in DOUBLE_MARKS:
        return Mark(token, True, opens, closes, is_sure=True)
    if opens and not closes:
        return Mark(token, False, opens, closes, is_first or mark in sides or not after[0].islower())
    return Mark(token, False, opens, closes, is_sure=mark not in "'’" or not before[-1].isalpha())


def _between_marks(
    tokens: Tokens, marks: list[Mark], start: int, end: int, uses_single: bool
) -> Iterator[tuple[int, int]]:
    opener: Mark | None = None
    depth, found_any = 0, False
    for i, mark in enumerate(marks):
        ahead = [m for m in marks[i + 1 : i + 1 + _LOOK_AHEAD] if m.is_double == mark.is_double]
        if opener is None:
            if mark.opens and (mark.is_double or _opens_single(mark, ahead, start, uses_single)):
                opener, depth = mark, 1
            elif mark.closes and mark.is_double and not found_any and not tokens.is_word[mark.token - 1]:
                yield start, mark.token + 1  # A drop capital or a verse lost its opening mark.
                found_any = True
        elif mark.is_double != opener.is_double:
            continue
        elif mark.closes and (mark.is_sure or _closes_after_a_letter(tokens, mark, opener, ahead)):
            depth -= 1
            if not depth:
                yield opener.token, mark.token + 1
                opener, found_any = None, True
        elif mark.opens and mark.is_sure:
            if len(ahead) > 1 and ahead[0].closes and sum(m.closes - m.opens for m in ahead) > 1:
                depth += 1
            elif mark.is_double or not tokens.is_word[mark.token - 1]:  # The last quote was never closed.
                yield opener.token, mark.token
                opener, depth = mark, 1
    if opener is not None:
        yield opener.token, end


def _opens_single(mark: Mark, ahead: list[Mark], paragraph_start: int, uses_single: bool) -> bool:
    is_closed = any(m.closes and m.is_sure for m in ahead)
    if not uses_single:
        return mark.token == paragraph_start and is_closed
    if mark.closes:
        return is_closed
    if mark.is_sure and mark.token == paragraph_start:
        return True
    return mark.is_sure or next((m.closes for m in ahead if m.is_sure or m.closes), False)


def _closes_after_a_letter(tokens: Tokens, mark: Mark, opener: Mark, ahead: list[Mark]) -> bool:
    if next((m.closes for m in ahead if m.is_sure), False):
        return False
    return mark.token - opener.token <= _LONGEST_TERM or not tokens.word(mark.token - 1).endswith("s")


def _after_a_dash(words: list[str], offset: int) -> Iterator[tuple[int, int]]:
    """Nothing closes such speech, and its tag sits inside it: "—O yes, she said. Do come." """
    for verb, word in enumerate(words):
        if word not in SPEECH_VERBS:
            continue
        tag = next((i + 1 for i in range(verb - 1, max(verb - 5, 0), -1) if words[i] in ",?!..."), None)
        if tag is None or words[tag] in ("you", "You", "and", "as", "but", "if", "to"):
            continue
        yield offset, offset + tag
        rest = range(verb + 1, len(words) - 1)
        stop = next((i for i in rest if words[i] in ".:!?"), len(words))
        comma = next((i for i in rest if words[i] == ","), stop)
        if words[tag - 1] == "," and comma < min(stop, verb + 5) and not words[comma + 1].endswith("ing"):
            stop = comma
        if stop + 1 < len(words):
            yield offset + stop + 1, offset + len(words)
        return
    yield offset, offset + len(words)

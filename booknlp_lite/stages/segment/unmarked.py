"""Speech in a book that has no quotation marks for it. Only a speech tag shows it."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from booknlp_lite.book.english import PRONOUNS, SPEECH_VERBS, TITLES, bare, is_dash, word_set
from booknlp_lite.book.text import Ints, Tokens, covering

BRACKETS = {"[": "]", "【": "】", "<": ">", "《": "》", "〈": "〉"}
_STOPS = (".", "!", "?", "…", "...")
_PAUSES = (",", "!", "?", "…", "...", "(", "—", "--")
_SUBJECTS = word_set("i he she we they")
_DETERMINERS = word_set("the a an his her my our their")
_NOT_NAMES = word_set("and but so then as when if who which that what it you nothing no yes")
# Most of the other verbs also have other senses: "He returned, and sat down."
PLAIN_VERBS = word_set("said says asked asks cried cries replied replies answered exclaimed quoth whispered")
_AFTER_A_TAG = re.compile(r"[,.;:)]|\w+ly|to|again|at|with|in|and|$")


def in_brackets(tokens: Tokens) -> Ints:
    """(n, 2) token ranges in the kind of bracket that speech tags follow, if there is one."""
    is_verb = np.pad(tokens.among(SPEECH_VERBS), (0, 3))
    for opener, closer in BRACKETS.items():
        marks = np.flatnonzero(tokens.among({opener, closer}))
        opens = tokens.among({opener})[marks]
        spans = np.column_stack([marks[:-1], marks[1:] + 1])[opens[:-1] & ~opens[1:]]
        spans = spans[tokens.paragraph_id[spans[:, 0]] == tokens.paragraph_id[spans[:, 1] - 1]]
        is_tagged = (is_verb[spans[:, 1]] | is_verb[spans[:, 1] + 1]) & ~tokens.is_word[spans[:, 1] - 2]
        if is_tagged.sum() > max(1, len(spans) / 10):
            return spans.astype(np.int32)
    return np.zeros((0, 2), np.int32)


def tagged_speech(tokens: Tokens, quotes: Ints) -> Ints:
    """(n, 4) token ranges of speech outside `quotes`, and of its speaker."""
    edges = np.append(np.flatnonzero(tokens.starts_paragraph), len(tokens))
    verbs = np.flatnonzero(tokens.among(SPEECH_VERBS))
    has_quote = np.isin(tokens.paragraph_id[verbs], tokens.paragraph_id[quotes[:, 0]])
    found = []
    for paragraph, group in groupby(
        verbs[~has_quote & (covering(quotes, verbs) < 0)].tolist(), tokens.paragraph_id.item
    ):
        start, end = edges[paragraph : paragraph + 2].tolist()
        speeches = _in_paragraph(tokens.words(start, end), [verb - start for verb in group])
        found += [[start + token for token in speech] for speech in speeches]
    return np.array(found, np.int32).reshape(-1, 4)


def _in_paragraph(words: list[str], verbs: list[int]) -> Iterator[tuple[int, int, int, int]]:
    tags = [tag for verb in verbs if (tag := _tag_at(words, verb))]
    done = 0
    for place, (start, end, speaker) in enumerate(tags):
        if start < done:
            continue
        # What follows is this speaker's, up to the sentence that has the next tag.
        limit = _sentence_start(words, tags[place + 1][0] - 1, end) if tags[place + 1 :] else len(words)
        own = ("you",) if words[speaker[0]] == "I" else ("i", "you", "we")
        follows_speech = start > done and words[start - 1] in _PAUSES and words[start - 2] not in _NOT_NAMES
        if follows_speech:
            first = _sentence_start(words, start - 1, done)
            while first > done and _is_spoken(
                words[(earlier := _sentence_start(words, first - 1, done)) : first], own
            ):
                first = earlier
            yield first, start - (words[start - 1] == "("), *speaker
        stop = _sentence_end(words, end, limit)
        after = words[end + 1] if end + 1 < stop else "and"
        breaks_off = follows_speech and words[start - 1] in ",(" and after not in ("and", "as", "with", "who")
        if words[end : end + 1] in ([","], [":"], [")"]) and (
            after[0].isupper() or (breaks_off and not after.endswith("ing"))
        ):
            first = end + 1
        elif follows_speech:
            first = stop
        else:
            continue
        while stop < limit and _is_spoken(words[stop : (later := _sentence_end(words, stop, limit))], own):
            stop = later
        if first < stop:
            yield first, stop, *speaker
        done = stop


def _tag_at(words: list[str], verb: int) -> tuple[int, int, tuple[int, int]] | None:
    """The range of "said Mr. Vane" or "she said", and of its subject."""
    follows_pause = verb > 0 and words[verb - 1] in _PAUSES
    for n in (3, 2, 1):
        after = words[verb + 1 + n] if verb + 1 + n < len(words) else ""
        is_inverted = follows_pause and _is_subject(words[verb + 1 : verb + 1 + n], n)
        if (
            is_inverted
            and _AFTER_A_TAG.fullmatch(after)
            and (words[verb] in PLAIN_VERBS or words[verb - 1] != ",")
        ):
            return verb, verb + 1 + n, (verb + 1, verb + 1 + n)
    after = words[verb + 1] if verb + 1 < len(words) else ""
    for n in (3, 2, 1):
        if n <= verb and _is_subject(words[verb - n : verb], n) and _AFTER_A_TAG.fullmatch(after):
            is_plain = words[verb] in PLAIN_VERBS or (after == "." and words[verb - n - 1] in "?!")
            return (verb - n, verb + 1, (verb - n, verb)) if is_plain else None
    return None


def _is_subject(words: list[str], n: int) -> bool:
    if len(words) != n or not all(word[0].isalpha() for word in words):
        return False
    first = bare(words[0])
    if first in _SUBJECTS or first in _DETERMINERS:
        return (n == 1) == (first in _SUBJECTS)
    return all(word[0].isupper() and bare(word) not in _NOT_NAMES for word in words) or (
        first in TITLES and n > 1
    )


def _is_spoken(sentence: list[str], own: tuple[str, ...]) -> bool:
    if is_dash(sentence[0]) or bare(sentence[0]) in ("he", "she", "they"):
        return sentence[-1] == "?"
    return sentence[-1] in "?!" or any(PRONOUNS.get(bare(word)) in own for word in sentence)


def _sentence_start(words: list[str], token: int, limit: int) -> int:
    return next((i for i in range(token, limit, -1) if words[i - 1] in _STOPS), limit)


def _sentence_end(words: list[str], token: int, limit: int) -> int:
    return next((i + 1 for i in range(token, limit) if words[i] in _STOPS), limit)

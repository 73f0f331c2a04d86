"""Between a list of words and marks, and prose with its spaces and capitals."""

import re
from collections.abc import Collection

from booknlp_lite.book.document import Document
from booknlp_lite.book.english import SPEECH_VERBS
from booknlp_lite.explore.voice.reading import CLITICS, MARKS, PARAGRAPH, STOPS, plain
from booknlp_lite.stages.segment.tokens import tokenize

OPENERS = {"“": "”", "(": ")"}


def tidy(opening: str) -> str:
    """On one line, with a capital, and with the marks that the rest of the passage will have."""
    text = " ".join("".join(c if c.isprintable() else " " for c in opening).split())
    text = re.sub(r'(?<![^\s(])"|(?<=—)"(?=\w)', "“", text).replace('"', "”")
    return re.sub(r"\w", lambda letter: letter[0].upper(), re.sub(r"(?<=\w)'", "’", text), count=1)


def split(text: str, names: Collection[str]) -> list[str]:
    """Words as `read_book` has them, but that each of these names stays whole, as it is written."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    tokens, words = tokenize(Document(book_id="opening", text=text)), []
    found = {name.start(): name for name in re.finditer(rf"\b(?:{choices})(?!\w)", text)}
    end = 0
    for index, start in enumerate(tokens.start_char.tolist()):
        if start in found:
            words.append(found[start][0])
            end = found[start].end()
        elif start >= end and (word := plain(tokens.word(index))):
            is_ending = word in ("n’t", "not") and words and text[start - 1].isalpha()
            words.append(words.pop() + word if is_ending else word)
    return words


def join(words: list[str], opening: str, n_given: int) -> str:
    """`opening` is the first `n_given` words, as the user typed them."""
    text, before = opening, PARAGRAPH
    is_first, has_speech = True, False  # Of the sentence so far.
    for at, word in enumerate(words):
        if word not in MARKS and word not in CLITICS:
            # "“Why?” she asked" is one sentence, and "“Why?” She turned away" is two.
            is_tag = before == "”" and words[at - 2] != "." and SPEECH_VERBS & {*words[at : at + 2]}
            if (is_first and not is_tag) or (before == "“" and not has_speech):
                word = re.sub(r"\w", lambda letter: letter[0].upper(), word, count=1)
            has_speech = has_speech and (not is_first or bool(is_tag))
            is_first = False
        is_first = is_first or word in (*STOPS, PARAGRAPH)
        has_speech = has_speech or word == "”"
        if at >= n_given:
            is_glued = before in (*OPENERS, "—", PARAGRAPH) or (
                word in (*MARKS, *CLITICS) and word not in OPENERS
            )
            text += word if is_glued or not text else f" {word}"
        before = word
    return text

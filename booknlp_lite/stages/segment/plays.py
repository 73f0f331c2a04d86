"""Plays, and scenes set like plays: each speech follows its speaker's name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.english import word_set
from booknlp_lite.book.headings import DIVISIONS
from booknlp_lite.book.text import Ints, Tokens, covering, runs

_TITLE = r"(?:(?=[A-Z])(?i:mrs?|ms|mme|mlle|dr|st|capt|col)\.? |\d(?i:st|nd|rd|th)?\.? )?"
_CAPITALS = rf"{_TITLE}(?:[A-ZÀ-Þ]{{2}}|[A-Z]['’])[A-ZÀ-Þ'’-]*(?: (?:[A-ZÀ-Þ][A-ZÀ-Þ'’-]+|and|#?\d)){{0,4}}"
_CAPITALIZED = rf"{_TITLE}[A-ZÀ-Þ][\w'’-]*(?: (?:[A-ZÀ-Þ][\w'’-]*|and|of|the|\d)){{0,4}}"
_ASIDE = r"(?:_?[ ,]*_?(?:\([^()]{0,300}\)|\[[^\[\]]{0,300}\]))?"
_LINE_END = r"_?[ \t]*(?=[\r\n])"
_LABELS = {
    "capitals": re.compile(
        rf"({_CAPITALS}){_ASIDE}_?(?:[.:](?:--|—)?(?=[\s_])|--|—|{_LINE_END}|(?=\t| {{2}}))"
    ),
    "colon": re.compile(rf"({_CAPITALIZED}){_ASIDE}_?:(?=[\s_])"),
    "stop": re.compile(rf"({_CAPITALIZED}){_ASIDE}_?(?:\.(?:--|—)?(?=[\s_])|{_LINE_END})"),
}
_NOT_SPEAKERS = DIVISIONS | word_set(
    """chap int ext from to cc subject date sent re note notes item memo ps yes no oh ah well enter exit
    exeunt curtain time place setting monday tuesday wednesday thursday friday saturday sunday"""
)
_DIRECTION = re.compile(
    r"(?:Re-?enter|Enter|Exit|Exeunt|ENTER|EXIT|EXEUNT|CURTAIN|Curtain|SCENE|Scene|ACT|INT\.|EXT\.)(?!\w)"
)
_LEAST_SPEECHES = 4
_MOST_BETWEEN = 3  # Paragraphs of directions between two speeches of one scene.


class _Label(NamedTuple):
    name: str
    start_token: int
    end_token: int  # Of the name.
    speech_token: int  # Where its speech starts.


def find_speeches(text: str, tokens: Tokens, headings: Ints) -> Ints:
    """(n, 4) token ranges of each stretch of speech, without its stage directions, and of its label."""
    labels = sorted(_labels(text, tokens), key=lambda label: label.start_token)
    n_paragraphs = int(tokens.starts_paragraph.sum())
    # In a novel, narration can follow a labelled line. In a play, it is more of the speech.
    is_play = len(labels) > n_paragraphs / 4
    edges = np.append(np.flatnonzero(tokens.starts_paragraph), len(tokens))
    found: list[tuple[int, int, int, int]] = []
    for place, label in enumerate(labels):
        limit = labels[place + 1].start_token if place + 1 < len(labels) else len(tokens)
        start = label.speech_token
        while start < limit and tokens.chapter_id[start] == tokens.chapter_id[label.start_token]:
            end = min(limit, edges.item(tokens.paragraph_id[start] + 1))
            if start > label.speech_token and (
                not is_play or _is_direction(text, tokens, start, end, headings)
            ):
                break
            found += (
                (a, b, label.start_token, label.end_token) for a, b in _less_directions(tokens, start, end)
            )
            start = end
    return np.array(found, np.int32).reshape(-1, 4)


def _labels(text: str, tokens: Tokens) -> Iterator[_Label]:
    """Those of a style that two speakers share, taking turns."""
    by_style: dict[str, list[_Label]] = defaultdict(list)
    firsts = np.flatnonzero(tokens.starts_paragraph)
    for first in _with_lines_in_capitals(text, tokens, firsts):
        for style, pattern in _LABELS.items():
            if found := pattern.match(text, tokens.start_char.item(first)):
                ends = np.array([found.end(1), found.end()], tokens.start_char.dtype)
                end, speech = np.searchsorted(tokens.start_char, ends).tolist()
                if found[1].split()[0].lower() not in _NOT_SPEAKERS and speech < len(tokens):
                    by_style[style].append(_Label(found[1], first, end, speech))
                break
    for style, labels in by_style.items():
        counts = Counter(label.name for label in labels)
        if style == "stop":  # Any short sentence looks like this, so it must be the rule of the whole book.
            labels = [label for label in labels if counts[label.name] > 1]
            if len(labels) < len(firsts) / 3:
                continue
        is_near = np.diff(tokens.paragraph_id[[label.start_token for label in labels]]) <= _MOST_BETWEEN + 1
        scenes = [labels[start : end + 1] for start, end in runs(is_near)]
        spoken = [label for scene in scenes if _is_dialogue(scene, tokens) for label in scene]
        yield from labels if len(spoken) > len(firsts) / 4 else spoken


def _with_lines_in_capitals(text: str, tokens: Tokens, firsts: Ints) -> list[int]:
    """Some editions have no blank line between speeches."""
    lines = [line.end() for line in re.finditer(r"\n[ \t]*(?=[A-Z][A-Z .]{1,30}[.:][ \r\n])", text)]
    tokens_at = np.searchsorted(tokens.start_char, np.array(lines, tokens.start_char.dtype))
    return np.union1d(firsts, tokens_at[tokens_at < len(tokens)]).tolist()


def _is_dialogue(scene: list[_Label], tokens: Tokens) -> bool:
    counts = Counter(label.name for label in scene)
    takes_turns = len(counts) > 1 and len(counts) <= 0.75 * len(scene) and len(scene) >= _LEAST_SPEECHES
    # Chapters under their narrators' names take turns too.
    chapters = {tokens.chapter_id[label.start_token] for label in scene}
    # So do the lines of an inscription, which go on in capitals.
    n_shouted = sum(
        " ".join(tokens.words(label.speech_token, label.speech_token + 3)).isupper() for label in scene
    )
    return takes_turns and max(len(chapters), n_shouted) <= len(scene) / 2


def _is_direction(text: str, tokens: Tokens, start: int, end: int, headings: Ints) -> bool:
    start_char, end_char = tokens.start_char.item(start), tokens.end_char.item(end - 1)
    is_italic = text[start_char - 1] == "_" and "_" in text[end_char - 2 : end_char + 1]
    is_heading = text[start_char:end_char].isupper() or covering(headings, np.array([start]))[0] >= 0
    return is_italic or is_heading or _DIRECTION.match(text, start_char) is not None


def _less_directions(tokens: Tokens, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Square brackets always hold a direction; round ones only where they stand between sentences."""
    closer, first, last = None, start, "."
    for token, word in enumerate([*tokens.words(start, end), "["], start):
        if closer:
            if word == closer:
                closer, first = None, token + 1
        elif word == "[" or (word == "(" and not last[-1].isalnum() and last not in ",;"):
            if tokens.words_before[token] > tokens.words_before[first]:
                yield first, token
            closer = "]" if word == "[" else ")"
        elif token == first and word in ".:":
            first += 1
        else:
            last = word

"""Examples with other names and with misread letters, under the same labels.

A network that has met only Elizabeths takes a Svetha for a man, and one that has met only clean print
finds fewer events in a bad scan. Both would pass for facts about the books.
"""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

import numpy as np

from booknlp_lite.book.english import PRONOUNS, TITLES, bare
from booknlp_lite.nn.learning.examples import Example
from booknlp_lite.nn.nodes import PERSON, head_of

_SWAPPED, _MISREAD = 0.4, 0.25  # Shares of the examples.
_MOST_MISREAD = 0.05  # Of the letters.
# Letters that share their strokes.
_ALIKE = ("aeocs", "bhk", "iljtf1", "nuvr", "gqy", "mw")
_LOOKS_LIKE = {letter: group.replace(letter, "") for group in _ALIKE for letter in group}


class Disguised(Sequence[Example]):
    """Each draw is disguised afresh, or not at all. Tokens stay one for one, so every label holds."""

    def __init__(
        self,
        examples: Sequence[Example],
        names: tuple[list[str], list[str]],
        random: np.random.Generator | None = None,
    ) -> None:
        """`names` are women's and men's."""
        self._examples, self._names, self._random = examples, names, random or np.random.default_rng(0)

    def __len__(self) -> int:
        return len(self._examples)

    def __getitem__(self, index: Any) -> Any:
        example, random = self._examples[index], self._random
        forms = example.passage.forms
        if example.gender is not None and random.random() < _SWAPPED:
            swaps = {word: self._name_for(is_she) for word, is_she in _name_words(example).items()}
            forms = [swaps.get(form, form) for form in forms]
        if random.random() < _MISREAD:
            forms = misread(forms, random.random() * _MOST_MISREAD, random)
        return replace(example, passage=replace(example.passage, forms=forms))

    def _name_for(self, is_she: bool) -> str:
        """Three in ten are of the other sex, so that the pronouns around a name outweigh its sound."""
        names = self._names[int(is_she == (self._random.random() < 0.3))]
        return names[self._random.integers(len(names))]


def _name_words(example: Example) -> dict[str, bool]:
    """The words of people's names, and whether each is mostly a woman's."""
    assert example.mentions is not None and example.gender is not None
    forms, leaning = example.passage.forms, dict[str, float]()
    in_lower_case = {form for form in forms if form.islower()} | PRONOUNS.keys() | TITLES
    for (start, end, kind), (she, he, _) in zip(example.mentions.tolist(), example.gender, strict=False):
        token = start + head_of(forms[start:end])
        opens_sentence = example.passage.sentence_id[token] != example.passage.sentence_id[token - 1]
        while kind == PERSON and token >= start and forms[token].istitle() and forms[token].isalpha():
            if bare(forms[token]) not in in_lower_case and not (opens_sentence and she + he < 0.9):
                leaning[forms[token]] = leaning.get(forms[token], 0) + she - he
            token -= 1
    return {word: total > 0 for word, total in leaning.items()}


def misread(forms: list[str], rate: float, random: np.random.Generator) -> list[str]:
    """A word gets one fault at most. One that is broken in two keeps a single part."""
    forms = forms.copy()
    lengths = np.array([len(form) * form.isalpha() for form in forms])
    for token in np.flatnonzero(random.random(len(forms)) < rate * lengths).tolist():
        word, at = forms[token], int(random.integers(lengths[token]))
        before, letter, after = word[:at], word[at], word[at + 1 :]
        alike = _LOOKS_LIKE.get(letter, ascii_lowercase)
        faults = [
            *(before + other + after for other in random.choice(list(alike), 3)),
            before + random.choice(list(ascii_lowercase)) + after,
            before + after,
            before + letter + random.choice(list("'^.-ir")) + after,
            max(before + letter, after, key=len),
        ]
        forms[token] = faults[random.integers(len(faults))] or word
    return forms

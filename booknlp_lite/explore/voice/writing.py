"""Drawing a passage from a voice, a word at a time."""

import re

import numpy as np
import torch
from scipy.special import softmax

from booknlp_lite.explore.voice.prose import OPENERS, join, split, tidy
from booknlp_lite.explore.voice.reading import CLITICS, MARKS, PARAGRAPH, STOPS
from booknlp_lite.explore.voice.saved import Voice
from booknlp_lite.explore.voice.vocabulary import ANY_RARE, RUN_WORDS, Vocabulary, run_digests, words_in

_FEWEST_TOKENS, _MOST_TOKENS = 70, 200  # A passage ends with its first sentence to end between these.


@torch.no_grad()
def write(voice: Voice, rng: np.random.Generator, *, opening: str, temperature: float, top: int) -> str:
    vocabulary, opening = voice.vocabulary, tidy(opening)
    names = _choose_names(vocabulary, opening, rng)
    placeholders = {name: key for key, name in names.items()}
    words = split(opening, placeholders) if opening else []
    n_given = len(words)
    keys = [PARAGRAPH, *(placeholders.get(word, word) for word in words)]
    unread = [vocabulary.ids.get(key, vocabulary.ids[ANY_RARE]) for key in keys]
    choices = [
        vocabulary.rare.get(key) or ([names[key]] if key in names else [] if key[0] == "<" else [spelling])
        for key, spelling in zip(vocabulary.keys, vocabulary.spellings, strict=True)
    ]
    has_word, state = np.array([bool(choice) for choice in choices]), None
    log_size = vocabulary.rare_bits() * np.log(2)

    def draw(logits: np.ndarray) -> tuple[int, str] | None:
        # Rare words are tempered one by one. Pooled they look likely, and cooling would favour them.
        logits = logits - log_size
        while np.isfinite(best := logits.max()):
            tempered = (logits - best) / temperature + log_size
            likeliest = np.argsort(-tempered, kind="stable")[:top]
            drawn = int(rng.choice(likeliest, p=softmax(tempered[likeliest])))
            fitting = _after_article(words, choices[drawn])
            word = fitting[rng.integers(len(fitting))]
            if not _is_copy(voice, words, word):
                return drawn, word
            logits[drawn] = -np.inf
        return None

    while (n_written := len(words) - n_given) < _FEWEST_TOKENS or not _is_ended(words):
        hidden, state = voice.network(torch.tensor(unread)[:, None], state)
        logits = voice.network.logits(hidden[-1, 0]).double().numpy()
        logits[~has_word] = -np.inf
        logits[_misplaced_marks(voice, words, unread[-1])] = -np.inf
        if n_written >= _MOST_TOKENS or (chosen := draw(logits)) is None:
            while len(words) > n_given and words[-1] in MARKS:
                words.pop()
            words.append(".")
            break
        unread = [chosen[0]]
        words.append(chosen[1])
    return join([*words, *reversed(_awaited(words))], opening, n_given)


def _choose_names(vocabulary: Vocabulary, opening: str, rng: np.random.Generator) -> dict[str, str]:
    """A name for each placeholder: all from one book, and one bearer to a role. The opening's come first."""

    def n_named(bearers: list[dict[str, str]]) -> int:
        names = (name for bearer in bearers for name in bearer.values() if name in opening)
        return sum(bool(re.search(rf"\b{re.escape(name)}(?!\w)", opening)) for name in names)

    casts = list(vocabulary.casts.values()) or [{}]
    cast = max(casts, key=lambda cast: sum(map(n_named, cast.values())) + rng.random())
    chosen = (max(bearers, key=lambda one: n_named([one]) + rng.random()) for bearers in cast.values())
    return {key: name for bearer in chosen for key, name in bearer.items()}


def _after_article(words: list[str], choices: list[str]) -> list[str]:
    """The network cannot know whether a rare word begins with a vowel."""
    if words[-1:] not in (["a"], ["an"]):
        return choices
    return [word for word in choices if (word[0].lower() in "aeiou") == (words[-1] == "an")] or choices


def _is_copy(voice: Voice, words: list[str], word: str) -> bool:
    before = words_in(" ".join(words))[1 - RUN_WORDS :]
    digests = np.fromiter(run_digests([*before, *words_in(word)]), np.uint32)
    return bool((voice.runs.take(voice.runs.searchsorted(digests), mode="clip") == digests).any())


def _awaited(words: list[str]) -> list[str]:
    """The marks that would close what is open, outermost first."""
    awaited: list[str] = []
    for word in words:
        if word in OPENERS:
            awaited.append(OPENERS[word])
        elif awaited[-1:] == [word]:
            awaited.pop()
    return awaited


def _is_ended(words: list[str]) -> bool:
    return bool(words) and (words[-1] in STOPS or words[-2:] in ([stop, "”"] for stop in STOPS))


def _misplaced_marks(voice: Voice, words: list[str], last_id: int) -> list[int]:
    """A mark or clitic comes only after a word that it follows in the books, and pairs must match."""
    awaited = _awaited(words)
    banned = {key for key, before in voice.vocabulary.followed.items() if last_id not in before}
    banned |= {opener for opener, closer in OPENERS.items() if closer in awaited}
    banned |= set(OPENERS.values()) - set(awaited[-1:])
    if awaited or not _is_ended(words):
        banned.add(PARAGRAPH)
    if voice.is_speech:
        banned.add("“")
    if not words or words[-1] in (PARAGRAPH, *OPENERS):
        banned |= {*MARKS, *CLITICS} - {"“"}
    return [voice.vocabulary.ids[key] for key in banned if key in voice.vocabulary.ids]

"""Characters who may be one person, judged from a book's tables.

The pipeline has joined the plain cases, so these are long shots. The weights were fitted on the labelled
dev novels, where one character in ten belongs to another.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit

from booknlp_lite.book.english import PRONOUNS, TITLES, bare, word_set
from booknlp_lite.stages.state.names import EPITHETS, PARTICLES, fuller_forms

_N_COMPARED = 80  # Of the most mentioned.
_NOT_TELLING = word_set("the a an of") | TITLES | EPITHETS | PARTICLES | PRONOUNS.keys()
_BELONGS = {"always": -3.6, "doubt": 3.4, "is_short_for": 0.5, "answers_to": 1.4}
_TO_WHOM = {"shares_a_word": 3.3, "is_short_for": 2.4, "answers_to": 3.1, "log_mentions": 0.2}


def likely_merges(characters: pd.DataFrame, mentions: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    """The `chance` that `character_id` is really `other_id`, who is mentioned more. Likeliest first.

    The tables are one book's, whole.
    """
    pairs = _evidence(characters[characters["is_alluded"].ne(True)].head(_N_COMPARED), mentions, quotes)
    lesser = pairs["character_id"]
    belongs = expit(pairs[list(_BELONGS)].groupby(lesser).transform("max") @ pd.Series(_BELONGS))
    odds = np.exp(pairs[list(_TO_WHOM)] @ pd.Series(_TO_WHOM))
    pairs["chance"] = belongs * odds / odds.groupby(lesser).transform("sum")
    return pairs[["character_id", "other_id", "chance"]].sort_values("chance", ascending=False, kind="stable")


def _evidence(cast: pd.DataFrame, mentions: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    people = cast.to_dict("records")
    words = {p["character_id"]: _telling_words(list(p["aliases"]) or [p["name"]]) for p in people}
    n_bearers = Counter(word for own in words.values() for word in own)
    # No mention is surer than the pipeline is that its character stands alone.
    doubt = np.sqrt(1 - mentions.groupby("character_id")["confidence"].max().clip(upper=1)).dropna()
    n_called, n_answered = _calls(mentions, quotes)
    rows = []
    for greater, lesser in combinations(people, 2):
        if {greater["gender"], lesser["gender"]} != {"she", "he"}:
            who, other = lesser["character_id"], greater["character_id"]
            rows.append(
                {
                    "character_id": who,
                    "other_id": other,
                    "always": 1,
                    "doubt": doubt.get(who, 0),
                    "shares_a_word": max((2 / n_bearers[w] for w in words[who] & words[other]), default=0),
                    "is_short_for": any(_are_akin(a, b) for a in words[who] for b in words[other]),
                    "answers_to": n_answered[who, other] / (n_called[who] + 2),
                    "log_mentions": np.log1p(greater["n_mentions"]),
                }
            )
    pairs = pd.DataFrame(rows, columns=["character_id", "other_id", *(_BELONGS | _TO_WHOM)], dtype=float)
    return pairs.astype({"character_id": int, "other_id": int})


def _calls(mentions: pd.DataFrame, quotes: pd.DataFrame) -> tuple[Counter[int], Counter[tuple[int, int]]]:
    """How often each character is named in speech, and how often each other takes the next turn."""
    speaker = quotes["speaker_id"].fillna(-1).to_numpy(int)
    is_new_turn = np.diff(speaker, prepend=-2) != 0
    next_speaker = np.append(speaker[is_new_turn], -1)[np.cumsum(is_new_turn)]
    calls = mentions[mentions["form"] != "PRON"].dropna(subset=["character_id", "quote_id"])
    called = calls["character_id"].astype(int).tolist()
    answering = next_speaker[calls["quote_id"].to_numpy(int)].tolist()
    return Counter(called), Counter(zip(called, answering, strict=True))


def _telling_words(names: Iterable[str]) -> set[str]:
    words = {bare(word) for name in names for word in name.replace("-", " ").split()}
    return {word for word in words - _NOT_TELLING if len(word) > 1}


def _are_akin(one: str, other: str) -> bool:
    """Tom and Thomas, or Bos and Boscobel."""
    short, full = sorted((one, other), key=len)
    return short != full and (full in fuller_forms(short) or (len(short) > 2 and full.startswith(short)))

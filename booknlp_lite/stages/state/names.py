"""A book's names: "my poor dear Miss Harrow" holds the title Miss and the name Harrow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from nicknames import NickNamer

from booknlp_lite.book.english import MENS_TITLES, TITLES, WOMENS_TITLES, bare, word_set
from booknlp_lite.book.text import Ints

_ONE_TITLE = {
    variant: group.split()[0]
    for group in (
        *("mr mister", "mrs missus missis mistress mis", "madame madam mme", "mademoiselle mlle mdlle"),
        *("monsieur m mons", "dr doctor", "captain capt cap'n", "colonel col", "general gen"),
        *("professor prof", "lieutenant lieut lt", "sergeant sgt", "reverend rev", "aunt auntie aunty"),
        "saint st",
    )
    for variant in group.split()
}
PARTICLES = word_set("de du des la le van von der di da del")
EPITHETS = word_set("poor dear dearest darling old young little good sweet big")
AGES = word_set("old young little big")  # Families tell namesakes apart by these.
_GENERATIONS = {"senior": "senior", "sr": "senior", "junior": "junior", "jr": "junior", "jun": "junior"}
_OF_SEVERAL = word_set("misses messrs mesdames")
OPENERS = word_set("mr mrs miss ms dr sir lady madame monsieur mademoiselle")
_HONORIFICS = word_set("san kun chan sama sensei senpai dono ji")  # After a hyphen.
_AFTER_A_NAME = word_set("esq esquire babu sahib")
EVERY_STORY = -1


class Name(NamedTuple):
    title: str  # Lower case, in one spelling; "" if none.
    words: tuple[str, ...]  # Lower case. None in "the General".
    generation: str = ""  # "senior" or "junior".
    story: int = EVERY_STORY  # In a collection, each story has its own Mary.

    @property
    def titled_gender(self) -> str | None:
        return "she" if self.title in WOMENS_TITLES else "he" if self.title in MENS_TITLES else None


@dataclass(frozen=True, kw_only=True)
class Names:
    """The distinct names of a book's people."""

    names: list[Name] = field(default_factory=list)
    spellings: list[Counter[str]] = field(default_factory=list)
    of_node: Ints  # -1 for a node that is no name.
    listed: Ints = field(default_factory=lambda: np.zeros((0, 2), int))  # Names and a cast file's rows.


@cache
def _nick_namer() -> NickNamer:
    return NickNamer()


def fuller_forms(word: str) -> set[str]:
    """The Thomas of Tom."""
    return _nick_namer().canonicals_of(word)


def is_given_name(word: str) -> bool:
    """Whether it is one of the common English ones."""
    return bool(fuller_forms(word) or _nick_namer().nicknames_of(word))


def title_of(word: str) -> str:
    """A title in the one spelling that names hold."""
    return _ONE_TITLE.get(bare(word), bare(word))


def parse_name(words: Sequence[str]) -> Name | None:
    """The name in a run of capitalized words."""
    parts = [_without_honorific(bare(word)) for word in words if word[0].isalpha()]
    generation = _GENERATIONS.get(parts[-1], "") if len(parts) > 1 else ""
    if generation or (len(parts) > 1 and parts[-1] in _AFTER_A_NAME):
        parts.pop()
    while len(parts) > 1 and parts[0] in EPITHETS and parts[1] in TITLES:
        parts.pop(0)
    if all(part in PARTICLES for part in parts) or parts[0] in _OF_SEVERAL:
        return None
    n_titles = next((i for i, part in enumerate(parts) if part not in TITLES), len(parts))
    if n_titles == len(parts) > 1:  # Mr. King, Miss Bishop.
        n_titles -= 1
    if not n_titles and len(parts) > 1 and parts[0] in EPITHETS:  # Little Dorrit is not Mr. Dorrit.
        n_titles = 1
    gendered = [title for title in parts[:n_titles] if title in WOMENS_TITLES | MENS_TITLES]
    # A name that was broken across two lines often keeps its hyphen.
    rest = [part.replace("-", "") for part in parts[n_titles:] if part not in PARTICLES and part != "of"]
    return Name(title_of((gendered or parts[:n_titles] or [""])[0]), tuple(rest), generation)


def _without_honorific(word: str) -> str:
    name, _, ending = word.rpartition("-")
    return name if name and ending in _HONORIFICS else word

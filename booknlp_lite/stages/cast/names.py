"""The names in a book's mentions: "my poor dear Miss Harrow" is the title Miss and the name Harrow."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.english import (
    AFTER_A_HEAD,
    MENS_TITLES,
    PRONOUNS,
    TITLES,
    WOMENS_TITLES,
    bare,
    word_set,
)
from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.nn.nodes import PROP
from booknlp_lite.stages.state.discourse import Discourse

_ONE_TITLE = {
    variant: group.split()[0]
    for group in (
        *("mr mister", "mrs missus missis mistress mis", "madame madam mme", "mademoiselle mlle mdlle"),
        *(
            "monsieur m mons",
            "dr doctor",
            "captain capt cap'n",
            "colonel col",
            "general gen",
            "professor prof",
        ),
        *("lieutenant lieut lt", "sergeant sgt", "reverend rev", "aunt auntie aunty", "saint st"),
    )
    for variant in group.split()
}
_PARTICLES = frozenset({"de", "du", "des", "la", "le", "van", "von", "der", "di", "da", "del"})
_OPENERS = word_set("mr mrs miss ms dr sir lady madame monsieur mademoiselle")
_OF_SEVERAL = word_set("misses messrs mesdames")
_NOT_NAMES = word_set(
    """the a an this that poor dear dearest darling old young little good sweet oh o ah yes no well and but
    why now ay aye nay one esq esquire jr sr junior senior 's"""
)
# Oaths, and titles that never serve as a name.
_NOBODY = word_set("god heaven heavens jove providence gad gawd almighty christ lord mr mrs miss ms sir")
_LOOKS = ("look", "glanc", "star", "gaz", "smil", "laugh")  # One does these *at* people.


class Name(NamedTuple):
    title: str  # Lower case, in one spelling; "" if none.
    words: tuple[str, ...]  # Lower case. None in "the General".

    @property
    def titled_gender(self) -> str | None:
        return "she" if self.title in WOMENS_TITLES else "he" if self.title in MENS_TITLES else None


@dataclass(frozen=True, kw_only=True)
class Names:
    """A book's distinct names. Arrays have one entry per name, except `of_node`."""

    names: list[Name]
    spellings: list[Counter[str]]
    of_node: Ints  # -1 for a node that is no name.
    count: Ints
    gender: Floats  # (n, 2) she and he, from the title or else the linker's reading of its mentions.

    @cached_property
    def n_with_word(self) -> Counter[str]:
        return Counter(word for name in self.names for word in set(name.words))


def title_of(word: str) -> str:
    """A title in the one spelling that names hold."""
    return _ONE_TITLE.get(bare(word), bare(word))


def parse_name(words: list[str], ordinary: Container[str] = ()) -> tuple[Name, str] | None:
    """The name in a phrase, and its spelling. `ordinary` words have a capital only to open a sentence."""
    end = next((i for i, word in enumerate(words) if i and word.lower() in AFTER_A_HEAD), len(words))
    while end and (not words[end - 1][0].isalpha() or words[end - 1] == "s" or _is_ornament(words, end - 1)):
        end -= 1
    start = end
    while start and not _is_ornament(words, start - 1) and _is_in_name(words[start - 1], start == end):
        start -= 1
    # In "Mr. Vane Miss Finch" a dash is lost, and "Honest Mr. Vane" begins at his title.
    opens = (i for i in range(start + 1, end - 1) if bare(words[i]) in _OPENERS)
    start = max((i for i in opens if bare(words[i - 1]) not in TITLES), default=start)
    while start < end - 1 and (words[start] in _PARTICLES or words[start] in ordinary):
        start += 1
    if all(word.lower() in _PARTICLES for word in words[start:end]):
        return None
    parts = [bare(word) for word in words[start:end]]
    if parts[0] in _OF_SEVERAL:
        return None
    n_titles = next((i for i, part in enumerate(parts) if part not in TITLES), len(parts))
    if n_titles == len(parts) > 1:  # Mr. King, Miss Bishop.
        n_titles -= 1
    gendered = [title for title in parts[:n_titles] if title in WOMENS_TITLES | MENS_TITLES]
    title = (gendered or parts[:n_titles] or [""])[0]
    rest = parts[n_titles:]
    if not rest and len(words) > end + 1 and words[end] == "of" and words[end + 1][0].isupper():
        rest, end = [bare(words[end + 1])], end + 2  # The Duke of Omnium.
    spelling = " ".join(word.title() if word.isupper() else word for word in words[start:end])
    article = "the " if start and words[start - 1].lower() == "the" else ""
    # A name that was broken across two lines often keeps its hyphen.
    rest = [part.replace("-", "") for part in rest if part not in _PARTICLES] or rest
    return Name(title_of(title), tuple(rest)), article + spelling


def _is_ornament(words: list[str], i: int) -> bool:
    """The first word of "Young Vane" is one, but not the last of "Mr. Young", nor an initial."""
    if words[i][0].isupper() and (words[i][1:] == "." or (i and bare(words[i - 1]) in TITLES)):
        return False
    return bare(words[i]) in _NOT_NAMES or words[i].lower() in PRONOUNS


def _is_in_name(word: str, is_last: bool) -> bool:
    joins = not is_last and (word in _PARTICLES or word in TITLES)
    return word[0].isupper() or word[:2] in ("d'", "d’") or joins


def _ordinary_words(discourse: Discourse) -> set[str]:
    """The "Presently" of "Presently Ann came", but not "Frank", even in a book that has "frank" too."""
    tokens, n = discourse.tokens, len(discourse.tokens.spellings)
    is_proper = discourse.syntax.has_upos("PROPN")
    follows_word = np.append(False, tokens.is_word[:-1]) & ~discourse.segments.starts_sentence
    n_proper, n_within = (np.bincount(tokens.spelling_id[w], minlength=n) for w in (is_proper, follows_word))
    spellings = set(tokens.spellings)
    return {
        word
        for word, proper, within in zip(tokens.spellings, n_proper, n_within, strict=True)
        if word.istitle() and not within and bare(word) not in TITLES
        if not proper or word.lower() in spellings
    }


def find_names(discourse: Discourse, given: Container[Name] = ()) -> Names:
    """A `given` name is a person's, whatever the tagger takes it for."""
    graph, tokens = discourse.graph, discourse.tokens
    ordinary = _ordinary_words(discourse)
    capitals = np.append(0, np.cumsum(tokens.where(lambda word: word[0].isupper())))
    has_capital = capitals[graph.end_token] > capitals[graph.start_token]

    parsed: dict[tuple[str, ...], tuple[Name, str] | None] = {}
    found: dict[Name, list[tuple[int, str]]] = {}
    elsewhere: Counter[Name] = Counter()
    for node in np.flatnonzero(has_capital & (graph.kind >= 0) & ~discourse.is_pronoun()).tolist():
        words = tuple(discourse.words(node))
        if words not in parsed:
            parsed[words] = parse_name(list(words), ordinary)
        if (result := parsed[words]) is None:
            continue
        name, spelling = result
        if graph.form[node] != PROP and spelling in ordinary:
            continue
        if name not in given and (not discourse.is_person[node] or discourse.is_plural[node]):
            elsewhere[name] += 1
        elif words[0].lower() not in ("a", "an") or graph.form[node] == PROP:
            found.setdefault(name, []).append((node, spelling))

    looks = np.append(False, tokens.where(lambda word: word.lower().startswith(_LOOKS)))[:-1]
    follows_in = np.append(False, tokens.among({"in", "at", "into", "near"}) & ~looks)
    surnames = {name.words[-1] for name in found if name.words}
    names = [
        name
        for name, uses in found.items()
        if name in given
        or (
            _is_someone(name, uses, elsewhere[name], follows_in, discourse)
            and not _is_family(name, uses, surnames)
        )
    ]
    names.sort(key=lambda name: -len(found[name]))
    of_node = np.full(len(graph), -1)
    gender = np.zeros((len(names), 2), np.float32)
    for i, name in enumerate(names):
        nodes = [node for node, _ in found[name]]
        of_node[nodes] = i
        read = discourse.gender[nodes, :2].sum(0) + 0.05
        gender[i] = (
            [name.titled_gender == g for g in ("she", "he")] if name.titled_gender else read / read.sum()
        )
    return Names(
        names=names,
        spellings=[Counter(spelling for _, spelling in found[name]) for name in names],
        of_node=of_node,
        count=np.array([len(found[name]) for name in names], int),
        gender=gender,
    )


def _is_family(name: Name, uses: list[tuple[int, str]], surnames: set[str]) -> bool:
    """ "The Vanes", "the Miss Finches"."""
    last = name.words[-1] if name.words else ""
    is_plural = last.endswith("s") and bool({last[:-1], last.removesuffix("es")} - {last} & surnames)
    return is_plural and 2 * sum(spelling.startswith("the ") for _, spelling in uses) > len(uses)


def _is_someone(
    name: Name, uses: list[tuple[int, str]], n_elsewhere: int, follows_in: Bools, discourse: Discourse
) -> bool:
    """A place or a family that the tagger sometimes takes for a person is outvoted by its other mentions."""
    nodes = [node for node, _ in uses]
    n_tags = int((discourse.tagged_quote[nodes] >= 0).sum())
    if (len(uses) < n_elsewhere and n_tags < 2) or " ".join((name.title, *name.words)).strip() in _NOBODY:
        return False
    is_located = follows_in[discourse.graph.start_token[nodes]].mean() > 0.3
    if is_located and not name.title and discourse.is_subject[nodes].mean() <= 0.25:
        return False  # People are seldom "in" or "at".
    if name.words and (discourse.graph.form[nodes] == PROP).mean() >= 0.5:
        return True
    # "Mother" and "Doctor" are whoever is spoken to, unless the narration takes them up as a name.
    in_narration = int((~discourse.is_in_marks[nodes]).sum())
    return n_tags > 0 or in_narration >= max(3, len(nodes) / 4)

"""The names in a book's mentions: "my poor dear Miss Harrow" is the title Miss and the name Harrow."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.english import AFTER_A_HEAD, MENS_TITLES, PRONOUNS, TITLES, WOMENS_TITLES, bare
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.nodes import PROP
from booknlp_lite.stages.discourse import Discourse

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
_NOT_NAMES = frozenset(
    [
        "the",
        "a",
        "an",
        "this",
        "that",
        "poor",
        "dear",
        "dearest",
        "darling",
        "old",
        "young",
        "little",
        "good",
        "sweet",
        "oh",
        "o",
        "ah",
        "yes",
        "no",
        "well",
        "and",
        "but",
        "why",
        "now",
        "esq",
        "esquire",
        "jr",
        "sr",
        "junior",
        "senior",
        "'s",
    ]
)
_OATHS = frozenset({"god", "heaven", "heavens", "jove", "providence", "gad", "gawd", "almighty", "christ"})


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


def parse_name(words: list[str], common: frozenset[str] = frozenset()) -> tuple[Name, str] | None:
    """The name in a phrase and its spelling. `common` has words that are capitalized only by position."""
    end = next((i for i, word in enumerate(words) if i and word.lower() in AFTER_A_HEAD), len(words))
    while end and (
        not words[end - 1][0].isalpha() or bare(words[end - 1]) in _NOT_NAMES or words[end - 1] == "s"
    ):
        end -= 1
    start = end
    while start and _is_in_name(words[start - 1], is_last=start == end):
        start -= 1
    if end - start > 1 and start == 0 and words[0].lower() in common and bare(words[0]) not in TITLES:
        start += 1
    while start < end and words[start] in _PARTICLES:
        start += 1
    if start == end:
        return None
    parts = [bare(word) for word in words[start:end]]
    n_titles = next((i for i, part in enumerate(parts) if part not in TITLES), len(parts))
    if n_titles == len(parts) > 1:  # Mr. King, Miss Bishop.
        n_titles -= 1
    gendered = [title for title in parts[:n_titles] if title in WOMENS_TITLES | MENS_TITLES]
    title = (gendered or parts[:n_titles] or [""])[0]
    spelling = " ".join(word.title() if word.isupper() else word for word in words[start:end])
    if words[end : end + 1] == ["of"] and n_titles == len(parts):  # The Duke of Omnium.
        place = [word for word in words[end + 1 : end + 3] if word[0].isupper()]
        parts, spelling = (
            parts + [bare(word) for word in place],
            " of ".join([spelling, " ".join(place)][: 1 + bool(place)]),
        )
    if start and words[start - 1].lower() == "the":
        spelling = f"the {spelling}"
    rest = tuple(part for part in parts[n_titles:] if part not in _PARTICLES) or tuple(parts[n_titles:])
    return Name(_ONE_TITLE.get(title, title), rest), spelling


def _is_in_name(word: str, *, is_last: bool) -> bool:
    if bare(word) in _NOT_NAMES or word.lower() in PRONOUNS:
        return is_last is False and len(word) == 2 and word[1] == "."
    return (
        word[0].isupper()
        or word[:2] in ("d'", "d’")
        or (not is_last and (word in _PARTICLES or word in TITLES))
    )


def find_names(discourse: Discourse, given: Container[Name] = ()) -> Names:
    """A `given` name is a person's, whatever the tagger takes it for."""
    graph, tokens = discourse.graph, discourse.tokens
    common = frozenset(word for word in tokens.spellings if word.islower())
    capitals = np.append(0, np.cumsum(tokens.where(lambda word: word[0].isupper())))
    has_capital = capitals[graph.end_token] > capitals[graph.start_token]
    words_before = np.append(0, np.cumsum(tokens.is_word))
    sentence_start = np.flatnonzero(discourse.segments.starts_sentence)[
        discourse.segments.sentence_id[graph.start_token]
    ]
    opens = (words_before[graph.start_token] == words_before[sentence_start]) | ~tokens.is_word[
        graph.start_token - 1
    ]

    parsed: dict[tuple[str, ...], tuple[Name, str] | None] = {}
    found: dict[Name, list[tuple[int, str]]] = {}
    elsewhere: Counter[Name] = Counter()
    for node in np.flatnonzero(has_capital & (graph.kind >= 0) & ~discourse.is_pronoun()).tolist():
        words = tuple(discourse.words(node))
        if words not in parsed:
            parsed[words] = parse_name(list(words), common)
        if (result := parsed[words]) is None:
            continue
        name, spelling = result
        if (
            graph.form[node] != PROP
            and len(words) == 1
            and opens[node]
            and words[0].lower() in common
            and not name.title
        ):
            continue
        if name not in given and (not discourse.is_person[node] or discourse.is_plural[node]):
            elsewhere[name] += 1
        elif words[0].lower() not in ("a", "an") or graph.form[node] == PROP:
            found.setdefault(name, []).append((node, spelling))

    names = [
        name
        for name, uses in found.items()
        if name in given or _is_someone(name, uses, elsewhere[name], discourse)
    ]
    names.sort(key=lambda name: -len(found[name]))
    of_node = np.full(len(graph), -1)
    gender = np.zeros((len(names), 2), np.float32)
    for i, name in enumerate(names):
        nodes = [node for node, _ in found[name]]
        of_node[nodes] = i
        read = graph.gender[nodes, :2].sum(0) + 0.05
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


def _is_someone(name: Name, uses: list[tuple[int, str]], n_elsewhere: int, discourse: Discourse) -> bool:
    """A place or a family that the tagger now and then takes for a person is outvoted by its other mentions."""
    if len(uses) < n_elsewhere or (len(name.words) == 1 and name.words[0] in _OATHS):
        return False
    nodes = [node for node, _ in uses]
    if name.words and (discourse.graph.form[nodes] == PROP).mean() >= 0.5:
        return True
    # "Mother" and "Doctor" are whoever is spoken to, unless the narration takes them up as a name.
    in_narration = int((~discourse.is_in_marks[nodes]).sum())
    return bool((discourse.tagged_quote[nodes] >= 0).any()) or (
        in_narration >= 3 and in_narration >= len(nodes) / 4
    )

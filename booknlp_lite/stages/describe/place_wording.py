"""What a mention of a place calls it, and which names are one place's."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.english import common_words, word_set
from booknlp_lite.book.place_words import DWELLINGS, FEATURES, SEATS, SETTLEMENTS, VAGUE, WAYS
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.nodes import PROP
from booknlp_lite.stages.describe.clauses import Clauses
from booknlp_lite.stages.state.analysis import Analysis

Name = tuple[str, ...]  # Its words, in lower case.
_INDEFINITE = word_set("a an any some no every each another other one what which such many several all next")
_NO_NOUNS = word_set("here there where it its thither hither thence hence upstairs downstairs indoors abroad")
_OPENERS = word_set("the a an this that old little poor dear his her my our your their in at to o oh")
_ARTICLES = word_set("the th' th’ t' t’ de this that these those own")
_POSSESSIVE = ("'s", "’s", "'", "’")
_IN_A_NAME = ("of", "de", "du", "la", "upon")
_NEEDLESS = word_set("river city island inn hotel")  # At the end of a name.
_SHORT_FOR = {"saint": "st", "mount": "mt", "the": ""}
_LONGEST = 6  # Tokens of a name or description.


class Wording(NamedTuple):
    shown: str  # "Netherfield Park", "the small parlour", "Ann’s room"; empty for "there".
    name: Name = ()
    noun: str = ""  # Of a description: "parlour".
    is_definite: bool = False  # Whether it speaks of a place as known.
    key: tuple[object, ...] = ()  # Equal for descriptions that mean one place all through a story.
    is_bare: bool = False  # Whether it is definite, with no owner and nothing after its noun.
    owner: int = -1  # A character.


def wordings(book: Analysis, clauses: Clauses, nodes: Ints) -> list[Wording]:
    discourse, graph, syntax = book.discourse, book.discourse.graph, book.discourse.syntax
    head, who_at = discourse.head_token[nodes], np.full(len(discourse.tokens) + 1, -1)
    who_at[discourse.head_token[discourse.is_person]] = book.who.best[discourse.is_person]
    owner = clauses.child(clauses.has("nmod:poss"))[head]
    # One goes to one's own home, unless one takes somebody there.
    verb = clauses.verb_of(head)
    is_home = clauses.kinds(head, {"so": {"home"}})["so"] & (graph.end_token - graph.start_token == 1)[nodes]
    is_home &= (clauses.object[verb] == head) | (clauses.object[verb] < 0)
    owner = np.where(is_home & (clauses.subject[verb] != head), clauses.subject[verb], owner)
    is_theirs = clauses.kinds(graph.end_token[nodes] - 1, {"so": _POSSESSIVE})["so"] & (who_at[head] >= 0)
    owner = np.where(is_theirs, head, owner)
    is_noun = syntax.has_upos("NOUN", "PROPN")[head] | is_home
    is_proper = (graph.form[nodes] == PROP) | syntax.has_upos("PROPN")[head]
    story = book.story[discourse.tokens.chapter_id[head]]
    columns = (*discourse.spans[nodes].T, head, owner, who_at[owner], is_noun, is_proper, story)
    return [_wording(book, *row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _wording(
    book: Analysis,
    start: int,
    end: int,
    head: int,
    owner: int,
    who: int,
    is_noun: bool,
    is_proper: bool,
    story: int,
) -> Wording:
    words, at = book.discourse.tokens.words(start, min(end, head + _LONGEST)), head - start
    noun = words[at].lower()
    if noun in _NO_NOUNS or not (is_noun or is_proper):
        return Wording("")
    if owner == head and who >= 0:  # "At Mrs. Vane's".
        return Wording(f"{book.cast[who].name}’s home", (), "home", True, (who, "home"), owner=who)
    if (
        noun in SETTLEMENTS
        and words[at].islower()
        and words[at + 1 : at + 2] == ["of"]
        and _ends_in_a_name(words[at + 2 :])
    ):
        return _named(words[at + 2 :], 0)
    is_shouted = words[at].isupper() and noun in common_words() and words[0] == "THE"  # As in a heading.
    if is_proper and words[at][0].isupper() and not is_shouted:
        return _named(words, at)
    if noun in FEATURES and _ends_in_a_name(words[at + 1 :]):
        return _named(words[at + 1 :], 0)
    first = owner - start + 1 if start <= owner < head else 0
    before = [w.lower() if w.lower() in common_words() else w for w in words[first:at]]
    is_definite = not _INDEFINITE.intersection(before[:2])
    said = " ".join([*[w for w in before if w[0].isalnum() and w.lower() not in _ARTICLES][-3:], noun])
    if said in DWELLINGS and who >= 0:
        said = "home"
    plain, goes_on = said.lower().replace("-", " "), at + 1 < len(words)
    if who >= 0:
        return Wording(f"{book.cast[who].name}’s {said}", (), noun, is_definite, (who, plain), owner=who)
    is_bare = is_definite and owner < 0 and not goes_on
    is_known = is_bare and plain not in VAGUE and "this" not in before
    shown = f"the {said}" if is_definite and (before or plain != "home") else said
    return Wording(shown, (), noun, is_definite, (story, "the", plain) if is_known else (), is_bare)


def _ends_in_a_name(words: list[str]) -> bool:
    return bool(words) and words[0][0].isupper() and not set(_POSSESSIVE).intersection(words)


def _named(words: list[str], at: int) -> Wording:
    """The run of capitals round a word: not the "smoky old" of London."""

    def carries_on(joint: int, further: int) -> bool:
        return words[joint][0].isupper() or (
            words[joint] in (*_POSSESSIVE, *_IN_A_NAME)
            and 0 <= further < len(words)
            and words[further][0].isupper()
        )

    start, end = at, at + 1
    while start and carries_on(start - 1, start - 2):
        start -= 1
    while end < len(words) and (carries_on(end, end + 1) or words[end:] in (["'s"], ["’s"])):
        end += 1
    while start < at and words[start].lower() in _OPENERS and (start == 0 or words[start].lower() == "the"):
        start += 1
    shown = "".join(word if word in _POSSESSIVE else f" {word}" for word in words[start:end]).strip()
    parts = shown.lower().replace("’", "'").replace("-", " ").replace(".", "").split()
    name = tuple(filter(None, (_SHORT_FOR.get(part, part) for part in parts)))
    has_article = start > 0 and words[start - 1].lower() == "the"
    return Wording(f"the {shown}" if has_article else shown, name)


def joined_names(
    uses: Mapping[Name, int], towns: Container[Name], with_article: Container[Name]
) -> dict[Name, Name]:
    """For each name, the one that stands for its place.

    A house is "Netherfield Park", "Netherfield" and "the Park". But Oxford is not Oxford Street, nor a town
    its castle, and a short form that two could claim goes to neither unless one has nearly all the uses.
    """
    claims: dict[Name, Counter[Name]] = defaultdict(Counter)
    for name, n_uses in uses.items():
        if len(name) == 1:
            continue
        if name[-1] in common_words() and name[-1] not in WAYS and name[-1:] in with_article:
            claims[name[-1:]][name] = n_uses
        if name[-1] in _NEEDLESS or (name[-1] in SEATS and name[:-1] not in towns):
            claims[name[:-1]][name] = n_uses
        if name[0] in FEATURES:
            claims[name[1:]][name] = n_uses
    stands_for = {name: name for name in uses}
    for short in sorted(claims.keys() & uses.keys(), key=len, reverse=True):
        [(full, n_uses)] = claims[short].most_common(1)
        # "The Park" is hardly short for a name that is used far less than it is.
        is_plausible = short != full[-1:] or 5 * n_uses >= uses[short]
        if n_uses >= 0.8 * claims[short].total() and is_plausible:
            stands_for[short] = stands_for[full]
    return stands_for


def commonest_spellings(wordings: Sequence[Wording]) -> list[str]:
    """One for each name, most used first. A heading's capitals are the last choice."""
    spellings: dict[Name, Counter[str]] = defaultdict(Counter)
    for wording in wordings:
        spellings[wording.name][wording.shown] += 1
    by_use = sorted(spellings.values(), key=lambda own: -own.total())
    return [max(own, key=lambda shown: (not shown.isupper(), own[shown])) for own in by_use]

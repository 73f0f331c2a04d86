"""Every run of capitalized words, and the name in it, whether or not the tagger saw a mention there."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from booknlp_lite.book.english import PRONOUNS, TITLES, common_words, word_set
from booknlp_lite.book.text import Bools, Ints, Tokens, runs
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.names import EPITHETS, OPENERS, PARTICLES, Name, parse_name

_LONGEST_NAME = 8  # Tokens.
_JOINED_PARTICLE = re.compile(r"(?:d['’]|d[aeiu]|[ae]l-|l[ae]|van)[A-Z]")
_OF_A_PLACE = word_set("duke duchess earl count countess marquis marchioness prince princess king queen")
_IN_LOWER_CASE_TOO = word_set("aunt uncle cousin")
_BEFORE_ANY_CAPITAL = frozenset({".", "!", "?", ":", "(", "[", "—", "--", '"', "“", "‘", "'"})


@dataclass(frozen=True, kw_only=True)
class NameRuns:
    spans: Ints  # (n_runs, 2) token ranges, in order.
    name: Ints  # For each run, its row of `names`.
    names: list[Name]
    spellings: list[Counter[str]]


def name_runs(discourse: Discourse) -> NameRuns:
    tokens = discourse.tokens
    in_name = _in_names(discourse)
    is_title = tokens.bare_among(TITLES | EPITHETS)
    # In "Honest Mr. Vane", and in "Mr. Vane Miss Finch" with its dash lost, a name begins at the title.
    begins = tokens.bare_among(OPENERS) & ~_before(is_title) & _after(in_name)
    begins |= tokens.starts_paragraph | (discourse.segments.starts_sentence & ~_before(is_title))
    follows_the = _before(tokens.among({"the"}))
    rows: dict[Name, int] = {}
    parsed: dict[tuple[str, ...], Name | None] = {}
    spellings: list[Counter[str]] = []
    found = []
    for first, stop in runs(in_name):
        cuts = (first + 1 + np.flatnonzero(begins[first + 1 : stop])).tolist() if stop - first > 1 else []
        for start, end in zip([first, *cuts], [*cuts, stop], strict=True):
            if end - start > _LONGEST_NAME:
                continue
            if (words := tuple(tokens.words(start, end))) not in parsed:
                parsed[words] = parse_name(words)
            if (name := parsed[words]) is not None:
                row = rows.setdefault(name, len(rows))
                if row == len(spellings):
                    spellings.append(Counter())
                spelling = " ".join(word.title() if word.isupper() else word for word in words)
                spellings[row]["the " * int(follows_the[start]) + spelling] += 1
                found.append((start, end, row))
    table = np.array(found, int).reshape(-1, 3)
    return NameRuns(spans=table[:, :2], name=table[:, 2], names=list(rows), spellings=spellings)


def _before(is_so: Bools) -> Bools:
    """Whether the token before each one is so."""
    return np.append(False, is_so)[:-1]


def _after(is_so: Bools) -> Bools:
    return np.append(is_so, False)[1:]


def _in_names(discourse: Discourse) -> Bools:
    tokens = discourse.tokens
    is_capital = tokens.where(is_capitalized)
    is_title = is_capital & tokens.bare_among(TITLES)
    in_name = is_title | (is_capital & _owes_its_capital_to_a_name(discourse, is_capital, is_title))
    in_name |= tokens.among(_IN_LOWER_CASE_TOO) & _after(in_name & ~is_title)
    is_particle = tokens.among(PARTICLES)
    for _ in range(2):  # "De la Tour".
        in_name |= is_particle & _after(in_name)
    has_a_seat = _before(is_capital & tokens.among(_OF_A_PLACE)) & tokens.among({"of"}) & _after(in_name)
    return in_name | has_a_seat


def is_capitalized(word: str) -> bool:
    return bool(_JOINED_PARTICLE.match(word)) or (word[0].isupper() and word.lower() not in PRONOUNS)


def _owes_its_capital_to_a_name(discourse: Discourse, is_capital: Bools, is_title: Bools) -> Bools:
    """Not the "Presently" of "Presently Ann came", but "Frank", even in a book that has "frank" too."""
    tokens, word, syntax = discourse.tokens, discourse.word_id, discourse.syntax
    is_proper = syntax.has_upos("PROPN")
    may_be_any = _before(tokens.among(_BEFORE_ANY_CAPITAL)) | discourse.segments.starts_sentence
    may_be_any |= tokens.where(lambda w: w.isupper() and len(w.rstrip(".")) > 1) | ~_has_lower_case(tokens)
    is_telling = is_capital & ~may_be_any

    def uses(is_so: Bools) -> Ints:
        return np.bincount(word, is_so)[word]

    n_telling, n_lower, n_proper = uses(is_telling), uses(tokens.where(str.islower)), uses(is_proper)
    opens_a_question = syntax.has_upos("AUX") & _after(syntax.has_upos("PRON", "DET", "PROPN"))
    is_common = tokens.bare_among(common_words()) & (n_lower > 0)
    is_grammar = syntax.has_upos("DET", "ADP", "PRON", "CCONJ", "SCONJ", "AUX", "INTJ", "ADV", "VERB", "NUM")
    is_mention = np.zeros(len(tokens), bool)
    is_mention[discourse.head_token[discourse.is_person & ~discourse.is_pronoun()]] = True
    # The tagger decides between "Will you come?" and "Will came", and between "Little Dorrit" and "Poor Tom"
    # the rest of the book does.
    pair = word.astype(np.int64) * len(tokens.spellings) + np.append(word[1:], 0)
    is_known_pair = _after(is_capital) & np.isin(pair, pair[is_telling])
    is_known = (n_telling > n_lower / 20) & (
        is_proper | is_mention | ((n_telling > 4 * n_lower) & ~opens_a_question)
    )
    is_new = is_proper & ~is_common & (2 * n_proper >= uses(is_capital))
    is_plain = is_grammar & is_common & (n_telling <= n_lower / 20)
    return (
        (is_telling & ~is_plain)
        | is_known
        | is_new
        | (is_known_pair & ~is_grammar)
        | _before(is_title) & is_proper
    )


def _has_lower_case(tokens: Tokens) -> Bools:
    """Whether a token's paragraph has a long word in lower case. In a heading, a capital says nothing."""
    is_lower = tokens.where(lambda word: word.islower() and len(word) > 3)
    return (np.bincount(tokens.paragraph_id, is_lower) > 0)[tokens.paragraph_id]

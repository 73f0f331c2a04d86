"""The sections of a book: chapters, and the letters and diary entries within them."""

import numpy as np

from booknlp_lite.book.english import is_dash, word_set
from booknlp_lite.book.text import Bools, Ints, run_ids, starts_run
from booknlp_lite.nn.nodes import PROP
from booknlp_lite.stages.state.discourse import Discourse

_WRITINGS = word_set(
    """journal diary narrative story tale letter letters statement memorandum account log telegram
    contributed continued continuation"""
)
_LONGEST_BYLINE = 16  # Words.
_CLOSES = word_set(
    """yours your thine affectionate affectionately sincerely faithfully truly servant loving adieu farewell
    signed"""
)
_LONGEST_CLOSE = 12  # Tokens.


def is_byline(discourse: Discourse) -> Bools:
    """The first name in a heading such as "Ann Vane's Journal" or "Miss Vane to Mrs. Finch"."""
    graph, tokens = discourse.graph, discourse.tokens
    is_writing = tokens.bare_among(_WRITINGS) & ~tokens.where(str.islower)
    has_verb = discourse.syntax.has_xpos("VBD", "VBP", "VBZ", "MD") & tokens.where(str.islower)
    is_name = discourse.is_person & ~discourse.is_pronoun() & (discourse.quote < 0)
    is_to = np.pad(tokens.among({"to"}), 1)
    writes_to = np.zeros(len(tokens), bool)
    writes_to[graph.start_token[is_name & is_to[graph.end_token + 1] & (graph.form == PROP)]] = True
    n_signs, n_verbs = (
        np.bincount(tokens.paragraph_id, found) for found in (is_writing | writes_to, has_verb)
    )
    is_heading = ((n_signs > 0) & (n_verbs == 0))[discourse.paragraph]
    is_heading &= discourse.paragraph_words <= _LONGEST_BYLINE
    names = np.flatnonzero(is_heading & is_name & ~is_to[graph.start_token] & (graph.form == PROP))
    return np.isin(np.arange(len(graph)), names[starts_run(discourse.paragraph[names])])


def is_signature(discourse: Discourse) -> Bools:
    """The first name that ends a paragraph after a letter's close, with no comma as a greeting has.

    In the close's own paragraph it takes two such words: "Your loving sister, Ann." but not "Adieu, Ann."
    """
    graph, tokens = discourse.graph, discourse.tokens
    start, end = graph.start_token, graph.end_token
    paragraph_end = np.searchsorted(tokens.paragraph_id, discourse.paragraph, "right")
    is_last = tokens.words_before[paragraph_end] == tokens.words_before[end]
    is_alone = discourse.paragraph_words == end - start
    is_set_off = np.append(False, tokens.among({","}) | tokens.where(is_dash))[start]
    n_closes = np.append(0, np.cumsum(tokens.bare_among(_CLOSES)))
    n_near = n_closes[start] - n_closes[(start - _LONGEST_CLOSE).clip(min=0)]
    opens = np.append(tokens.among({",", ":", "!", "?"}), False)[end]
    is_signed = np.where(is_alone, n_near >= 1, is_last & is_set_off & (n_near >= 2))
    names = np.flatnonzero(is_signed & (graph.form == PROP) & ~opens & ~discourse.is_in_marks)
    return np.isin(np.arange(len(graph)), names[starts_run(n_closes[start[names]])])


def parts_of(discourse: Discourse, bylines: Bools) -> Ints:
    """For each token, its chapter or headed document."""
    tokens = discourse.tokens
    is_headed = np.isin(tokens.paragraph_id, discourse.paragraph[bylines])
    return run_ids(starts_run(tokens.chapter_id) | (is_headed & tokens.starts_paragraph))

"""Who says "I" outside quotation marks, chapter by chapter.

A narrator is the one whom others call by name, and whom the narration never does.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.english import bare, is_dash, word_set
from booknlp_lite.book.text import Bools, Floats, Ints, covering, run_ids, starts_run
from booknlp_lite.nn.nodes import PROP
from booknlp_lite.stages.cast.given import GivenCast
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.graph import REACH, probability_of

NAMELESS = -1
_SECTION_TOKENS = 4000
# First-person novels have 2 to 6 of "I", "me" and "my" in 100 words of narration; chatty authors, under 0.3.
_FIRST_PERSON_RATE = 0.008
_SWITCH_COST, _SWITCH_COST_AT_A_BYLINE = 7.0, 5.0
_MOST_CANDIDATES = 12
_CALLED, _BYLINE, _SIGNATURE = 0.3, 20.0, 4.0  # As evidence, beside about 1 for a name called out in reply.
_WRITINGS = word_set(
    "journal diary narrative story letter letters statement memorandum account log telegram contributed"
)
_LONGEST_BYLINE = 16  # Words.
_CLOSES = word_set(
    """yours your thine affectionate affectionately sincerely faithfully truly servant loving adieu farewell
    signed"""
)
_LONGEST_CLOSE = 12  # Tokens.


class Narration(NamedTuple):
    pronouns: Ints  # The nodes that are a narrator's "I".
    told_by: Ints  # For each, the group of names that is that narrator's, or NAMELESS.
    other_names: list[tuple[int, int]]  # The main narrator's group, and another that is theirs too.


def find_narration(discourse: Discourse, anchor: Ints, given: GivenCast) -> Narration:
    is_byline = _is_byline(discourse)
    section = _sections_of(discourse, is_byline)
    pronouns = _narrating_pronouns(discourse, section, is_certain=bool(given.narrators))
    if not len(pronouns):
        return Narration(pronouns, pronouns, [])
    anchor = np.where(np.isin(anchor, given.not_narrators), -1, anchor)
    named, evidence = _name_evidence(discourse, pronouns, anchor)
    total, count = np.bincount(anchor[named], evidence), np.bincount(anchor[named])
    at = section[discourse.graph.start_token]
    # Being called by name counts whatever the linker thinks, since it has met few narrators. But one scene
    # can mislead, so a name that is called all through a book outweighs one that is called often there.
    evidence = np.where(discourse.is_vocative[named], evidence.clip(min=0) + _CALLED, evidence)
    _, scene = np.unique(anchor[named].astype(np.int64) << 32 | at[named], return_inverse=True)
    evidence /= np.sqrt(np.bincount(scene, evidence).clip(min=1))[scene]
    evidence[is_byline[named]] = _BYLINE
    evidence[_is_signature(discourse)[named]] = _SIGNATURE
    told_by = _narrators(at, is_byline, pronouns, (named, anchor[named], evidence), given.narrators)
    n_narrated = np.bincount(anchor[named], ~discourse.is_in_marks[named])
    return Narration(
        pronouns,
        told_by,
        _other_names(told_by, total, count, n_narrated, has_bylines=bool(is_byline[named].any())),
    )


def _other_names(
    told_by: Ints, evidence: Ints, count: Ints, n_narrated: Ints, *, has_bylines: bool
) -> list[tuple[int, int]]:
    """A narrator's given name and surname may never stand together, since the narration uses neither.

    `evidence` and the counts have an entry for each group of names.
    """
    tellers = Counter(told_by.tolist())
    main = max(tellers, key=tellers.__getitem__)
    if not 0 <= main < len(count):
        return []
    # Two narrators tell of each other. If neither is ever told of, there is one, whose name has changed.
    is_theirs = np.isin(np.arange(len(count)), list(tellers)) & (np.maximum(n_narrated, n_narrated[main]) < 3)
    is_theirs &= not has_bylines
    if np.isin(told_by, [main, *np.flatnonzero(is_theirs)]).mean() >= 0.8:
        is_theirs |= (evidence >= max(2, 0.2 * evidence.max())) & (evidence >= 0.4 * count)
    return [(main, other) for other in np.flatnonzero(is_theirs).tolist() if other != main]


def _is_byline(discourse: Discourse) -> Bools:
    """The first name in a heading such as "Ann Vane's Journal" or "Letter, Miss Vane to Mrs. Finch"."""
    graph, tokens = discourse.graph, discourse.tokens
    is_writing = tokens.where(lambda word: word[0].isupper() and bare(word) in _WRITINGS)
    has_verb = discourse.syntax.has_xpos("VBD", "VBP", "MD") & tokens.where(str.islower)
    n_writings, n_verbs = (np.bincount(tokens.paragraph_id, found) for found in (is_writing, has_verb))
    is_heading = ((n_writings > 0) & (n_verbs == 0))[discourse.paragraph]
    is_heading &= discourse.paragraph_words <= _LONGEST_BYLINE
    is_addressed = np.append(False, tokens.among({"to"}))[graph.start_token]
    is_name = discourse.is_person & ~discourse.is_pronoun() & (discourse.quote < 0)
    names = np.flatnonzero(is_heading & is_name & ~is_addressed)
    return np.isin(np.arange(len(graph)), names[starts_run(discourse.paragraph[names])])


def _is_signature(discourse: Discourse) -> Bools:
    """The first name that ends a paragraph after a letter's close, with no comma as a greeting has.

    In the close's own paragraph it takes two such words: "Your loving sister, Ann." but not "Adieu, Ann."
    """
    graph, tokens = discourse.graph, discourse.tokens
    start, end = graph.start_token, graph.end_token
    paragraph_end = np.searchsorted(tokens.paragraph_id, discourse.paragraph, "right")
    is_last = tokens.words_before[paragraph_end] == tokens.words_before[end]
    is_alone = discourse.paragraph_words == end - start
    is_set_off = np.append(False, tokens.among({","}) | tokens.where(is_dash))[start]
    n_closes = np.append(0, np.cumsum(tokens.where(lambda word: bare(word) in _CLOSES)))
    n_near = n_closes[start] - n_closes[(start - _LONGEST_CLOSE).clip(min=0)]
    opens = np.append(tokens.among({",", ":", "!", "?"}), False)[end]
    is_signed = np.where(is_alone, n_near >= 1, is_last & is_set_off & (n_near >= 2))
    names = np.flatnonzero(is_signed & (graph.form == PROP) & ~opens & ~discourse.is_in_marks)
    return np.isin(np.arange(len(graph)), names[starts_run(n_closes[start[names]])])


def _sections_of(discourse: Discourse, is_byline: Bools) -> Ints:
    """For each token, its chapter or headed document or, in a long one, its part."""
    tokens = discourse.tokens
    is_headed = np.isin(tokens.paragraph_id, discourse.paragraph[is_byline])
    chapter = run_ids(starts_run(tokens.chapter_id) | (is_headed & tokens.starts_paragraph))
    chapter_start = np.searchsorted(chapter, chapter)
    size = np.bincount(chapter)[chapter]
    part = (np.arange(len(chapter)) - chapter_start) * (size // _SECTION_TOKENS + 1) // size
    return run_ids(starts_run(chapter) | starts_run(part))


def _narrating_pronouns(discourse: Discourse, section: Ints, *, is_certain: bool) -> Ints:
    """The nodes that are a narrator's "I": none, if the book has only letters or its author's asides."""
    graph, tokens = discourse.graph, discourse.tokens
    is_own = discourse.is_pronoun("i") & ~discourse.is_in_marks
    alone = discourse.paragraph_words <= 2  # "CHAPTER I".
    own = np.flatnonzero(is_own & ~alone)
    if is_certain or not len(own):
        return own
    is_narration = tokens.is_word & (covering(discourse.segments.quotes, np.arange(len(tokens))) < 0)
    n_words = np.bincount(section, is_narration)
    at = section[graph.start_token[own]]
    rate = np.bincount(at, minlength=len(n_words)) / np.maximum(n_words, 1)
    n_tags = np.bincount(at, discourse.tagged_quote[own] >= 0, len(n_words))
    is_first_person = (rate >= _FIRST_PERSON_RATE) | (n_tags >= 2)
    share = n_words[is_first_person].sum() / max(1, n_words.sum())
    speaks = n_tags.sum() >= max(3, 0.03 * (discourse.tag >= 0).sum())
    if share < 0.25 and not speaks:
        return own[:0]
    return own if share > 0.75 else own[is_first_person[at]]


def _name_evidence(discourse: Discourse, pronouns: Ints, anchor: Ints) -> tuple[Ints, Floats]:
    """Each named mention, and how much it says that its bearer is the narrator there."""
    graph = discourse.graph
    named = np.flatnonzero(anchor >= 0)
    is_own = np.zeros(len(graph) + REACH, bool)
    is_own[pronouns] = True
    is_own[discourse.quotes] = is_own[discourse.tag[discourse.quotes]]
    offsets = np.arange(1, REACH + 1)
    earlier, later = named[:, None] - offsets, named[:, None] + offsets
    steps = np.hstack(
        [
            graph.same[named[:, None], REACH - offsets] * is_own[earlier],
            graph.same[later.clip(max=len(graph) - 1), REACH - offsets] * is_own[later],
        ]
    )
    weight = (steps > 0) / np.tile(1 + offsets / 8, 2)
    same = (weight * probability_of(steps)).sum(1) / (weight.sum(1) + 1e-6)
    # A name called out just before or after the narrator speaks is likely theirs.
    is_own_turn = np.zeros(discourse.n_turns + 2, bool)
    is_own_turn[discourse.turn[discourse.quotes[is_own[discourse.quotes]]]] = True
    turn = discourse.turn[named]
    is_reply = (is_own_turn[turn - 1] | is_own_turn[turn + 1]) & ~is_own_turn[turn]
    evidence = (2 * same - 0.4) * (weight.sum(1) > 0) + 0.4 * (discourse.is_vocative[named] & is_reply)
    evidence -= ~discourse.is_in_marks[named] * (1 - same) * (0.6 + 2 * (discourse.tagged_quote[named] >= 0))
    return named, evidence


def _narrators(
    section: Ints, is_byline: Bools, pronouns: Ints, names: tuple[Ints, Ints, Floats], candidates: list[int]
) -> Ints:
    """The best path through the nodes' sections. `names` has named mentions, groups and evidence."""
    named, bearer, evidence = names
    if not candidates:
        support = np.bincount(bearer, evidence.clip(min=0))
        candidates = [NAMELESS, *np.argsort(-support, kind="stable")[:_MOST_CANDIDATES].tolist()]
    n_sections = int(section.max()) + 1
    scores = np.column_stack(
        [np.bincount(section[named], evidence * (bearer == c), n_sections) for c in candidates]
    )
    scores = scores - 0.03 * (np.array(candidates) != NAMELESS)
    scores[0] -= 0.7 * (np.array(candidates) != NAMELESS)
    scores[np.bincount(section[pronouns], minlength=n_sections) == 0] = 0  # Told in the third person.
    cost = np.full(n_sections + 1, _SWITCH_COST)  # Of a new narrator in each section.
    headed = section[is_byline]
    cost[np.append(headed, headed + 1)] = _SWITCH_COST_AT_A_BYLINE
    for i in range(1, n_sections):
        scores[i] += np.maximum(scores[i - 1], scores[i - 1].max() - cost[i])
    path = np.full(n_sections, scores[-1].argmax())
    for i in range(n_sections - 2, -1, -1):
        stays = scores[i, path[i + 1]] >= scores[i].max() - cost[i + 1]
        path[i] = path[i + 1] if stays else scores[i].argmax()
    return np.array(candidates)[path[section[pronouns]]]

"""Which names are people's. Each is a character of its own, until the next stage groups them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.book.cast import Character
from booknlp_lite.book.english import PRONOUNS, SPEECH_VERBS, common_words, word_set
from booknlp_lite.book.text import Bools, Floats, Ints, covering
from booknlp_lite.nn.nodes import PERSON, PROP
from booknlp_lite.stages.cast.given import GivenCast
from booknlp_lite.stages.cast.name_nodes import own_mentions, with_name_nodes
from booknlp_lite.stages.cast.runs import NameRuns, name_runs
from booknlp_lite.stages.cast.stories import find_stories, within_stories
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.discourse import Discourse
from booknlp_lite.stages.state.names import Name, Names, is_given_name
from booknlp_lite.stages.state.paths import follow_pointers
from booknlp_lite.stages.state.ranker import Features, Questions, yes_or_no

# Oaths, and titles that never serve as a name.
_NOBODY = word_set(
    "god heaven heavens jove providence gad gawd almighty christ lord mr mrs miss ms sir madame monsieur"
)
_OF_PLACES = word_set("in at into near")
_LOOKS = ("look", "glanc", "star", "gaz", "smil", "laugh")  # One does these *at* people.


class FindPeople(LearnedStage):
    requires = frozenset({Layer.TAGS, Layer.LINKS})
    provides = frozenset({Layer.CAST})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        if len((runs := name_runs(book.discourse)).spans):
            yield yes_or_no(name_features(book.discourse, runs))

    def run(self, book: Analysis) -> Analysis:
        runs, given = name_runs(book.discourse), GivenCast(book.given_cast, book.discourse.tokens)
        is_listed = np.array([name in given.names for name in runs.names], bool)
        is_person = np.array(list(map(_could_be_someone, runs.names)), bool)
        if runs.names:
            is_person &= self.ranker.odds(yes_or_no(name_features(book.discourse, runs)))[:, 0] > 0
        # Whoever a play's labels give a speech to is a person, even a "King".
        is_person[runs.name[covering(book.discourse.segments.cues[:, 2:], runs.spans[:, 0]) >= 0]] = True
        is_used = (is_person[runs.name] & ~_means_something_else(book.discourse, runs)) | is_listed[runs.name]
        discourse, nodes = with_name_nodes(book.discourse, runs.spans[is_used])
        rows, of_node = np.unique(runs.name[is_used]), np.full(len(discourse.graph), -1)
        of_node[nodes] = np.searchsorted(rows, runs.name[is_used])
        names = Names(
            names=[runs.names[row] for row in rows],
            spellings=[runs.spellings[row] for row in rows],
            of_node=of_node,
        )
        chapter = discourse.tokens.chapter_id[discourse.graph.start_token]
        story = find_stories(names, chapter, len(book.story))
        names, listed = given.listed(within_stories(names, story[chapter], given.names), discourse)
        bearer = np.full(len(names.names) + 1, -1)
        bearer[names.listed[::-1, 0]] = names.listed[::-1, 1]
        unlisted = np.flatnonzero(bearer[:-1] < 0)
        bearer[unlisted] = len(listed) + np.arange(len(unlisted))
        anchor = given.with_descriptions(discourse, bearer[names.of_node])
        return replace(
            Analysis.begin(discourse, book.event, book.given_cast),
            names=names,
            story=story,
            cast=[*listed, *[Character()] * len(unlisted)],
            anchor=anchor,
            who=follow_pointers(discourse, anchor),
        )


def _could_be_someone(name: Name) -> bool:
    words = (name.title, *name.words) if name.title else name.words
    return " ".join(words) not in _NOBODY


def _is_located(discourse: Discourse, runs: NameRuns) -> Bools:
    tokens = discourse.tokens
    looks = np.append([False] * 2, tokens.where(lambda word: word.lower().startswith(_LOOKS)))
    return np.append(False, tokens.among(_OF_PLACES))[runs.spans[:, 0]] & ~looks[runs.spans[:, 0]]


def _means_something_else(discourse: Discourse, runs: NameRuns) -> Bools:
    """A book may have both a Florence and "in Florence", and "the Vane estate" is not Vane."""
    kind = np.append(discourse.graph.kind, PERSON)[own := own_mentions(discourse, runs.spans)]
    last, syntax = runs.spans[:, 1] - 1, discourse.syntax
    modifies = syntax.has_relation("compound")[last] & syntax.has_upos("NOUN")[syntax.head[last]] & (own < 0)
    return ((kind != PERSON) & _is_located(discourse, runs)) | modifies


def name_features(discourse: Discourse, runs: NameRuns) -> Features:
    tokens, syntax, graph, names = discourse.tokens, discourse.syntax, discourse.graph, runs.names
    start, end = runs.spans.T
    count, head = np.bincount(runs.name), syntax.heads_of(start, end)
    own = own_mentions(discourse, runs.spans)

    def of_mention(is_so: Bools) -> Bools:
        return np.append(is_so, False)[own]

    def follows(words: set[str]) -> Bools:
        return np.append(False, tokens.among(words))[start]

    is_subject, is_person = syntax.has_relation("nsubj")[head], of_mention(discourse.is_person)
    speaks = of_mention(discourse.tagged_quote >= 0) | (
        is_subject & tokens.among(SPEECH_VERBS)[syntax.head[head]]
    )
    is_pointed_at = np.zeros(len(graph), bool)
    is_pointed_at[graph.pointer_node[discourse.is_pronoun("he", "she"), 0]] = True
    is_narrated = covering(discourse.segments.quotes, start) < 0
    habits = {
        "person": is_person,
        "other_kind": (own >= 0) & ~is_person,
        "proper": of_mention(graph.form == PROP),
        "proper_noun": syntax.has_upos("PROPN")[end - 1],
        "plural": of_mention(discourse.is_plural),
        "speaks": speaks,
        "called": of_mention(discourse.is_vocative),
        "set_off_in_speech": ~is_narrated & follows({","}) & ~np.append(tokens.is_word, False)[end],
        "he_or_she_follows": of_mention(is_pointed_at),
        "subject": is_subject,
        "narrated": is_narrated,
        "narrated_subject": is_subject & is_narrated,
        "owns": syntax.has_relation("nmod:poss")[head],
        "modifies": syntax.has_relation("compound", "amod")[head],
        "located": _is_located(discourse, runs),
        "after_the": follows({"the"}),
        "after_a": follows({"a", "an", "any", "every", "no"}),
        "after_my": follows({"my", "your", "his", "her", "our", "their"} & PRONOUNS.keys()),
        "opens_sentence": discourse.segments.starts_sentence[start],
        "in_capitals": tokens.where(str.isupper)[end - 1],
    }
    totals = {key: np.bincount(runs.name, is_so) for key, is_so in habits.items()}
    last = np.zeros(len(names), int)
    last[runs.name] = discourse.word_id[end - 1]
    first = np.zeros(len(names), int)
    first[runs.name] = discourse.word_id[start]
    n_words = len(tokens.spellings)

    def in_others(word: Ints, at: Ints, weights: Ints) -> Floats:
        return np.log1p(np.bincount(at, weights, n_words)[word] - weights * (word == at))

    surnames = {name.words[-1] for name in names if name.title and name.words}
    endings = [name.words[-1] if name.words else name.title for name in names]
    n_lower = np.bincount(discourse.word_id, tokens.where(str.islower), n_words)[last]
    return {
        **{f"share.{key}": total / count for key, total in totals.items()},
        **{
            f"log.{key}": np.log1p(totals[key]).clip(max=3)
            for key in ("speaks", "called", "set_off_in_speech", "he_or_she_follows")
        },
        "uses": np.log(count).clip(max=4),
        # A rare "Tom Vane" is as much a person as Tom and Mr. Vane are.
        "last_word.person_elsewhere": in_others(last, last, totals["person"]).clip(max=3),
        "last_word.other_elsewhere": in_others(last, last, count - totals["person"]).clip(max=3),
        "first_word.person_elsewhere": in_others(first, last, totals["person"]).clip(max=3),
        "last_word.in_lower_case": n_lower / (n_lower + count),
        "last_word.is_common": np.array([word in common_words() for word in endings]),
        "has_a_given_name": np.array([any(map(is_given_name, name.words)) for name in names]),
        "family": np.array([w[-1:] == "s" and bool({w[:-1], w[:-2]} & surnames) for w in endings]),
        "has_title": np.array([bool(name.title and name.words) for name in names]),
        "has_gendered_title": np.array([bool(name.titled_gender) for name in names]),
        "only_a_title": np.array([not name.words for name in names]),
        "n_words": np.array([min(len(name.words), 4) for name in names]),
    }

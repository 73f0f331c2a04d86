"""The character that each mention means. Names are ranked too, since one name can serve two people."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from booknlp_lite.book.english import NO_KIN
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.nodes import PROP
from booknlp_lite.stages.cast.kinship import CONVERSE
from booknlp_lite.stages.resolve.evidence import Evidence
from booknlp_lite.stages.resolve.ranking import RankingStage, in_parts
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import SHARED, Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.ranker import Questions, stack_features

_N_CANDIDATES = 6


class RankMentions(RankingStage):
    requires = frozenset({Layer.CAST, Layer.SPEAKERS})
    provides = frozenset({Layer.REFERENTS})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        discourse = book.discourse
        is_group = discourse.is_plural | discourse.is_pronoun("we")
        asked = np.flatnonzero(discourse.is_person & ~is_group | (book.anchor >= 0))
        mentions = _Mentions(book, asked)
        for rows in in_parts(asked):
            candidates, features = mentions.questions(rows)
            yield Questions(rows, candidates, stack_features(features, candidates.shape))

    def record(self, book: Analysis, rows: Ints, candidates: Ints, probabilities: Floats) -> Analysis:
        """What a cast file gives to one character is not in doubt."""
        anchor = book.anchor[rows]
        is_given = np.array([*(character.is_given for character in book.cast), False])[anchor]
        is_shared = book.namesakes.weight[book.name_id[rows], 0] >= SHARED
        certain = (is_given & ~is_shared & ~book.discourse.is_pronoun()[rows])[:, None]
        return super().record(
            book, rows, candidates, np.where(certain, candidates == anchor[:, None], probabilities)
        )


class _Mentions:
    def __init__(self, book: Analysis, asked: Ints) -> None:
        self._book, self._evidence = book, Evidence(book)
        discourse, graph, who = book.discourse, book.discourse.graph, book.who
        self._speaker = self._evidence.by_turn(who, discourse.quotes, mean=True)
        self._is_pronoun = discourse.is_pronoun()
        # A lone narrator is never "he" or "she" in their own narration.
        narrators = np.unique(book.anchor[self._is_pronoun & (book.anchor >= 0)])
        named = np.isin(book.anchor, narrators) & ~discourse.is_in_marks
        is_told_throughout = (named & ~self._is_pronoun).sum() <= 0.05 * named.sum()
        self._narrator = narrators[0] if len(narrators) == 1 and is_told_throughout else -1
        self._is_told_of = discourse.is_pronoun("he", "she", "they") & ~discourse.is_in_marks
        self._kinds = [
            discourse.is_pronoun(*persons) for persons in (["i"], ["you"], ["he", "she"], ["they"])
        ]
        first = graph.start_token
        self._kinds += [
            book.name_id >= 0,
            graph.form == PROP,
            discourse.tokens.among({"the", "this", "that"})[first],
            discourse.tokens.among({"a", "an", "any", "no", "some", "every", "another"})[first],
            discourse.possessor >= 0,
            discourse.quote >= 0,
            discourse.is_in_marks,
            discourse.is_vocative,
            discourse.tagged_quote >= 0,
            discourse.syntax.has_child(discourse.syntax.has_relation("cop"))[discourse.head_token],
            discourse.syntax.has_relation("appos")[discourse.head_token],
        ]
        # "Her father" and a bare "papa" mean one person for each daughter, all through a book.
        is_bare = graph.end_token - first == 1
        owner = np.where(
            discourse.possessor >= 0, discourse.possessor, np.where(is_bare, discourse.quote, -1)
        )
        usage = np.where(
            book.name_id >= 0,
            -1 - book.name_id,
            discourse.head_word.astype(np.int64) << 24 | who.character[owner, 0] + 1,
        )
        # In speech, a bare "mother" or "doctor" is the speaker's.
        self._owner = np.where(self._is_pronoun, -1, who.character[owner, 0])
        assert book.families is not None
        self._families = families = book.families
        # If Ann is "his wife" somewhere, he is "her husband" everywhere.
        kin = np.flatnonzero((families.relation != NO_KIN) & (who.best >= 0))
        self._converse = Beliefs.summed(
            len(book.cast) * len(CONVERSE),
            who.best[kin] * len(CONVERSE) + CONVERSE[families.relation[kin]],
            self._owner[kin],
            who.confidence[kin] * who.weight[owner[kin], 0],
        )
        phrases = asked[~self._is_pronoun[asked]]
        self._usage = np.full(len(graph), -1)
        _, self._usage[phrases], n_uses = np.unique(usage[phrases], return_inverse=True, return_counts=True)
        self._n_uses = np.append(n_uses, 1)
        self._usual = who.pooled(phrases, self._usage[phrases], len(n_uses))

    def questions(self, rows: Ints) -> tuple[Ints, list[Any]]:
        book, discourse, who = self._book, self._book.discourse, self._book.who
        quote, tagged, usage = discourse.quote[rows], discourse.tagged_quote[rows], self._usage[rows]
        turn = discourse.turn[rows]
        anchor, name = book.anchor[rows, None], book.name_id[rows]
        is_i, is_you = (
            self._kinds[0][rows, None],
            (self._kinds[1][rows] | discourse.is_vocative[rows])[:, None],
        )
        owner, relation = self._owner[rows], self._families.relation[rows]
        tie = np.where((owner >= 0) & (relation != NO_KIN), owner * len(CONVERSE) + relation, -1)
        favoured = [
            anchor,
            self._families.likely(rows, owner, 1),
            np.where(
                name[:, None] >= 0, book.namesakes.character[name, :2], self._usual.character[usage, :2]
            ),
            np.where(
                is_i,
                who.character[quote, :2],
                np.where(is_you, book.addressees.character[quote, :2], who.character[tagged, :2]),
            ),
        ]
        candidates, features = self._evidence.gather(rows, _N_CANDIDATES, np.hstack(favoured))
        is_namesake = book.namesakes.of(name, candidates) > 0
        # A name means one of those who bear it, and a narrator's "I" the narrator, whatever the links say.
        is_free = (name[:, None] < 0) & ~(is_i & (anchor >= 0))
        candidates = np.where(is_free | (candidates == anchor) | is_namesake, candidates, -1)
        candidates = np.where(self._is_told_of[rows, None] & (candidates == self._narrator), -1, candidates)
        speaks, is_spoken_to = who.of(quote, candidates), book.addressees.of(quote, candidates)
        others_uses = self._n_uses[usage] - 1
        usual = (self._usual.of(usage, candidates) - who.of(rows, candidates)).clip(min=0)
        return candidates, [
            *features,
            *(kind[rows] for kind in self._kinds),
            candidates == anchor,
            (candidates == anchor) & (name >= 0)[:, None],
            anchor[:, 0] >= 0,
            book.namesakes.of(name, candidates).clip(max=1),
            speaks,
            speaks * is_i,
            is_spoken_to,
            is_spoken_to * is_you,
            *(self._speaker.of(self._evidence.turn_after(turn, o), candidates) * is_you for o in (-1, 1)),
            who.of(tagged, candidates),
            who.of(discourse.possessor[rows], candidates),
            *self._families.features(rows, owner, candidates),
            np.log1p(self._converse.of(tie, candidates)),
            tie >= 0,
            usual / (others_uses[:, None] + 1),
            np.log1p(others_uses).clip(max=4),
        ]

"""The character that each mention means. A name is ranked too, where it could serve two people."""

from collections.abc import Iterator

import numpy as np

from booknlp_lite.book.english import NO_KIN, word_set
from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.nn.nodes import PROP
from booknlp_lite.stages.ranking import RankingStage, asked_in_parts
from booknlp_lite.stages.resolve.evidence import Evidence, Occurrences
from booknlp_lite.stages.resolve.kinship import CONVERSE, Families
from booknlp_lite.stages.resolve.namesakes import Styles, namesakes_in
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.pairs import pair_keys
from booknlp_lite.stages.state.paths import carried_back, carried_forward
from booknlp_lite.stages.state.ranker import Features, Questions, prefixed

_N_CANDIDATES = 6
_HEAD_WORDS = {
    "anyone": word_set("man woman person creature being one body soul"),
    "young": word_set("girl boy child lad youth baby maiden lass"),
    "genteel": word_set("lady gentleman fellow"),
    "beside_someone": word_set("companion friend other latter former visitor guest host hostess listener"),
    "called_out": word_set("sir madam ma'am dear darling love miss"),
}


class RankMentions(RankingStage):
    requires = frozenset({Layer.CAST, Layer.SPEAKERS})
    provides = frozenset({Layer.REFERENTS})

    def questions(self, book: Analysis, only: Bools | None = None) -> Iterator[Questions]:
        mentions = _Mentions(book)
        rows = np.flatnonzero(mentions.is_asked if only is None else mentions.is_asked & only)
        yield from asked_in_parts(book, mentions.questions, rows)

    def probabilities(self, questions: Questions) -> Floats:
        """The ranker learned from novels, where other uses of "her mother" bear a surname out.

        A short text has only the surname, so it counts for more. In a novel this changes little.
        """
        ranked = super().probabilities(questions)
        extra = ranked * questions.features["kin.fit"]  # At most doubles the odds.
        return (ranked + extra) / (1 + extra.sum(1, keepdims=True))

    def record(self, book: Analysis, rows: Ints, candidates: Ints, probabilities: Floats) -> Analysis:
        """A name means one of those who bear it."""
        total = np.where(_is_bound(book)[rows], probabilities.sum(1) + 1e-9, 1)
        return super().record(book, rows, candidates, probabilities / total[:, None])


def _is_bound(book: Analysis) -> Bools:
    """The names. "Mother" and "the Colonel" are as free as descriptions, unless a cast file has them."""
    has_words = np.array([*(bool(name.words) for name in book.names.names), False])
    return has_words[book.names.of_node] | (book.of_cast("is_given")[book.anchor] > 0)


class _Mentions:
    def __init__(self, book: Analysis) -> None:
        self._book, self._evidence = book, Evidence(book)
        discourse, graph, who = book.discourse, book.discourse.graph, book.who
        name, self._namesakes = book.names.of_node, namesakes_in(book)
        self._is_pronoun = discourse.is_pronoun()
        self._is_bound = _is_bound(book)
        is_certain = (self._is_bound & (self._namesakes.character[name, 0] < 0)) | (
            self._is_pronoun & (book.anchor >= 0)
        )
        is_one = discourse.is_person & ~discourse.is_plural & ~discourse.is_pronoun("we")
        self.is_asked = (is_one | (book.anchor >= 0)) & ~is_certain
        self._speaker = self._evidence.by_turn(who, discourse.quotes, mean=True)
        self._is_i, self._is_you = (
            discourse.is_pronoun("i"),
            discourse.is_pronoun("you") | discourse.is_vocative,
        )
        is_third = discourse.is_pronoun("he", "she")
        self._forward = carried_forward(discourse, who, is_third, book.of_cast("is_she", 0.5))
        self._back = carried_back(discourse, who, is_third)
        self._kinds = _kinds_of_mention(book)
        narrated = np.flatnonzero(discourse.is_person & ~discourse.is_in_marks)
        self._seen = {
            kind: Occurrences(nodes, who.best[nodes])
            for kind, nodes in {
                "in_narration": narrated,
                "as_he_or_she": narrated[is_third[narrated]],
                "speaking": discourse.quotes,
            }.items()
        }
        narrating = np.flatnonzero(self._is_pronoun & (book.anchor >= 0))
        self._narrating = Occurrences(narrating, book.anchor[narrating])
        subjects = np.flatnonzero(discourse.is_subject)
        subject_of = np.full(len(discourse.tokens), -1)
        verb = discourse.syntax.head[discourse.head_token]
        subject_of[verb[subjects]] = subjects
        self._subject = np.where(discourse.is_subject, -1, subject_of[verb])
        # "Her father" and a bare "papa" mean one person for each daughter, all through a book.
        is_bare = graph.end_token - graph.start_token == 1
        owner = np.where(
            discourse.possessor >= 0, discourse.possessor, np.where(is_bare, discourse.quote, -1)
        )
        self._owner = np.where(self._is_pronoun, -1, who.character[owner, 0])
        self._families, self._styles = Families.of(book), Styles(book)
        # If Ann is "his wife" somewhere, he is "her husband" everywhere.
        kin = np.flatnonzero((discourse.relation != NO_KIN) & (who.best >= 0))
        self._converse = Beliefs.summed(
            len(book.cast) * len(CONVERSE),
            who.best[kin] * len(CONVERSE) + CONVERSE[discourse.relation[kin]],
            self._owner[kin],
            who.confidence[kin] * who.weight[owner[kin], 0],
        )
        phrases = np.flatnonzero(is_one & ~self._is_pronoun)
        word = np.where(self._is_bound, -1 - name, discourse.head_word)
        modifier = np.where(is_bare, -1, discourse.word_id[discourse.head_token - 1])
        self._usages = {
            "with_owner": _Usage(who, phrases, pair_keys(word, self._owner * ~self._is_bound)),
            "with_modifier": _Usage(who, phrases, pair_keys(word, modifier)),
            "nearby": _Usage(who, phrases, pair_keys(word, discourse.tokens.chapter_id[graph.start_token])),
        }

    def questions(self, rows: Ints) -> Questions:
        book, discourse, who = self._book, self._book.discourse, self._book.who
        quote, tagged, turn = discourse.quote[rows], discourse.tagged_quote[rows], discourse.turn[rows]
        anchor, name = book.anchor[rows, None], book.names.of_node[rows]
        is_i, is_you, is_bound = self._is_i[rows, None], self._is_you[rows, None], self._is_bound[rows, None]
        owner, relation = self._owner[rows], discourse.relation[rows]
        tie = np.where((owner >= 0) & (relation != NO_KIN), owner * len(CONVERSE) + relation, -1)
        in_dialogue = np.select(
            [is_i, is_you],
            [who.character[quote, :2], book.addressees.character[quote, :2]],
            who.character[tagged, :2],
        )
        favoured = [anchor, self._families.likely(rows, owner, 1), self._forward.character[rows, :1]]
        favoured += [
            self._usages["with_owner"].likeliest(rows),
            in_dialogue,
            self._converse.character[tie, :1],
        ]
        bearers = np.hstack([anchor, self._namesakes.character[name]])
        bound = np.pad(
            bearers,
            ((0, 0), (0, sum(part.shape[1] for part in favoured) - bearers.shape[1])),
            constant_values=-1,
        )
        candidates, features = self._evidence.gather(
            rows, _N_CANDIDATES, np.where(is_bound, bound, np.hstack(favoured))
        )
        is_bearer = (candidates[:, :, None] == bearers[:, None]).any(2)
        candidates = np.where(is_bearer | ~is_bound, candidates, -1)
        speaks, is_spoken_to = who.of(quote, candidates), book.addressees.of(quote, candidates)
        forward, back = self._forward.of(rows, candidates), self._back.of(rows, candidates)
        narrates = np.minimum(*self._narrating.gaps(rows, candidates).values()) < 5
        features |= {
            **{f"is.{kind}": is_so[rows] for kind, is_so in self._kinds.items()},
            "anchor": candidates == anchor,
            "anchor.is_a_name": (candidates == anchor) & is_bound,
            "has_anchor": anchor[:, 0] >= 0,
            "bears_the_name": is_bearer,
            **prefixed("name", self._styles.features(name, candidates)),
            "chain.forward": forward,
            "chain.forward.log": np.log(forward + 0.01),
            "chain.back": back,
            "speaks": speaks,
            "speaks.and_says_i": speaks * is_i,
            "is_spoken_to": is_spoken_to,
            "is_spoken_to.as_you": is_spoken_to * is_you,
            **{
                f"speaks_turn{o:+}.and_is_you": self._speaker.of(
                    self._evidence.turn_after(turn, o), candidates
                )
                * is_you
                for o in (-1, 1)
            },
            "speaks_the_tagged_quote": who.of(tagged, candidates),
            "is_the_possessor": who.of(discourse.possessor[rows], candidates),
            "is_the_subject": who.of(self._subject[rows], candidates),
            # A narrator is never "he" or "she" in their own narration.
            "narrates_here": narrates,
            "narrates_here.yet_is_told_of": narrates & ~discourse.is_in_marks[rows, None] & ~is_i,
            **prefixed("kin", self._families.features(rows, owner, candidates)),
            "kin.converse": np.log1p(self._converse.of(tie, candidates)),
            "kin.has_owner": tie >= 0,
        }
        features["kin.fit.and_is_near"] = features["kin.fit"] * (features["named.gap_before"] < 4)
        for kind, seen in self._seen.items():
            features |= prefixed(
                kind, seen.gaps(rows, candidates) | {"count": seen.count(rows, candidates, 120, 120)}
            )
        for kind, usage in self._usages.items():
            features |= prefixed(f"usage.{kind}", usage.features(rows, candidates))
        return Questions(rows, candidates, features)


class _Usage:
    """Whom the other phrases with the same key are believed to mean."""

    def __init__(self, who: Beliefs, phrases: Ints, keys: Ints) -> None:
        self._who, self._usage = who, np.full(len(keys), -1)
        _, self._usage[phrases], n_uses = np.unique(keys[phrases], return_inverse=True, return_counts=True)
        self._n_uses = np.append(n_uses, 1)
        self._usual = who.pooled(phrases, self._usage[phrases], len(n_uses))

    def likeliest(self, rows: Ints) -> Ints:
        return self._usual.character[self._usage[rows], :1]

    def features(self, rows: Ints, candidates: Ints) -> Features:
        usage = self._usage[rows]
        elsewhere = (self._usual.of(usage, candidates) - self._who.of(rows, candidates)).clip(min=0)
        return {
            "share": elsewhere / self._n_uses[usage, None],
            "uses": np.log(self._n_uses[usage]).clip(max=4),
        }


def _kinds_of_mention(book: Analysis) -> dict[str, Bools]:
    discourse, syntax, head = book.discourse, book.discourse.syntax, book.discourse.head_token
    tokens, first = discourse.tokens, discourse.graph.start_token
    return {
        **{person: discourse.is_pronoun(person) for person in ("i", "you", "they")},
        "he_or_she": discourse.is_pronoun("he", "she"),
        "reflexive": tokens.where(lambda word: word.endswith("self"))[head],
        "possessive": syntax.has_relation("nmod:poss")[head],
        "subject": discourse.is_subject,
        "name": book.names.of_node >= 0,
        "proper": discourse.graph.form == PROP,
        "definite": tokens.among({"the", "this", "that"})[first],
        "indefinite": tokens.among({"a", "an", "any", "no", "some", "every", "another"})[first],
        "possessed": discourse.possessor >= 0,
        "kin": discourse.relation != NO_KIN,
        "spoken": discourse.quote >= 0,
        "in_marks": discourse.is_in_marks,
        "vocative": discourse.is_vocative,
        "tag": discourse.tagged_quote >= 0,
        "predicate": syntax.has_child(syntax.has_relation("cop"))[head],
        "appositive": syntax.has_relation("appos")[head],
        "compared": tokens.among({"as", "like"})[first - 1],
        "modified": discourse.graph.end_token > head + 1,
        **{kind: tokens.among(words)[head] for kind, words in _HEAD_WORDS.items()},
    }

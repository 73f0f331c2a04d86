"""What each character does for a living, from titles, appositions, predicates and descriptions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from booknlp_lite.book.english import bare, word_set
from booknlp_lite.book.occupations import TITLED_OCCUPATIONS, trade_of
from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.stages.describe.statements import Statements
from booknlp_lite.stages.edits.lives import given_occupations
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.stage import Layer
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.lives import Occupation
from booknlp_lite.stages.state.ranker import Features, Questions

LEAST_OCCUPATION = 0.4
_WORTH = {"titled": 1.0, "apposed": 3.0, "predicated": 2.0, "meant": 1.0, "called": 0.7, "near": 0.1}
# How these behave differs: a "captain" is mostly a title, and a "servant" often a compliment.
_COMMON_TRADES = ("servant", "doctor", "clergyman", "soldier", "captain", "lawyer", "teacher")
_FIGURATIVE = word_set("slave king queen witch beggar thief philosopher judge guard knight warrior artist")
_AMBIGUOUS = word_set(
    "officer general major mate keeper agent author driver domestic matron president squire"
)
_HERS, _HIS = ("maid", "ess", "woman", "lady", "girl", "nurse", "wife"), ("man", "master", "boy")


def _words_for_work(book: Analysis, said: Statements) -> tuple[Ints, Bools]:
    """Their tokens, and which are titles. A Mr. Smith or a Baker Harrow need be neither."""
    tokens, syntax, names = book.discourse.tokens, book.discourse.syntax, book.names
    is_short = tokens.bare_among(TITLED_OCCUPATIONS)
    found = np.flatnonzero(tokens.where(trade_of) | is_short)
    node = said.name_at[found]
    name = [names.names[i] if i >= 0 else None for i in np.append(names.of_node, -1)[node].tolist()]
    words = [bare(tokens.word(token)) for token in found.tolist()]
    is_in_name = np.array(
        [n is not None and w.replace("-", "") in n.words for n, w in zip(name, words, strict=True)], bool
    )
    is_title = (node >= 0) & (said.name_at[found + 1] == node)
    is_noun = (syntax.has_upos("NOUN", "PROPN") & ~syntax.has_relation("compound", "amod") & ~is_short)[found]
    is_spinster = tokens.among({"maid"})[found] & tokens.among({"old"})[found - 1]
    is_kept = ~is_in_name & (is_title | is_noun) & ~is_spinster
    return found[is_kept], is_title[is_kept]


class Trades:
    """Each use of a word for work, once for each character whom it may be about."""

    def __init__(self, book: Analysis) -> None:
        self._book, said, discourse = book, Statements(book), book.discourse
        nouns, is_title = _words_for_work(book, said)
        words = [bare(discourse.tokens.word(token)) for token in nouns.tolist()]
        spelled = np.array([TITLED_OCCUPATIONS.get(word, word) for word in words], str)
        self._words, word = np.unique(spelled, return_inverse=True)
        self.names, trade = np.unique([trade_of(w) or w for w in self._words], return_inverse=True)
        self._n_uses = np.bincount(trade[word], minlength=len(self.names))

        titled, common = np.flatnonzero(is_title), np.flatnonzero(~is_title)
        node = said.person_at(nouns)
        found = {"titled": (titled, node[titled]), "meant": (common, node[common])}
        for way, bearers in (("apposed", said.apposed), ("predicated", said.predicated)):
            rows, nodes = bearers(nouns[common])
            found[way] = common[rows], nodes
        clues = {way: (rows, said.who[nodes], said.sure[nodes]) for way, (rows, nodes) in found.items()}
        called = common[np.append(discourse.is_vocative, False)[node[common]]]
        quote = discourse.quote[node[called]]
        clues["called"] = called, book.addressees.character[quote, 0], book.addressees.weight[quote, 0]
        rows, who, nearness = said.neighbours(nouns[common])
        clues["near"] = common[rows], who, nearness
        row, self.who, self.weight = map(np.concatenate, zip(*clues.values(), strict=True))
        self.way = np.repeat(list(clues), [len(rows) for rows, _, _ in clues.values()])
        self.token, self.word, self.trade = nouns[row], word[row], trade[word[row]]
        self.is_unasserted = said.is_unasserted(nouns)[row]
        self.worth = self.weight * np.array([_WORTH[way] for way in self.way]) * ~self.is_unasserted

    def questions(self) -> Questions:
        """One for each character of whom such a word is asserted. Candidates index `names`."""
        book, n = self._book, len(self._book.cast)
        likely = Beliefs.summed(n, self.who, self.trade, self.worth)
        is_said = Beliefs.summed(n, self.who, self.trade, self.worth * (self.way != "near"))
        rows = np.flatnonzero(is_said.best >= 0)
        candidates = is_said.character[rows]
        cell = self._cell(self.who, self.trade)
        asked, is_real = self._cell(rows[:, None], candidates), self.who >= 0
        cells, of_clue = np.unique(np.append(cell, asked), return_inverse=True)

        def total(weights: Floats) -> Floats:
            sums = np.bincount(of_clue[: len(cell)], weights * is_real, len(cells)).astype(float)
            return sums[np.searchsorted(cells, asked)]

        n_names = book.count(book.anchor[book.is_naming])[rows, None]
        features: Features = {}
        for way in _WORTH:
            weights = self.weight * (self.way == way) * ~self.is_unasserted
            own, of_anyone = total(weights), np.bincount(self.trade, weights, len(self.names))[candidates]
            features[way] = np.log1p(own)
            features[f"{way}.of_trade"] = own / (of_anyone + 1)
            features[f"{way}.of_character"] = own / (book.count(self.who, weights)[rows, None] + 1)
            features[f"{way}.rate"] = np.sqrt(own / (n_names + 5)).clip(max=1)
        for name, is_so in self._marks().items():
            features[name] = total(self.worth * is_so) / (total(self.worth) + 0.1)
        features["unasserted"] = np.log1p(total(self.weight * self.is_unasserted * (self.way != "near")))
        features["share"] = total(self.worth) / (likely.weight[rows].sum(1, keepdims=True) + 0.1)
        features["of_uses"] = total(self.weight * (self.way != "near")) / (self._n_uses[candidates] + 1)
        features["uses_of_trade"] = np.log1p(self._n_uses[candidates])
        features |= {f"is_{trade}": self.names[candidates] == trade for trade in _COMMON_TRADES}
        features |= {key: book.of_cast(key)[rows] for key in ("is_she", "is_named", "is_narrator")}
        return Questions(rows, candidates, features | {"names": np.log1p(n_names[:, 0]).clip(min=2)})

    def _cell(self, who: Ints, trade: Ints) -> Ints:
        return who.astype(np.int64) * (len(self.names) + 1) + trade + 1

    def _marks(self) -> dict[str, Bools]:
        """Of each use: how it is worded, and where it stands."""
        book, tokens, syntax = self._book, self._book.discourse.tokens, self._book.discourse.syntax
        first = np.full(len(book.cast) + 1, len(tokens))
        nodes = np.flatnonzero(book.is_naming)[::-1]
        first[book.anchor[nodes]] = book.discourse.head_token[nodes]
        sex = np.array(
            [
                0.5 + (w.endswith(_HERS) - (w.endswith(_HIS) and not w.endswith(_HERS))) / 2
                for w in self._words
            ]
        )[self.word]
        return {
            "narrated": book.discourse.quote_at(self.token) < 0,
            "introduces": abs(self.token - first[self.who]) < 100,
            "owned": syntax.has_child(syntax.has_relation("nmod:poss"))[self.token],
            "indefinite": syntax.has_child(tokens.among({"a", "an"}))[self.token],
            "qualified": syntax.has_child(syntax.has_relation("amod"))[self.token],
            "figurative": np.isin(self._words, list(_FIGURATIVE))[self.word],
            "ambiguous": np.isin(self._words, list(_AMBIGUOUS))[self.word],
            "of_the_other_sex": abs(sex - book.of_cast("is_she", 0.5)[self.who]) > 0.7,
            "sure": self.weight > 0.8,
            "names_them": np.isin(self.token, book.discourse.head_token[book.anchor >= 0]),
        }

    def wording(self, who: int, trade: int) -> tuple[str, int]:
        """The word of that trade that is most said of them, and its most telling use."""
        own = np.flatnonzero((self.who == who) & (self.trade == trade) & (self.way != "near"))
        own = own[self.word[own] == np.bincount(self.word[own], self.worth[own]).argmax()]
        best = own[self.worth[own].argmax()]
        return str(self._words[self.word[best]]), int(self.token[best])


class FindOccupations(LearnedStage):
    requires = frozenset({Layer.CAST, Layer.REFERENTS})

    def questions(self, book: Analysis) -> Iterator[Questions]:
        if book.cast and len((questions := Trades(book).questions()).rows):
            yield questions

    def run(self, book: Analysis) -> Analysis:
        found, (given, unapplied) = {}, given_occupations(book)
        if book.cast and len((questions := (trades := Trades(book)).questions()).rows):
            chances = self.ranker.choice(questions)
            for row in np.flatnonzero(chances.max(1) > LEAST_OCCUPATION).tolist():
                who, best = int(questions.rows[row]), chances[row].argmax()
                word, token = trades.wording(who, questions.candidates[row, best])
                found[who] = Occupation(word, float(chances[row, best]), token)
        occupations = {who: own for who, own in (found | given).items() if own}
        return replace(book, occupations=occupations, unapplied=(*book.unapplied, *unapplied))

"""What names and manners show of a family: shared surnames, "Mrs. Vane", first names and endearments."""

from collections import Counter

import numpy as np

from booknlp_lite.book.english import RANKS, word_set
from booknlp_lite.book.text import Floats, Ints, places_in_runs
from booknlp_lite.stages.describe.kin_clues import lateness
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.names import Name, is_given_name
from booknlp_lite.stages.state.pairs import Votes
from booknlp_lite.stages.state.ranker import Features

_STYLES = {
    "mr": word_set("mr monsieur herr signor"),
    "married": word_set("mrs lady madame frau signora widow dame duchess countess baroness queen"),
    "miss": word_set("miss mademoiselle fraulein fräulein signorina master little young"),
    "sir": word_set("sir lord earl duke count baron king squire old") | RANKS - {"cousin"},
    "aunt": word_set("aunt uncle cousin granny grandma grandpa"),
}
_LOOKS = {
    "young": word_set("child boy girl lad lass little baby youth young"),
    "old": word_set("old elderly aged widow"),
    "grown": word_set("man woman lady gentleman"),
}
_ADDRESSES = {
    "darling": word_set("darling dearest love pet sweetheart"),
    "dear": {"dear"},
    "child": word_set("child boy girl lad lass"),
    "sir": word_set("sir ma'am madam miss mum"),
}
_BEFORE_SURNAMES = word_set("mr mrs dr lord madame captain colonel")
_MOST_BEARERS = 10  # Of one surname, the most mentioned first.
_NEIGHBOURS, _NEAR_TOKENS = 3, 60


class Households:
    """Private arrays have an entry for each use of a name."""

    def __init__(self, book: Analysis) -> None:
        self._book, names = book, book.names.names
        self._nodes = nodes = np.flatnonzero((book.names.of_node >= 0) & (book.who.best >= 0))
        self._who, name = book.who.best[nodes], book.names.of_node[nodes]
        is_surname = _surname_chances(names, np.bincount(name, minlength=len(names)))[name]
        ids: dict[str, int] = {}
        first, self._last = (
            np.array([ids.setdefault(n.words[i], len(ids)) if n.words else -1 for n in names], int)[name]
            for i in (0, -1)
        )
        title = np.array([n.title for n in names], str)
        self._style = {style: np.isin(title, list(titles))[name] for style, titles in _STYLES.items()}
        self._is_formal = (title != "")[name] * 1.0
        self._is_familiar = (1 - self._is_formal) * (1 - is_surname)

        def bag(words: Ints, weights: Floats) -> Beliefs:
            return Beliefs.summed(len(book.cast), self._who, words, weights)

        as_surname, is_married = is_surname * book.who.confidence[nodes], self._style["married"]
        as_given = np.maximum(first != self._last, 1 - is_surname)
        self._surnames = bag(self._last, as_surname * (as_surname > 0.2))
        self._married_names = bag(self._last, as_surname * is_married)
        self._maiden_names = bag(self._last, as_surname * self._style["miss"])
        self._husbands = bag(first, as_given * is_married)  # The "Tom" of "Mrs. Tom Vane".
        self._given = bag(first, as_given * ~is_married)

    def namesakes(self) -> Votes:
        who, rank = np.nonzero(self._surnames.character[:-1] >= 0)
        order = np.lexsort((who, self._surnames.character[who, rank]))
        who, word = who[order], self._surnames.character[who, rank][order]
        place = places_in_runs(word)
        bearers = np.full((word.max(initial=0) + 1, _MOST_BEARERS), -1)
        bearers[word[place < _MOST_BEARERS], place[place < _MOST_BEARERS]] = who[place < _MOST_BEARERS]
        bearers = bearers[bearers[:, 1] >= 0]
        return bearers[:, :, None], bearers[:, None], np.ones(1)

    def surname_token(self, one: Ints, other: Ints) -> Ints:
        """Where `one` first bears a surname that `other` has, with a "Mrs." if they ever do; or -1."""
        order = np.argsort(~self._style["married"], kind="stable")[::-1]
        uses = zip(self._who[order].tolist(), self._last[order].tolist(), strict=True)
        where = dict(zip(uses, self._book.discourse.graph.end_token[self._nodes[order]] - 1, strict=True))
        own, theirs = self._surnames.character[one.ravel()], self._surnames.character[other.ravel()]
        is_shared = (own[..., None] == theirs[:, None]).any(-1) & (own >= 0)
        pairs = zip(one.ravel().tolist(), own[np.arange(len(own)), is_shared.argmax(1)].tolist(), strict=True)
        return np.where(is_shared.any(1), [where.get(pair, -1) for pair in pairs], -1).reshape(one.shape)

    def traits(self) -> dict[str, Floats]:
        """For each character."""
        book, discourse = self._book, self._book.discourse
        n_names = book.count(self._who) + 1
        shares = self._style | {"familiar": self._is_familiar}
        traits = {k: np.sqrt(book.count(self._who, v * 1.0) / n_names) for k, v in shares.items()}
        described = np.flatnonzero(discourse.is_person & ~discourse.is_pronoun() & (book.who.best >= 0))
        head = discourse.head_token[described]
        for look, words in _LOOKS.items():
            is_word = discourse.tokens.among(words)
            is_so = is_word[head] | is_word[head - 1]
            traits[look] = np.sqrt(book.count(book.who.best[described[is_so]]) / (n_names + 5))
        traits["has_surname"] = _sureness(self._surnames.weight[:-1, 0])
        traits["has_two_surnames"] = _sureness(self._surnames.weight[:-1, 1])
        return traits

    def features(self, one: Ints, other: Ints) -> Features:
        surnames, married = self._surnames, self._married_names
        n_bearers = np.bincount(surnames.character[:-1, 0] + 1)
        same = _shared(surnames, one, surnames, other)
        is_chief = (surnames.character[one, 0] == surnames.character[other, 0]) * same
        features = {
            "surname.shared": same,
            "surname.chief": is_chief,
            "surname.differs": _sureness(np.minimum(surnames.weight[one, 0], surnames.weight[other, 0]))
            - same,
            "surname.rarity": is_chief / n_bearers[surnames.character[one, 0] + 1].clip(min=2),
            "given.shared": _shared(self._given, one, self._given, other),
        }
        for side, own, theirs in (("one", one, other), ("other", other, one)):
            features[f"{side}.married_name"] = _shared(married, own, surnames, theirs)
            features[f"{side}.maiden_name"] = _shared(self._maiden_names, own, surnames, theirs)
            features[f"{side}.husbands_name"] = _shared(self._husbands, own, self._given, theirs)
        return features

    def manners(self) -> dict[str, Votes]:
        """From one character to another: how they speak to them, and of them."""
        book, discourse = self._book, self._book.discourse
        speaker, hearer = (beliefs.character[discourse.quote, 0] for beliefs in (book.who, book.addressees))
        quotes, called = discourse.quotes, np.flatnonzero(discourse.is_vocative)
        votes: dict[str, Votes] = {
            "speaks_to": (speaker[quotes], hearer[quotes], np.ones(1)),
            "names_familiarly": (speaker[self._nodes], self._who, self._is_familiar),
            "names_formally": (speaker[self._nodes], self._who, self._is_formal),
        }
        for name, words in _ADDRESSES.items():
            is_so = discourse.tokens.bare_among(words)[discourse.graph.end_token[called] - 1]
            votes[f"calls_{name}"] = (speaker[called], hearer[called], is_so * 1.0)
        names = np.flatnonzero(book.is_naming)
        start, end = discourse.spans[names].T
        later = np.arange(len(names))[:, None]
        earlier = (later - np.arange(1, _NEIGHBOURS + 1)).clip(min=0)
        pairs = book.anchor[names[earlier]], book.anchor[names[later]]
        is_and = discourse.tokens.among({"and"})[end[earlier].clip(max=len(discourse.tokens) - 1)]
        is_near = (start[later] - start[earlier] < _NEAR_TOKENS) * 1.0
        return votes | {
            "beside": (*pairs, is_near),
            "beside.late": (*pairs, is_near * lateness(book, start[later]) ** 2),
            "coupled": (*pairs, (is_and & (start[later] == end[earlier] + 1)) * 1.0),
        }


def _surname_chances(names: list[Name], uses: Ints) -> Floats:
    """For each name, that its last word is a family's."""
    first: Counter[str] = Counter()
    last: Counter[str] = Counter()
    for (title, words, *_), n in zip(names, uses.tolist(), strict=True):
        if len(words) > 1:
            first[words[0]] += n
        if len(words) > 1 or (words and title in _BEFORE_SURNAMES):
            last[words[-1]] += n
    chances = np.zeros(len(names))
    for i, (_, words, *_) in enumerate(names):
        if words:
            as_given = first[words[-1]] ** 0.5 + (2 if is_given_name(words[-1]) else 0.7)
            as_surname = last[words[-1]] ** 0.5 + 0.1
            chances[i] = 1 if len(words) > 1 else as_surname**2 / (as_surname**2 + as_given**2)
    return chances


def _sureness(uses: Floats) -> Floats:
    return uses / (uses + 1)


def _shared(bag: Beliefs, rows: Ints, other_bag: Beliefs, other_rows: Ints) -> Floats:
    """From 0 to 1: how surely the two hold one word."""
    is_same = bag.character[rows][..., None] == other_bag.character[other_rows][..., None, :]
    uses = np.minimum(bag.weight[rows][..., None], other_bag.weight[other_rows][..., None, :])
    return _sureness((is_same * uses).max((-1, -2)))

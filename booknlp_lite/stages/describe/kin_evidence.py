"""The pairs who might be kin, and all that the book shows of each."""

import numpy as np

from booknlp_lite.book.schema import RELATIONS
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.stages.describe.households import Households
from booknlp_lite.stages.describe.kin_clues import (
    CONVERSE,
    COUSIN,
    ELDER,
    LOVER,
    N_KINDS,
    PARENT,
    SIBLING,
    SPOUSE,
    YOUNGER,
    YOUNGSTER,
    Clues,
    courtship,
    kin_clues,
    lateness,
)
from booknlp_lite.stages.describe.statements import Statements
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.lives import Kinship
from booknlp_lite.stages.state.pairs import PairTable, Votes, pair_keys
from booknlp_lite.stages.state.ranker import Features, prefixed

ASKED = np.array([SPOUSE, PARENT, PARENT, SIBLING])  # For each column. Either of the two may be the parent.
_N_MAIN = 12  # Every pair of these is asked about.
_MOST_KIN = 8  # Of one person, who are compared with each other.
_WORTH = {"stated": 3, "meant": 1, "called": 0.9, "near": 0.3, "near_owner": 0.1}  # As evidence to show.
_SURNAME_WORTH = 0.2
_LEAST_NEARNESS = 1.5  # To stand beside a word of kinship once or twice is no evidence.


class _Totals:
    """Sums of weights by key, where a key may be missing."""

    def __init__(self, keys: Ints, weights: Floats) -> None:
        distinct, row = np.unique(keys, return_inverse=True)
        self._keys, self._totals = np.append(distinct, 1 << 62), np.append(np.bincount(row, weights), 0)

    def of(self, keys: Ints) -> Floats:
        row = np.searchsorted(self._keys, keys)
        return self._totals[row] * (self._keys[row] == keys)


def _keys(holder: Ints, kind: Ints | int, owner: Ints) -> Ints:
    return pair_keys((holder + 1) * N_KINDS + kind, owner + 1)


def kinship_in(book: Analysis) -> Kinship:
    statements, households = Statements(book), Households(book)
    clues = kin_clues(book, statements)
    first, second = _pairs(book, clues, households)
    is_she = book.of_cast("is_she")
    wife = np.where(is_she[first] >= is_she[second], first, second)
    one = np.column_stack([wife, first, second, first])
    other = (first + second)[:, None] - one
    kind = np.broadcast_to(ASKED, one.shape)
    features: Features = {RELATIONS[relation]: kind == relation for relation in (SPOUSE, PARENT, SIBLING)}
    for way, found in clues.items():
        features |= prefixed(way, _clue_features(book, found, one, kind, other))
    features["names_in_book"] = np.full(len(one), np.log1p(book.is_naming.sum()).clip(2, 8))
    features |= households.features(one, other) | _manner_features(book, households, one, other)
    features |= _couple_features(book, courtship(book, statements), one, other)
    traits = households.traits() | _traits(book, clues["meant"])
    for side, who in (("one", one), ("other", other)):
        features |= {f"{side}.{name}": values[who] for name, values in traits.items()}

    worded = sum(
        features[f"{way}.{side}"] for way in ("stated", "meant", "called") for side in ("forth", "back")
    )
    is_open = features["unasserted.forth"] + features["unasserted.back"] > 0
    # "Be my wife" is no marriage, unless she is later "Mrs. Vane".
    is_barred = is_open & (worded == 0) & ~((kind == SPOUSE) & (features["one.married_name"] > 0))
    surname = households.surname_token(one, other)
    is_often_near = features["near.forth"] + features["near.back"] > _LEAST_NEARNESS
    is_grounded = (worded > 0) | (surname >= 0) | is_often_near
    token = np.where(is_grounded, _best_tokens(clues, one, kind, other, surname), -1)
    return Kinship(one, other, token, is_barred, features, np.zeros(one.shape))


def _pairs(book: Analysis, clues: dict[str, Clues], households: Households) -> tuple[Ints, Ints]:
    """Each once, the more mentioned first."""
    main = np.arange(min(_N_MAIN, len(book.cast)))
    close = {way: found.where(found.kind <= SIBLING) for way, found in clues.items()}
    votes = {way: (found.holder, found.owner, found.weight) for way, found in close.items()}
    table = PairTable.summed(
        votes | {"namesakes": households.namesakes(), "main": (main[:, None], main, np.ones(1))}
    )
    worded = table["stated"] + table["meant"] + table["called"]
    is_asked = (worded + table["namesakes"] + table["main"] > 0) | (table["near"] > 1)
    # The kin of one person may be kin themselves.
    sure = np.flatnonzero(worded > 0.8)[np.argsort(-worded[worded > 0.8], kind="stable")]
    circles = np.full((len(book.cast), _MOST_KIN), -1)
    filled = np.zeros(len(book.cast), int)
    for pair in zip(table.one[sure].tolist(), table.other[sure].tolist(), strict=True):
        for person, relative in (pair, pair[::-1]):
            if filled[person] < _MOST_KIN and relative not in circles[person]:
                circles[person, filled[person]] = relative
                filled[person] += 1
    around = PairTable.summed({"kin": (circles[:, :, None], circles[:, None], np.ones(1))})
    pairs = np.column_stack(
        [np.append(table.one[is_asked], around.one), np.append(table.other[is_asked], around.other)]
    )
    first, second = np.unique(np.sort(pairs, 1), axis=0).T
    return first, second


def _clue_features(book: Analysis, clues: Clues, one: Ints, kind: Ints, other: Ints) -> Features:
    """`forth` is "her father" for a parent, and `back` is "his daughter"."""
    keys = _keys(clues.holder, clues.kind, clues.owner)
    totals = _Totals(keys, clues.weight)
    sex, nobody = (book.of_cast("is_she") > 0.5).astype(int), np.full(1, -1)
    is_known = clues.holder >= 0
    owned = _Totals(_keys(sex[clues.holder], clues.kind, clues.owner), clues.weight * is_known)
    held = _Totals(_keys(clues.holder, clues.kind, nobody), clues.weight * (clues.owner >= 0))

    def both_ways(totals: _Totals, kind: Ints | int) -> Floats:
        return totals.of(_keys(one, kind, other)) + totals.of(_keys(other, CONVERSE[kind], one))

    by_kind = np.array([both_ways(totals, each) for each in range(YOUNGSTER)])
    shares: Features = {
        "narrated": book.discourse.quote_at(clues.token) < 0,
        "late": lateness(book, clues.token),
    }
    features = {k: np.log1p(both_ways(_Totals(keys, clues.weight * v), kind)) for k, v in shares.items()}
    for side, holder, own_kind, owner in (("forth", one, kind, other), ("back", other, CONVERSE[kind], one)):
        total = totals.of(_keys(holder, own_kind, owner))
        features[side] = np.log1p(total)
        features[f"{side}.of_owners"] = total / (owned.of(_keys(sex[holder], own_kind, owner)) + 1)
        features[f"{side}.of_holders"] = total / (held.of(_keys(holder, own_kind, nobody)) + 1)
    return features | {
        "of_all": both_ways(totals, kind) / (by_kind.sum(0) + 1),
        "further_kin": np.log1p(by_kind[[ELDER, YOUNGER, COUSIN]].sum(0)),
        "lovers": np.log1p(by_kind[LOVER]),
        "youngster": np.log1p(totals.of(_keys(other, YOUNGSTER, one))),
    }


def _manner_features(book: Analysis, households: Households, one: Ints, other: Ints) -> Features:
    table = PairTable.summed(households.manners())
    there, back = table.of(one, other), table.of(other, one)
    company, late = (_each(book, table, table[name]) for name in ("beside", "beside.late"))
    beside = there["beside"] + back["beside"]
    features = {"beside": np.log1p(beside), "coupled": np.log1p(there["coupled"] + back["coupled"])}
    for side, who, said in (("one", one, there), ("other", other, back)):
        features[f"{side}.company"] = np.sqrt(beside / (company[who] + 5))
        features[f"{side}.company.late"] = (there["beside.late"] + back["beside.late"]) / (late[who] + 3)
        features[f"{side}.speaks_to"] = np.log1p(said["speaks_to"])
        naming = said["names_familiarly"] + said["names_formally"] + 2
        for name in table.names:
            if name.startswith("names_"):
                features[f"{side}.{name}"] = said[name] / naming
            elif name.startswith("calls_"):
                features[f"{side}.{name}"] = np.sqrt(said[name] / (said["speaks_to"] + 10))
    return features


def _couple_features(book: Analysis, votes: dict[str, Votes], one: Ints, other: Ints) -> Features:
    """For the column of spouses alone."""
    table, is_she, features = PairTable.summed(votes), book.of_cast("is_she"), {}
    there, back = table.of(one, other), table.of(other, one)
    is_couple = (ASKED == SPOUSE) * abs(is_she[one] - is_she[other])
    for name in table.names:
        own = _each(book, table, table[name] * abs(is_she[table.one] - is_she[table.other]))
        both = (there[name] + back[name]) * is_couple
        features[name] = np.log1p(both)
        features[f"{name}.share"] = both / (np.maximum(own[one], own[other]) + 1)
    return features | {"is_couple": is_couple}


def _each(book: Analysis, table: PairTable, totals: Floats) -> Floats:
    """For each character, over all the pairs that they are in."""
    return book.count(table.one, totals) + book.count(table.other, totals)


def _traits(book: Analysis, meant: Clues) -> dict[str, Floats]:
    """Who is a mother to somebody, and who has a husband."""
    n_mentions = book.count(book.who.best[book.discourse.is_person])
    traits = {key: book.of_cast(key)[:-1] for key in ("is_she", "is_named", "is_narrator")}
    traits["mentions"] = np.log1p(n_mentions).clip(1, 8)
    for kind, name in (*enumerate(RELATIONS), (ELDER, "elder")):
        own = meant.where(meant.kind == kind)
        for verb, who in (("is", own.holder), ("has", own.owner)):
            traits[f"{verb}_{name}"] = np.sqrt(book.count(who, own.weight) / (n_mentions + 30))
    return traits


def _best_tokens(clues: dict[str, Clues], one: Ints, kind: Ints, other: Ints, surname: Ints) -> Ints:
    """A statement if there is one, and a shared surname only if there is little else."""
    keys, tokens = [_keys(one, kind, other)[surname >= 0]], [surname[surname >= 0]]
    worths: list[Floats] = [np.full(len(tokens[0]), _SURNAME_WORTH)]
    for way, worth in _WORTH.items():
        found = clues[way].where(clues[way].weight > 0.1)
        keys += [
            _keys(found.holder, found.kind, found.owner),
            _keys(found.owner, CONVERSE[found.kind], found.holder),
        ]
        tokens += [found.token] * 2
        worths += [worth * found.weight] * 2
    order = np.argsort(-np.concatenate(worths), kind="stable")
    distinct, first = np.unique(np.concatenate(keys)[order], return_index=True)
    best = _Totals(distinct, np.concatenate(tokens)[order[first]] + 1.0)
    return best.of(_keys(one, kind, other)).astype(int) - 1

"""The places where a book speaks of kin: "her husband", "my dear mamma", "son of Mr. Vane", "married"."""

from typing import NamedTuple

import numpy as np

from booknlp_lite.book.english import bare, word_set
from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.stages.describe.roles import with_conjuncts
from booknlp_lite.stages.describe.statements import Statements
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.pairs import Votes

# The first four are `schema.RELATIONS`. The others tell against those, or for them at one remove.
SPOUSE, PARENT, CHILD, SIBLING, ELDER, YOUNGER, COUSIN, LOVER, YOUNGSTER = range(9)
N_KINDS = 9
CONVERSE = np.array([SPOUSE, CHILD, PARENT, SIBLING, YOUNGER, ELDER, COUSIN, LOVER, YOUNGSTER])
_SHE, _HE, _EITHER = 1.0, 0.0, 0.5
_WORDS = {
    (SPOUSE, _SHE): "wife widow bride missus",
    (SPOUSE, _HE): "husband widower",
    (SPOUSE, _EITHER): "spouse",
    (PARENT, _SHE): "mother mamma mama ma mum mummy mammy mam mom momma mither maman",
    (PARENT, _HE): "father papa pa dad daddy pap pappy poppa feyther fayther faither",
    (PARENT, _EITHER): "parent parents",
    (CHILD, _SHE): "daughter daughters darter",
    (CHILD, _HE): "son sons",
    (SIBLING, _SHE): "sister sisters sis half-sister twin-sister",
    (SIBLING, _HE): "brother brothers half-brother twin-brother",
    (SIBLING, _EITHER): "twin",
    (ELDER, _SHE): """aunt auntie aunty grandmother grandma grandmamma granny stepmother step-mother
        mother-in-law godmother foster-mother""",
    (ELDER, _HE): """uncle grandfather grandpa grandpapa stepfather step-father father-in-law godfather
        foster-father""",
    (ELDER, _EITHER): "guardian",
    (YOUNGER, _SHE): "niece nieces granddaughter grand-daughter stepdaughter step-daughter daughter-in-law",
    (YOUNGER, _HE): "nephew nephews grandson stepson step-son son-in-law",
    (YOUNGER, _EITHER): "grandchild ward",
    (COUSIN, _SHE): "sister-in-law stepsister step-sister foster-sister kinswoman",
    (COUSIN, _HE): "brother-in-law stepbrother step-brother foster-brother kinsman",
    (COUSIN, _EITHER): "cousin cousins",
    (LOVER, _EITHER): "lover sweetheart betrothed fiancé fiancée suitor",
    (YOUNGSTER, _SHE): "girl girls",
    (YOUNGSTER, _HE): "boy boys",
    (YOUNGSTER, _EITHER): "child children baby",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_NOT_BY_BIRTH = word_set("adopted adoptive foster step grand god law")
_NARRATOR_TOKENS = 500  # From an "I", within which its narrator is still telling.
_WEDDING = word_set("married wedding marriage bride bridegroom honeymoon wedded wife husband")
_LOVING = word_set("love loves loved kiss kissed kissing embraced engaged")
_MARRYING = word_set("marry marries married marrying wed wedded")


class Clues(NamedTuple):
    """The word at `token` makes `holder` the `owner`'s `kind` of kin. Either may be -1, for unknown."""

    token: Ints
    kind: Ints
    holder: Ints
    owner: Ints
    weight: Floats

    def where(self, is_kept: Bools) -> "Clues":
        return Clues(*(column[is_kept] for column in self))  # type: ignore[arg-type]


def kin_clues(book: Analysis, statements: Statements) -> dict[str, Clues]:
    """By how the holder is known. Those that the text does not assert are all under `unasserted`."""
    words, weddings = _KinWords(book, statements), _between(book, statements, _MARRYING)
    apposed, predicated = statements.apposed(words.token), statements.predicated(words.token)
    ways = {
        "stated": _joined(words.of(*apposed), words.of(*predicated), weddings),
        "meant": words.meant(),
        "called": words.called(),
        "near": words.near(),
        "near_owner": words.near_owner(),
    }
    is_unasserted, tokens = np.zeros(len(book.discourse.tokens), bool), np.append(words.token, weddings.token)
    is_unasserted[tokens] = statements.is_unasserted(tokens)
    asserted = {way: clues.where(~is_unasserted[clues.token]) for way, clues in ways.items()}
    worded = _joined(ways["stated"], ways["meant"])
    return asserted | {"unasserted": worded.where(is_unasserted[worded.token])}


def _joined(*parts: Clues) -> Clues:
    return Clues(*map(np.concatenate, zip(*parts, strict=True)))


class _KinWords:
    """Arrays have one entry for each word of kinship."""

    def __init__(self, book: Analysis, statements: Statements) -> None:
        self._book, self.statements = book, statements
        discourse, tokens, syntax = book.discourse, book.discourse.tokens, book.discourse.syntax
        self.token = token = np.flatnonzero(tokens.bare_among(_MEANINGS) & ~syntax.has_upos("VERB", "ADJ"))
        meanings = np.array([_MEANINGS[bare(tokens.word(t))] for t in token.tolist()]).reshape(-1, 2)
        kind, self._is_she = meanings[:, 0].astype(int), meanings[:, 1]
        is_other = syntax.has_child(tokens.among(_NOT_BY_BIRTH))[token] & (kind <= SIBLING)
        self._kind = np.where(is_other, np.array([SPOUSE, ELDER, YOUNGER, COUSIN])[kind.clip(max=3)], kind)
        self._node = self.statements.node_at[token]
        self._quote = np.append(discourse.quotes, -1)[discourse.quote_at(token)]
        self._is_called = np.append(discourse.is_vocative, False)[self._node]
        self._owner, self._owned = self._owners()
        self._cast_is_she = book.of_cast("is_she", 0.5)

    def _owners(self) -> tuple[Ints, Floats]:
        """Whose kin each is, and how surely. A bare "Mamma" is the speaker's, or the narrator's."""
        book, said, token = self._book, self.statements, self.token
        tokens, syntax, has = book.discourse.tokens, book.discourse.syntax, book.discourse.syntax.has_relation
        after_of = has("nmod") & syntax.has_child(has("case") & tokens.among({"of", "to"}))
        possessive, determined = said.clauses.child(has("nmod:poss")), syntax.has_child(has("det", "nummod"))
        own = np.where(possessive[token] >= 0, possessive[token], said.clauses.child(after_of)[token])
        is_second = has("conj")[token] & (own < 0) & ~determined[token]  # "Her father and mother".
        own = np.where(is_second & np.isin(syntax.head[token], token), possessive[syntax.head[token]], own)
        node = said.person_at(own)
        is_bare = (
            (own < 0) & ~determined[token] & ~said.is_predicate[token] & syntax.has_xpos("NN", "NNP")[token]
        )
        is_bare &= np.isin(self._kind, [PARENT, ELDER]) | self._is_called | (said.name_at[token] >= 0)
        is_ours = np.append(tokens.among({"our"}), False)[own]
        node = np.where(is_bare | is_ours, self._voices(), node)
        return said.who[node], said.sure[node]

    def _voices(self) -> Ints:
        """The quote that each word is in, or else the narrator's last "I"."""
        discourse = self._book.discourse
        narrating = np.flatnonzero(discourse.is_pronoun("i") & discourse.is_in_frame)
        at = discourse.graph.start_token[narrating]
        last = np.searchsorted(at, self.token) - 1
        is_recent = self.token - np.append(at, 0)[last] < _NARRATOR_TOKENS
        return np.where(
            self._quote >= 0, self._quote, np.append(narrating, -1)[np.where(is_recent, last, -1)]
        )

    def _clues(self, rows: Ints, holder: Ints, weight: Floats) -> Clues:
        agrees = (2 - 2 * abs(self._is_she[rows] - self._cast_is_she[holder])).clip(max=1)
        owner = self._owner[rows]
        weight = weight * agrees * np.where(owner >= 0, self._owned[rows], 1)
        return Clues(self.token[rows], self._kind[rows], np.where(holder == owner, -1, holder), owner, weight)

    def of(self, rows: Ints, nodes: Ints) -> Clues:
        return self._clues(rows, self.statements.who[nodes], self.statements.sure[nodes])

    def meant(self) -> Clues:
        """Whom the phrase was resolved to. There is a clue for every word, even if that is nobody."""
        who, sure = self.statements.who[self._node], self.statements.sure[self._node]
        return self._clues(np.arange(len(who)), who, np.where(who >= 0, sure, 1))

    def called(self) -> Clues:
        rows, hearers = np.flatnonzero(self._is_called), self._book.addressees
        return self._clues(
            rows, hearers.character[self._quote[rows], 0], hearers.weight[self._quote[rows], 0]
        )

    def near(self) -> Clues:
        """Novelists vary "her mother" with "Mrs. Vane", so the name is seldom far off."""
        rows = np.flatnonzero(self._owner >= 0)
        return self._clues(*self._neighbours(rows))

    def near_owner(self) -> Clues:
        """For "their mother", or "the mother"."""
        holder = self.statements.who[self._node]
        rows, owner, weight = self._neighbours(np.flatnonzero((self._owner < 0) & (holder >= 0)))
        weight = weight * self.statements.sure[self._node[rows]]
        return Clues(self.token[rows], self._kind[rows], holder[rows], owner, weight)

    def _neighbours(self, rows: Ints) -> tuple[Ints, Ints, Floats]:
        row, who, nearness = self.statements.neighbours(self.token[rows])
        return rows[row], who, nearness


def courtship(book: Analysis, said: Statements) -> dict[str, Votes]:
    """A novel ends in a wedding, and then has few pages left to speak of "his wife"."""
    tokens = book.discourse.tokens
    words = np.flatnonzero(tokens.among(_WEDDING))
    words = words[~said.is_unasserted(words)]
    row, who, nearness = said.neighbours(words)
    place = np.arange(len(row))
    one, other = (pairs[len(row) :] for pairs in with_conjuncts(place, row, place, row))  # Those at one word.
    both, token = nearness[one] * nearness[other], words[row[one]]
    votes: dict[str, Votes] = {
        "at_weddings": (who[one], who[other], both),
        "at_weddings.late": (who[one], who[other], both * lateness(book, token)),
    }
    loving = _between(book, said, _LOVING)
    return votes | {
        "loves": (loving.holder, loving.owner, loving.weight),
        "loves.late": (loving.holder, loving.owner, loving.weight * lateness(book, loving.token)),
    }


def lateness(book: Analysis, token: Ints) -> Floats:
    """1 at the book's last name, and a half at a tenth before it."""
    named = np.append(book.discourse.head_token[book.is_naming], 0)
    first, last = named[0], named.max()
    return ((token - first) / max(1, last - first)).clip(0, 1) ** 7


def _between(book: Analysis, said: Statements, words: frozenset[str]) -> Clues:
    """The two sides of some verbs: "Tom married Ann", "she was married to him"."""
    tokens, syntax, has = book.discourse.tokens, book.discourse.syntax, book.discourse.syntax.has_relation
    verbs = np.flatnonzero(tokens.among(words) & syntax.has_upos("VERB", "ADJ") & ~has("amod"))
    partner = said.clauses.child(
        has("obj") | (has("obl") & syntax.has_child(has("case") & tokens.among({"to"})))
    )
    second = said.clauses.child(has("conj") & (said.node_at[:-1] >= 0))  # "Tom and Ann were married".
    one, other = said.clauses.subject[verbs], partner[verbs]
    other = np.where((other >= 0) | (one < 0), other, second[one])
    is_relative = has("acl:relcl", "acl")[verbs]
    is_who = np.append(tokens.among({"who", "whom"}), True)
    one, other = (np.where(is_relative & is_who[t], syntax.head[verbs], t) for t in (one, other))
    one, other = said.person_at(one), said.person_at(other)
    weight = said.sure[one] * said.sure[other]
    return Clues(verbs, np.full(len(verbs), SPOUSE), said.who[one], said.who[other], weight)

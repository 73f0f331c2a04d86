"""The clause that a phrase stands in: its verb, its subject, and whether the text asserts it."""

from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np

from booknlp_lite.book.english import word_set
from booknlp_lite.book.lexicon import look_up
from booknlp_lite.book.text import Bools, Ints
from booknlp_lite.stages.describe.roles import is_negated
from booknlp_lite.stages.state.discourse import Discourse

_CONDITIONS = word_set("if unless whether lest without instead")
_HEDGES = word_set("perhaps maybe possibly probably almost nearly")
_TIMES = word_set("when whenever before until till")  # With a present tense, they speak of what is to come.
_SUPPOSING = word_set(
    """wish hope suppose fancy imagine pretend dream think believe suspect doubt deny wonder expect fear
    want long intend mean plan propose resolve determine decide promise refuse try attempt ask beg urge
    advise invite forbid offer agree desire prefer consent persuade dread suggest guess let talk avoid"""
)
# An infinitive after one of these happens as surely as they do: "she began to climb the hill".
_IMPLYING = word_set("begin manage happen chance continue use see watch hear contrive proceed hasten")
_LONGEST_CHAIN = 4  # Of clauses: "she wished that he would come and live in Bath".


class Clauses:
    """Arrays have one entry for each token, and are -1 where there is no such word."""

    def __init__(self, discourse: Discourse) -> None:
        self.tokens, self.syntax = discourse.tokens, discourse.syntax
        self._masks: dict[tuple[str, ...], Bools] = {}

    def has(self, *relations: str) -> Bools:
        if relations not in self._masks:
            self._masks[relations] = self.syntax.has_relation(*relations)
        return self._masks[relations]

    def child(self, is_wanted: Bools) -> Ints:
        """The first of some kind."""
        found, wanted = np.full(len(is_wanted), -1, np.int32), np.flatnonzero(is_wanted)[::-1]
        found[self.syntax.head[wanted]] = wanted
        return found

    def kinds(
        self, at: Ints, lists: Mapping[str, Collection[str]], *, of_verbs: bool = False
    ) -> dict[str, Bools]:
        """Whether each of these tokens is in each list. Verbs are listed by their lemmas."""
        spellings, which = np.unique(np.where(at >= 0, self.tokens.spelling_id[at], -1), return_inverse=True)
        words = [self.tokens.spellings[i].lower() if i >= 0 else "" for i in spellings.tolist()]
        if of_verbs:
            words = [word and (look_up(word, "VERB", "VBD") or word) for word in words]
        return {name: np.array([word in own for word in words], bool)[which] for name, own in lists.items()}

    def verb_of(self, heads: Ints) -> Ints:
        """The head of each phrase's clause. In "she was in Bath", that is "Bath" itself."""
        for _ in range(_LONGEST_CHAIN):
            heads = np.where(self._heads_a_clause[heads], heads, self.syntax.head[heads])
        return heads

    @cached_property
    def has_copula(self) -> Bools:
        return self.syntax.has_child(self.has("cop"))

    @cached_property
    def _heads_a_clause(self) -> Bools:
        return self.syntax.has_upos("VERB", "AUX") | self.has_copula | (self.own_subject >= 0)

    @cached_property
    def own_subject(self) -> Ints:
        return self.child(self.has("nsubj", "nsubj:pass"))

    @cached_property
    def subject(self) -> Ints:
        """A conjunct or participle shares that of the verb above it, and "who" stands for its noun."""
        head, subject = self.syntax.head, self.own_subject.copy()
        relative = np.flatnonzero(self.has("acl", "acl:relcl"))
        is_stand_in = self.kinds(subject[relative], {"so": {"who", "that", "which", ""}})["so"]
        subject[relative[is_stand_in]] = head[relative[is_stand_in]]
        shares = np.flatnonzero(self.has("conj", "xcomp", "advcl") & (subject < 0))
        led = np.where(self.has("xcomp")[shares], self.object[head[shares]], -1)  # "He saw her go".
        for _ in range(2):
            subject[shares] = np.where(led >= 0, led, subject[head[shares]])
        return subject

    @cached_property
    def object(self) -> Ints:
        return self.child(self.has("obj"))

    def doubts(self, verbs: Ints) -> dict[str, Bools]:
        """The reasons why what each verb says may not be so, found in it or in the clauses that govern it."""
        syntax, head = self.syntax, self.syntax.head
        names = ("denied", "modal", "supposed", "bidden", "intended")
        found = {name: np.zeros(len(verbs), bool) for name in names} | {"asked": self._is_asked(verbs)}
        is_base = self._is_base_form
        is_denied = self.is_negated | syntax.has_child(self.has("nsubj", "nsubj:pass") & self.is_negated)
        has_modal, has_to = syntax.has_child(syntax.has_xpos("MD")), syntax.has_child(syntax.has_xpos("TO"))
        is_conditional = self._is_conditional
        is_open, clause = np.ones(len(verbs), bool), verbs
        for _ in range(_LONGEST_CHAIN):
            above = self.kinds(head[clause], {"supposes": _SUPPOSING, "implies": _IMPLYING}, of_verbs=True)
            is_content, has_own = self.has("ccomp", "xcomp")[clause], self.own_subject[clause] >= 0
            is_shared = self.has("conj")[clause] & ~has_own
            is_gerund = self.has("advcl", "acl")[clause] & syntax.has_xpos("VBG")[clause] & ~has_own
            # A speech hangs on its tag, and is not made doubtful by "she thought" or "he could not say".
            is_content &= clause > head[clause]
            here = {
                "denied": is_denied[clause],
                "modal": has_modal[clause],
                "supposed": is_conditional[clause] | ((is_content | is_gerund) & above["supposes"]),
                "bidden": is_base[clause]
                & ~(has_own | has_to[clause] | has_modal[clause] | is_shared | is_content),
                "intended": has_to[clause] & ~above["implies"],
            }
            found |= {name: found[name] | (is_open & is_so) for name, is_so in here.items()}
            # "She did not wait, but went home": a tensed verb after "but" starts afresh.
            goes_on = is_content | is_gerund | (is_shared & ~syntax.has_xpos("VBD", "VBZ")[clause])
            goes_on |= self.has("conj")[clause] & (is_conditional | self.has("ccomp"))[head[clause]]
            is_open = is_open & goes_on
            clause = head[clause]
        return found

    @cached_property
    def is_negated(self) -> Bools:
        return is_negated(self.tokens, self.syntax)

    @cached_property
    def _is_conditional(self) -> Bools:
        syntax, tokens, is_opener = self.syntax, self.tokens, self.has("mark", "advmod")
        is_present = syntax.has_xpos("VBP", "VBZ", "VB")
        is_present |= syntax.has_child(is_present & self.has("aux", "cop"))
        is_to_come = is_present & syntax.has_child(is_opener & tokens.among(_TIMES))
        return (
            syntax.has_child(is_opener & tokens.among(_CONDITIONS | _HEDGES)) | is_to_come | self._is_inverted
        )

    @cached_property
    def _is_base_form(self) -> Bools:
        is_base = self.syntax.has_xpos("VB")
        return is_base | self.syntax.has_child(is_base & self.has("cop"))

    @cached_property
    def _is_inverted(self) -> Bools:
        """As in "had she been in Bath" and "were he here"."""
        early = np.flatnonzero(self.has("aux", "cop", "aux:pass"))
        early = early[(early < self.own_subject[self.syntax.head[early]])]
        verbs = self.syntax.head[early[self.kinds(early, {"so": {"had", "were"}})["so"]]]
        is_inverted = np.zeros(len(self.tokens), bool)
        is_inverted[verbs] = True
        return is_inverted

    def _is_asked(self, verbs: Ints) -> Bools:
        stops = np.flatnonzero(self.tokens.among({".", "!", "?", ";", ":", "”", '"', "“"}))
        return self.kinds(np.append(stops, -1)[np.searchsorted(stops, verbs)], {"so": {"?"}})["so"]

"""BookNLP's rules for the agent, patient, mod and poss lists.

They find less than our `attributes` table does. They are kept to the letter, so that counts made from
`.book` files stay comparable with those that BookNLP wrote.
"""

from collections import defaultdict
from collections.abc import Sequence

from booknlp_lite.book.parse import Parse


class ListRules:
    """Reads a parse in spaCy's scheme."""

    def __init__(self, parse: Parse, lemmas: Sequence[str], upos: Sequence[str]) -> None:
        self._heads, self._labels = parse
        self._lemmas, self._upos = lemmas, upos
        self._predicates: dict[int, list[int]] = defaultdict(list)
        self._conjuncts: dict[int, list[int]] = defaultdict(list)
        for token, (head, label) in enumerate(zip(*parse, strict=True)):
            if label in ("attr", "acomp"):
                self._predicates[head].append(token)
            elif label == "conj":
                self._conjuncts[head].append(token)

    def words_of(self, first_token: int, last_token: int) -> list[tuple[str, int]]:
        """The role and token of each word that a mention adds to its character's lists."""
        heads, span = self._heads, range(first_token, last_token + 1)
        top = next((token for token in span if heads[token] not in span), None)
        if top is None:
            return []
        if self._labels[top] == "conj":
            top = heads[top]
        label, head = self._labels[top], heads[top]
        if label == "nsubj" and self._lemmas[head] == "be":
            predicates = [p for p in self._predicates[head] if self._upos[p] in ("NOUN", "ADJ")]
            return [("mod", word) for p in predicates for word in self._with_conjuncts(p, "NOUN", "ADJ")]
        if label == "nsubj" and self._upos[head] == "VERB":
            return [("agent", word) for word in self._with_conjuncts(head, "VERB")]
        if label == "pobj" and self._labels[head] == "agent" and self._upos[heads[head]] == "VERB":
            return [("agent", heads[head])]
        if label in ("dobj", "nsubjpass") and self._upos[head] == "VERB":
            return [("patient", head)]
        if label == "poss":
            return [("poss", word) for word in (head, *self._conjuncts[head])]
        return []

    def _with_conjuncts(self, token: int, *upos: str) -> list[int]:
        return [token, *(other for other in self._conjuncts[token] if self._upos[other] in upos)]

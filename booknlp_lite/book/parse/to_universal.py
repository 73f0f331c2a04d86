"""From spaCy's English labels and heads to Universal Dependencies v2, for imported books."""

import pyarrow as pa

from booknlp_lite.book.parse.to_spacy import RENAMED
from booknlp_lite.book.parse.tree import Parse, Word, rearrange

_RENAMED = {spacy: universal for universal, spacy in RENAMED.items()} | {
    "acomp": "xcomp",
    "attr": "xcomp",
    "oprd": "xcomp",
    "neg": "advmod",
    "quantmod": "advmod",
    "agent": "obl:agent",
    "prep": "obl",
    "pobj": "obl",
    "pcomp": "advcl",
    "meta": "dep",
    "ROOT": "dep",
}
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")


def to_universal(tokens: pa.Table) -> Parse:
    """`tokens` has the columns of our `tokens` table, but spaCy's labels and heads."""
    return rearrange(
        tokens,
        _gather_conjuncts,
        _head_phrase_by_noun,
        _raise_subjects_of_infinitives,
        _head_clause_by_predicate,
        _head_names_by_first_word,
        _relabel,
    )


def _gather_conjuncts(word: Word) -> None:
    previous = word.head
    if word.label != "conj" or not previous:
        return
    for child in previous.having("cc", "punct"):
        if previous < child < word and all(
            c.label in ("cc", "punct") for c in previous.children if child < c < word
        ):
            child.attach(word)
    if previous.label == "conj" and previous.head:
        word.attach(previous.head)


def _promote(word: Word, over: Word, label: str) -> None:
    """Put a dependent in the place of its head, a function word, with all that hung from that."""
    for child in list(over.children):
        if child is not word:
            child.attach(word)
    over.yield_to(word, label)


def _head_phrase_by_noun(word: Word) -> None:
    if word.label not in ("pobj", "pcomp"):
        return
    is_clause = word.label == "pcomp" and word.upos in ("VERB", "AUX")
    # "Out of the house" has two prepositions to climb.
    while (preposition := word.head) and (word.label in ("pobj", "pcomp") or _is_stacked(word, preposition)):
        if word.upos == "ADP":
            word.label = "fixed"
            return
        _promote(word, preposition, "mark" if is_clause else "case")
        if word.label in ("pobj", "pcomp"):
            word.label = "prep"
    if word.head and word.label in ("prep", "dative"):
        if word.head.upos in _NOMINAL:
            word.label = "acl" if is_clause else "nmod"
        else:
            word.label = "advcl" if is_clause else "obl"


def _is_stacked(word: Word, head: Word) -> bool:
    return word.label == "prep" and head.label == "prep" and not head.having("pobj", "pcomp")


def _raise_subjects_of_infinitives(word: Word) -> None:
    """UD has an object in "she saw him go", where spaCy has a subject."""
    is_tensed = word.xpos in ("VBD", "VBP", "VBZ", "MD") or any(
        child.xpos != "TO" for child in word.having("aux", "auxpass", "mark")
    )
    subjects = word.having("nsubj")
    if word.label == "ccomp" and word.head and word.head < word and subjects and not is_tensed:
        subjects[0].attach(word.head, "dobj")
        word.label = "xcomp"


def _head_clause_by_predicate(be: Word) -> None:
    if be.lemma != "be" or be.label in ("aux", "auxpass", "cop"):
        return
    if be.having("expl"):  # "There was a man."
        for subject in be.having("attr"):
            subject.label = "nsubj"
        return
    places = [c for c in be.having("advmod") if c.lemma in ("here", "there", "where", "how")]
    if predicates := be.having("acomp", "attr") or [c for c in be.having("obl") if be < c] or places:
        _promote(predicates[0], be, "cop")


def _head_names_by_first_word(word: Word) -> None:
    parts = [part for part in word.having("compound") if part.upos == word.upos == "PROPN" and part < word]
    if parts and not word.having("det") and not any(part.having("nmod") for part in parts):
        for part in parts:
            part.label = "flat"
        _promote(parts[0], word, "flat")


def _relabel(word: Word) -> None:
    if not word.head:
        word.label = "root"
    elif word.label == "aux" and word.xpos == "TO":
        word.label = "mark"
    elif word.label == "npadvmod":
        is_called = word.upos == "PROPN" and word.head.upos not in _NOMINAL
        word.label = (
            "vocative" if is_called else "nmod:unmarked" if word.head.upos in _NOMINAL else "obl:unmarked"
        )
    else:
        word.label = _RENAMED.get(word.label, word.label)

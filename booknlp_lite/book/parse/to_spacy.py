"""From Universal Dependencies v2 to spaCy's English labels and heads."""

import pyarrow as pa

from booknlp_lite.book.parse.tree import Parse, Word, rearrange

RENAMED = {
    "obj": "dobj",
    "iobj": "dative",
    "nsubj:pass": "nsubjpass",
    "csubj:pass": "csubjpass",
    "aux:pass": "auxpass",
    "nmod:poss": "poss",
    "acl:relcl": "relcl",
    "compound:prt": "prt",
    "det:predet": "predet",
    "cc:preconj": "preconj",
    "discourse": "intj",
}
_NEAREST = {
    "obl": "npadvmod",
    "vocative": "npadvmod",
    "nmod:unmarked": "npadvmod",
    "nmod:npmod": "npadvmod",
    "nmod:tmod": "npadvmod",
    "nmod:desc": "compound",
    "flat": "compound",
    "advcl:relcl": "relcl",
    "list": "appos",
    "cop": "aux",
    "fixed": "advmod",
}
# fmt: off
LABELS = frozenset({
    "ROOT", "acl", "acomp", "advcl", "advmod", "agent", "amod", "appos", "attr", "aux", "auxpass", "case",
    "cc", "ccomp", "compound", "conj", "csubj", "csubjpass", "dative", "dep", "det", "dobj", "expl", "intj",
    "mark", "meta", "neg", "nmod", "npadvmod", "nsubj", "nsubjpass", "nummod", "oprd", "parataxis", "pcomp",
    "pobj", "poss", "preconj", "predet", "prep", "prt", "punct", "quantmod", "relcl", "xcomp",
})
# fmt: on
_SUBJECTS = ("nsubj", "nsubj:pass", "nsubj:outer", "csubj", "csubj:pass", "csubj:outer", "expl")
_OF_THE_CLAUSE = (*_SUBJECTS, "aux", "mark", "parataxis", "discourse", "vocative", "dislocated")
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")
_LINKING_VERBS = frozenset(
    {"be", "become", "feel", "get", "grow", "look", "remain", "smell", "sound", "stay"}
)
_AFTER_ADJECTIVES = frozenset({"about", "as", "at", "for", "from", "of", "than", "that", "to", "with"})
_OF_TIME_OR_DOUBT = frozenset(
    {"actually", "already", "also", "always", "certainly", "ever", "just", "n't", "never", "not", "now"}
    | {"often", "perhaps", "probably", "sometimes", "soon", "still", "then", "therefore", "usually"}
)
_CLAUSE_TAKERS = frozenset({"allow", "expect", "find", "like", "make", "need", "think", "want", "wish"})


def to_spacy(tokens: pa.Table) -> Parse:
    """`tokens` is one book's whole `tokens` table."""
    return rearrange(
        tokens,
        _head_names_by_last_word,
        _open_set_phrases,
        _head_clause_by_copula,
        _give_infinitives_their_subjects,
        _head_phrase_by_preposition,
        _chain_conjuncts,
        _head_run_on_by_last_clause,
        _lift_punctuation,
        _relabel,
    )


def _head_names_by_last_word(word: Word) -> None:
    parts = [part for part in word.having("flat", "flat:name") if word < part and part.upos != "NUM"]
    if not parts:
        return
    last = parts[-1]
    for child in list(word.children):
        if child is not last:
            child.attach(last, "compound" if child in parts else None)
    word.yield_to(last, "compound")


def _open_set_phrases(word: Word) -> None:
    if word.label == "mark" and word.head:  # "As if", "so that".
        for part in word.having("fixed"):
            part.attach(word.head, "mark")
    elif word.lemma in ("all", "least") and [c.lemma for c in word.children] == ["at"]:
        word.label = word.children[0].label = "advmod"


def _head_clause_by_copula(predicate: Word) -> None:
    if not (copulas := predicate.having("cop")):
        return
    be = copulas[0]
    is_clause = bool(predicate.having("nsubj:outer", "csubj:outer")) or predicate.upos == "VERB"
    for child in list(predicate.children):
        if child is not be and (child < be if is_clause else _belongs_to_clause(child, be, predicate)):
            child.attach(be)
    if is_clause:
        label = "ccomp" if predicate.having(*_SUBJECTS) else "xcomp"
    elif predicate.having("case"):
        label = "obl"
    else:
        label = {"ADJ": "acomp", "ADV": "advmod", "ADP": "advmod"}.get(predicate.upos, "attr")
    predicate.yield_to(be, label)


def _belongs_to_clause(child: Word, be: Word, predicate: Word) -> bool:
    relation = child.label.partition(":")[0]
    if child.label in _OF_THE_CLAUSE:
        return True
    if relation == "punct":
        return child < be or predicate < child
    if relation == "conj":  # "She was tired and went home", but not "she was tired and cold".
        return child.upos in ("VERB", "AUX") or bool(child.having("cop", *_SUBJECTS))
    if relation == "advmod":  # "She was not very happy".
        return not (predicate.upos in ("ADJ", "ADV") and _is_degree(child, predicate))
    if relation in ("obl", "advcl") and predicate.upos == "ADJ":  # "She was fond of him".
        return child < be or not any(c.lemma in _AFTER_ADJECTIVES for c in child.having("case", "mark"))
    if relation == "ccomp":
        return child < be or predicate.upos != "ADJ"
    return relation in ("obl", "advcl") or (relation == "cc" and child < be)


def _is_degree(adverb: Word, adjective: Word) -> bool:
    is_beside = adverb.token_id + 1 == adjective.token_id or adverb.lemma == "enough"
    return is_beside and adverb.lemma not in _OF_TIME_OR_DOUBT


def _give_infinitives_their_subjects(verb: Word) -> None:
    """In "she saw him go" and "it made her happy", spaCy has a clause with its own subject."""
    objects, complements = verb.having("obj"), verb.having("xcomp")
    if objects and complements and objects[0] < complements[0] and verb < objects[0]:
        complement = complements[0]
        is_bare = complement.upos in ("VERB", "AUX") and not complement.having("mark")
        if is_bare or verb.lemma in _CLAUSE_TAKERS:
            objects[0].attach(complement, "nsubj")
            complement.label = "ccomp"


def _head_phrase_by_preposition(word: Word) -> None:
    prepositions = [child for child in word.having("case") if child.xpos != "POS"]
    if word.xpos == "VBG" and not prepositions:  # "After leaving", but not "while leaving".
        prepositions = [
            c for c in word.having("mark") if c.lemma not in ("while", "if", "though", "although")
        ]
    label = "pcomp" if word.upos in ("VERB", "AUX") else "pobj"
    for preposition in prepositions:  # "From under the bed" has two.
        # Of "out of", the last word takes the object.
        fixed = preposition.having("fixed")
        outer = [
            child
            for child in word.children
            if child is not preposition
            and ((child < preposition < word) or (child.label == "conj" and _has_preposition(child)))
        ]
        if preposition.lemma == "by" and word.label == "obl" and word.head and word.head.having("aux:pass"):
            word.label = "obl:agent"  # spaCy seldom tells "by him" from "by the fire".
        word.label = {"obl:agent": "agent", "conj": "conj"}.get(word.label, "prep")
        word.yield_to(preposition, label)
        for child in outer:
            child.attach(preposition)
        if fixed and preposition.lemma not in ("because", "such", "rather", "as"):
            word.attach(fixed[-1])
            fixed[-1].label = "prep"


def _has_preposition(word: Word) -> bool:
    return word.upos == "ADP" or any(child.xpos != "POS" for child in word.having("case"))


def _chain_conjuncts(first: Word) -> None:
    previous = first
    for conjunct in first.having("conj"):
        for child in conjunct.having("cc", "punct"):
            if previous < child < conjunct and all(
                c.label in ("cc", "punct") for c in conjunct.children if c < child
            ):
                child.attach(previous)
        conjunct.attach(previous)
        previous = conjunct


def _head_run_on_by_last_clause(first: Word) -> None:
    """spaCy makes "she rose" a complement in "she rose; he stayed"."""
    if first.head or first.upos not in ("VERB", "AUX"):
        return
    clauses = [c for c in first.having("parataxis") if first < c and c.upos in ("VERB", "AUX")]
    if clauses and not any(clauses[-1] < c for c in first.children if c.label != "punct"):
        last = clauses[-1]
        for child in first.having("punct"):
            if last < child:
                child.attach(last)
        first.yield_to(last, "ccomp")


def _lift_punctuation(mark: Word) -> None:
    """UD hangs a mark on the phrase that it sets off. spaCy hangs it on the head above that phrase."""
    if mark.label != "punct" or mark.xpos in ("-LRB-", "-RRB-", "HYPH"):
        return
    while (phrase := mark.head) and phrase.head and phrase.label != "parataxis":
        words = [phrase, *(child for child in phrase.children if child.label != "punct")]
        is_before_conjunct = any(mark < child for child in phrase.having("conj"))
        if is_before_conjunct or min(words) < mark < max(words):
            return
        mark.attach(phrase.head)


def _relabel(word: Word) -> None:
    word.label = _spacy_label(word, word.head) if word.head else "ROOT"


def _spacy_label(word: Word, head: Word) -> str:
    relation = word.label.partition(":")[0]
    if relation == "advmod" and word.lemma in ("not", "n't", "never"):
        return "neg"
    if relation == "advmod" and head.upos == "NUM" and word < head:
        return "quantmod"
    if relation == "mark" and word.xpos == "TO":
        return "aux"
    if relation == "mark" and word.xpos == "WRB":
        return "advmod"
    if relation == "nsubj" and head.lemma == "be" and any(c.lemma == "there" for c in head.having("expl")):
        return "attr"
    if relation == "expl" and word.lemma == "it":
        return "nsubj" if word < head else "dobj"
    if relation == "xcomp" and word.upos in ("ADJ", *_NOMINAL):
        if head.lemma in _LINKING_VERBS and not head.having("obj", "dobj"):
            return "acomp" if word.upos == "ADJ" else "attr"
        return "oprd"
    if relation == "iobj" and not head.having("obj", "dobj"):  # "She told him to go."
        return "dobj"
    if relation == "acl" and word.xpos == "VB":  # "A reason to stay".
        return "relcl"
    if relation == "flat" and word.upos == "NUM":
        return "nummod"
    if relation in ("obl", "nmod") and word.upos == "ADP":  # Stranded: "the man she spoke of".
        return "prep"
    for name in (word.label, relation):
        if (label := RENAMED.get(name) or _NEAREST.get(name, name)) in LABELS:
            return label
    return "dep"

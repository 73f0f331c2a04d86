"""Lemmas of the words that the lexicon lacks, as edit scripts that a tagger can choose.

"Ladies" to "lady" is `lower|ies|y`.
"""

import re
from collections.abc import Container

_LACKS_AN_E = re.compile(r"(?:[bcdfgkptz]l|v|[iu]at|[aeiou]z)$")  # English words hardly ever end so.


def script_of(form: str, lemma: str) -> str:
    case = "lower" if lemma == lemma.lower() else "keep" if lemma[:2] == form[:2] else "title"
    cased = _recase(form, case)
    stem = next(n for n in range(len(cased), -1, -1) if lemma.startswith(cased[:n]))
    return f"{case}|{cased[stem:]}|{lemma[stem:]}"


def lemma_of(form: str, scripts: list[str], known: Container[str] = ()) -> str:
    """Apply the first script that fits the word, unless it gives no `known` word and a later one does."""
    lemmas = []
    for script in scripts:
        case, removed, added = script.split("|", 2)
        cased = _recase(form, case)
        if cased.endswith(removed) and (lemma := cased.removesuffix(removed) + added):
            lemmas.append(lemma)
    if not lemmas or lemmas[0].lower() in known:
        return lemmas[0] if lemmas else form.lower()
    stem = lemmas[0]
    if stem != form.lower() and stem.islower():  # The usual slips: "snubb", "oblig", "kisse", "ladie".
        lemmas += [re.sub(r"ie?$", "y", stem), re.sub(r"e$|(?<=(.))\1$", "", stem)]
        if form.lower().removeprefix(stem) in ("ed", "es", "ing", "er", "est"):
            lemmas.insert(-1, stem + "e")
            stem += "e" * bool(_LACKS_AN_E.search(stem))
    return next((lemma for lemma in lemmas if lemma in known and lemma != form.lower()), stem)


def _recase(form: str, case: str) -> str:
    return form.lower() if case == "lower" else form.title() if case == "title" else form

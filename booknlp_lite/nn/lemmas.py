"""Lemmas as edit scripts, so that a tagger can choose them: "Ladies" to "lady" is `lower|ies|y`."""


def script_of(form: str, lemma: str) -> str:
    case = "lower" if lemma == lemma.lower() else "keep" if lemma[:2] == form[:2] else "title"
    cased = _recase(form, case)
    stem = next(n for n in range(len(cased), -1, -1) if lemma.startswith(cased[:n]))
    return f"{case}|{cased[stem:]}|{lemma[stem:]}"


def lemma_of(form: str, scripts: list[str]) -> str:
    """Apply the first script that fits the word."""
    for script in scripts:
        case, removed, added = script.split("|", 2)
        cased = _recase(form, case)
        if cased.endswith(removed) and (lemma := cased.removesuffix(removed) + added):
            return lemma
    return form.lower()


def _recase(form: str, case: str) -> str:
    return form.lower() if case == "lower" else form.title() if case == "title" else form

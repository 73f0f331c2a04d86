"""Dictionary forms of English words, from the SPECIALIST Lexicon as LemmInflect distributes it."""

import gzip
import re
from bisect import bisect_left
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_CATEGORIES = {"NOUN": "noun", "VERB": "verb", "AUX": "verb", "ADJ": "adj", "ADV": "adv"}
_UNINFLECTED = frozenset({"NN", "VB", "VBP", "JJ", "RB"})  # Penn tags.
_HEAD_LETTERS = range(15, 2, -1)
_PREFIXES = ("be", "re", "mis", "out", "over", "under", "up", "fore")
_HEAD_FIRST = re.compile(r"([a-z]+)(-(?:in-law|of-war|at-arms|in-chief|in-waiting|de-camp|by))")
_OLD_ENDING = re.compile(r"(..+?)(?:e?th|e?st|'st|'d|in')")
# The lexicon is of modern, largely medical, English. It lacks these, or lists a rarer word first.
_IN_FICTION = {
    (form, category): lemma
    for category, pairs in {
        "verb": """art:be wast:be wert:be hath:have hast:have hadst:have doth:do dost:do didst:do saith:say
            spake:speak shew:shew shewed:shew shewn:shew shewing:shew shews:shew clad:clothe wrought:work
            sate:sit durst:dare blest:bless drest:dress stopt:stop dropt:drop slipt:slip hove:heave
            clove:cleave chid:chide boded:bode sunken:sink tarred:tar canst:can couldst:could
            shalt:shall shouldst:should wouldst:would mayst:may begat:beget graven:grave
            carven:carve riven:rive pent:pen molten:melt gilt:gild mimicked:mimic mimicking:mimic
            jewelled:jewel reborn:reborn""",
        "noun": """leaves:leaf brethren:brother dice:dice billions:billion trousers:trousers
            pants:pants breeches:breeches tongs:tongs alms:alms carcass:carcass oxen:ox
            cherubim:cherub genii:genius effluvia:effluvium mesdames:madame dregs:dregs""",
        "adj": "more:more most:most less:less least:least",
        "adv": "more:more most:most less:less least:least",
    }.items()
    for form, lemma in (pair.split(":") for pair in pairs.split())
}


def look_up(word: str, upos: str, xpos: str) -> str | None:
    """The lemma of a common noun, verb, adjective or adverb in lower case, or None if it is not listed."""
    # The lexicon would take the capital from "New York", make "would" "will", and call every "'s" "be".
    if (category := _CATEGORIES.get(upos)) is None or xpos in ("NNP", "NNPS", "MD") or word.startswith("'"):
        return None
    if category == "noun" and (phrase := _HEAD_FIRST.fullmatch(word)):
        return (_listed(phrase[1], category, xpos) or phrase[1]) + phrase[2]
    # Any other compound inflects as its last part does: "half-opened", "sea-gulls", "enchained", "bespake".
    heads = [word, word.rpartition("-")[2]]
    if xpos not in _UNINFLECTED:
        heads += [word[-n:] for n in _HEAD_LETTERS if n < len(word) and _may_be_head(word, n)]
    for head in heads:
        if lemma := _listed(head, category, xpos):
            return word.removesuffix(head) + lemma
    if category == "verb" and (old := _OLD_ENDING.fullmatch(word)):
        # "loveth", "lovest", "lov'd" and "lovin'" are spelled as "loved" or "loving" is, up to the ending.
        return _listed(f"{old[1]}ing", category, "VBG") or _listed(f"{old[1]}ed", category, "VBD")
    # Left to guess, the tagger takes the "-ing" from "a spattering" and the "-er" from "a biter".
    return word if category == "noun" and word.isalpha() and word.endswith(("ing", "er")) else None


def _may_be_head(word: str, n_letters: int) -> bool:
    """A short ending is often a word by chance: the "sung" of "Samsung", but not the "drew" of "outdrew"."""
    before, ending = word[:-n_letters], word[-n_letters:]
    return n_letters > 4 or before in _PREFIXES or (ending == "men" and len(before) > 2)


def _listed(word: str, category: str, xpos: str) -> str | None:
    if lemma := _IN_FICTION.get((word, category)):
        return lemma
    lines, start = _lines(), f"{word},{category},"
    line = lines[bisect_left(lines, start, hi=len(lines) - 1)]
    if not line.startswith(start):
        return None
    listed = line.removeprefix(start).split("/")
    # It gives each spelling of a word: "overcome" and "over-come".
    lemmas = [lemma for lemma in listed if lemma.count("-") == word.count("-")] or listed
    if xpos in _UNINFLECTED and word in lemmas:
        return word  # "to lay", "to wound".
    if category == "verb":
        lemmas.sort(key=lambda lemma: lemma == word)  # "she lay", "he rent".
    return lemmas[0]


@cache
def _lines() -> list[str]:
    """`form,category,lemma/lemma`, sorted: searching them costs less than building a dict in each worker.

    Importing LemmInflect would import spaCy wherever that is installed, which takes seconds.
    """
    package = find_spec("lemminflect")
    assert package and package.origin
    packed = Path(package.origin).with_name("resources") / "lemma_lu.csv.gz"
    return sorted(gzip.decompress(packed.read_bytes()).decode().splitlines())

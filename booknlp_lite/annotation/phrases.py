"""What a mention's wording shows, by rule, so that every annotator and model is read the same way."""

import re

from booknlp_lite.book.english import MENS_TITLES, PRONOUNS, WOMENS_TITLES, bare
from booknlp_lite.nn.nodes import GENDERS, head_of

_WORD = re.compile(r"\w+(?:[-'’]\w+)*|\S")
_OTHER_PRONOUNS = frozenset({"it", "its", "itself", "this", "that", "here", "there"})
_USUAL_NAMES = {
    "PERSON": "PER",
    "FACILITY": "FAC",
    "LOCATION": "LOC",
    "VEHICLE": "VEH",
    "ORGANIZATION": "ORG",
    "ORGANISATION": "ORG",
}


def entity_type(label: str) -> str:
    """One spelling for a type, and one that brat accepts."""
    name = re.sub(r"[^\w-]+", "_", label.strip()).upper()
    return _USUAL_NAMES.get(name, name)


def head_word(wording: str) -> tuple[int, str]:
    """Where the head starts in the wording, and the head."""
    words = list(_WORD.finditer(wording))
    if not words:
        return 0, ""
    head = words[head_of([word[0] for word in words])]
    return head.start(), head[0]


def form_by_rule(wording: str) -> str:
    if bare(wording) in PRONOUNS or bare(wording) in _OTHER_PRONOUNS:
        return "PRON"
    return "PROP" if head_word(wording)[1][:1].isupper() else "NOM"


def gender_shown(wording: str) -> str | None:
    """From a pronoun, or from a word such as "Miss" or "uncle" that opens or heads the phrase."""
    if (pronoun := PRONOUNS.get(bare(wording))) in GENDERS:
        return pronoun
    head = bare(head_word(wording)[1])
    first = bare(wording.split()[0]) if form_by_rule(wording) == "PROP" else head
    for word in (head, first):
        if word in WOMENS_TITLES or word in MENS_TITLES:
            return "she" if word in WOMENS_TITLES else "he"
    return None

"""Which of BookNLP's chains are characters in our sense.

`.book` lists whatever has two mentions: groups, "nobody", every "a man". Our `characters` table holds
individuals. The other chains stay in `mentions`, with an `entity_id` and no `character_id`.
"""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import Any

from booknlp_lite.interop.booknlp_format import NARRATOR_ID

Row = dict[str, Any]

# BookNLP makes a narrator of a few stray "I"s, as in a letter. One who tells the story says it far more.
_NARRATING_PER_TOKEN = 0.002
_FIRST_PERSON = ("i", "me", "my", "myself")
_SEVERAL = re.compile(r"^the .*s$| and ", re.IGNORECASE)  # "The Coles".
_DEFINITE = re.compile(r"(the|his|her|my|your|their|our|this|that) |.*['’]s ", re.IGNORECASE)
_MIN_SHARE = 1 / 3  # With no evidence, BookNLP gives its five groups a fifth each and still names one.


def find_cast(
    chains: Mapping[int, Sequence[Row]],
    genders: Mapping[int, Mapping[str, float]],
    speakers: Container[int],
    n_narration_tokens: int,
) -> dict[int, Row]:
    """The start of a `characters` row by BookNLP's id, most mentioned first. `chains` has PER mentions."""
    cast: dict[int, Row] = {}
    for coref, mentions in sorted(chains.items(), key=lambda item: -len(item[1])):
        names, phrases = (
            Counter(" ".join(m["text"].replace("_", " ").split()) for m in mentions if m["form"] == form)
            for form in ("PROP", "NOM")
        )
        name = (names or phrases).most_common(1)[0][0] if names or phrases else "unnamed speaker"
        gender = _gender(genders.get(coref, {}))
        n_narrating = sum(m["text"].lower() in _FIRST_PERSON and m["quote_id"] is None for m in mentions)
        is_narrator = coref == NARRATOR_ID and n_narrating > _NARRATING_PER_TOKEN * n_narration_tokens
        if names:
            is_several = gender == "they" and bool(_SEVERAL.search(name))
            is_individual = not is_several and (coref in speakers or len(mentions) > 1)  # As in `.book`.
        else:
            recurs = phrases.total() > 1 and gender != "unknown" and bool(_DEFINITE.match(name))
            is_individual = gender != "they" and (coref in speakers or recurs)
        if is_narrator or is_individual:
            cast[coref] = {
                "character_id": len(cast),
                "name": "the narrator" if is_narrator and not names else name,
                "aliases": [alias for alias, _ in names.most_common()],
                "gender": gender,
                "is_narrator": is_narrator,
                "is_named": bool(names),
                "is_alluded": None,  # BookNLP does not say.
                **dict.fromkeys(("occupation", "occupation_confidence", "occupation_token_id")),
                "is_corrected": False,
                "n_mentions": len(mentions),
            }
    return cast


def _gender(shares: Mapping[str, float]) -> str:
    most = max(shares.values(), default=0)
    leaders = [label.split("/") for label, share in shares.items() if share == most]
    if len(leaders) != 1 or most < _MIN_SHARE:
        return "unknown"
    return next((pronoun for pronoun in ("she", "he", "they") if pronoun in leaders[0]), "unknown")

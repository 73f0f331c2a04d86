"""The entries of `.book`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from booknlp_lite.interop.booknlp_format import MENTION_KEYS, ROLES
from booknlp_lite.interop.writer.lists import ListRules
from booknlp_lite.interop.writer.view import Entity, View

Entry = dict[str, Any]
_MIN_MENTIONS = 2


def book_entries(view: View, gender_categories: Sequence[Sequence[str]]) -> list[Entry]:
    """By falling count, and then by first mention."""
    chains: dict[int, list[Entity]] = defaultdict(list)
    for entity in view.entities:
        if entity.type == "PER":
            chains[entity.coref].append(entity)
    rules = ListRules(view.parse, view.tokens["lemma"].to_pylist(), view.tokens["upos"].to_pylist())
    entries = []
    for coref, chain in sorted(chains.items(), key=lambda item: -len(item[1])):
        if len(chain) < _MIN_MENTIONS:
            break
        lists: Entry = {role: [] for role in ROLES}
        for entity in chain:
            for role, token in rules.words_of(entity.first_token, entity.last_token):
                lists[role].append({"w": view.words[token], "i": token})
        gender = _gender(chain, view.genders.get(coref), gender_categories)
        entries.append({**lists, "id": coref, "g": gender, "count": len(chain), "mentions": _names(chain)})
    return entries


def _names(chain: list[Entity]) -> Entry:
    return {
        key: [{"c": c, "n": n} for n, c in Counter(e.text for e in chain if e.form == form).most_common()]
        for form, key in MENTION_KEYS.items()
    }


def _gender(chain: list[Entity], ours: str | None, categories: Sequence[Sequence[str]]) -> Entry | None:
    """Shares of the chain's pronouns, with `argmax` in agreement with the `characters` table.

    `ours` is that table's `gender`, which also weighs titles and names; None for one who is not in it.
    It stands in for BookNLP's priors, with the least weight that puts it first.
    """
    pronouns = Counter(entity.text.lower() for entity in chain if entity.form == "PRON")
    groups = {"/".join(group): [word.lower() for word in group] for group in categories}
    weights = {label: sum(pronouns[word] for word in words) for label, words in groups.items()}
    top = max(weights, key=weights.__getitem__)
    # A pronoun group of the user's own (xe, ze) is one that our `gender` cannot speak for.
    if not weights[top] or {"she", "he", "they"}.intersection(groups[top]):
        if ours == "unknown":
            return None
        if label := next((label for label, words in groups.items() if ours in words), None):
            rival = max((weight for other, weight in weights.items() if other != label), default=0)
            top, weights[label] = label, max(weights[label], rival + 1)
    if not (total := sum(weights.values())):
        return None
    shares = {label: round(weight / total, 3) for label, weight in weights.items()}
    return {"inference": shares, "argmax": top, "max": shares[top], "total": total}

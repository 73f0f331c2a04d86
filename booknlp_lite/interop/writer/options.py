"""What a BookNLP user can choose about the files."""

from collections.abc import Sequence
from dataclasses import dataclass

from booknlp_lite.errors import BadInput
from booknlp_lite.interop.booknlp_format import GENDER_CATEGORIES

NEEDS = {
    "entity": (),
    "quote": ("entity",),
    "supersense": ("entity",),
    "event": ("entity",),
    "coref": ("entity", "quote"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    steps: frozenset[str] = frozenset(NEEDS)
    gender_categories: Sequence[Sequence[str]] = GENDER_CATEGORIES
    pronouns_only: bool = False  # Whether to keep "her father" apart from the name he was resolved to.

    def __post_init__(self) -> None:
        if unknown := sorted(self.steps - set(NEEDS)):
            raise BadInput(f"`pipeline` has no step {unknown[0]!r}. Choose from {','.join(NEEDS)}.")
        for step in sorted(self.steps):
            if missing := [need for need in NEEDS[step] if need not in self.steps]:
                raise BadInput(f"The `pipeline` step {step!r} needs {' and '.join(missing)}. Add that too.")
        groups = self.gender_categories
        if not (_is_list_of(groups, (list, tuple)) and all(_is_list_of(group, str) for group in groups)):
            raise BadInput(
                "`referential_gender_cats` must be lists of pronouns, as in [['he', 'him'], ['she', 'her']]."
            )


def _is_list_of(values: object, kind: type | tuple[type, ...]) -> bool:
    return isinstance(values, list | tuple) and bool(values) and all(isinstance(v, kind) for v in values)

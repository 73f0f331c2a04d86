from collections.abc import Collection
from dataclasses import dataclass, replace

from booknlp_lite.annotation.record import SPEAKERS


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A step has about a thousand annotated tokens. A round is at least one pass over the training text."""

    rounds: int = 10
    round_steps: int = 10  # From 5,000 words of conversation, 70 steps gain no more than 30.
    rehearsed: int = 2  # Passages of dialogue in each step. Each costs about as much as the annotated text.
    patience: int = 2  # Rounds without a gain, after which training stops.
    rate: float = 6e-5  # The encoder's. It serves every layer, so it moves slowly.
    head_rate: float = 4e-4
    cooling: float = 0.9  # Each round's rates over the last one's.


def recipe_for(layers: Collection[str], *, has_new_types: bool) -> Recipe:
    """A new type needs many steps before it shows at all. Labelled speech is a rehearsal in itself."""
    recipe = Recipe(round_steps=25, patience=3) if has_new_types else Recipe()
    return replace(recipe, rehearsed=1) if SPEAKERS in layers else recipe

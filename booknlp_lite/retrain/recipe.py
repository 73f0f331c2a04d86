from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A step has about a thousand annotated tokens. A round is at least one pass over the training text."""

    rounds: int = 10
    round_steps: int = 25
    rehearsed: int = 3  # Passages of dialogue in each step. With one, speakers lose over a point.
    patience: int = 3  # Rounds without a gain, after which training stops.
    rate: float = 6e-5  # The encoder's. It serves every layer, so it moves slowly.
    head_rate: float = 4e-4
    cooling: float = 0.9  # Each round's rates over the last one's.

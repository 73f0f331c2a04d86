"""What retraining achieved, in plain words and as a model card."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from booknlp_lite import __version__
from booknlp_lite.annotation.scores import ALL, Score, interval, main_scores, scores_text
from booknlp_lite.retrain.split import Split

BETTER, WORSE, UNCLEAR = "better", "worse", "no clear change"


def before_and_after(before: Sequence[Score], after: Sequence[Score]) -> pd.DataFrame:
    """Each layer's main score, and entities by type. `low` and `high` bound the gain."""
    earlier = {(s.layer, s.measure, s.group): s for s in before}
    main = {(s.layer, s.measure) for s in main_scores(after).values()}
    rows = []
    for new in after:
        if (new.layer, new.measure) in main and (old := earlier.get(new[:3])) and new.n:
            low, high = interval(new.draws - old.draws)
            change = BETTER if low > 0 else WORSE if high < 0 else UNCLEAR
            rows.append((*new[:4], old.value, new.value, new.value - old.value, low, high, change))
    columns = ["layer", "measure", "group", "n", "before", "after", "gain", "low", "high", "change"]
    return pd.DataFrame(rows, columns=columns)


@dataclass(frozen=True, kw_only=True)
class Report:
    name: str
    start: tuple[str, str]  # The starting model's name and hash.
    seed: int
    split: Split
    new_types: list[str]
    round_scores: list[float]
    scores: pd.DataFrame  # From `before_and_after`, on the held-out documents.

    def _layers(self, change: str) -> list[str]:
        return list(self.scores.layer[(self.scores.group == ALL) & (self.scores.change == change)])

    @property
    def is_better(self) -> bool:
        """Some layer's gain has its whole interval above zero, and none has it below."""
        return bool(self._layers(BETTER)) and not self._layers(WORSE)

    @property
    def verdict(self) -> str:
        better, worse = (" and ".join(self._layers(change)) for change in (BETTER, WORSE))
        if self.is_better:
            return f"The new model is better than {self.start[0]} at {better}."
        if worse:
            reason = f"it is worse at {worse}" + (f", though better at {better}" if better else "")
        else:
            reason = "no gain is larger than chance could give"
        return f"The new model is no better than {self.start[0]} on the held-out text: {reason}."

    @property
    def held_out_note(self) -> str:
        held_out = self.split.held_out
        note = f"Held out: {sum(d.n_words for d in held_out):,} words, by {self.split.unit}."
        if {d.book for d in held_out} & {d.book for d in self.split.training} or self.split.unit.startswith(
            "part"
        ):
            note += " They share books with the training text, so expect lower scores on new books."
        return note

    def card(self) -> str:
        uses = {"Trained on": self.split.training, "Stopped on": self.split.stopping}
        uses["Held out"] = self.split.held_out
        rounds = ", ".join(f"{score:.1f}" for score in self.round_scores)
        lines = [
            f"# {self.name}",
            "",
            f"A booknlp-lite model, retrained from `{self.start[0]}` ({self.start[1]}) by booknlp-lite "
            f"{__version__} with seed {self.seed}.",
            "",
            "    booknlp-lite run BOOKS -o OUT --model THIS_FOLDER",
            "",
            f"- Retrained: {', '.join(self.split.layers)}.",
            f"- New entity types: {', '.join(self.new_types) or 'none'}.",
            f"- Score after each round, on the stopping text: {rounds}. The best round was kept.",
            "- The starting model's credits, licence and limits apply, and so do the terms of the documents.",
            "",
            "## Scores",
            "",
            f"{self.verdict} {self.held_out_note} `low` and `high` are the gain's 95% interval.",
            "",
            *(f"    {line}" for line in scores_text(self.scores).splitlines()),
            "",
            "## Documents",
        ]
        for use, documents in uses.items():
            lines += ["", f"{use}, {sum(d.n_words for d in documents):,} words:", ""]
            lines += [f"    {' '.join(document.name.split())}" for document in documents]
        return "\n".join(lines) + "\n"

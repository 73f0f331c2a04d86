"""What every measure returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from booknlp_lite.errors import BadInput
from booknlp_lite.files.atomic import replacing
from booknlp_lite.files.own import own_file
from booknlp_lite.files.tables import write_table
from booknlp_lite.measures.bootstrap import Bootstrap
from booknlp_lite.measures.methods import Recipe
from booknlp_lite.measures.trend import Trend, fit_trend

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True)
class Result:
    table: pd.DataFrame  # The group columns, `measure`, `value`, `low`, `high`, `n_books`.
    books: pd.DataFrame  # A row per book that was counted.
    details: Mapping[str, pd.DataFrame]  # Word lists and the like; each measure names its own.
    provenance: Mapping[str, Any]  # Models, versions, settings and notes, fit for JSON.
    notes: tuple[str, ...]  # What a reader of the numbers should know, such as an empty group.
    methods: str  # A paragraph for a paper, and its references.
    bootstrap: Bootstrap = field(repr=False)
    recipe: Recipe = field(repr=False)

    def differences(self) -> pd.DataFrame:
        """Each group's values less another's (the `versus_` columns), with intervals."""
        if (table := self.bootstrap.differences()).empty:
            raise BadInput("Differences need two groups or more, and there is one. Group with --by.")
        return table

    def trend(self, measures: Sequence[str] = ()) -> pd.DataFrame:
        """The change per decade in these measures, or the chief ones, for each group that is not of time."""
        return self._trend(measures).table

    def figure(self, measures: Sequence[str] = ()) -> "Figure":
        """Each group's value of these measures, or of the chief ones."""
        from booknlp_lite.measures.drawing import draw_groups  # Matplotlib is slow to import.

        by = list(self.bootstrap.groups)
        return draw_groups(self.table, by, self._chosen(measures), self._caption(by))

    def trend_figure(self, measures: Sequence[str] = ()) -> "Figure":
        """The works by year, with the lines of `trend`."""
        from booknlp_lite.measures.drawing import draw_trend

        trend = self._trend(measures)
        return draw_trend(trend, self._caption(trend.by))

    def _chosen(self, measures: Sequence[str]) -> list[str]:
        asked = measures.split(",") if isinstance(measures, str) else measures
        chosen = list(dict.fromkeys(filter(None, map(str.strip, asked)))) or list(self.recipe.shown)
        if unknown := [name for name in chosen if name not in self.bootstrap.ratios]:
            raise BadInput(f"There is no `{unknown[0]}`. Choose from: {', '.join(self.bootstrap.ratios)}.")
        return chosen

    def _trend(self, measures: Sequence[str]) -> Trend:
        if (trend := fit_trend(self.bootstrap, self._chosen(measures))) is None:
            raise BadInput(
                "A trend needs a group of three works with values, from two years or more. Add books, "
                "or give their years in a sheet, with `booknlp-lite run --metadata`."
            )
        return trend

    def _caption(self, by: list[str]) -> str:
        units = self.provenance["settings"]["resample"]
        grouped = f"Grouped by {' and '.join(by).replace('_', ' ')}. " * bool(by)
        return f"{grouped}{self.recipe.caption} Intervals are 95%, from resampling {units}."

    def save(self, path: str | Path, table: pd.DataFrame | None = None) -> None:
        """Write the tidy table, or another `table` of this result, with the provenance in `path`.json."""
        write_table(self.table if table is None else table, path, provenance=self.provenance)

    def save_methods(self, path: str | Path) -> None:
        with own_file(Path(path)), replacing(Path(path)) as draft:
            draft.write_text(f"{self.methods}\n", encoding="utf-8")

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(index=False, max_rows=60), *self.notes])

"""What every measure returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from booknlp_lite.errors import BadInput
from booknlp_lite.files.tables import write_table
from booknlp_lite.measures.bootstrap import Bootstrap


@dataclass(frozen=True, kw_only=True)
class Result:
    table: pd.DataFrame  # The group columns, `measure`, `value`, `low`, `high`, `n_books`.
    books: pd.DataFrame  # A row per book that was counted.
    details: Mapping[str, pd.DataFrame]  # Word lists and the like; each measure names its own.
    provenance: Mapping[str, Any]  # Models, versions, settings and notes, fit for JSON.
    notes: tuple[str, ...]  # What a reader of the numbers should know, such as an empty group.
    bootstrap: Bootstrap = field(repr=False)

    def differences(self) -> pd.DataFrame:
        """Each group's values less another's (the `versus_` columns), with intervals."""
        if (table := self.bootstrap.differences()).empty:
            raise BadInput("Differences need two groups or more, and there is one. Group with --by.")
        return table

    def save(self, path: str | Path, table: pd.DataFrame | None = None) -> None:
        """Write the tidy table, or another `table` of this result, with the provenance in `path`.json."""
        write_table(self.table if table is None else table, path, provenance=self.provenance)

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(index=False, max_rows=60), *self.notes])

"""What every function of `explore` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd
from matplotlib.figure import Figure

from booknlp_lite import __version__
from booknlp_lite.errors import BadInput
from booknlp_lite.explore.words import Words
from booknlp_lite.figures import save_figure
from booknlp_lite.files.atomic import replacing
from booknlp_lite.files.own import own_file
from booknlp_lite.files.tables import check_table_path, write_table
from booknlp_lite.measures import Selection


@dataclass(frozen=True, kw_only=True)
class Exploration:
    table: pd.DataFrame
    details: Mapping[str, pd.DataFrame]  # Further tables; each function names its own.
    notes: tuple[str, ...]  # Headline figures, and what a reader of the table should know.
    provenance: Mapping[str, Any]
    figure: Figure | None = None
    graph: nx.Graph | None = None

    def save(self, path: str | Path) -> list[Path]:
        """Write `x.csv`, and beside it any `x.<detail>.csv`, `x.svg`, `x.png` and `x.gexf`."""
        path = check_table_path(path)
        write_table(self.table, path, provenance=self.provenance)
        written = [path]
        for name, table in self.details.items():
            written.append(path.with_suffix(f".{name}{path.suffix}"))
            write_table(table, written[-1])
        if self.figure is not None:
            for suffix in (".svg", ".png"):
                written.append(path.with_suffix(suffix))
                with own_file(written[-1]):
                    save_figure(self.figure, written[-1])
        if self.graph is not None:
            written.append(path.with_suffix(".gexf"))
            with own_file(written[-1]), replacing(written[-1]) as draft:
                nx.write_gexf(self.graph, draft)
        return written

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(index=False, max_rows=60), *self.notes])


def conclude(
    name: str,
    selection: Selection,
    words: Words | None,
    settings: Mapping[str, Any],
    table: pd.DataFrame,
    *,
    details: Mapping[str, pd.DataFrame] | None = None,
    notes: Sequence[str] = (),
    figure: Figure | None = None,
    graph: nx.Graph | None = None,
) -> Exploration:
    notes = (*selection.notes, *notes)
    provenance = {
        "format_version": 1,
        "explore": name,
        "product_version": __version__,
        "tables": str(selection.snapshot.out),
        "models": selection.books[["model", "model_hash"]].drop_duplicates().to_dict("records"),
        "n_books": len(selection.books),
        **selection.origins,
        "settings": asdict(selection.scope) | (asdict(words) if words else {}) | dict(settings),
        "notes": notes,
    }
    return Exploration(
        table=table, details=details or {}, notes=notes, provenance=provenance, figure=figure, graph=graph
    )


def require_positive(**numbers: int) -> None:
    for name, number in numbers.items():
        if number < 1:
            raise BadInput(f"--{name.replace('_', '-')} must be at least 1, not {number}.")


def one_column(selection: Selection) -> pd.Series:
    """Each book's value in the one column that `selection` is grouped by."""
    if len(selection.by) != 1:
        raise BadInput("Name one column of `books`, such as author_gender, decade or one from your sheet.")
    return selection.books[selection.by[0]]

"""Which books can tell of kin and work, and what work women and men do."""

from typing import TYPE_CHECKING

import pandas as pd

from booknlp_lite.book.occupations import trade_of
from booknlp_lite.errors import BadOutput
from booknlp_lite.store import Snapshot
from booknlp_lite.store.formats import IMPORTED_MODEL

if TYPE_CHECKING:
    from booknlp_lite.measures.selection import Selection

_OCCUPATIONS = """
    SELECT i_group, gender, lower(occupation) AS occupation, count(*) AS n_characters,
        count(DISTINCT i_work) AS n_works, count(*) / any_value(n_counted) AS share
    FROM (
        SELECT *, count(*) OVER (PARTITION BY i_group, gender) AS n_counted
        FROM characters JOIN chosen USING (book_id) WHERE {counted}
    )
    WHERE occupation IS NOT NULL
    GROUP BY 1, 2, 3
    ORDER BY i_group, gender DESC, n_characters DESC, 3
"""


def without_lives(snapshot: Snapshot, book_ids: list[str]) -> list[str]:
    """The books in which no tie or occupation was looked for, so that having none means nothing."""
    books = snapshot.table("books", book_ids=book_ids, columns=["book_id", "model"]).to_pylist()
    imported = {book["book_id"] for book in books if book["model"].startswith(IMPORTED_MODEL)}
    return sorted(imported.union(snapshot.lacking("relations", book_ids=book_ids)))


def no_lives(book_id: str) -> BadOutput:
    return BadOutput(
        f"{book_id} has no `relations` or occupations, as an earlier release wrote it or it was imported. "
        "Annotate it again with `booknlp-lite run`, or leave it out."
    )


def require_lives(selection: "Selection") -> None:
    if lacking := without_lives(selection.snapshot, selection.books["book_id"].tolist()):
        raise no_lives(lacking[0])


def occupations_by_gender(selection: "Selection", counted: str) -> pd.DataFrame:
    """`share` is of the group's counted characters of that gender, with work or not. `counted` is SQL."""
    require_lives(selection)
    rows = selection.sql.sql(_OCCUPATIONS.format(counted=counted)).df()
    rows.insert(2, "trade", [trade_of(word) or word for word in rows["occupation"]])
    return selection.labelled(rows)

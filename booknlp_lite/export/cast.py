"""The cast that a run found, as a sheet to correct and give back with `--cast`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from booknlp_lite.errors import BadInput
from booknlp_lite.files.tables import write_table
from booknlp_lite.readers.edit_sheets import FORMAT_VERSION
from booknlp_lite.store import read_table


def export_cast(out: str | Path, path: str | Path, *, book_ids: Sequence[str] | None = None) -> int:
    """Write the named characters and the narrator of each book. Returns how many rows that is.

    `gender` is left empty, so that it goes on following the pronouns until someone fills it in.
    """
    if Path(path).exists():
        raise BadInput(f"{path}: this file exists, and may hold your corrections. Choose another name.")
    characters = read_table(out, "characters", book_ids=book_ids)
    cast = characters[characters.is_named | characters.is_narrator]
    sheet = pd.DataFrame(
        {
            "book_id": cast.book_id,
            "name": cast.name,
            "aliases": cast.aliases.map("; ".join),
            "gender": "",
            "narrator": cast.is_narrator.map({True: "yes", False: ""}),
            "drop": "",
            "found_gender": cast.gender,
            "n_mentions": cast.n_mentions,
            "n_quotes": cast.n_quotes,
            "format_version": FORMAT_VERSION,
        }
    )
    return write_table(sheet, path, encoding="utf-8-sig")  # Without the mark, Excel misreads accents.

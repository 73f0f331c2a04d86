"""Let users check the annotations on their own books: draw a sample to judge, then score their verdicts."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from scipy.special import ndtri

from booknlp_lite.errors import BadInput
from booknlp_lite.files.tables import write_table
from booknlp_lite.measures.lives import require_lives
from booknlp_lite.measures.selection import ScopeOptions, Selection
from booknlp_lite.readers.corrections_file import CLAIMS, VERDICTS
from booknlp_lite.readers.files import Refusal, naming
from booknlp_lite.readers.sheets.grids import Grid, read_grids

# Each gives book_id, item_id (unique in a book), start_char, end_char and the claim to be judged.
_ATTRIBUTIONS = {
    "speakers": """
        SELECT q.book_id, quote_id AS item_id, start_char, end_char, 'is spoken by ' || name AS claim
        FROM quotes q JOIN characters c ON q.book_id = c.book_id AND speaker_id = character_id""",
    "mentions": """
        SELECT book_id, mention_id AS item_id, start_char, end_char, 'refers to ' || name AS claim
        FROM mentions JOIN characters USING (book_id, character_id)""",
    "attributes": """
        SELECT book_id, start_char, end_char,
            row_number() OVER (PARTITION BY book_id ORDER BY token_id, character_id, role) AS item_id,
            CASE role WHEN 'agent' THEN 'is done by ' WHEN 'patient' THEN 'is done to '
                WHEN 'poss' THEN 'belongs to ' ELSE 'describes ' END || name AS claim
        FROM attributes JOIN characters USING (book_id, character_id)
            JOIN tokens USING (book_id, token_id)""",
    "relations": """
        SELECT r.book_id, concat(r.character_id, ' ', other_id) AS item_id, start_char, end_char,
            concat(a.name, ' is the ', r.relation, ' of ', b.name) AS claim
        FROM relations r JOIN characters a USING (book_id, character_id)
            JOIN characters b ON b.book_id = r.book_id AND b.character_id = other_id
            JOIN tokens t ON t.book_id = r.book_id AND t.token_id = r.token_id
        WHERE r.relation = 'parent' OR (r.relation != 'child' AND r.character_id < other_id)""",
    "occupations": """
        SELECT c.book_id, character_id AS item_id, start_char, end_char,
            concat(name, ' works as: ', occupation) AS claim
        FROM characters c JOIN tokens t ON t.book_id = c.book_id AND token_id = occupation_token_id""",
    "events": """
        SELECT book_id, token_id AS item_id, start_char, end_char, 'really happens' AS claim
        FROM events JOIN tokens USING (book_id, token_id)""",
    "places": """
        SELECT book_id, mention_id AS item_id, start_char, end_char, 'is the place ' || name AS claim
        FROM mentions JOIN places USING (book_id, entity_id)""",
    "whereabouts": """
        SELECT book_id, start_char, end_char, concat(mention_id, ' ', character_id) AS item_id,
            c.name || CASE relation WHEN 'to' THEN ' is going ' WHEN 'from' THEN ' is coming '
                WHEN 'through' THEN ' is passing ' ELSE ' is ' END || relation || ' ' || p.name AS claim
        FROM (SELECT book_id, mention_id, start_char, end_char FROM mentions)
            JOIN whereabouts USING (book_id, mention_id) JOIN characters c USING (book_id, character_id)
            JOIN places p USING (book_id, entity_id)""",
}
KINDS = tuple(_ATTRIBUTIONS)
MAX_SAMPLE = 10_000
_CONTEXT_CHARS, _LONGEST_CHARS = 600, 2_000
_HEADER_WITHIN_ROWS = 20


def sample_attributions(
    out: str | Path, kind: str = "speakers", *, size: int = 100, **scope: Unpack[ScopeOptions]
) -> pd.DataFrame:
    """A simple random sample, in random order, with each passage in `[[ ]]` amid its context.

    The model's confidence is kept back, so that it cannot sway the judge.
    `scope` takes the fields of `Scope`.
    """
    if kind not in _ATTRIBUTIONS:
        raise BadInput(f"Cannot sample {kind!r}. Choose from: {', '.join(KINDS)}.")
    if not 1 <= size <= MAX_SAMPLE:
        raise BadInput(f"A sample has from 1 to {MAX_SAMPLE:,} rows, not {size}.")
    selection = Selection(out, **scope)
    selection.snapshot.require_text("a sample in context")
    if kind in ("places", "whereabouts"):
        selection.snapshot.require(kind, book_ids=selection.books["book_id"])
    if kind in ("relations", "occupations"):
        require_lives(selection)
    items = selection.sql.execute(
        f"""SELECT book_id, start_char, end_char, claim, model, model_hash
        FROM ({_ATTRIBUTIONS[kind]}) SEMI JOIN chosen USING (book_id) JOIN books USING (book_id)
        ORDER BY md5_number(concat_ws(' ', $seed, book_id, item_id)) LIMIT $size""",
        {"seed": selection.scope.seed, "size": size},
    ).df()
    if items.empty:
        raise BadInput(f"{out}: these books have no {kind} to check.")
    passages: dict[int, str] = {}
    for book_id, rows in items.groupby("book_id"):
        text = selection.snapshot.document(book_id).text
        passages |= {row.Index: in_context(text, row.start_char, row.end_char) for row in rows.itertuples()}
    sheet = items.assign(
        verdict="", name="", kind=kind, passage=pd.Series(passages), seed=selection.scope.seed
    )
    where = ["book_id", "start_char", "end_char"]
    better = ["name"] * (kind in CLAIMS)  # Who it really is, for `run --corrections`.
    return sheet[["verdict", *better, "claim", "passage", "kind", *where, "model", "model_hash", "seed"]]


def save_sample(sample: pd.DataFrame, path: str | Path) -> None:
    """Write a sheet to fill in. An existing file is kept, since it may hold hours of verdicts."""
    path = Path(path)
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise BadInput(f"{path}: a sample is filled in with a spreadsheet. End the name in .csv or .tsv.")
    if path.exists():
        raise BadInput(f"{path}: this file exists, and may hold verdicts. Choose another name, or delete it.")
    write_table(sample, path, encoding="utf-8-sig")  # Without the mark, Excel garbles curly quotes.


def score_verdicts(path: str | Path) -> pd.DataFrame:
    """For each kind in a filled-in sheet, `accuracy` with Wilson's 95% interval, and the counts behind it."""
    path = Path(path)
    with naming(path, BadInput):
        counts = Counter(_verdicts(path))
        if not any(verdict in ("right", "wrong") for _, verdict in counts):
            raise Refusal("no row has a verdict yet. Write y or n in the `verdict` column.")
    rows = []
    for kind in sorted({kind for kind, _ in counts}):
        n_right, n = counts[kind, "right"], counts[kind, "right"] + counts[kind, "wrong"]
        estimate = (n_right / n, *wilson_interval(n_right, n)) if n else (np.nan,) * 3
        rows.append((kind, "accuracy", *estimate, n, counts[kind, "unsure"], counts[kind, "blank"]))
    columns = ["kind", "measure", "value", "low", "high", "n_judged", "n_unsure", "n_blank"]
    return pd.DataFrame(rows, columns=columns)


def wilson_interval(n_right: int, n: int) -> tuple[float, float]:
    """Unlike a bootstrap, it keeps a width when every verdict is the same."""
    z = float(ndtri(0.975))
    centre, half = n_right + z**2 / 2, z * (n_right * (n - n_right) / n + z**2 / 4) ** 0.5
    return max(0.0, (centre - half) / (n + z**2)), min(1.0, (centre + half) / (n + z**2))


def in_context(text: str, start: int, end: int, n_before: int = _CONTEXT_CHARS) -> str:
    span = text[start:end]
    if len(span) > _LONGEST_CHARS:
        span = f"{span[: _LONGEST_CHARS // 2]} … {span[-_LONGEST_CHARS // 2 :]}"
    parts = text[max(0, start - n_before) : start], span, text[end : end + n_before // 2]
    # The book's own brackets must not pass for ours.
    passage = "…{}[[{}]]{}…".format(*(re.sub(r"([\[\]])\1+", r"\1", part) for part in parts))
    # Who speaks is read from the paragraphs, and a cell is easier to handle on one line.
    return " ".join(re.sub(r"\n\s*\n", " ¶ ", passage).split())


def _verdicts(path: Path) -> Iterator[tuple[str, str]]:
    header, grid = _find_header(path)
    for line, cells in grid:
        row = dict(zip(header, _plain(cells), strict=False))
        if any(row.values()) and list(row.values()) != header:
            verdict = row.get("verdict", "")
            if verdict not in VERDICTS:
                raise Refusal(f"line {line}: {verdict[:40]!r} is not a verdict. Write y, n or ? (unsure).")
            if row.get("kind") not in KINDS:
                raise Refusal(
                    f"line {line}: `kind` must be one of {', '.join(KINDS)}. Restore or drop the row."
                )
            yield row["kind"], VERDICTS[verdict]


def _find_header(path: Path) -> tuple[list[str], Grid]:
    for grid in read_grids(path):
        with suppress(Refusal):  # Quoted cells make no sense under the wrong separator.
            for _, cells in islice(grid, _HEADER_WITHIN_ROWS):
                if {"verdict", "kind"} <= set(header := _plain(cells)):
                    return header, grid
    raise Refusal(
        "it has no `verdict` and `kind` columns. Fill in the sheet from `booknlp-lite check sample`."
    )


def _plain(cells: list[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells]

"""Women's share of characterization, characters and speech, after Underwood, Bamman and Lee (2018)."""

from pathlib import Path
from typing import Any

import pandas as pd

from booknlp_lite.book.schema import ROLES
from booknlp_lite.measures.result import Result
from booknlp_lite.measures.selection import Selection

_AMOUNTS = {
    "attention": " + ".join(f"n_{role}" for role in ROLES),
    "characters": "1",
    "speech": "n_spoken_words",
}
_PRIOR_WORDS = 1_000  # The weight of the prior, in words: it keeps rare words from the top of a list.

# Log-odds with an informative Dirichlet prior (Monroe, Colaresi and Quinn 2008), within a group and role.
_MARKING_WORDS = """
    WITH counts AS (
        SELECT i_group, role, if(is_negated, 'not ', '') || lower(lemma) AS lemma,
            count(*) FILTER (gender = 'she') AS n_women, count(*) FILTER (gender = 'he') AS n_men
        FROM attributes JOIN characters USING (book_id, character_id) JOIN chosen USING (book_id)
        WHERE {counted} AND gender IN ('she', 'he')
        GROUP BY 1, 2, 3
    ), totals AS (
        SELECT *, sum(n_women) OVER same AS women, sum(n_men) OVER same AS men,
            $prior * (n_women + n_men) / sum(n_women + n_men) OVER same AS prior
        FROM counts WINDOW same AS (PARTITION BY i_group, role)
        QUALIFY women > 0 AND men > 0 AND count(*) OVER same > 1
    ), scores AS (
        SELECT *, (
            ln((n_women + prior) / (women + $prior - n_women - prior))
            - ln((n_men + prior) / (men + $prior - n_men - prior))
        ) / sqrt(1 / (n_women + prior) + 1 / (n_men + prior)) AS z
        FROM totals
    )
    SELECT i_group, role, if(z > 0, 'women', 'men') AS marks,
        row_number() OVER (PARTITION BY i_group, role, z > 0 ORDER BY abs(z) DESC, lemma) AS rank,
        lemma, n_women, n_men, z
    FROM scores WHERE z <> 0 QUALIFY rank <= $n_words
    ORDER BY i_group, role, marks DESC, rank
"""


def counted_characters(*, unnamed: bool, narrator: bool) -> str:
    """An SQL condition on `characters`. A narrator, named or not, follows the `narrator` switch."""
    return f"if(is_narrator, {bool(narrator)}, is_named OR {bool(unnamed)})"


def measure_gender(
    out: str | Path,
    *,
    unnamed: bool = False,
    narrator: bool = False,
    ungendered: bool = False,
    min_mentions: int = 0,
    n_words: int = 0,
    **scope: Any,
) -> Result:
    """Women's pooled share of `attention`, `characters` and `speech`, and the share of each `_left_out`.

    Named women and men are counted. The switches add the unnamed, the narrator, and (to the denominator)
    those whose gender is `they` or `unknown`. With `n_words`, `details["words"]` lists that many lemmas
    that mark women, and men, in each role. `scope` takes the fields of `Scope`.
    """
    selection = Selection(out, **scope)
    counted = f"{counted_characters(unnamed=unnamed, narrator=narrator)} AND n_mentions >= {min_mentions:d}"
    if not ungendered:
        counted += " AND gender IN ('she', 'he')"
    shares = {
        "women": f"{counted} AND gender = 'she'",
        "men": f"{counted} AND gender = 'he'",
        "counted": counted,
        "uncounted": f"NOT ({counted})",
        "all": "true",
    }
    sums = ", ".join(
        f"sum(if({condition}, {amount}, 0))::BIGINT AS {name}_{share}"
        for name, amount in _AMOUNTS.items()
        for share, condition in shares.items()
    )
    found = selection.sql.sql(f"SELECT book_id, {sums} FROM characters GROUP BY book_id").df()
    counts = found.set_index("book_id").reindex(selection.books["book_id"], fill_value=0)
    counts = counts.reset_index(drop=True)

    ratios = {name: (f"{name}_women", f"{name}_counted") for name in _AMOUNTS}
    ratios |= {f"{name}_left_out": (f"{name}_uncounted", f"{name}_all") for name in _AMOUNTS}
    per_book = pd.DataFrame({name: counts[top] / counts[bottom] for name, (top, bottom) in ratios.items()})
    details = {}
    if n_words > 0:
        values = {"prior": _PRIOR_WORDS, "n_words": n_words}
        words = selection.sql.execute(_MARKING_WORDS.format(counted=counted), values).df()
        details["words"] = selection.labelled(words)
    switches = {"unnamed": unnamed, "narrator": narrator, "ungendered": ungendered}
    return selection.result(
        "gender",
        selection.pooled(selection.by_work(counts), ratios),
        per_book.join(counts),
        why_empty="no counted character has any. See --unnamed and --narrator",
        settings=switches | {"min_mentions": min_mentions},
        details=details,
    )

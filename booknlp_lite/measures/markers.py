"""The words that mark women and men, ranked so that no one author can make a marker."""

import pandas as pd

from booknlp_lite.measures.selection import Selection

_PRIOR_WORDS = 1_000  # The weight of the prior, in words: it keeps rare words from the top of a list.

# Log-odds with an informative Dirichlet prior (Monroe, Colaresi and Quinn 2008), over its standard error.
# Of all `women`'s and `men`'s words in a role, w and m are this one.
_Z = f"""
    CREATE TEMP MACRO log_odds(n, total, prior) AS ln((n + prior) / (total + {_PRIOR_WORDS} - n - prior));
    CREATE TEMP MACRO z_given(w, m, women, men, prior) AS
        (log_odds(w, women, prior) - log_odds(m, men, prior)) / sqrt(1 / (w + prior) + 1 / (m + prior));
    CREATE TEMP MACRO z_score(w, m, women, men) AS if(
        women > 0 AND men > 0 AND 0 < w + m AND w + m < women + men,
        z_given(w, m, women, men, {_PRIOR_WORDS} * (w + m) / (women + men)),
        0
    )
"""
_MARKERS = """
    WITH uses AS (
        SELECT i_group, role, i_source, if(is_negated, 'not ', '') || lower(lemma) AS lemma,
            count(*) FILTER (gender = 'she') AS w, count(*) FILTER (gender = 'he') AS m,
            count(DISTINCT i_work) FILTER (gender = 'she') AS w_works,
            count(DISTINCT i_work) FILTER (gender = 'he') AS m_works
        FROM attributes JOIN characters USING (book_id, character_id) JOIN chosen USING (book_id)
        WHERE {counted} AND gender IN ('she', 'he')
        GROUP BY 1, 2, 3, 4
    ), sources AS (
        SELECT i_group, role, i_source, sum(w) AS own_women, sum(m) AS own_men FROM uses GROUP BY ALL
    ), roles AS (
        SELECT i_group, role, sum(w) AS women, sum(m) AS men FROM uses GROUP BY ALL
    ), words AS (
        SELECT i_group, role, lemma, sum(w)::BIGINT AS n_women, sum(m)::BIGINT AS n_men,
            sum(w_works)::BIGINT AS women_works, sum(m_works)::BIGINT AS men_works
        FROM uses GROUP BY ALL
    ), scores AS (
        SELECT i_group, role, lemma, n_women, n_men, women_works, men_works,
            z_score(n_women, n_men, women, men) AS pooled,
            least(abs(pooled), min(
                sign(z_score(n_women, n_men, women, men))
                * z_score(n_women - w, n_men - m, women - own_women, men - own_men)
            ) FILTER (i_source >= 0)) AS strength
        FROM uses JOIN words USING (i_group, role, lemma) JOIN sources USING (i_group, role, i_source)
            JOIN roles USING (i_group, role)
        GROUP BY i_group, role, lemma, n_women, n_men, women_works, men_works, women, men
    )
    SELECT i_group, role, if(pooled > 0, 'women', 'men') AS marks,
        row_number() OVER (PARTITION BY i_group, role, pooled > 0 ORDER BY strength DESC, lemma) AS rank,
        lemma, n_women, n_men, sign(pooled) * strength AS z, if(pooled > 0, women_works, men_works) AS n_works
    FROM scores WHERE strength > 1e-9 QUALIFY rank <= $n_words
    ORDER BY i_group, role, marks DESC, rank
"""


def marking_words(selection: Selection, counted: str, n_words: int) -> pd.DataFrame:
    """`z` is the weakest that a word has without any one source that uses it. `counted` is SQL."""
    selection.sql.execute(_Z)
    words = selection.sql.execute(_MARKERS.format(counted=counted), {"n_words": n_words}).df()
    if (selection.works["source"] < 0).any():
        selection.notes.append("A group of one work has no other to bear out its words.")
    return selection.labelled(words)

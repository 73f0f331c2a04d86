"""How well their words tell women from men, after Underwood, Bamman and Lee (2018)."""

from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from booknlp_lite.errors import BadInput
from booknlp_lite.measures.gender import counted_characters
from booknlp_lite.measures.methods import Recipe
from booknlp_lite.measures.result import Result
from booknlp_lite.measures.selection import ScopeOptions, Selection
from booknlp_lite.measures.spelling import british

# The study's settings.
GIVEAWAYS = (
    "he", "she", "him", "her", "man", "woman", "boy", "girl", "manhood", "womanhood", "boyhood", "girlhood",
    "husband", "wife", "bride", "fiancé", "fiancée", "fiance", "fiancee", "mistress", "son", "daughter",
    "brother", "sister", "lady", "gentleman", "ladyship", "lordship",
)  # fmt: skip
_MIN_WORDS, _MEDIAN_WORDS = 16, 54
_POOL, _N_FEATURES, _N_FOLDS = 2_000, 2_200, 10
_CS = (3e-5, 1e-4, 3e-4, 1e-3)
_FEWEST = 10  # Of each gender. With fewer, an accuracy says nothing.

# Up to half of each gender's pool lies on either side of the median.
_POOL_SQL = """
    CREATE TEMP TABLE pool AS
    SELECT *, row_number() OVER (PARTITION BY i_group ORDER BY book_id, character_id) - 1 AS i_character
    FROM (
        SELECT i_group, i_work, i_book, book_id, character_id, gender = 'she' AS is_woman, count(*) AS length
        FROM attributes JOIN characters USING (book_id, character_id) JOIN chosen USING (book_id)
        WHERE {counted} AND gender IN ('she', 'he') AND NOT list_contains($giveaways, lower(word))
        GROUP BY 1, 2, 3, 4, 5, 6 HAVING length >= $min_words
        QUALIFY row_number() OVER (
            PARTITION BY i_group, is_woman, length > $median
            ORDER BY md5(concat_ws(' ', $seed, book_id, character_id))
        ) <= $per_side
    )
"""
_BAGS_SQL = """
    CREATE TEMP TABLE bags AS
    SELECT i_group, i_character, role = 'patient' AS is_patient, lower(word) AS word, count(*) AS n
    FROM attributes JOIN pool USING (book_id, character_id)
    WHERE NOT list_contains($giveaways, lower(word)) GROUP BY 1, 2, 3, 4
"""


class _Trial(NamedTuple):
    """One sample's cross-validation, at its best C."""

    rows: np.ndarray  # The sampled rows of the pool.
    is_right: np.ndarray
    c: float
    features: np.ndarray  # Columns of the bags.
    weights: np.ndarray  # Per standard deviation, positive for women: the weakest over the folds.


def measure_differentiation(
    out: str | Path,
    *,
    unnamed: bool = False,
    n_samples: int = 15,
    sample_size: int = 800,
    n_words: int = 50,
    **scope: Unpack[ScopeOptions],
) -> Result:
    """Each group's cross-validated `accuracy`, on `n_samples` samples of up to `sample_size` a gender.

    `details["words"]` has the `n_words` that weigh most for women and for men, and `details["samples"]`
    each sample's size, median length, best C and accuracy. `scope` takes the fields of `Scope`.
    """
    if n_samples < 1 or sample_size < _FEWEST:
        raise BadInput(f"Take at least one sample, of at least {_FEWEST} women and as many men.")
    selection = Selection(out, **scope)
    selection.leave_out_alluded()
    sql, seed = selection.sql, selection.scope.seed
    giveaways = {"giveaways": list(GIVEAWAYS)}
    limits = {"min_words": _MIN_WORDS, "median": _MEDIAN_WORDS, "per_side": max(_POOL // 2, sample_size)}
    counted = counted_characters(unnamed=unnamed, narrator=False)
    sql.execute(_POOL_SQL.format(counted=counted), giveaways | limits | {"seed": seed})
    sql.execute(_BAGS_SQL, giveaways)

    tally = np.zeros((len(selection.books), 2), int)
    samples, words = [], []
    for group, pool in sql.sql("FROM pool ORDER BY i_group, i_character").df().groupby("i_group"):
        bags, vocabulary = _bags(sql.execute("FROM bags WHERE i_group = ?", [int(group)]).df())
        authors = selection.works["author"].to_numpy()[pool["i_work"]]
        rng, weights = np.random.default_rng(seed), np.zeros(len(vocabulary))
        trials = [t for _ in range(n_samples) if (t := _try(pool, bags, authors, sample_size, rng))]
        for trial in trials:
            sample = pool.iloc[trial.rows]
            np.add.at(tally, sample["i_book"].to_numpy(), np.c_[trial.is_right, np.ones(len(sample), int)])
            weights[trial.features] += trial.weights / len(trials)
            samples.append(
                (group, len(sample) // 2, sample["length"].median(), trial.c, trial.is_right.mean())
            )
        for marks, sign in (("women", 1), ("men", -1)):
            top = [i for i in np.argsort(-sign * weights, kind="stable")[:n_words] if sign * weights[i] > 0]
            theirs = pool[pool["is_woman"] == (sign > 0)]
            has_word = pd.DataFrame(bags[theirs["i_character"].to_numpy()][:, top].toarray() > 0)
            n_works = has_word.groupby(theirs["i_work"].to_numpy()).any().sum()
            for rank, (i, n) in enumerate(zip(top, n_works, strict=True), 1):
                words.append((group, marks, rank, vocabulary[i], weights[i], n))

    by_sample = pd.DataFrame(samples, columns=["i_group", "n_each", "median_words", "c", "accuracy"])
    by_word = pd.DataFrame(words, columns=["i_group", "marks", "rank", "word", "weight", "n_works"])
    if len(small := by_sample["n_each"][by_sample["n_each"] < sample_size]):
        selection.notes.append(
            f"Samples have as few as {small.min()} women and as many men, not {sample_size}. Accuracy rises "
            "with sample size, so compare groups at a --sample-size that all of them can fill."
        )
    counts = pd.DataFrame(tally, columns=["n_right", "n_tried"])
    return selection.result(
        "differentiation",
        selection.pooled(selection.by_work(counts), {"accuracy": ("n_right", "n_tried")}),
        counts.assign(accuracy=counts["n_right"] / counts["n_tried"]),
        recipe=_recipe(unnamed, n_samples, by_sample["n_each"]),
        why_empty=f"it takes {_FEWEST} women and {_FEWEST} men of like length, each with {_MIN_WORDS} words "
        "or more, and both from two authors or more. Use larger groups, such as --by period",
        settings={"unnamed": unnamed, "n_samples": n_samples, "sample_size": sample_size},
        details={"words": selection.labelled(by_word), "samples": selection.labelled(by_sample)},
    )


def _recipe(unnamed: bool, n_samples: int, n_each: pd.Series) -> Recipe:
    size = " to ".join(f"{n:,}" for n in sorted({n_each.min(), n_each.max()})) if len(n_each) else "no"
    return Recipe(
        shown=["accuracy"],
        method="Following Underwood, Bamman and Lee 2018, we measured how well L2 logistic regression tells "
        "women from men by the words for what they do, undergo, have and are, less words such as “wife” that "
        f"give gender away. Characters had at least {_MIN_WORDS} such words, were "
        f"{'named or not' if unnamed else 'named'}, and were not first-person narrators. In each group we "
        f"drew {n_samples} samples of {size} women and as many men, matched in length, and cross-validated "
        f"the {_N_FEATURES:,} most widespread words in up to {_N_FOLDS} folds, with each author in one fold "
        f"and classes weighted equally. The best of {len(_CS)} regularization strengths counted. Intervals "
        "resample the held-out verdicts, without training again.",
        caption=f"Chance is 50%. Samples have {size} women and as many men; accuracy rises with their size. "
        "First-person narrators are left out.",
    )


def _bags(rows: pd.DataFrame) -> tuple[csr_array, np.ndarray]:
    """Counts (n_characters, n_words), and the words in alphabetical order."""
    spelled = rows["word"].map({word: british(word) for word in rows["word"].unique()})
    columns, vocabulary = pd.factorize(spelled.mask(rows["is_patient"], "was-" + spelled), sort=True)
    return csr_array((rows["n"], (rows["i_character"], columns))), np.asarray(vocabulary)


def _sample(pool: pd.DataFrame, size: int, rng: np.random.Generator) -> np.ndarray:
    """As many women as men on each side of the median length, and both sides equal if the pool allows."""
    is_long, is_woman = pool["length"].to_numpy() > _MEDIAN_WORDS, pool["is_woman"].to_numpy()
    sides = [[np.flatnonzero(side & g) for g in (is_woman, ~is_woman)] for side in (~is_long, is_long)]
    most_short, most_long = (min(map(len, side)) for side in sides)
    n_short = min(most_short, max(size // 2, size - most_long))
    quotas = (n_short, min(most_long, size - n_short))
    return np.concatenate(
        [rng.permutation(rows)[:quota] for side, quota in zip(sides, quotas, strict=True) for rows in side]
    )


def _try(
    pool: pd.DataFrame, bags: csr_array, authors: np.ndarray, size: int, rng: np.random.Generator
) -> _Trial | None:
    # scikit-learn takes a second to import, which the other measures need not pay.
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold
    from sklearn.preprocessing import StandardScaler

    rows = _sample(pool, size, rng)
    is_woman, authors, bags = pool["is_woman"].to_numpy()[rows], authors[rows], bags[rows]
    if len(rows) < 2 * _FEWEST or len(set(authors)) < 2:
        return None
    spread = (bags > 0).sum(axis=0)
    features = np.argsort(-spread, kind="stable")[: min(_N_FEATURES, np.count_nonzero(spread))]
    frequencies = (bags[:, features].toarray() / bags.sum(axis=1)[:, None]).astype(np.float32)

    n_folds = min(_N_FOLDS, len(set(authors)))
    is_right, weights = np.zeros((len(_CS), len(rows)), bool), np.zeros((len(_CS), n_folds, len(features)))
    for fold, (train, test) in enumerate(GroupKFold(n_folds).split(rows, groups=authors)):
        if len(set(is_woman[train])) < 2:
            return None
        scaler = StandardScaler().fit(frequencies[train])
        known, unknown = scaler.transform(frequencies[train]), scaler.transform(frequencies[test])
        # Holding out an author's women leaves a surplus of men. Unweighted, so faint a model would follow
        # that surplus and score below chance.
        model = LogisticRegression(class_weight="balanced", warm_start=True, max_iter=1_000)
        for i, c in enumerate(_CS):
            model.set_params(C=c).fit(known, is_woman[train])
            is_right[i, test] = model.predict(unknown) == is_woman[test]
            weights[i, fold] = model.coef_[0]
    best = int(is_right.sum(axis=1).argmax())
    # Some fold lacks each author, so a word that one author favours is weak there.
    weakest = np.clip(0, weights[best].min(axis=0), weights[best].max(axis=0))
    return _Trial(rows, is_right[best], _CS[best], features, weakest)

"""How well words predict a book's label, and which books fit theirs least."""

from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from sklearn.naive_bayes import MultinomialNB

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.exploration import Exploration, conclude, one_column
from booknlp_lite.explore.matrix import count_terms
from booknlp_lite.explore.words import Options, choose

_TERMS, _FOLDS, _MOST_NUMBERS, _BOOK_WORDS = 3_000, 10, 12, 10_000


def classify(out: str | Path, column: str, **options: Unpack[Options]) -> Exploration:
    """A row per book, least fitting first, with the label that naive Bayes gave it without seeing its author.

    `fit` is the log odds, per thousand words, of its own label against the likeliest other. Details: each
    label's recall (`labels`).
    """
    selection, words = choose(out, options, by=[column])
    labels, notes = one_column(selection), []
    column = selection.by[0]
    if labels.dtype.kind in "if" and labels.nunique() > _MOST_NUMBERS and column not in ("decade", "period"):
        labels = labels.groupby(pd.qcut(labels, 4, labels=False, duplicates="drop")).transform(
            lambda values: np.full(len(values), f"{values.min():g} to {values.max():g}")
        )
        notes.append(f"`{column}` has many values, so it is cut into quarters.")
    # An author cannot be told from other authors' books alone, so there the work is what is held out.
    held = "work" if column == "author" else "author"
    holder = selection.works["author"].to_numpy()[selection.work_of_book]
    holder = pd.Series(selection.books["work_id"].factorize()[0] if held == "work" else holder)
    is_used = holder.groupby(labels).transform("nunique").fillna(0).to_numpy() > 1
    if labels[is_used].nunique() < 2:
        raise BadInput(
            f"Too few books to classify by `{column}`: two of its values must each have two {held}s or more. "
            "Add books, or choose another column."
        )
    matrix = count_terms(selection, words).common(_TERMS)
    is_used &= matrix.counts.sum(axis=1) > 0
    if not is_used.all():
        notes.append(
            f"Left out, with no words, no label or a label that one {held} has: {(~is_used).sum():,}."
        )
    # Every book weighs the same, or the longest would set its label's rates.
    counts = matrix.per_word()[np.flatnonzero(is_used)] * _BOOK_WORDS
    truth, names = labels[is_used].factorize(sort=True)
    fold = _folds(holder[is_used].to_numpy(), truth, selection.scope.seed)
    scores = np.zeros((len(truth), len(names)))
    for held_out in np.unique(fold):
        train, test = np.flatnonzero(fold != held_out), np.flatnonzero(fold == held_out)
        model = MultinomialNB(fit_prior=False).partial_fit(counts[train], truth[train], range(len(names)))
        scores[test] = model.predict_joint_log_proba(counts[test])
    is_own = truth[:, None] == np.arange(len(names))
    table = selection.books.loc[is_used, ["book_id", "title", "author", "year"]].assign(
        label=names[truth],
        predicted=names[scores.argmax(axis=1)],
        fit=(scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)) * 1_000 / _BOOK_WORDS,
    )
    is_right = (table["label"] == table["predicted"]).astype(bool)
    recall = is_right.groupby(table["label"]).agg(n_books="size", recall="mean").reset_index()
    notes.append(
        f"Right for {is_right.mean():.1%} of {len(table):,} books, each with its {held} held out. Mean "
        f"recall over labels is {recall['recall'].mean():.1%}, where chance gives {1 / len(names):.1%}."
    )
    table = table.sort_values("fit", kind="stable", ignore_index=True)
    return conclude("classify", selection, words, {}, table, details={"labels": recall}, notes=notes)


def _folds(holder: np.ndarray, truth: np.ndarray, seed: int) -> np.ndarray:
    """Deal each label's holders round the folds. Unlike scikit-learn's splitters, this needs no minimum."""
    firsts = pd.Series(truth).groupby(holder).first().sample(frac=1, random_state=np.random.default_rng(seed))
    return firsts.sort_values(kind="stable").index.get_indexer(holder) % _FOLDS

"""Sentiment by a word list: through a book, and in the sentences that mention each character."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.exploration import Exploration, conclude, require_positive
from booknlp_lite.explore.words import CONTENT, Options, cast_of, choose, each_books_words
from booknlp_lite.figures import BAND_KEY, add_caption, draw_band, narrative_axis, new_figure, styled
from booknlp_lite.readers.files import Refusal, naming
from booknlp_lite.readers.sheets.grids import read_grids

LIMITS = (
    "A word list cannot hear irony or context, and scores words by today's use. A character's score is that "
    "of the sentences that mention them, not what they feel. Trust only broad shapes, and read the passages."
)
_NEGATIONS = ("not", "n't", "never", "no", "nor", "neither", "without", "hardly", "scarcely", "cannot")
_NEGATION_REACH, _MOST_BINS, _CHARACTERS_DRAWN, _ENOUGH_WORDS = 3, 100, 3, 200


def sentiment(
    out: str | Path,
    *,
    lexicon: str | Path | Mapping[str, float] | None = None,
    n_bins: int = 20,
    **options: Unpack[Options],
) -> Exploration:
    """A row per book and stretch of it; `value` is the words' summed scores per hundred words.

    `lexicon` is a sheet of words and scores, or a mapping; by default, VADER's. Details: the mean curve
    (`collection`), and the same score around each character (`characters`, `character_curves`).
    """
    require_positive(bins=n_bins)
    if n_bins > _MOST_BINS:
        raise BadInput(f"Narrative time can have up to {_MOST_BINS} bins, not {n_bins}.")
    if lexicon is None:
        scores = pd.Series(SentimentIntensityAnalyzer().lexicon)
    else:
        listed = lexicon if isinstance(lexicon, Mapping) else read_lexicon(Path(lexicon))
        scores = pd.Series(
            {word.lower().replace("’", "'"): score for word, score in listed.items()}, dtype=float
        )
    selection, words = choose(out, options)
    snapshot, curves, around = selection.snapshot, {}, {}
    for book_id, found in zip(selection.books["book_id"], each_books_words(selection, words), strict=True):
        score = _look_up(found["word"], scores).fillna(_look_up(found["lemma"], scores))
        # VADER was made for tweets, where "like", "well" and "no" are verdicts. In novels they seldom are.
        is_telling = lexicon is not None or found["upos"].isin([*CONTENT, "ADV"]) & (found["word"] != "well")
        score = score.where(found["is_kept"] & is_telling & ~_is_negated(found))
        stretch = ((found["position"] * n_bins).astype(int) + 0.5) / n_bins
        parts = pd.DataFrame({"score": score.fillna(0), "n_scored": score.notna().astype(int), "n_words": 1})
        curves[book_id] = parts.groupby(stretch).sum()
        sentences = parts.groupby([found["sentence_id"], stretch]).sum().reset_index()
        ids = {"book_ids": [book_id]}
        mentions = (
            snapshot.table("mentions", **ids, columns=["character_id", "head_token"]).drop_null().to_pandas()
        )
        sentence_of = snapshot.table("tokens", **ids, columns=["sentence_id"])["sentence_id"].to_numpy()
        named = pd.DataFrame(
            {"character_id": mentions["character_id"], "sentence_id": sentence_of[mentions["head_token"]]}
        )
        near = named.drop_duplicates().merge(sentences).merge(cast_of(selection, book_id))
        around[book_id] = near.groupby(["character_id", "name", "position"])[list(parts)].sum()

    by_book, by_character = (pd.concat(parts, names=["book_id"]) for parts in (curves, around))
    if not by_book["n_scored"].sum():
        raise BadInput("No word of the lexicon is in these books. Check the list, or widen --source.")
    table = _rated(by_book)
    wide = table.pivot(index="book_id", columns="position", values="value").reindex(
        selection.books["book_id"]
    )
    mean = selection.averaged(wide.groupby(selection.work_of_book).mean().rename(columns=str)).table()
    details = {
        "collection": mean.rename(columns={"measure": "position"}).astype({"position": float}),
        "characters": _rated(by_character.groupby(["book_id", "character_id", "name"]).sum()),
        "character_curves": _rated(by_character),
    }
    source = "VADER" if lexicon is None else dict(lexicon) if isinstance(lexicon, Mapping) else str(lexicon)
    settings, figure = {"lexicon": source, "n_bins": n_bins}, _draw(details, len(selection.books))
    notes = [LIMITS, *(selection.on_intervals(mean) if len(selection.books) > 1 else [])]
    return conclude(
        "sentiment", selection, words, settings, table, details=details, notes=notes, figure=figure
    )


def _look_up(words: pd.Series, scores: pd.Series) -> pd.Series:
    codes, spellings = words.factorize()
    return pd.Series(scores.reindex(spellings).to_numpy()[codes], words.index)


def _is_negated(words: pd.DataFrame) -> pd.Series:
    """One who is "not happy" is neither happy nor quite unhappy, so the word gets no score."""
    place = words.index.to_series()
    last_negation = place.where(words["word"].isin(_NEGATIONS)).groupby(words["sentence_id"]).ffill()
    return (place - last_negation).between(1, _NEGATION_REACH)


def _rated(sums: pd.DataFrame) -> pd.DataFrame:
    return sums.assign(value=100 * sums["score"] / sums["n_words"]).drop(columns="score").reset_index()


def read_lexicon(path: Path) -> dict[str, float]:
    """From CSV, TSV or xlsx: a word, then its score. Rows above the first such row are headings."""
    with naming(path, BadInput):
        for grid in read_grids(path):  # One for each worksheet, or each separator that the file may have.
            scores: dict[str, float] = {}
            for line, row in grid:
                cells = [cell.strip() for cell in row if cell.strip()]
                if not scores and cells and ";" in cells[0]:
                    continue  # "gloomy;-2,5" has been split at the wrong mark.
                if len(cells) > 1 and math.isfinite(score := _number(cells[1])):
                    if scores.setdefault(cells[0].lower(), score) != score:
                        raise Refusal(f"line {line} gives `{cells[0]}` a second score. Keep one.")
                elif cells and scores:
                    raise Refusal(f"line {line} needs a word and then a number, such as: gloomy,-2.5")
            if scores:
                return scores
        raise Refusal("no line has a word and then a number, such as: gloomy,-2.5")


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))  # No score runs to thousands.
    except ValueError:
        return math.nan


@styled()
def _draw(details: dict[str, pd.DataFrame], n_books: int) -> Figure:
    figure = new_figure(3.0)
    axes = figure.subplots()
    draw_band(axes, details["collection"], "position", "Whole book" if n_books == 1 else "Mean of works", 0)
    if n_books == 1:
        curves = details["character_curves"].assign(low=np.nan, high=np.nan)
        curves = curves[(curves["character_id"] < _CHARACTERS_DRAWN) & (curves["n_words"] >= _ENOUGH_WORDS)]
        for index, (_, rows) in enumerate(curves.groupby("character_id"), 1):
            draw_band(axes, rows, "position", rows["name"].iloc[0], index)
    axes.set_ylabel("Score per hundred words")
    narrative_axis(axes)
    if n_books > 1:
        add_caption(figure, BAND_KEY)
    figure.legend(loc="outside upper center", ncols=4)
    return figure

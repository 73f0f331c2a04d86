"""How often given words are used, year by year."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd
from matplotlib.figure import Figure

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.exploration import Exploration, conclude
from booknlp_lite.explore.matrix import DocumentTerms, count_terms
from booknlp_lite.explore.words import Options, choose
from booknlp_lite.figures import BAND_KEY, add_caption, draw_band, label, new_figure, styled, year_axis

_LINES = 8


def plain_words(words: str | Sequence[str]) -> list[str]:
    """As the matrix spells them, from a list or from text with commas."""
    listed = ",".join([words] if isinstance(words, str) else words).lower().replace("’", "'").split(",")
    return list(dict.fromkeys(filter(None, map(str.strip, listed))))


def find_terms(matrix: DocumentTerms, asked: Sequence[str], advice: str) -> list[int]:
    found = pd.Index(matrix.terms).get_indexer(asked)
    if missing := [word for word, term in zip(asked, found, strict=True) if term < 0]:
        raise BadInput(
            f"Not among these books' words: {', '.join(missing)}. {advice} "
            "Characters' names are left out unless you pass --keep-names."
        )
    return found.tolist()


def trends(
    out: str | Path,
    words: str | Sequence[str],
    *,
    by: str | Sequence[str] = "year",
    lemmas: bool = False,
    **options: Unpack[Options],
) -> Exploration:
    """Uses of each word per million words in each group, with 95% intervals from resampling works."""
    if not (asked := plain_words(words)):
        raise BadInput("Name at least one word to follow.")
    selection, chosen = choose(out, options, by=by)
    matrix = count_terms(selection, chosen, lemmas=lemmas)
    terms = find_terms(matrix, asked, "Give single words, without hyphens.")
    parts = pd.DataFrame(matrix.counts[:, terms].toarray(), columns=asked)
    parts["N"] = matrix.units["n_words"] / 1e6  # No word has a capital.
    table = selection.pooled(selection.by_work(parts), {word: (word, "N") for word in asked}).table()
    table = table.rename(columns={"measure": "word"})
    notes = ["`value` is uses per million words.", *selection.on_intervals(table)]
    figure = _draw(table, selection.by)
    return conclude(
        "trends", selection, chosen, {"words": asked, "lemmas": lemmas}, table, notes=notes, figure=figure
    )


@styled()
def _draw(table: pd.DataFrame, by: list[str]) -> Figure | None:
    if not by or table[by[0]].dtype.kind not in "if":
        return None
    figure = new_figure(3.2)
    axes = figure.subplots()
    for index, (names, rows) in enumerate(list(table.groupby(["word", *by[1:]], sort=False))[:_LINES]):
        draw_band(axes, rows.dropna(subset=by[0]), by[0], ", ".join(map(str, names)), index)
    axes.set(xlabel=label(by[0].capitalize()), ylabel="Uses per million words", ylim=(0, None))
    year_axis(axes)
    add_caption(figure, BAND_KEY)
    figure.legend(loc="outside upper center", ncols=3)
    return figure

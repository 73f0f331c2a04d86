"""The page about one book."""

from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from booknlp_lite.book.schema import ROLES
from booknlp_lite.figures import publish
from booknlp_lite.measures.gender import counted_characters
from booknlp_lite.report.book_figures import event_curve, network, presence
from booknlp_lite.report.pages import PAGE, write_page
from booknlp_lite.report.reader import reader_data
from booknlp_lite.report.story import DOUBTFUL_BELOW, read_story
from booknlp_lite.report.storyline import storyline
from booknlp_lite.store import Snapshot

FIGURES = {"presence": presence, "storyline": storyline, "network": network, "events": event_curve}
_TYPICAL_WORDS = 4


def typical_words(attributes: pd.DataFrame) -> dict[int, dict[str, list[tuple[str, int]]]]:
    """By character and role: the (lemma, count)s that most exceed the cast's rate, by Poisson deviance."""
    counts = attributes.groupby(["character_id", "role", "lemma"]).size().rename("n").reset_index()

    def total(*keys: str) -> pd.Series:
        return counts.groupby(list(keys))["n"].transform("sum")

    expected = total("character_id", "role") * total("role", "lemma") / total("role")
    counts["deviance"] = counts["n"] * np.log(counts["n"] / expected) - counts["n"] + expected
    # A word used once says little, and one that is mostly denied ("not proud") would say the opposite.
    n_denied = attributes.groupby(["character_id", "role", "lemma"])["is_negated"].sum().to_numpy()
    typical = counts[(counts["n"] >= expected) & (counts["n"] > 1) & (2 * n_denied < counts["n"])]
    typical = typical.sort_values(["deviance", "n", "lemma"], ascending=[False, False, True])
    words: dict[int, dict[str, list[tuple[str, int]]]] = defaultdict(lambda: {role: [] for role in ROLES})
    for who, role, lemma, n, _ in typical.groupby(["character_id", "role"]).head(_TYPICAL_WORDS).to_numpy():
        words[who][role].append((lemma, n))
    return words


def write_book_page(snapshot: Snapshot, book_id: str, folder: Path) -> None:
    [book] = snapshot.table("books", book_ids=[book_id]).to_pylist()
    story = read_story(snapshot, book_id, book["n_tokens"])
    cast, quotes = snapshot.table("characters", book_ids=[book_id]), story.tables.quotes
    with duckdb.connect() as sql:
        counted = sql.from_arrow(cast).filter(counted_characters(unnamed=False, narrator=False)).df()
    amounts = counted[[f"n_{role}" for role in ROLES]].sum(axis=1).groupby(counted["gender"]).sum()
    drawn = {name: draw(story) for name, draw in FIGURES.items()}
    reader = reader_data(story, dict(zip(counted["character_id"], counted["gender"], strict=True)))
    write_page(
        folder / PAGE,
        "book.html",
        ["lists.js", "reader.js"] if reader else ["lists.js"],
        book=book,
        cast=cast.to_pylist(),
        typical=typical_words(story.attributes),
        n_for_women=int(amounts.get("she", 0)),
        n_for_men=int(amounts.get("he", 0)),
        n_quotes=len(quotes),
        n_doubtful=int((quotes["confidence"].fillna(0).astype(float).round(6) < DOUBTFUL_BELOW).sum()),
        doubtful_below=DOUBTFUL_BELOW,
        figures={name: publish(figure, folder, name) for name, figure in drawn.items() if figure},
        reader=reader,
        link=story.link,
    )

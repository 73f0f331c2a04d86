"""The page about one book."""

from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from booknlp_lite.book.schema import ROLES
from booknlp_lite.collection.summary import DOUBTFUL_CAST_ABOVE
from booknlp_lite.figures import publish
from booknlp_lite.measures.gender import counted_characters
from booknlp_lite.report.book_figures import event_curve, network, presence
from booknlp_lite.report.correcting import InForce, editing_data, why_not_corrigible
from booknlp_lite.report.family import family_tree, listed_ties
from booknlp_lite.report.pages import PAGE, write_page
from booknlp_lite.report.reader import reader_data
from booknlp_lite.report.review import Tables
from booknlp_lite.report.story import DOUBTFUL_BELOW, Story, is_doubtful, read_story
from booknlp_lite.report.storyline import storyline
from booknlp_lite.report.whereabouts import itineraries
from booknlp_lite.store import Snapshot

FIGURES = {
    "presence": presence,
    "storyline": storyline,
    "network": network,
    "family": family_tree,
    "places": itineraries,
    "events": event_curve,
}
_TYPICAL_WORDS = 4
_READING = ["book.js", "reader.js", "passages.js"]
_CORRECTING = ["draft.js", "sheets.js", "saving.js", "edits.js", "dialogs.js", "review.js"]


def typical_words(attributes: pd.DataFrame) -> dict[int, dict[str, list[tuple[str, int]]]]:
    """By character and role: the (lemma, count)s that most exceed the cast's rate, by Poisson deviance.

    Doubtful rows do not count, since one wrong chain of pronouns can give someone another's words.
    """
    attributes = attributes[~is_doubtful(attributes["confidence"])]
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


def write_book_page(
    snapshot: Snapshot, book_id: str, folder: Path, in_force: InForce, *, alluded: bool
) -> None:
    [book] = snapshot.table("books", book_ids=[book_id]).to_pylist()
    story = read_story(snapshot, book_id, book["n_tokens"], alluded=alluded)
    everyone, quotes = snapshot.table("characters", book_ids=[book_id]), story.annotations.quotes
    is_listed = np.isin(everyone["character_id"], story.tables.characters["character_id"])
    cast = everyone.filter(is_listed)
    with duckdb.connect() as sql:
        counted = sql.from_arrow(cast).filter(counted_characters(unnamed=False, narrator=True)).df()
    drawn = {name: draw(story) for name, draw in FIGURES.items()}
    reader = reader_data(story, dict(zip(counted["character_id"], counted["gender"], strict=True)))
    why_not = why_not_corrigible(book)
    if reader and not why_not:
        reader["editing"] = editing_data(book, _reviewed(snapshot, story), in_force, folder)
    values = {
        "why_not_corrigible": why_not,
        "book": book,
        "has_doubtful_cast": (book["cast_doubt"] or 0) > DOUBTFUL_CAST_ABOVE,
        "cast": cast.to_pylist(),
        "alluded": everyone.filter(~is_listed)["name"].to_pylist(),
        "ties": listed_ties(story),
        "typical": typical_words(story.attributes),
        "attention": _attention(counted[~counted["is_narrator"]]),
        "attention_with_narrator": _attention(counted),
        "n_quotes": len(quotes),
        "n_doubtful": int(is_doubtful(quotes["confidence"].fillna(0)).sum()),
        "doubtful_below": DOUBTFUL_BELOW,
        "figures": {name: publish(figure, folder, name) for name, figure in drawn.items() if figure},
        "reader": reader,
        "link": story.link,
    }
    scripts = (_READING if reader else []) + ([] if why_not else _CORRECTING)
    write_page(folder / PAGE, "book.html", scripts, values)


def _reviewed(snapshot: Snapshot, story: Story) -> Tables:
    book = story.annotations
    return Tables(
        characters=book.characters,
        mentions=book.mentions,
        quotes=book.quotes,
        sections=snapshot.table("sections", book_ids=[book.book_id]).to_pandas(),
        paragraph_id=book.tokens["paragraph_id"].to_numpy(),
    )


def _attention(cast: pd.DataFrame) -> dict[str, int]:
    """The words that characterize women (`she`) and men (`he`), and both (`n`)."""
    words = cast[[f"n_{role}" for role in ROLES]].sum(axis=1)
    by_gender = {gender: int(words[cast["gender"] == gender].sum()) for gender in ("she", "he")}
    return by_gender | {"n": sum(by_gender.values())}

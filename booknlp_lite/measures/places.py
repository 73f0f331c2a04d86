"""How many places women and men are in, and how many of those are buildings, after Soni et al. (2023)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from booknlp_lite.book.place_words import RELATIONS
from booknlp_lite.errors import BadInput
from booknlp_lite.measures.bootstrap import mean_of
from booknlp_lite.measures.gender import counted_characters
from booknlp_lite.measures.methods import Recipe
from booknlp_lite.measures.result import Result
from booknlp_lite.measures.selection import ScopeOptions, Selection

_GENDERS = {"women": "she", "men": "he"}
# Each measure's numerator and denominator.
_RATIOS = {
    "places": ("n_places", "n_placed"),
    "places_per_1000_mentions": ("n_places", "thousand_mentions"),
    "buildings": ("n_buildings", "n_places"),
}
_WORDED = {"in": "in", "near": "near", "to": "going to", "from": "coming from", "through": "passing through"}


def measure_places(
    out: str | Path,
    *,
    relations: Sequence[str] = ("in",),
    min_confidence: float = 0,
    unnamed: bool = False,
    narrator: bool = False,
    **scope: Unpack[ScopeOptions],
) -> Result:
    """For `_women` and `_men`: `places` per placed character, the same per 1,000 mentions, and `buildings`.

    Each `_gap` is the mean over works of women's value less men's. `details["characters"]` has a row for
    each character who is placed. `scope` takes the fields of `Scope`.
    """
    relations = [
        word.strip().lower() for word in (relations.split(",") if isinstance(relations, str) else relations)
    ]
    if not relations or not set(relations) <= set(RELATIONS):
        raise BadInput(f"Cannot count the relations {relations}. Choose from: {', '.join(RELATIONS)}.")
    if not 0 <= min_confidence <= 1:
        raise BadInput(f"A confidence is from 0 to 1, not {min_confidence}.")
    selection = Selection(out, **scope)
    selection.snapshot.require("whereabouts", book_ids=selection.books["book_id"])
    selection.leave_out_alluded()
    is_imported = _leave_out_imported(selection)
    cast = selection.sql.execute(
        f"""WITH visits AS (
            SELECT DISTINCT w.book_id, character_id, entity_id, is_building
            FROM whereabouts w JOIN places USING (book_id, entity_id)
            WHERE list_contains($relations, relation) AND round(w.confidence::DOUBLE, 6) >= $least
        )
        SELECT i_book, book_id, character_id, name, gender, n_mentions,
            count(entity_id) AS n_places, count(entity_id) FILTER (is_building) AS n_buildings
        FROM characters JOIN chosen USING (book_id) LEFT JOIN visits USING (book_id, character_id)
        WHERE gender IN ('she', 'he') AND {counted_characters(unnamed=unnamed, narrator=narrator)}
        GROUP BY ALL ORDER BY book_id, character_id""",
        {"relations": relations, "least": min_confidence},
    ).df()
    cast = cast[~is_imported[cast["i_book"]]]
    counts = _sums(cast, len(selection.books))
    ratios = {
        f"{name}_{who}": (f"{a}_{who}", f"{b}_{who}") for name, (a, b) in _RATIOS.items() for who in _GENDERS
    }
    per_work = selection.by_work(counts)
    gaps, gap_ratios = mean_of(_gaps(per_work))
    per_book = pd.DataFrame({name: counts[a] / counts[b] for name, (a, b) in ratios.items()})
    settings = {
        "relations": relations,
        "min_confidence": min_confidence,
        "unnamed": unnamed,
        "narrator": narrator,
    }
    return selection.result(
        "places",
        selection.pooled(per_work.join(gaps), {**ratios, **gap_ratios}),
        per_book.join(counts.filter(regex="^n_")),
        recipe=_recipe(relations, min_confidence, unnamed=unnamed, narrator=narrator),
        why_empty="no counted woman, or no man, is placed. See --unnamed and --narrator",
        settings=settings,
        details={"characters": cast[cast["n_places"] > 0].drop(columns="i_book").reset_index(drop=True)},
    )


def _leave_out_imported(selection: Selection) -> np.ndarray:
    is_imported = selection.books["model"].str.startswith("BookNLP").to_numpy(bool)
    if is_imported.all():
        raise BadInput(
            f"{selection.snapshot.out}: these books were imported from BookNLP, which does not say who is "
            "where. Annotate them with `booknlp-lite run`."
        )
    if is_imported.any():
        selection.omit(
            f"Left out as imported from BookNLP, which finds no places: {is_imported.sum():,} books."
        )
    return is_imported


def _sums(cast: pd.DataFrame, n_books: int) -> pd.DataFrame:
    """A row per book."""
    cast = cast.assign(n_placed=cast["n_places"] > 0, thousand_mentions=cast["n_mentions"] / 1000)
    amounts = ["n_placed", "n_places", "n_buildings", "thousand_mentions"]
    sums = (
        cast[cast["gender"] == gender].groupby("i_book")[amounts].sum().add_suffix(f"_{who}")
        for who, gender in _GENDERS.items()
    )
    return pd.concat([own.reindex(range(n_books), fill_value=0) for own in sums], axis=1)


def _gaps(counts: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            f"{name}_gap": counts[f"{a}_women"] / counts[f"{b}_women"]
            - counts[f"{a}_men"] / counts[f"{b}_men"]
            for name, (a, b) in _RATIOS.items()
        }
    )


def _recipe(relations: Sequence[str], min_confidence: float, *, unnamed: bool, narrator: bool) -> Recipe:
    where = " or ".join(_WORDED[relation] for relation in relations)
    who = f"women and men, {'named or not' if unnamed else 'if named'}"
    narrators = "included" if narrator else "left out"
    sure = f", with a confidence of at least {min_confidence:g}" * (min_confidence > 0)
    return Recipe(
        shown=[f"{name}_{who}" for name in ("places", "buildings") for who in _GENDERS],
        method="With the relations of Soni et al. 2023, we counted the distinct places that each "
        f"character is said to be {where}{sure}, among those that a book names or mentions again. "
        "What is denied, intended or supposed was left out. "
        f"We counted {who}, and {narrators} first-person narrators. Gender is that "
        "of the pronouns that the text uses. Places per placed character, places per 1,000 mentions and the "
        "share of places that are buildings or rooms are ratios of sums over works. A gap is women’s value "
        "less men’s within a work, averaged over works.",
        caption=f"Distinct places that a character is {where}. Counted: {who}. First-person narrators are "
        f"{narrators}. Those who are mentioned more are placed more.",
    )

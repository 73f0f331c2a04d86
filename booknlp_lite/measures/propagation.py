"""Who passes on what they have heard, and where they stand, after Sims and Bamman (2020)."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from booknlp_lite.measures.book_tables import BookTables, each_book
from booknlp_lite.measures.graphs import build_network
from booknlp_lite.measures.hearsay import Passing, find_passings
from booknlp_lite.measures.methods import Recipe
from booknlp_lite.measures.result import Result
from booknlp_lite.measures.selection import ScopeOptions, Selection
from booknlp_lite.measures.structure import STUDY_MEASURES, node_measures

_KINDS = ("implicit", "explicit")
_GENDERS = {"she": "women", "he": "men"}
_CASE_COLUMNS = [
    "book_id", "kind", "news", "quote_id", "heard_quote_id", "source_id", "source",
    "propagator_id", "propagator", "gender", "told_ids", "control_id", *STUDY_MEASURES,
]  # fmt: skip

_RATIOS = {
    **{f"{kind}_per_book": (kind, "works") for kind in _KINDS},
    **{f"{kind}_women": (f"{kind}_by_women", f"{kind}_gendered") for kind in _KINDS},
    **{
        f"{kind}_propagators_women": (f"n_{kind}_propagators_women", f"n_{kind}_propagators")
        for kind in _KINDS
    },
    "quotes_women": ("quotes_by_women", "quotes_gendered"),
    **{
        f"{kind}_per_1000_quotes_{who}": (f"{kind}_by_{who}", f"thousand_quotes_by_{who}")
        for kind in _KINDS
        for who in _GENDERS.values()
    },
    **{
        f"{measure}_{who}": (f"sum_{measure}_{who}", count)
        for measure in STUDY_MEASURES
        for who, count in {
            "propagators": "pairs",
            "controls": "pairs",
            "gap": "pairs",
            "women": "propagators_women",
            "men": "propagators_men",
        }.items()
    },
}
_PARTS = list(dict.fromkeys(part for pair in _RATIOS.values() for part in pair))
_RECIPE = Recipe(
    shown=["implicit_women", "explicit_women", "quotes_women", "efficiency_gap"],
    method="Following Sims and Bamman 2020, we found where a character passes news on: implicitly, by "
    "repeating a statement about love, violence, the law or death to someone who did not hear it made, or "
    "explicitly, by reporting what another has said. Each implicit propagator counted once in a book, and "
    "was paired with a different control, drawn at random from those who heard the same news, speak in the "
    "book and never pass news on implicitly. Propagators with no control were left out of that comparison. "
    "Places in the network of shared conversations were measured without weights.",
    caption="Shares are of women’s and men’s together. A control heard the same news and did not pass it on.",
)


def measure_propagation(out: str | Path, **scope: Unpack[ScopeOptions]) -> Result:
    """How often news is passed on, by women and by men, and the propagators' place in the network.

    `details["cases"]` has a row for each passing. `scope` takes the fields of `Scope`.
    """
    selection = Selection(out, of_speech=True, **scope)
    selection.leave_out_alluded()
    seed, sums, cases = selection.scope.seed, {}, []
    for book in each_book(
        selection.snapshot, selection.books["book_id"], alluded=selection.scope.alluded, parse=True
    ):
        sums[book.book_id], found = _count(book, seed)
        cases += found
    parts = pd.DataFrame([sums[book_id] for book_id in selection.books["book_id"]], columns=_PARTS).fillna(0)
    counts = [part for part in _PARTS if not part.startswith(("sum_", "thousand_", "works"))]
    nullable = {"heard_quote_id": "Int64", "control_id": "Int64"}
    return selection.result(
        "propagation",
        selection.pooled(selection.by_work(parts).assign(works=1), _RATIOS),
        parts[counts].astype(int),
        recipe=_RECIPE,
        why_empty="no such case was found. They are rare, so measure more books together",
        settings={},
        details={"cases": pd.DataFrame(cases, columns=_CASE_COLUMNS).astype(nullable)},
    )


def _count(book: BookTables, seed: int) -> tuple[dict[str, float], list[dict[str, Any]]]:
    """One book's `_PARTS`, and its rows of `cases`."""
    cast = book.characters.set_index("character_id")
    sums: dict[str, float] = defaultdict(float)
    for gender, who in _GENDERS.items():
        n_quotes = int(book.quotes["speaker_id"].map(cast["gender"]).eq(gender).sum())
        sums[f"quotes_by_{who}"], sums[f"thousand_quotes_by_{who}"] = n_quotes, n_quotes / 1000
        sums["quotes_gendered"] += n_quotes
    if not (passings := find_passings(book)):
        return sums, []

    places = node_measures(build_network(book), seed=seed)[STUDY_MEASURES].to_dict("index")
    cases = []
    for passing, control in zip(passings, _controls(book, passings, seed), strict=True):
        person = passing.propagator_id
        sums[passing.kind] += 1
        if who := _GENDERS.get(cast.at[person, "gender"], ""):
            sums[f"{passing.kind}_by_{who}"] += 1
            sums[f"{passing.kind}_gendered"] += 1
        if control is not None:
            sums["pairs"] += 1
            for measure in STUDY_MEASURES:
                own, other = places[person][measure], places[control][measure]
                for side, value in (("propagators", own), ("controls", other), ("gap", own - other)):
                    sums[f"sum_{measure}_{side}"] += value
        names = {"source": cast.at[passing.source_id, "name"], "propagator": cast.at[person, "name"]}
        about = {"book_id": book.book_id, "gender": cast.at[person, "gender"], "control_id": control}
        cases.append(asdict(passing) | names | about | places[person])
    for kind, person in {(passing.kind, passing.propagator_id) for passing in passings}:
        if who := _GENDERS.get(cast.at[person, "gender"], ""):
            sums[f"n_{kind}_propagators"] += 1
            sums[f"n_{kind}_propagators_{who}"] += 1
    for person in sorted({passing.propagator_id for passing in passings}):
        if who := _GENDERS.get(cast.at[person, "gender"], ""):
            sums[f"propagators_{who}"] += 1
            for measure in STUDY_MEASURES:
                sums[f"sum_{measure}_{who}"] += places[person][measure]
    return sums, cases


def _controls(book: BookTables, passings: Sequence[Passing], seed: int) -> list[int | None]:
    """For each propagator's first implicit passing, a listener who speaks and never passes news on so.

    As in the study's code, no one is drawn twice. Otherwise a book's one gossip would weigh as many.
    """
    rng = random.Random(f"{seed} {book.book_id}")
    unpaired = {passing.propagator_id for passing in passings if passing.kind == "implicit"}
    discreet = set(book.quotes["speaker_id"].dropna().astype(int)) - unpaired
    controls: list[int | None] = [None] * len(passings)
    for index, passing in enumerate(passings):
        if passing.kind == "implicit" and passing.propagator_id in unpaired:
            unpaired.remove(passing.propagator_id)
            if people := sorted(discreet.intersection(passing.also_heard_ids)):
                controls[index] = control = rng.choice(people)
                discreet.remove(control)
    return controls

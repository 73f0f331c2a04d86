"""Women's share of characterization, characters and speech, after Underwood, Bamman and Lee (2018)."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

import pandas as pd

from booknlp_lite.book.schema import ROLES
from booknlp_lite.measures.bootstrap import Ratios
from booknlp_lite.measures.lives import occupations_by_gender
from booknlp_lite.measures.markers import marking_words
from booknlp_lite.measures.methods import Recipe
from booknlp_lite.measures.names import WITH_NARRATOR
from booknlp_lite.measures.result import Result
from booknlp_lite.measures.selection import ScopeOptions, Selection

_AMOUNTS = {
    "attention": " + ".join(f"n_{role}" for role in ROLES),
    "characters": "1",
    "speech": "n_spoken_words",
}
# Narrators matter if they move a group's share by a point, or a work's by ten.
_MATTERS_TO_GROUP, _MATTERS_TO_BOOK = 0.01, 0.1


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
    occupations: bool = False,
    **scope: Unpack[ScopeOptions],
) -> Result:
    """Women's pooled share of `attention`, `characters` and `speech`, and the share of each `_left_out`.

    Named women and men are counted. The switches add the unnamed, the narrator, and (to the denominator)
    those whose gender is `they` or `unknown`. Where narrators are left out, each share is also given
    `_with_narrator`. With `n_words`, `details["words"]` lists that many lemmas that mark women, and men,
    in each role. With `occupations`, `details["occupations"]` counts the work of each. `scope`
    takes the fields of `Scope`.
    """
    selection = Selection(out, tables=("characters", "attributes") if n_words else ("characters",), **scope)
    selection.leave_out_alluded()
    also = f"n_mentions >= {min_mentions:d}" + ("" if ungendered else " AND gender IN ('she', 'he')")
    counted, with_narrator = (
        f"{counted_characters(unnamed=unnamed, narrator=switch)} AND {also}" for switch in (narrator, True)
    )
    counts = _sums(
        selection,
        {
            "women": f"{counted} AND gender = 'she'",
            "men": f"{counted} AND gender = 'he'",
            "counted": counted,
            "uncounted": f"NOT ({counted})",
            "all": "true",
            f"women{WITH_NARRATOR}": f"{with_narrator} AND gender = 'she'",
            f"counted{WITH_NARRATOR}": with_narrator,
        },
    )
    counts.loc[selection.leave_out_of_speech(selection.books), counts.columns.str.startswith("speech_")] = 0
    ratios = {name: (f"{name}_women", f"{name}_counted") for name in _AMOUNTS}
    ratios |= {f"{name}_left_out": (f"{name}_uncounted", f"{name}_all") for name in _AMOUNTS}
    if (counts[f"characters_counted{WITH_NARRATOR}"] > counts["characters_counted"]).any():
        for name in _AMOUNTS:
            ratios[name + WITH_NARRATOR] = (f"{name}_women{WITH_NARRATOR}", f"{name}_counted{WITH_NARRATOR}")
    per_book = _shares(counts, ratios)
    by_group = _shares(counts.groupby(selection.group_of_book).sum(), ratios)
    if len(moved := (shift := _shift(per_book, "attention"))[shift >= _MATTERS_TO_BOOK]):
        book_id, share = selection.books["book_id"][moved.idxmax()], per_book.loc[moved.idxmax()]
        selection.notes.append(
            f"Narrators are left out, as in the study. Books whose `attention` they would move by "
            f"{100 * _MATTERS_TO_BOOK:.0f} points or more: {len(moved):,}. Most of all {book_id}, from "
            f"{share['attention']:.0%} to {share['attention' + WITH_NARRATOR]:.0%}."
        )
    shown = list(_AMOUNTS)
    if len(moved) or any((_shift(by_group, name) >= _MATTERS_TO_GROUP).any() for name in _AMOUNTS):
        shown = [name + variant for name in _AMOUNTS for variant in ("", WITH_NARRATOR)]

    details = {"words": marking_words(selection, counted, n_words)} if n_words > 0 else {}
    if occupations:
        details["occupations"] = occupations_by_gender(selection, counted)
    switches = {"unnamed": unnamed, "narrator": narrator, "ungendered": ungendered}
    settings = switches | {"min_mentions": min_mentions}
    [whole] = _shares(counts.sum().to_frame().T, ratios).to_dict("records")
    parts = [c for c in counts if not c.endswith(WITH_NARRATOR) or f"attention{WITH_NARRATOR}" in ratios]
    return selection.result(
        "gender",
        selection.pooled(selection.by_work(counts[parts]), ratios),
        per_book.join(counts[parts]),
        recipe=_recipe(settings, shown, whole, has_words=n_words > 0),
        why_empty="no counted character has any. See --unnamed and --narrator",
        settings=settings,
        details=details,
    )


def _sums(selection: Selection, conditions: dict[str, str]) -> pd.DataFrame:
    """A row per book, with each of `_AMOUNTS` summed over the characters who meet each SQL condition."""
    sums = ", ".join(
        f"sum(if({condition}, {amount}, 0))::BIGINT AS {name}_{whose}"
        for name, amount in _AMOUNTS.items()
        for whose, condition in conditions.items()
    )
    found = selection.sql.sql(f"SELECT book_id, {sums} FROM characters GROUP BY book_id").df()
    return found.set_index("book_id").reindex(selection.books["book_id"], fill_value=0).reset_index(drop=True)


def _shares(counts: pd.DataFrame, ratios: Ratios) -> pd.DataFrame:
    return pd.DataFrame({name: counts[top] / counts[bottom] for name, (top, bottom) in ratios.items()})


def _shift(shares: pd.DataFrame, name: str) -> pd.Series:
    """How far narrators move each row's share."""
    return (shares.get(name + WITH_NARRATOR, shares[name]) - shares[name]).abs()


def _recipe(
    settings: Mapping[str, int], shown: list[str], whole: Mapping[str, float], *, has_words: bool
) -> Recipe:
    """`whole` has the shares over all books."""
    who = ", ".join(
        ["women and men" if not settings["ungendered"] else "characters of any gender"]
        + ["named or not" if settings["unnamed"] else "if named"]
        + [f"with at least {settings['min_mentions']} mentions"] * (settings["min_mentions"] > 0)
    )
    caption = (
        f"Counted: {who}. First-person narrators are {'included' if settings['narrator'] else 'left out'}"
    )
    caption += ", except where a title says otherwise." if len(shown) > len(_AMOUNTS) else "."
    method = (
        "Following Underwood, Bamman and Lee 2018, we computed women’s share of characterization (the words "
        "for what characters do, undergo, have and are), of characters and of speech (spoken words), each as "
        "a ratio of sums over works. Gender is that of the pronouns that the text uses. We counted "
        f"{who}, and {'included' if settings['narrator'] else 'left out'} first-person narrators. This "
        f"leaves out {whole['attention_left_out']:.1%} of the casts’ characterization, "
        f"{whole['characters_left_out']:.1%} of their characters and {whole['speech_left_out']:.1%} of their "
        "speech."
    )
    if f"attention{WITH_NARRATOR}" in whole and pd.notna(whole["attention"]):
        method += (
            f" Over all works, women’s share of characterization is {whole['attention']:.1%} without "
            f"narrators and {whole['attention' + WITH_NARRATOR]:.1%} with them."
        )
    if has_words:
        method += (
            " Words were ranked by the z-score of their log-odds ratio with an informative Dirichlet prior "
            "(Monroe, Colaresi and Quinn 2008), at its weakest when any one author who uses the word is left "
            "out."
        )
    return Recipe(shown=shown, method=method, caption=caption)

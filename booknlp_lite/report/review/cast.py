"""Questions about whole characters: who is another, whose pronoun is unsure, and who tells the story."""

from collections.abc import Iterator
from itertools import groupby

import pandas as pd

from booknlp_lite.book.english import MENS_TITLES, WOMENS_TITLES, bare
from booknlp_lite.measures.merges import likely_merges
from booknlp_lite.report.review.item import Item, Tables

# However much hangs on a long shot, a reader tires of saying no.
_LEAST_CHANCE = 0.1
_N_SUGGESTED = 3
_DOUBT_OF_A_NAMELESS_NARRATOR = 0.5
_DOUBT_WITHOUT_A_PRONOUN = 0.15


def cast_items(tables: Tables) -> list[Item]:
    """The highest stake first."""
    items = [*_merges(tables), *_genders(tables), *_narrators(tables)]
    return sorted(items, key=lambda item: -item.stake)


def _introductions(tables: Tables) -> pd.DataFrame:
    """By character, with their `n_rows`, and the first mention that names or describes them."""
    mentions = tables.mentions.dropna(subset="character_id")
    first = mentions.sort_values("form", key=lambda form: form == "PRON", kind="stable")
    first = first.drop_duplicates("character_id").astype({"character_id": int})
    cast = tables.characters[tables.characters["is_alluded"].ne(True)]
    cast = cast.merge(first[["character_id", "start_token", "end_token"]], on="character_id")
    return cast.assign(n_rows=cast["n_mentions"] + cast["n_quotes"]).set_index("character_id")


def _merges(tables: Tables) -> Iterator[Item]:
    cast = _introductions(tables).to_dict("index")
    for who, pairs in likely_merges(tables.characters, tables.mentions, tables.quotes).groupby(
        "character_id"
    ):
        person, chance = cast.get(who), pairs["chance"].sum()
        if person and chance >= _LEAST_CHANCE and person["is_corrected"] is not True:
            yield Item(
                kind="merge",
                stake=chance * person["n_rows"],
                n_rows=person["n_rows"],
                start_token=person["start_token"],
                end_token=person["end_token"],
                who=int(pairs["character_id"].iloc[0]),
                others=tuple(pairs["other_id"].head(_N_SUGGESTED).tolist()),
            )


def _genders(tables: Tables) -> Iterator[Item]:
    n_pronouns = tables.mentions.groupby(["character_id", tables.pronouns()]).size()
    for who, person in _introductions(tables).iterrows():
        titles = {bare(word) for alias in person["aliases"] for word in alias.split()}
        if titles & (WOMENS_TITLES | MENS_TITLES) or not (person["is_named"] or person["is_narrator"]):
            continue
        n = {gender: n_pronouns.get((who, gender), 0) for gender in ("she", "he")}
        n_against = sum(n.values()) - n.get(person["gender"], 0)
        chance = (n_against + _DOUBT_WITHOUT_A_PRONOUN) / (sum(n.values()) + 1)
        # A narrator is never "he" or "she" in their own narration, so theirs rests on little.
        chance = 1 if person["gender"] == "unknown" else max(chance, _LEAST_CHANCE * person["is_narrator"])
        if chance >= _LEAST_CHANCE:
            yield Item(
                kind="gender",
                stake=chance * person["n_rows"],
                n_rows=person["n_rows"],
                start_token=person["start_token"],
                end_token=person["end_token"],
                who=int(str(who)),
            )


def _narrators(tables: Tables) -> Iterator[Item]:
    """One for each run of chapters that have the same narrator."""
    told = tables.mentions[tables.pronouns().eq("i") & tables.mentions["quote_id"].isna()]
    by_chapter = told.groupby(tables.of_section("chapter_id", told["start_token"])).indices
    is_named = tables.characters.set_index("character_id")["is_named"]
    narrators = tables.narrators()
    for who, run in groupby(narrators, narrators.__getitem__):
        chapters = tuple(run)
        own = told.iloc[[row for chapter in chapters for row in by_chapter.get(chapter, ())]]
        if len(own := own[own["character_id"] == who]):
            least = _LEAST_CHANCE if is_named[who] else _DOUBT_OF_A_NAMELESS_NARRATOR
            yield Item(
                kind="narrator",
                stake=max(least, 1 - own["confidence"].fillna(1).mean()) * len(own),
                n_rows=len(own),
                start_token=int(own["start_token"].iloc[0]),
                end_token=int(own["end_token"].iloc[0]),
                who=who,
                chapters=chapters,
            )

"""Doubtful speakers and pronouns, each weighed by what hangs on it."""

import heapq
from collections.abc import Iterator

import numpy as np
import pandas as pd

from booknlp_lite.report.review.item import Item, Tables

_DOUBT_OF_NO_ONE = 0.25  # On the dev novels, about this share of the rows left null are someone's.
_LEAST_STAKE = 0.1
_REACH = 6  # Decisions on either side.
# The chance that the next turn or pronoun shares an error. On the dev novels, 0.6 to 0.9 do alike.
_FOLLOWS = 0.8
_LONGEST_PAUSE = 120  # Tokens between two turns of an exchange, or two pronouns of a chain.


def row_items(tables: Tables) -> Iterator[Item]:
    return heapq.merge(_ranked(_turns(tables)), _ranked(_pronouns(tables)), key=lambda item: -item.stake)


def _doubt(rows: pd.DataFrame) -> pd.Series:
    doubt = (1 - rows["confidence"].astype(float)).fillna(_DOUBT_OF_NO_ONE)
    return doubt.mask(rows["is_corrected"].eq(True), 0)


def _turns(tables: Tables) -> pd.DataFrame:
    """One decision for the quotes of a paragraph, or of a speech or tale, which share their confidence."""
    quotes = tables.quotes.assign(who=tables.quotes["speaker_id"].fillna(-1), doubt=_doubt(tables.quotes))
    is_new = (quotes["who"].diff() != 0) | (
        (np.diff(tables.paragraph_id[quotes["start_token"]], prepend=-1) != 0)
        & (quotes["confidence"].diff() != 0)
    )
    turns = quotes.groupby(is_new.cumsum()).agg(
        start_token=("start_token", "first"),
        end_token=("end_token", "first"),
        last_token=("end_token", "last"),
        who=("who", "first"),
        doubt=("doubt", "min"),
        n_rows=("who", "size"),
    )
    pause = turns["start_token"] - turns["last_token"].shift()
    return turns.assign(kind="speaker", chain=(~(pause <= _LONGEST_PAUSE)).cumsum())


def _pronouns(tables: Tables) -> pd.DataFrame:
    """A chain is a run of "he" or of "she" that goes to one character, in narration or in speech."""
    mentions = tables.mentions
    person = tables.pronouns()
    rows = mentions.assign(who=mentions["character_id"].fillna(-1), doubt=_doubt(mentions), person=person)
    rows = rows[person.isin(("he", "she"))].assign(is_spoken=mentions["quote_id"].notna())
    rows = rows.sort_values(["person", "is_spoken"], kind="stable")
    is_new = (rows["who"].diff() != 0) | ~rows["start_token"].diff().between(0, _LONGEST_PAUSE)
    return rows.assign(kind="mention", chain=is_new.cumsum(), n_rows=1)


def _ranked(decisions: pd.DataFrame) -> Iterator[Item]:
    """Each answer settles part of the doubt round it, so its neighbours are worth less after it."""
    chain, doubt, n_rows = (decisions[name].tolist() for name in ("chain", "doubt", "n_rows"))
    left = list(doubt)

    def hanging(i: int) -> list[tuple[int, float]]:
        near = range(max(i - _REACH, 0), min(i + _REACH + 1, len(chain)))
        return [(j, _FOLLOWS ** abs(i - j)) for j in near if chain[j] == chain[i]]

    def stake(i: int) -> float:
        return sum(share * n_rows[j] * min(left[i], left[j]) for j, share in hanging(i))

    waiting = [(-stake(i), i) for i in range(len(chain)) if doubt[i]]
    heapq.heapify(waiting)
    while waiting and -waiting[0][0] >= _LEAST_STAKE:
        hoped, i = heapq.heappop(waiting)
        if (now := stake(i)) < -hoped:
            heapq.heappush(waiting, (-now, i))
            continue
        row, own = decisions.iloc[i], left[i]
        yield Item(
            kind=row["kind"],
            stake=now,
            n_rows=sum(n_rows[j] for j, _ in hanging(i)),
            start_token=int(row["start_token"]),
            end_token=int(row["end_token"]),
            who=None if row["who"] < 0 else int(row["who"]),
        )
        for j, share in hanging(i):
            left[j] -= share * min(own, left[j])

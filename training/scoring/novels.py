"""Whole novels, from raw text: PDNC by the whole-book scorer, and event ratios against Sims et al. (2019)."""

import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from booknlp_lite.pipeline import Pipeline
from booknlp_lite.readers import read_book
from training.corpora import pdnc
from training.corpora.gold import Split
from training.scoring.annotating import tables_by_cast, tables_of


def score_pdnc(
    pipeline: Pipeline, data: Path, split: Split, scorer: Path, names: list[str] | None
) -> Iterator[pd.DataFrame]:
    """Scores by novel, with our cast and with PDNC's; calibration; accuracy against coverage.

    `scorer` is the file `score_books.py`.
    """
    tools = runpy.run_path(str(scorer))
    scores: dict[str, dict[str, Any]] = {"own cast": {}, "given cast": {}}
    verdicts = []
    for folder in (f for f in pdnc.folders(data, split) if not names or f.name in names):
        document = read_book(folder / "novel_text.txt").document
        own, given = tables_by_cast(pipeline, document, (None, pdnc.given_cast(folder, document)))
        for by_novel, tables in zip(scores.values(), (own, given), strict=True):
            by_novel[folder.name] = tools["score_book"](
                folder, tables["quotes"], tables["mentions"], tables["characters"]
            )
        verdicts.append(_verdicts(tools, folder, own))
    for setting, by_novel in scores.items():
        table = pd.DataFrame(by_novel).T
        yield pd.concat([table, table.mean().to_frame("mean").T]).round(1).rename_axis(setting)
    items = pd.concat(verdicts, ignore_index=True)
    answered = items.dropna(subset="confidence")
    yield answered.groupby("unit").apply(_calibration_error).to_frame("expected calibration error").round(3)
    rows = {}
    for least in (0, 0.5, 0.7, 0.9, 0.95):
        kept = answered[answered.confidence >= least].groupby("unit").right
        shares = {"kept": kept.size() / items.groupby("unit").size(), "right": kept.mean()}
        rows[f"confidence >= {least}"] = {
            f"{u}s {k}": 100 * v[u] for u in ("quote", "mention") for k, v in shares.items()
        }
    yield pd.DataFrame(rows).T.round(1)


def _verdicts(tools: dict[str, Any], folder: Path, tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The scorer's items, each with our confidence and whether we were right."""
    items = pd.DataFrame(tools["gold_items"](folder, tools["gold_cast"](folder)[0]))
    items["unit"] = items.unit.where(items.unit == "quote", "mention")
    for unit, who in (("quote", "speaker_id"), ("mention", "character_id")):
        rows, asked = tables[f"{unit}s"], items.position[items.unit == unit]
        row_at = np.full(max(rows.end_char.max(), asked.max()) + 1, -1)
        for i in np.argsort(
            (rows.start_char - rows.end_char).to_numpy(), kind="stable"
        ):  # The shortest wins.
            row_at[rows.start_char.iat[i] : rows.end_char.iat[i]] = i
        items.loc[asked.index, ["predicted", "confidence"]] = (
            rows[[who, "confidence"]].reindex(row_at[asked]).to_numpy()
        )
    items["right"] = (
        items.predicted.map(tools["pair_characters"](items.dropna(subset="predicted"))) == items.gold
    )
    return items[["unit", "confidence", "right"]]


def _calibration_error(items: pd.DataFrame) -> float:
    """Over ten bins of equal width."""
    gaps = (items.right - items.confidence).groupby((items.confidence * 10).astype(int).clip(upper=9)).sum()
    return float(gaps.abs().sum() / len(items))


def score_event_ratios(pipeline: Pipeline, data: Path) -> dict[str, float]:
    texts = data / "published/sims2019/texts"
    published = pd.read_csv(texts / "index.tsv", sep="\t").set_index("book_id").published_ratio * 100
    ours = pd.Series(index=published.index, dtype=float)
    for book_id in published.index:
        tables = tables_of(pipeline, read_book(texts / f"{book_id}.txt").document)
        ours[book_id] = 100 * len(tables["events"]) / len(tables["tokens"])
    errors = ours - published
    return {
        "r": ours.corr(published),
        "mean error, points": errors.abs().mean(),
        "bias, points": errors.mean(),
    }

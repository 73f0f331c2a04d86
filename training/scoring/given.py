"""What a cast file does: each labelled novel with our own cast, and with the labelled one."""

import re
from collections.abc import Container
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from booknlp_lite.book.cast import BookCast, CastRow
from booknlp_lite.book.text import Tokens
from booknlp_lite.readers.cast_file import read_cast_file
from booknlp_lite.readers.corrections_file import read_corrections_file
from booknlp_lite.stages.cast.aliases import Spelling
from training.corpora import labelled
from training.corpora.gold import Split
from training.scoring import Figures
from training.scoring.annotating import Shelf
from training.scoring.answers import Answers
from training.scoring.casts import CastComparison
from training.scoring.passages import passage_figures, passage_verdicts

_EXAMPLE, _EXAMPLE_PAGE = "768_wuthering_heights", Path(__file__).parents[2] / "docs/wuthering-heights.md"
_WATCHED = ["speakers", "pronouns"]


def score_given(shelf: Shelf, data: Path, split: Split, only: Container[str] | None) -> Figures:
    """Casts are averaged over books, and passages pooled."""
    books: dict[str, dict[str, dict[str, float]]] = {"own cast": {}, "given cast": {}}
    verdicts: dict[str, list[pd.DataFrame]] = {name: [] for name in books}
    for label in (c for c in labelled.casts(data, split) if only is None or c["book_id"] in only):
        reading = shelf.reading(label["book_id"], partial(labelled.document_of, data, label))
        passages = labelled.passages(data, split, label["book_id"])
        for name, cast in zip(books, (None, given_cast(label, reading.book.discourse.tokens)), strict=True):
            books[name][label["book_id"]], judged = compared(label, passages, shelf.answers(reading, cast))
            verdicts[name].append(judged)
    if not books["own cast"]:
        return {}
    own, given = (pd.DataFrame(rows).T for rows in books.values())
    falls = (own - given)[_WATCHED]
    return {
        **{
            name: rows
            | {"all": pd.DataFrame(rows).mean(axis=1).to_dict() | passage_figures(pd.concat(judged))}
            for (name, rows), judged in zip(books.items(), verdicts.values(), strict=True)
        },
        "novels that fall by over a point": (falls > 1).sum().to_dict(),
        "largest fall": falls.max().clip(lower=0).to_dict(),
    }


def score_example(shelf: Shelf, data: Path, split: Split) -> Figures:
    """The novel of the docs' worked example, without and with the two sheets that the page shows."""
    figures = {}
    for label in (c for c in labelled.casts(data, split) if c["book_id"] == _EXAMPLE):
        reading = shelf.reading(_EXAMPLE, partial(labelled.document_of, data, label))
        for name, cast in (("own cast", None), ("corrected", example_cast())):
            figures[name], _ = compared(
                label, labelled.passages(data, split, _EXAMPLE), shelf.answers(reading, cast)
            )
    return figures


def example_cast() -> BookCast:
    sheets = re.findall(r"```csv\n(.*?)```", _EXAMPLE_PAGE.read_text(encoding="utf-8"), re.DOTALL)
    with TemporaryDirectory() as scratch:
        paths = [Path(scratch, "cast.csv"), Path(scratch, "corrections.csv")]
        for path, sheet in zip(paths, sheets, strict=True):
            path.write_text(sheet, encoding="utf-8")
        [cast], [corrections] = read_cast_file(paths[0]).values(), read_corrections_file(paths[1]).values()
    return BookCast(cast.rows, tuple(corrections))


def compared(
    label: labelled.Label, passages: list[labelled.Label], answers: Answers
) -> tuple[dict[str, float], pd.DataFrame]:
    comparison = CastComparison(label, answers)
    of_cast, judged = comparison.figures(), passage_verdicts(passages, answers, comparison.meetings)
    return {name: of_cast[name] for name in ("main_cast", "narrator")} | passage_figures(judged), judged


def given_cast(label: labelled.Label, tokens: Tokens) -> BookCast:
    """As a reader would write it: names, genders and who narrates, but no chapters."""
    spelling, narrators = Spelling(tokens), {stretch["who"] for stretch in label["narrators"]} - {None}
    rows = [
        CastRow(
            place=character["name"],
            name=character["name"],
            aliases=aliases,
            gender=None if character["gender"] == "unknown" else character["gender"],
            is_narrator=character["name"] in narrators or None,
        )
        for character in label["characters"]
        if (aliases := tuple(a for a in character["aliases"] if not spelling.lacks(a)))
        or character["name"] in narrators
    ]
    nameless = sorted(narrators - {row.name for row in rows})
    return BookCast((*rows, *(CastRow(place=name, name=name, is_narrator=True) for name in nameless)))

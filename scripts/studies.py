"""Print the Markdown tables of docs/studies.md: our figures beside the published ones.

python scripts/studies.py eltec OUT DATA    OUT holds a finished run of ELTeC-eng, with its metadata
python scripts/studies.py events OUT DATA   OUT holds a finished run of DATA/published/sims2019/texts
python scripts/studies.py ocr DATA          annotates the same passages under rising OCR noise
"""

import random
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import typer

import booknlp_lite
from booknlp_lite import measures
from booknlp_lite.measures import Result

app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)

PERIOD = 20
# Told in the third person, so that the default count of women's share covers the leads.
OCR_NOVELS = ("24_o_pioneers", "550_silas_marner", "4276_north_and_south")
ERROR_RATES = (0.0, 0.005, 0.01, 0.02, 0.05)
LOOKALIKES = {
    "a": ["o", "n"], "b": ["h"], "c": ["e", "o"], "d": ["cl"], "e": ["c", "o"], "f": ["t", "l"],
    "h": ["b", "li"], "i": ["l", "1"], "l": ["1", "I"], "m": ["rn", "in"], "n": ["u", "ii"], "o": ["c", "0"],
    "r": ["i", "t"], "s": ["f", "a"], "t": ["f", "l"], "u": ["n", "ii"], "w": ["vv"], "y": ["v"],
    "I": ["1", "l"], "H": ["II"], ".": [","], ",": ["."], '"': ["'", "*"], "“": ["'", "*"], "”": ["'", "*"],
}  # fmt: skip


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)]
    print("\n".join([f"### {title}", "", *lines, ""]), flush=True)


def cell(row: Any, spec: str = ".3f") -> str:
    """A tidy row's value, with its interval if it has one."""
    if pd.isna(row["value"]):
        return "–"
    interval = "" if pd.isna(row["low"]) else f" [{row['low']:{spec}}, {row['high']:{spec}}]"
    return f"{row['value']:{spec}}{interval}"


def rows_of(result: Result, measure: str) -> list[dict[str, Any]]:
    return (
        result.table[result.table["measure"] == measure]
        .dropna(subset=result.provenance["settings"]["by"])
        .to_dict("records")
    )


def period_of(row: Any) -> str:
    return f"{row['period']}–{row['period'] + PERIOD - 1}"


def published_shares(data: Path) -> pd.DataFrame:
    """Underwood, Bamman and Lee's yearly medians."""
    folder = data / "published/underwood2018/plot_data"
    places = {
        "attention": ("fig1_ci", 2), "characters": ("numcharacter", 2), "speech": ("speech", 2),
        "woman": ("authorcharacter", 2), "man": ("authorcharacter", 5),
    }  # fmt: skip
    return pd.DataFrame(
        {
            name: pd.read_csv(folder / f"{stem}.txt", sep="\t", header=None, index_col=0)[column]
            for name, (stem, column) in places.items()
        }
    )


@app.command()
def eltec(out: Path, data: Path) -> None:
    """All three studies, on ELTeC."""
    _attention(out, published_shares(data))
    _differentiation(out, data)
    _events(out)
    _propagation(out)


def _attention(out: Path, published: pd.DataFrame) -> None:
    whole = measures.measure_gender(out)
    for model in whole.provenance["models"]:
        print(
            "Model `{model}` ({model_hash:.12}), booknlp-lite {product_version}, {n_books} books.\n".format(
                **model
            )
        )
    span = published.loc[whole.books["year"].min() : whole.books["year"].max()]
    by_author = measures.measure_gender(out, by="author_gender")
    names = {"attention": "characterization", "characters": "characters", "speech": "speech"}
    rows = [(label, rows_of(whole, name)[0], name) for name, label in names.items()]
    rows[1:1] = [
        (f"characterization, in books by a {row['author_gender']}", row, row["author_gender"])
        for row in rows_of(by_author, "attention")
        if row["author_gender"] in span
    ]
    show(
        "Women's share",
        ["Of", "Ours", "Books", f"Published: mean of the yearly medians, {span.index[0]}–{span.index[-1]}"],
        [(label, cell(row), row["n_books"], f"{span[name].mean():.3f}") for label, row, name in rows],
    )

    by_period = measures.measure_gender(out, by="author_gender,period", period=PERIOD)
    show(
        "Women's share of characterization, by period",
        ["Author", "Period", "Ours", "Books", "Published"],
        [
            (who, period_of(row), cell(row), row["n_books"], f"{years.mean():.3f}")
            for row in rows_of(by_period, "attention")
            if (who := row["author_gender"]) in published
            for years in [published.loc[row["period"] : row["period"] + PERIOD - 1, who]]
        ],
    )

    choices: dict[str, dict[str, Any]] = {
        "The study's": {},
        "`--resample authors`": {"resample": "authors"},
        "`--narrator`": {"narrator": True},
        "`--unnamed`": {"unnamed": True},
    }
    table = []
    for label, choice in choices.items():
        found = rows_of(measures.measure_gender(out, by="author_gender", **choice), "attention")
        cells = {row["author_gender"]: cell(row) for row in found}
        left_out = rows_of(measures.measure_gender(out, **choice), "attention_left_out")[0]["value"]
        table.append((label, cells.get("woman", "–"), cells.get("man", "–"), f"{left_out:.1%}"))
    show(
        "How far the choices matter", ["Settings", "Books by women", "Books by men", "Words left out"], table
    )


def _differentiation(out: Path, data: Path) -> None:
    published = pd.read_csv(data / "published/underwood2018/decade_optimums.tsv", sep="\t")
    by_period = measures.measure_differentiation(out, by="period", period=PERIOD)
    whole = measures.measure_differentiation(out)
    sizes, years = by_period.details["samples"].groupby("period")["n_each"].min(), whole.books["year"]
    rows = [
        (period_of(row), row, sizes.get(row["period"], 0), row["period"], row["period"] + PERIOD - 1)
        for row in rows_of(by_period, "accuracy")
    ]
    n_each = whole.details["samples"]["n_each"].min()
    rows.append(("All", rows_of(whole, "accuracy")[0], n_each, years.min() // 10 * 10, years.max()))
    show(
        "Telling women from men",
        ["Period", "Our accuracy", "Characters of each gender", "Published, with 800 of each"],
        [
            (
                label,
                cell(row, ".1%"),
                n,
                f"{published['accuracy'][published['decade'].between(*span)].mean():.1%}",
            )
            for label, row, n, *span in rows
        ],
    )
    words = whole.details["words"].query("rank <= 15").groupby("marks")["word"].agg(", ".join)
    show("The words that the classifier leans on", ["For", "Words"], words.items())


def _events(out: Path) -> None:
    whole = measures.measure_events(out, n_bins=5)
    rows = []
    for by in ("", "author_gender", "period"):
        result = measures.measure_events(out, by=by, period=PERIOD)
        for ratio, distance in zip(
            rows_of(result, "event_ratio"), rows_of(result, "event_distance"), strict=True
        ):
            label = period_of(ratio) if by == "period" else f"By a {ratio[by]}" if by else "All"
            rows.append((label, cell(ratio, ".2%"), cell(distance, ".1f"), ratio["n_books"]))
    # Sims, Park and Bamman (2019), as in their released results/prestige.popularity.txt.
    rows.append(("Published, high prestige (other books)", "4.6% [4.4%, 4.7%]", "23.4 [22.4, 24.5]", 190))
    rows.append(("Published, low prestige (other books)", "5.5% [5.3%, 5.6%]", "19.2 [18.2, 20.1]", 159))
    show("Event density", ["Group", "Event ratio", "Event distance", "Books"], rows)
    show(
        "Narrative time",
        ["Per token", *(f"Fifth {i}" for i in range(1, 6))],
        [
            (f"`{name}`", *(cell(row, ".2%") for row in fifths.to_dict("records")))
            for name, fifths in whole.details["timeline"].groupby("measure")
        ],
    )


def _propagation(out: Path) -> None:
    result = measures.measure_propagation(out)
    n_cases = result.books[["implicit", "explicit", "pairs"]].sum()
    print("Passings found: {} implicit, {} explicit; {} with a control.\n".format(*n_cases))
    labels = {
        "efficiency_gap": ("Efficiency of propagators, less their controls'", "above 0"),
        "betweenness_gap": ("Betweenness of propagators, less their controls'", "–"),
        "implicit_women": ("Women's share of implicit passings", "women more than men"),
        "explicit_women": ("Women's share of explicit passings", "women more than men"),
        "quotes_women": ("Women's share of all quotes, for comparison", "–"),
    }
    rows = [(label, cell(rows_of(result, name)[0]), finding) for name, (label, finding) in labels.items()]
    show("Propagation", ["Measure", "Ours", "Published direction"], rows)


@app.command()
def events(out: Path, data: Path) -> None:
    """Our event ratio beside that of Sims, Park and Bamman (2019), book by book."""
    published = pd.read_csv(data / "published/sims2019/texts/index.tsv", sep="\t", dtype={"book_id": str})
    ours = measures.measure_events(out).books[["book_id", "event_ratio"]]
    books = published.merge(ours, on="book_id").sort_values("published_ratio")
    if books.empty:
        raise typer.BadParameter(f"{out} holds none of the books in published/sims2019/texts.")
    rows = [
        (b.title[:40], b.prestige, f"{b.event_ratio:.2%}", f"{b.published_ratio:.2%}")
        for b in books.itertuples()
    ]
    rows.append(("Mean", "", f"{books['event_ratio'].mean():.2%}", f"{books['published_ratio'].mean():.2%}"))
    show("Event ratio, book by book", ["Book", "Prestige", "Ours", "Published"], rows)
    print(f"Spearman's correlation: {books['event_ratio'].corr(books['published_ratio'], 'spearman'):.2f}.")


def with_ocr_noise(text: str, rate: float, seed: int = 0) -> str:
    """Spoil that share of the characters, line breaks apart. A higher rate keeps a lower one's errors."""
    rng, spoiled = random.Random(seed), []
    for character in text:
        chance, choice = rng.random(), rng.random()
        if chance >= rate or character in "\r\n":
            spoiled.append(character)
        else:
            # Mostly a look-alike; else the character is lost, or a gap or speck follows it.
            faults = (
                [""]
                if character == " "
                else [*LOOKALIKES.get(character, []) * 4, "", f"{character} ", f"{character}^"]
            )
            spoiled.append(faults[int(choice * len(faults))])
    return "".join(spoiled)


def passage(text: str, n_words: int) -> str:
    """Whole paragraphs from a third of the way in: openings are short of speech and events."""
    paragraphs = re.split(r"\n\s*\n", text)
    kept, length = [], 0
    for paragraph in paragraphs[len(paragraphs) // 3 :]:
        if length >= n_words:
            break
        kept.append(paragraph)
        length += len(paragraph.split())
    return "\n\n".join(kept)


@app.command()
def ocr(data: Path, words: int = 10_000, model: str = "fast", workers: int | None = None) -> None:
    """How both headline measures drift with OCR noise, on --words words from each of three novels."""
    folder = data / "novels/gutenberg"
    clean = {
        name: passage((folder / f"{name}.txt").read_text(encoding="utf-8"), words) for name in OCR_NOVELS
    }
    rows, baseline = [], None
    for rate in ERROR_RATES:
        with TemporaryDirectory() as scratch:
            paths, out = [Path(scratch, f"{name}.txt") for name in clean], Path(scratch, "out")
            for seed, path in enumerate(paths):
                path.write_text(with_ocr_noise(clean[path.stem], rate, seed), encoding="utf-8")
            if failures := booknlp_lite.run(paths, out, model=model, workers=workers).failures:
                raise RuntimeError(f"At a rate of {rate}: {failures[0].cause}")
            gender, density = measures.measure_gender(out), measures.measure_events(out)
        share, ratio = rows_of(gender, "attention")[0]["value"], rows_of(density, "event_ratio")[0]["value"]
        baseline = baseline or (share, ratio, gender.books["attention"])
        worst = (gender.books["attention"] - baseline[2]).abs().max()
        shares = (f"{share:.3f}", f"{share - baseline[0]:+.3f}", f"{worst:.3f}")
        rows.append((f"{rate:.1%}", *shares, f"{ratio:.2%}", f"{ratio / baseline[1] - 1:+.1%}"))
    header = ["Characters spoiled", "Women's share", "Change", "Largest change in one book", "Event ratio"]
    n_words = sum(len(text.split()) for text in clean.values())
    show(f"OCR noise, on {n_words:,} words of {len(clean)} novels", [*header, "Relative change"], rows)


if __name__ == "__main__":
    app()

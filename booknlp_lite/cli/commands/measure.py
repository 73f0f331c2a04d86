"""`booknlp-lite measure`."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Context, Option

from booknlp_lite.cli import app
from booknlp_lite.errors import BadInput

if TYPE_CHECKING:
    from pandas import DataFrame

    from booknlp_lite.measures import Result

measure_app = typer.Typer(no_args_is_help=True, help="Answer a research question, with 95% intervals.")
app.add_typer(measure_app, name="measure")

_ROWS_SHOWN = 200
_FEW_GROUPS = 4  # Up to this many, `events` shows their differences unasked.
_BOOKS, _INTERVALS, _FILES = "Books", "Intervals", "Files (.csv, .tsv or .parquet)"


def _file(help: str, *names: str) -> Any:
    return Option(*names, help=help, metavar="FILE", rich_help_panel=_FILES)


Out = Annotated[Path, Argument(metavar="OUT", help="A folder of tables from `run`.")]
By = Annotated[
    list[str] | None,
    Option(
        help="Group by columns of `books`, `decade` or `period`.",
        metavar="COLUMN,...",
        rich_help_panel=_BOOKS,
    ),
]
Where = Annotated[
    list[str] | None,
    Option(help='Keep the books that match, as "year < 1900".', metavar="SQL", rich_help_panel=_BOOKS),
]
Period = Annotated[int, Option(help="Years in a `period`.", rich_help_panel=_BOOKS)]
PoolModels = Annotated[
    bool, Option("--pool-models", help="Allow books annotated by different models.", rich_help_panel=_BOOKS)
]
Resample = Annotated[str, Option(help="What is drawn.", metavar="works|authors", rich_help_panel=_INTERVALS)]
Draws = Annotated[int, Option("--draws", help="Bootstrap draws.", rich_help_panel=_INTERVALS)]
Seed = Annotated[int, Option(help="The same seed gives the same result.", rich_help_panel=_INTERVALS)]
Output = Annotated[Path | None, _file("A row per group and measure.", "--output", "-o")]
PerBook = Annotated[Path | None, _file("A row per book.")]
Differences = Annotated[Path | None, _file("Differences between groups, with intervals.")]
Unnamed = Annotated[bool, Option("--unnamed", help="Also count characters who have no name.")]
NWords = Annotated[int, Option(min=1, help="The length of each list in --words.")]


@measure_app.command()
def gender(
    context: Context,
    out: Out,
    unnamed: Unnamed = False,
    narrator: Annotated[bool, Option("--narrator", help="Also count the first-person narrator.")] = False,
    ungendered: Annotated[
        bool, Option("--ungendered", help="Keep characters who are `they` or `unknown` in the denominator.")
    ] = False,
    min_mentions: Annotated[int, Option(help="Leave out characters with fewer mentions.")] = 0,
    n_words: NWords = 50,
    by: By = None, where: Where = None, period: Period = 20, pool_models: PoolModels = False,
    resample: Resample = "works", n_draws: Draws = 10_000, seed: Seed = 0,
    output: Output = None, per_book: PerBook = None, differences: Differences = None,
    words: Annotated[Path | None, _file("The words that most mark women and men in each role.")] = None,
) -> None:  # fmt: skip
    """Women's share of characterization (attention), of characters and of speech."""
    from booknlp_lite.measures import measure_gender

    settings = {"unnamed": unnamed, "narrator": narrator, "ungendered": ungendered}
    _run(context, measure_gender, {"words": words}, **settings, min_mentions=min_mentions,
         n_words=n_words if words else 0)  # fmt: skip


@measure_app.command()
def differentiation(
    context: Context,
    out: Out,
    unnamed: Unnamed = False,
    n_samples: Annotated[int, Option(help="Samples of characters from each group.")] = 15,
    sample_size: Annotated[int, Option(help="Women in a sample, at most; and as many men.")] = 800,
    n_words: NWords = 50,
    by: By = None, where: Where = None, period: Period = 20, pool_models: PoolModels = False,
    resample: Resample = "works", n_draws: Draws = 10_000, seed: Seed = 0,
    output: Output = None, per_book: PerBook = None, differences: Differences = None,
    words: Annotated[Path | None, _file("The words that the classifier leans on.")] = None,
    samples: Annotated[Path | None, _file("Each sample's size, median length and accuracy.")] = None,
) -> None:  # fmt: skip
    """How well a classifier tells women from men by their words. Use --by decade or --by period."""
    from booknlp_lite.measures import measure_differentiation

    settings = {"unnamed": unnamed, "n_samples": n_samples, "sample_size": sample_size, "n_words": n_words}
    _run(context, measure_differentiation, {"words": words, "samples": samples}, **settings)


@measure_app.command()
def events(
    context: Context,
    out: Out,
    n_bins: Annotated[int, Option("--bins", min=1, help="Stretches of narrative time in --timeline.")] = 20,
    by: By = None, where: Where = None, period: Period = 20, pool_models: PoolModels = False,
    resample: Resample = "works", n_draws: Draws = 10_000, seed: Seed = 0,
    output: Output = None, per_book: PerBook = None, differences: Differences = None,
    timeline: Annotated[Path | None, _file("Events and people over narrative time.")] = None,
) -> None:  # fmt: skip
    """Events per token, and tokens per event."""
    from booknlp_lite.measures import measure_events

    result = _run(context, measure_events, {"timeline": timeline}, n_bins=n_bins if timeline else 0)
    if 1 < len(result.table) // result.table["measure"].nunique() <= _FEW_GROUPS:
        typer.echo("\nDifferences between groups:")
        _show(result.differences())


@measure_app.command()
def networks(
    context: Context,
    out: Out,
    kind: Annotated[str, Option(help="conversation, copresence, mentions or address.")] = "conversation",
    min_weight: Annotated[int, Option(help="Leave out weaker ties.")] = 1,
    by: By = None, where: Where = None, period: Period = 20, pool_models: PoolModels = False,
    resample: Resample = "works", n_draws: Draws = 10_000, seed: Seed = 0,
    output: Output = None, per_book: PerBook = None, differences: Differences = None,
    characters: Annotated[Path | None, _file("Each character's centralities and community.")] = None,
    degrees: Annotated[Path | None, _file("Each group's degree distribution.")] = None,
) -> None:  # fmt: skip
    """The size and shape of each book's character network."""
    from booknlp_lite.measures import measure_networks

    details = {"characters": characters, "degrees": degrees}
    _run(context, measure_networks, details, kind=kind, min_weight=min_weight)


@measure_app.command()
def propagation(
    context: Context,
    out: Out,
    by: By = None, where: Where = None, period: Period = 20, pool_models: PoolModels = False,
    resample: Resample = "works", n_draws: Draws = 10_000, seed: Seed = 0,
    output: Output = None, per_book: PerBook = None, differences: Differences = None,
    cases: Annotated[Path | None, _file("Each passing: who tells whom what, and in which quote.")] = None,
) -> None:  # fmt: skip
    """Who passes on what they have heard, and their place in the network, by gender."""
    from booknlp_lite.measures import measure_propagation

    _run(context, measure_propagation, {"cases": cases})


def all_of(conditions: Sequence[str] | None) -> str | None:
    """A repeated --where narrows the choice, where a plain option would quietly keep only the last."""
    if conditions and len(conditions) > 1:
        return " AND ".join(f"({condition})" for condition in conditions)
    return conditions[0] if conditions else None


def _run(
    context: Context, measure: Callable[..., "Result"], details: dict[str, Path | None], **settings: Any
) -> "Result":
    """Measure, show and save, with the options that all the commands share taken from `context`."""
    from booknlp_lite.measures import Scope
    from booknlp_lite.measures.saving import check_table_path

    given = context.params
    asked = {name: given[name] for name in ("output", "per_book", "differences")} | details
    paths = {name: check_table_path(path) for name, path in asked.items() if path}
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise BadInput("Two outputs have the same name, and one would overwrite the other. Rename one.")
    scope = {field.name: given[field.name] for field in fields(Scope) if field.name in given}
    scope |= {"by": ",".join(given["by"] or ()), "where": all_of(given["where"])}
    result = measure(given["out"], **settings, **scope)

    _show(result.table)
    for note in result.notes:
        typer.echo(f"Note: {note}", err=True)
    tables = {"output": result.table, "per_book": result.books, **result.details}
    for name in sorted(paths, key="differences".__eq__):  # Last, since a single group has none.
        result.save(paths[name], result.differences() if name == "differences" else tables[name])
        typer.echo(f"Wrote {paths[name]}, and its settings in {paths[name]}.json", err=True)
    return result


def _show(table: "DataFrame") -> None:
    from booknlp_lite.measures.display import table_text

    typer.echo(table_text(table.head(_ROWS_SHOWN)))
    if len(table) > _ROWS_SHOWN:
        typer.echo(f"The first {_ROWS_SHOWN} of {len(table):,} rows. -o FILE.csv gets them all.", err=True)

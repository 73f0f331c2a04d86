"""`booknlp-lite measure`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from booknlp_lite.cli import app
from booknlp_lite.errors import BadInput

if TYPE_CHECKING:
    from pandas import DataFrame

    from booknlp_lite.measures import Result

measure_app = typer.Typer(no_args_is_help=True, help="Answer a research question, with 95% intervals.")
app.add_typer(measure_app, name="measure")

_ROWS_SHOWN = 200
_FEW_GROUPS = 4  # Up to this many, `events` shows their differences unasked.


def _books(help: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="Books")


def _intervals(help: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="Intervals")


def _file(help: str, *names: str) -> Any:
    return Option(*names, help=help, metavar="FILE", rich_help_panel="Files (.csv, .tsv or .parquet)")


Out = Annotated[Path, Argument(metavar="OUT", help="A folder of tables from `run`.")]
Where = Annotated[list[str] | None, _books('Keep the books that match, as "year < 1900".', metavar="SQL")]
PoolModels = Annotated[bool, _books("Allow books annotated by different models.", "--pool-models")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Unnamed = Annotated[bool, Option("--unnamed", help="Also count characters who have no name.")]
NWords = Annotated[int, Option(min=1, help="The length of each list in --words.")]


def all_of(conditions: Sequence[str] | None) -> str | None:
    """A repeated --where narrows the choice, where a plain option would quietly keep only the last."""
    if conditions and len(conditions) > 1:
        return " AND ".join(f"({condition})" for condition in conditions)
    return conditions[0] if conditions else None


@dataclass(frozen=True)
class _Shared:
    """The options that every measure takes."""

    out: Out
    by: Annotated[
        list[str] | None, _books("Group by columns of `books`, `decade` or `period`.", metavar="COLUMN,...")
    ] = None
    where: Where = None
    period: Annotated[int, _books("Years in a `period`.")] = 20
    pool_models: PoolModels = False
    resample: Annotated[str, _intervals("What is drawn.", metavar="works|authors")] = "works"
    n_draws: Annotated[int, _intervals("Bootstrap draws.", "--draws")] = 10_000
    seed: Seed = 0
    output: Annotated[Path | None, _file("A row per group and measure.", "--output", "-o")] = None
    per_book: Annotated[Path | None, _file("A row per book.")] = None
    differences: Annotated[Path | None, _file("Differences between groups, with intervals.")] = None

    def run(self, measure: Callable[..., "Result"], details: dict[str, Path | None], **own: Any) -> "Result":
        """Measure, show and save. `details` says where each of the result's details goes, if anywhere."""
        from booknlp_lite.files.tables import check_table_path

        # Differences come last: a single group has none, and that should cost no other file.
        asked = {"output": self.output, "per_book": self.per_book, **details, "differences": self.differences}
        paths = {name: check_table_path(path) for name, path in asked.items() if path}
        if len({path.resolve() for path in paths.values()}) < len(paths):
            raise BadInput("Two outputs have the same name, and one would overwrite the other. Rename one.")
        scope = {
            name: getattr(self, name) for name in ("period", "pool_models", "resample", "n_draws", "seed")
        }
        result = measure(self.out, by=",".join(self.by or ()), where=all_of(self.where), **scope, **own)

        _show(result.table, "-o")
        for note in result.notes:
            typer.echo(f"Note: {note}", err=True)
        tables = {"output": result.table, "per_book": result.books, **result.details}
        for name, path in paths.items():
            result.save(path, result.differences() if name == "differences" else tables[name])
            typer.echo(f"Wrote {path}, and its settings in {path}.json", err=True)
        return result


def _measure_command(command: Callable[..., None]) -> Callable[..., None]:
    """Register a command with `_Shared`'s options in place of its `**shared`. Typer reads the signature."""
    own = [p for p in signature(command).parameters.values() if p.kind != Parameter.VAR_KEYWORD]
    options = [
        p.replace(kind=Parameter.KEYWORD_ONLY) for p in (*own, *signature(_Shared).parameters.values())
    ]
    command.__signature__ = Signature(options)  # type: ignore[attr-defined]
    return measure_app.command()(command)


def _show(table: "DataFrame", option: str) -> None:
    from booknlp_lite.measures.display import table_text

    typer.echo(table_text(table.head(_ROWS_SHOWN)))
    if len(table) > _ROWS_SHOWN:
        typer.echo(f"The first {_ROWS_SHOWN} of {len(table):,} rows. {option} FILE gets them all.", err=True)


@_measure_command
def gender(
    unnamed: Unnamed = False,
    narrator: Annotated[bool, Option("--narrator", help="Also count the first-person narrator.")] = False,
    ungendered: Annotated[
        bool, Option("--ungendered", help="Keep characters who are `they` or `unknown` in the denominator.")
    ] = False,
    min_mentions: Annotated[int, Option(help="Leave out characters with fewer mentions.")] = 0,
    n_words: NWords = 50,
    words: Annotated[Path | None, _file("The words that most mark women and men in each role.")] = None,
    **shared: Any,
) -> None:
    """Women's share of characterization (attention), of characters and of speech."""
    from booknlp_lite.measures import measure_gender

    who = {"unnamed": unnamed, "narrator": narrator, "ungendered": ungendered, "min_mentions": min_mentions}
    _Shared(**shared).run(measure_gender, {"words": words}, **who, n_words=n_words if words else 0)


@_measure_command
def differentiation(
    unnamed: Unnamed = False,
    n_samples: Annotated[int, Option(help="Samples of characters from each group.")] = 15,
    sample_size: Annotated[int, Option(help="Women in a sample, at most; and as many men.")] = 800,
    n_words: NWords = 50,
    words: Annotated[Path | None, _file("The words that the classifier leans on.")] = None,
    samples: Annotated[Path | None, _file("Each sample's size, median length and accuracy.")] = None,
    **shared: Any,
) -> None:
    """How well a classifier tells women from men by their words. Use --by decade or --by period."""
    from booknlp_lite.measures import measure_differentiation

    own = {"unnamed": unnamed, "n_samples": n_samples, "sample_size": sample_size, "n_words": n_words}
    _Shared(**shared).run(measure_differentiation, {"words": words, "samples": samples}, **own)


@_measure_command
def events(
    n_bins: Annotated[int, Option("--bins", min=1, help="Stretches of narrative time in --timeline.")] = 20,
    timeline: Annotated[Path | None, _file("Events and people over narrative time.")] = None,
    **shared: Any,
) -> None:
    """Events per token, and tokens per event."""
    from booknlp_lite.measures import measure_events

    result = _Shared(**shared).run(measure_events, {"timeline": timeline}, n_bins=n_bins if timeline else 0)
    if 1 < len(result.table) // result.table["measure"].nunique() <= _FEW_GROUPS:
        typer.echo("\nDifferences between groups:")
        _show(result.differences(), "--differences")


@_measure_command
def networks(
    kind: Annotated[str, Option(help="conversation, copresence, mentions or address.")] = "conversation",
    min_weight: Annotated[int, Option(help="Leave out weaker ties.")] = 1,
    characters: Annotated[Path | None, _file("Each character's centralities and community.")] = None,
    degrees: Annotated[Path | None, _file("Each group's degree distribution.")] = None,
    **shared: Any,
) -> None:
    """The size and shape of each book's character network."""
    from booknlp_lite.measures import measure_networks

    details = {"characters": characters, "degrees": degrees}
    _Shared(**shared).run(measure_networks, details, kind=kind, min_weight=min_weight)


@_measure_command
def propagation(
    cases: Annotated[Path | None, _file("Each passing: who tells whom what, and in which quote.")] = None,
    **shared: Any,
) -> None:
    """Who passes on what they have heard, and their place in the network, by gender."""
    from booknlp_lite.measures import measure_propagation

    _Shared(**shared).run(measure_propagation, {"cases": cases})

"""`booknlp-lite measure`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from booknlp_lite.cli import app
from booknlp_lite.errors import BadInput
from booknlp_lite.files.own import own_file

if TYPE_CHECKING:
    from pandas import DataFrame

    from booknlp_lite.measures import Result
    from booknlp_lite.measures.selection import ScopeOptions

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


def _paper(help: str, metavar: str = "FILE") -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="For a paper (figures are .svg, .png or .pdf)")


Out = Annotated[Path, Argument(metavar="OUT", help="A folder of tables from `run`.")]
Where = Annotated[list[str] | None, _books('Keep the books that match, as "year < 1900".', metavar="SQL")]
PoolModels = Annotated[bool, _books("Allow books annotated by different models or code.", "--pool-models")]
Alluded = Annotated[bool, Option("--alluded", help="Keep those who are only alluded to, as Shakespeare is.")]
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
    alluded: Alluded = False
    resample: Annotated[str, _intervals("What is drawn.", metavar="works|authors")] = "works"
    n_draws: Annotated[int, _intervals("Bootstrap draws.", "--draws")] = 10_000
    seed: Seed = 0
    output: Annotated[Path | None, _file("A row per group and measure.", "--output", "-o")] = None
    per_book: Annotated[Path | None, _file("A row per book.")] = None
    differences: Annotated[Path | None, _file("Differences between groups, with intervals.")] = None
    trend: Annotated[Path | None, _file("The change per decade, with intervals.")] = None
    figure: Annotated[Path | None, _paper("Each group's value, interval and number of works.")] = None
    trend_figure: Annotated[Path | None, _paper("The works by year, with a line and its interval.")] = None
    show: Annotated[
        list[str] | None,
        _paper("The measures in the figures and trend. Default: the chief ones.", "MEASURE,..."),
    ] = None
    methods: Annotated[Path | None, _paper("A paragraph of methods, with references, as text.")] = None

    def scope(self) -> "ScopeOptions":
        return {
            "by": ",".join(self.by or ()),
            "where": all_of(self.where),
            "period": self.period,
            "pool_models": self.pool_models,
            "alluded": self.alluded,
            "resample": self.resample,
            "n_draws": self.n_draws,
            "seed": self.seed,
        }

    def run(self, measure: Callable[[], "Result"], details: dict[str, Path | None]) -> "Result":
        """Measure, show and save. `details` says where each of the result's details goes, if anywhere."""
        from booknlp_lite.files.tables import check_table_path

        # A single group has no differences, nor undated books a trend, and that should cost no other file.
        asked = {"output": self.output, "per_book": self.per_book, **details}
        late = {"differences": self.differences, "trend": self.trend}
        tables = {name: check_table_path(path) for name, path in (asked | late).items() if path}
        if figures := [path for path in (self.figure, self.trend_figure) if path]:
            from booknlp_lite.figures import check_figure_path, save_figure

            figures = [check_figure_path(path) for path in figures]
        paths = [path.resolve() for path in (*tables.values(), *figures, self.methods) if path]
        if len(set(paths)) < len(paths):
            raise BadInput("Two outputs have the same name, and one would overwrite the other. Rename one.")
        result, shown = measure(), ",".join(self.show or ())

        def save(name: str, rows: "DataFrame") -> None:
            result.save(tables[name], rows)
            typer.echo(f"Wrote {tables[name]}, and its settings in {tables[name]}.json", err=True)

        _show(result.table, "-o")
        for note in result.notes:
            typer.echo(f"Note: {note}", err=True)
        for name, rows in {"output": result.table, "per_book": result.books, **result.details}.items():
            if name in tables:
                save(name, rows)
        if self.methods:
            result.save_methods(self.methods)
            typer.echo(f"Wrote {self.methods}", err=True)
        for path, draw in ((self.figure, result.figure), (self.trend_figure, result.trend_figure)):
            if path:
                with own_file(path):
                    save_figure(draw(shown), path)
                typer.echo(f"Wrote {path}", err=True)
        if self.trend:
            save("trend", result.trend(shown))
        if self.differences:
            save("differences", result.differences())
        if not (figures or self.methods):
            typer.echo(
                "For a paper, add --figure, --trend-figure or --methods, each with a file name.", err=True
            )
        return result


def _measure_command(command: Callable[..., None]) -> Callable[..., None]:
    """Register a command with `_Shared`'s options in place of its `shared`. Typer reads the signature."""
    _, *own = signature(command).parameters.values()
    common = signature(_Shared).parameters

    @wraps(command)
    def with_options(**options: Any) -> None:
        command(_Shared(**{name: options.pop(name) for name in common}), **options)

    parameters = [p.replace(kind=Parameter.KEYWORD_ONLY) for p in (*own, *common.values())]
    with_options.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return measure_app.command()(with_options)


def _show(table: "DataFrame", option: str) -> None:
    from booknlp_lite.measures.display import table_text

    typer.echo(table_text(table.head(_ROWS_SHOWN)))
    if len(table) > _ROWS_SHOWN:
        typer.echo(f"The first {_ROWS_SHOWN} of {len(table):,} rows. {option} FILE gets them all.", err=True)


@_measure_command
def gender(
    shared: _Shared,
    unnamed: Unnamed = False,
    narrator: Annotated[bool, Option("--narrator", help="Also count the first-person narrator.")] = False,
    ungendered: Annotated[
        bool, Option("--ungendered", help="Keep characters who are `they` or `unknown` in the denominator.")
    ] = False,
    min_mentions: Annotated[int, Option(help="Leave out characters with fewer mentions.")] = 0,
    n_words: NWords = 50,
    words: Annotated[Path | None, _file("The words that most mark women and men in each role.")] = None,
    occupations: Annotated[Path | None, _file("The occupations of women and of men.")] = None,
) -> None:
    """Women's share of characterization (attention), of characters and of speech."""
    from booknlp_lite.measures import measure_gender

    measure = partial(
        measure_gender, shared.out, unnamed=unnamed, narrator=narrator, ungendered=ungendered,
        min_mentions=min_mentions, n_words=n_words if words else 0, occupations=bool(occupations),
        **shared.scope(),
    )  # fmt: skip
    shared.run(measure, {"words": words, "occupations": occupations})


@_measure_command
def differentiation(
    shared: _Shared,
    unnamed: Unnamed = False,
    n_samples: Annotated[int, Option(help="Samples of characters from each group.")] = 15,
    sample_size: Annotated[int, Option(help="Women in a sample, at most; and as many men.")] = 800,
    n_words: NWords = 50,
    words: Annotated[Path | None, _file("The words that the classifier leans on.")] = None,
    samples: Annotated[Path | None, _file("Each sample's size, median length and accuracy.")] = None,
) -> None:
    """How well a classifier tells women from men by their words. Use --by decade or --by period."""
    from booknlp_lite.measures import measure_differentiation

    measure = partial(
        measure_differentiation, shared.out, unnamed=unnamed, n_samples=n_samples, sample_size=sample_size,
        n_words=n_words, **shared.scope(),
    )  # fmt: skip
    shared.run(measure, {"words": words, "samples": samples})


@_measure_command
def events(
    shared: _Shared,
    n_bins: Annotated[int, Option("--bins", min=1, help="Stretches of narrative time in --timeline.")] = 20,
    timeline: Annotated[Path | None, _file("Events and people over narrative time.")] = None,
) -> None:
    """Events per token, and tokens per event."""
    from booknlp_lite.measures import measure_events

    measure = partial(measure_events, shared.out, n_bins=n_bins if timeline else 0, **shared.scope())
    result = shared.run(measure, {"timeline": timeline})
    if 1 < len(result.table) // result.table["measure"].nunique() <= _FEW_GROUPS:
        typer.echo("\nDifferences between groups:")
        _show(result.differences(), "--differences")


@_measure_command
def networks(
    shared: _Shared,
    kind: Annotated[
        str, Option(help="conversation, copresence, mentions, address or kinship.")
    ] = "conversation",
    min_weight: Annotated[int, Option(help="Leave out weaker ties.")] = 1,
    characters: Annotated[Path | None, _file("Each character's centralities and community.")] = None,
    degrees: Annotated[Path | None, _file("Each group's degree distribution.")] = None,
    cut: Annotated[
        str | None, Option(metavar="chapter|N", help="The parts in --timeline: chapters, or N stretches.")
    ] = None,
    timeline: Annotated[Path | None, _file("The network's measures in each part of each book.")] = None,
) -> None:
    """The size and shape of each book's character network."""
    from booknlp_lite.measures import measure_networks

    if cut and not timeline:
        raise BadInput("--cut gives a row for each part of each book. Say where, with --timeline FILE.")
    measure = partial(
        measure_networks, shared.out, kind=kind, min_weight=min_weight,
        cut=(cut or "chapter") if timeline else None, **shared.scope(),
    )  # fmt: skip
    shared.run(measure, {"characters": characters, "degrees": degrees, "timeline": timeline})


@_measure_command
def places(
    shared: _Shared,
    relations: Annotated[
        list[str] | None,
        Option("--relation", metavar="in,...", help="Of in (the default), near, to, from, through."),
    ] = None,
    min_confidence: Annotated[float, Option(help="Leave out less sure rows of `whereabouts`.")] = 0,
    unnamed: Unnamed = False,
    narrator: Annotated[bool, Option("--narrator", help="Also count the first-person narrator.")] = False,
    characters: Annotated[Path | None, _file("Each placed character's number of places.")] = None,
) -> None:
    """How many places women and men are in, and the share that are buildings and rooms."""
    from booknlp_lite.measures import measure_places

    measure = partial(
        measure_places, shared.out, relations=",".join(relations or ["in"]), min_confidence=min_confidence,
        unnamed=unnamed, narrator=narrator, **shared.scope(),
    )  # fmt: skip
    shared.run(measure, {"characters": characters})


@_measure_command
def propagation(
    shared: _Shared,
    cases: Annotated[Path | None, _file("Each passing: who tells whom what, and in which quote.")] = None,
) -> None:
    """Who passes on what they have heard, and their place in the network, by gender."""
    from booknlp_lite.measures import measure_propagation

    shared.run(partial(measure_propagation, shared.out, **shared.scope()), {"cases": cases})

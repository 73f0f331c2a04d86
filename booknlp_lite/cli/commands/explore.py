"""`booknlp-lite explore`. Each command's options are its function's arguments, under the same names."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Context, Option

from booknlp_lite.cli import app
from booknlp_lite.cli.commands.measure import Alluded, Out, PoolModels, Seed, Where, all_of

if TYPE_CHECKING:
    from booknlp_lite.explore import Exploration

explore_app = typer.Typer(
    no_args_is_help=True, help="Topics, style, word trends, associations and imitation."
)
app.add_typer(explore_app, name="explore")

_ROWS_SHOWN = 40
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="A .csv, .tsv or .parquet. Other tables and figures go beside it.",
    ),
]
Source = Annotated[str | None, Option(help="all, narration, speech, roles, or agent, patient, poss or mod.")]
KeepNames = Annotated[bool, Option("--keep-names", help="Count people's names as words.")]
Unit = Annotated[str, Option(help="book, chapter, block or character.")]
BlockWords = Annotated[int, Option(help="Words in a block.")]
NWords = Annotated[int, Option(help="The length of each list of words.")]
Column = Annotated[str, Argument(help="A column of `books`, or decade.")]


@explore_app.command()
def topics(
    context: Context,
    out: Out,
    n_topics: Annotated[int, Option(help="How many topics to find.")] = 20,
    n_words: NWords = 12, unit: Unit = "block", block_words: BlockWords = 1_000,
    source: Source = None, keep_names: KeepNames = False, alluded: Alluded = False,
    where: Where = None, pool_models: PoolModels = False, seed: Seed = 0, output: Output = None,
) -> None:  # fmt: skip
    """Topics: their top words, their weight in each unit, and their course over years and through a book."""
    _run(context)


@explore_app.command()
def style(
    context: Context,
    out: Out,
    unit: Unit = "block", block_words: BlockWords = 5_000,
    min_words: Annotated[int, Option(help="Leave out chapters and characters with fewer words.")] = 1_000,
    n_words: Annotated[int, Option(help="How many function words make a profile.")] = 350,
    delta: Annotated[str, Option(help="The form of Delta: cosine or burrows.")] = "cosine",
    source: Source = None, keep_names: KeepNames = False, alluded: Alluded = False,
    where: Where = None, pool_models: PoolModels = False, seed: Seed = 0, output: Output = None,
) -> None:  # fmt: skip
    """Function-word profiles: principal components and nearest authors. --unit character compares voices."""
    _run(context)


@explore_app.command()
def classify(
    context: Context,
    out: Out,
    column: Column = "author_gender",
    source: Source = None, keep_names: KeepNames = False, alluded: Alluded = False,
    where: Where = None, pool_models: PoolModels = False, seed: Seed = 0, output: Output = None,
) -> None:  # fmt: skip
    """Predict a column from the words, with authors held out, and list the books that fit least."""
    _run(context)


@explore_app.command()
def compare(
    context: Context,
    out: Out,
    column: Column = "author_gender",
    as_groups: Annotated[bool, Option("--as-groups", help="Take a column's numbers as labels.")] = False,
    n_words: NWords = 30, source: Source = None, keep_names: KeepNames = False, alluded: Alluded = False,
    where: Where = None, pool_models: PoolModels = False, output: Output = None,
) -> None:  # fmt: skip
    """The divergence between groups and its keywords; for a numeric column, the words that predict it."""
    _run(context)


@explore_app.command()
def trends(
    context: Context,
    out: Out,
    words: Annotated[list[str], Argument(help="The words to follow.")],
    by: Annotated[str, Option(help="Columns of `books`, or decade.", metavar="COLUMN,...")] = "year",
    lemmas: Annotated[bool, Option("--lemmas", help="Count every form of each word.")] = False,
    source: Source = None, keep_names: KeepNames = False, alluded: Alluded = False,
    where: Where = None, pool_models: PoolModels = False, seed: Seed = 0, output: Output = None,
) -> None:  # fmt: skip
    """How often words are used by year, with 95% intervals."""
    _run(context)


@explore_app.command()
def neighbours(
    context: Context,
    out: Out,
    words: Annotated[list[str] | None, Argument(help="Default: the 200 commonest.")] = None,
    n_words: NWords = 10, source: Source = None, keep_names: KeepNames = False, alluded: Alluded = False,
    where: Where = None, pool_models: PoolModels = False, seed: Seed = 0, output: Output = None,
) -> None:  # fmt: skip
    """Nearest words by vectors learned from these books, and a graph of them for Gephi."""
    _run(context)


@explore_app.command()
def overlap(
    context: Context,
    out: Out,
    min_words: Annotated[int, Option(help="Leave out shorter passages.")] = 15,
    where: Where = None, output: Output = None,
) -> None:  # fmt: skip
    """Passages that books share."""
    _run(context)


@explore_app.command()
def sentiment(
    context: Context,
    out: Out,
    lexicon: Annotated[Path | None, Option(help="A sheet of words and scores. Default: VADER's.")] = None,
    n_bins: Annotated[int, Option("--bins", help="Stretches of narrative time.")] = 20,
    source: Source = None, keep_names: KeepNames = False, alluded: Alluded = False,
    where: Where = None, pool_models: PoolModels = False, seed: Seed = 0, output: Output = None,
) -> None:  # fmt: skip
    """A word list's score through each book and around each character."""
    _run(context)


@explore_app.command()
def imitate(
    context: Context,
    out: Annotated[Path, Argument(metavar="OUT", help="A folder of tables, or a file from --save.")],
    character: Annotated[str | None, Option(metavar="NAME", help="Learn this character's speech.")] = None,
    n: Annotated[int, Option("-n", help="How many passages to write.")] = 5,
    temperature: Annotated[float, Option(help="Lower is safer, and higher is wilder.")] = 0.8,
    top: Annotated[int, Option(help="Choose among this many likeliest words.")] = 50,
    opening: Annotated[str, Option(help="The words that each passage begins with.")] = "",
    epochs: Annotated[int | None, Option(help="Passes over the text. Default: 3.")] = None,
    folds: Annotated[int | None, Option(help="Models for chapters' surprise; 0 skips. Default: 2.")] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Keep the model, to give as OUT.")] = None,
    where: Where = None, pool_models: PoolModels = False, seed: Seed = 0, output: Output = None,
) -> None:  # fmt: skip
    """Learn the books' voice, or a character's; write in it, and say how predictable each chapter is."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=2) as bar:
        task = bar.add_task("Learning", total=None)
        found = _explore(context, on_progress=lambda share: bar.update(task, completed=share, total=1))
    for passage in found.table.itertuples():
        typer.echo(f"[Generated passage {passage.passage}]\n{passage.text}\n")
    _finish(found, output)


def _run(context: Context) -> None:
    from booknlp_lite.measures.display import table_text

    found, is_topics = _explore(context), context.info_name == "topics"
    table = found.table
    if is_topics:
        table = table.groupby("topic")["word"].agg(words=" ".join).reset_index()
    typer.echo(table_text(table.head(_ROWS_SHOWN), widest=110 if is_topics else 40))
    if len(table) > _ROWS_SHOWN:
        typer.echo(f"The first {_ROWS_SHOWN} of {len(table):,} rows.", err=True)
    _finish(found, context.params["output"])


def _explore(context: Context, **more: Any) -> "Exploration":
    from booknlp_lite import explore
    from booknlp_lite.files.tables import check_table_path

    options = {option: value for option, value in context.params.items() if value is not None}
    if "output" in options:
        check_table_path(options.pop("output"))
    options["where"] = all_of(options.get("where"))
    return getattr(explore, str(context.info_name))(**options, **more)


def _finish(found: "Exploration", path: Path | None) -> None:
    for note in found.notes:
        typer.echo(" ".join("".join(filter(str.isprintable, word)) for word in note.split()), err=True)
    if path:
        typer.echo(f"Wrote {', '.join(map(str, found.save(path)))}", err=True)
    else:
        typer.echo("-o FILE.csv writes the whole table, with any further tables and figure.", err=True)

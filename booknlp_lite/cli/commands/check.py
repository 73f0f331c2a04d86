"""`booknlp-lite check`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from booknlp_lite.cli import app
from booknlp_lite.cli.commands.measure import Out, PoolModels, Where, all_of

check_app = typer.Typer(no_args_is_help=True, help="Find out how accurate the tables are on your own books.")
app.add_typer(check_app, name="check")


@check_app.command()
def sample(
    out: Out,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.csv", help="The sheet to fill in.")],
    kind: Annotated[
        str,
        Option(help="speakers, mentions, attributes, events, relations, occupations, places or whereabouts."),
    ] = "speakers",
    size: Annotated[int, Option("--size", "-n", help="Rows to draw.")] = 100,
    seed: Annotated[int, Option(help="The same seed gives the same sample.")] = 0,
    where: Where = None,
    pool_models: PoolModels = False,
) -> None:
    """Draw a random sample of attributions, in context, for you to judge."""
    from booknlp_lite.measures import sample_attributions, save_sample

    sheet = sample_attributions(out, kind, size=size, seed=seed, where=all_of(where), pool_models=pool_models)
    save_sample(sheet, output)
    typer.echo(
        f"Wrote {len(sheet):,} rows to {output}. Under `verdict`, write y or n for each claim about the "
        f"words in [[ ]], or ? if you cannot tell. Then run: booknlp-lite check score {output}"
    )


@check_app.command()
def score(
    sheet: Annotated[Path, Argument(metavar="FILE", help="The filled-in sheet: CSV, TSV or xlsx.")],
) -> None:
    """Turn your verdicts into an accuracy with a 95% interval."""
    from booknlp_lite.measures import score_verdicts
    from booknlp_lite.measures.display import table_text

    typer.echo(table_text(score_verdicts(sheet)))

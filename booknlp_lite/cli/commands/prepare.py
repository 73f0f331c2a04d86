"""`booknlp-lite prepare`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from booknlp_lite.cli import app


@app.command()
def prepare(
    folder: Annotated[
        Path | None,
        Option("--output", "--out", "-o", metavar="DIR", help="A folder of its own. Default: the cache."),
    ] = None,
) -> None:
    """Download and set up the model `best` now, or into a folder for machines without a network."""
    from booknlp_lite.nn.preparing import prepare

    typer.echo(f"The model is in {prepare(folder)}. Use it with --model {folder or 'best'}")

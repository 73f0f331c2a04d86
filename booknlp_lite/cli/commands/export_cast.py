"""`booknlp-lite export cast`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from booknlp_lite.cli import export_app
from booknlp_lite.cli.commands.measure import Out


@export_app.command("cast", help="The cast as a sheet to correct and give back with run --cast.")
def cast(
    out: Out,
    path: Annotated[Path, Option("--output", "-o", metavar="FILE.csv", help="The sheet to write.")],
    book_ids: Annotated[list[str] | None, Option("--book", metavar="ID", help="Only this book.")] = None,
) -> None:
    from booknlp_lite.export.cast import export_cast

    typer.echo(f"Wrote {export_cast(out, path, book_ids=book_ids or None):,} characters to {path}")

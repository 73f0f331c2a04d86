"""`booknlp-lite export cast` and `export corrections`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from booknlp_lite.cli import export_app
from booknlp_lite.cli.commands.measure import Out

Sheet = Annotated[Path, Option("--output", "-o", metavar="FILE.csv", help="The sheet to write.")]
Books = Annotated[list[str] | None, Option("--book", metavar="ID", help="Only this book.")]


@export_app.command("cast", help="The cast as a sheet to correct and give back with run --cast.")
def cast(out: Out, path: Sheet, book_ids: Books = None) -> None:
    from booknlp_lite.export.cast import export_cast

    typer.echo(f"Wrote {export_cast(out, path, book_ids=book_ids or None):,} rows to {path}")


@export_app.command("corrections", help="The corrections in force, to read or to give to run --withdraw.")
def corrections(out: Out, path: Sheet, book_ids: Books = None) -> None:
    from booknlp_lite.export.corrections import export_corrections

    typer.echo(f"Wrote {export_corrections(out, path, book_ids=book_ids or None):,} corrections to {path}")

"""`booknlp-lite export booknlp` and `booknlp-lite import booknlp`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from booknlp_lite.cli import app, export_app

_SHOWN_FAILURES = 8

import_app = typer.Typer(no_args_is_help=True, help="Read another tool's output into a folder of tables.")
app.add_typer(import_app, name="import")


@export_app.command("booknlp")
def export_booknlp(
    out: Annotated[Path, Argument(metavar="OUT", help="A folder of tables.")],
    folder: Annotated[Path, Option("--out", "-o", metavar="DIR", help="The folder for the files.")],
    book: Annotated[list[str] | None, Option(metavar="ID", help="Only this book. May be repeated.")] = None,
) -> None:
    """BookNLP's .tokens, .entities, .quotes, .supersense, .book and .book.html, for each book."""
    from booknlp_lite.interop.writer import export_booknlp

    n_books = export_booknlp(out, folder, book_ids=book or None)
    typer.echo(f"Books written in BookNLP's format: {n_books:,}")


@import_app.command("booknlp")
def import_booknlp(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Folders of BookNLP's output.")],
    out: Annotated[Path, Option("--out", "-o", help="The folder for the tables.")],
    metadata: Annotated[list[Path] | None, Option(help="A sheet of titles, years and authors.")] = None,
    model: Annotated[str, Option(help="For books that lack .tokens or events.")] = "fast",
    workers: Annotated[int, Option(help="Processes.")] = 1,
) -> None:
    """BookNLP's stored output, so that measure, query and report work on it. Run it again to resume."""
    from booknlp_lite.interop.importer import import_booknlp

    result = import_booknlp(inputs, out, metadata=metadata or [], model=model, workers=workers)
    counts = {
        "Skipped, as imported before": result.n_skipped,
        "Given our model's events, as BookNLP's were missing (see books.model)": len(result.completed),
        "Without a row in the metadata sheet": len(result.metadata.books_without_row),
        "Failed (see the failures table)": len(result.failures),
    }
    typer.echo(f"Books imported: {result.n_imported:,}")
    for what, n_books in counts.items():
        if n_books:
            typer.echo(f"{what}: {n_books:,}")
    for failure in result.failures[:_SHOWN_FAILURES]:
        typer.echo(f"  {failure.cause}", err=True)
    if result.failures:
        raise typer.Exit(1)

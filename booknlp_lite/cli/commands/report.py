"""`booknlp-lite report`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from booknlp_lite.cli import app
from booknlp_lite.cli.commands.measure import Alluded, Out, PoolModels, Where, all_of


@app.command()
def report(
    out: Out,
    folder: Annotated[Path, Option("--output", "-o", help="The folder for the pages.")] = Path("report"),
    book: Annotated[list[str] | None, Option(help="Add this book's page; may be repeated.")] = None,
    max_book_pages: Annotated[int, Option(help="Without --book, how many books get a page.")] = 200,
    where: Where = None,
    period: Annotated[int | None, Option(help="Years to a point. Default: by the number of books.")] = None,
    pool_models: PoolModels = False,
    alluded: Alluded = False,
) -> None:
    """Write pages about a collection and its books, which open offline, and their figures as SVG and PNG."""
    from rich import progress
    from rich.console import Console

    from booknlp_lite.report import write_report

    log = Console(stderr=True)

    def track(ids: list[str]) -> Iterable[str]:
        return progress.track(ids, "Book pages", console=log, transient=True, disable=not log.is_terminal)

    written = write_report(
        out,
        folder,
        book_ids=book or None,
        max_book_pages=max_book_pages,
        where=all_of(where),
        period=period,
        pool_models=pool_models,
        alluded=alluded,
        track=track,
    )
    typer.echo(f"Books listed: {written.n_books:,}. With a page of their own: {len(written.pages):,}.")
    if not book and len(written.pages) < written.n_books:
        typer.echo("Ask for others with --book or --max-book-pages.")
    typer.echo(f"Open {written.index}")

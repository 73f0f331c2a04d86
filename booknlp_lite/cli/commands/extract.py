"""`booknlp-lite extract`: the text that would be annotated, or what was left out of it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from booknlp_lite.cli import app


@app.command()
def extract(
    book: Annotated[
        Path, typer.Argument(help="A book's file, or a folder of scanned pages.", metavar="INPUT")
    ],
    left_out: Annotated[
        bool, typer.Option("--left-out", help="Show what was left out, with its offset and the reason.")
    ] = False,
    whole: Annotated[
        bool, typer.Option("--whole", help="Show all the text that offsets index, a skipped header included.")
    ] = False,
) -> None:
    """Show a book's text as it will be annotated, in UTF-8."""
    from booknlp_lite.readers import read_book

    if left_out and whole:
        raise typer.BadParameter("Choose one of --left-out and --whole.")
    reading = read_book(book)
    if left_out:
        shown = "".join(f"--- {o.reason}, at {o.start_char}\n{o.text.strip()}\n" for o in reading.omissions)
    else:
        shown = reading.document.text if whole else reading.work_text().strip() + "\n"
    # As bytes, since a translated line end would shift every offset after it.
    sys.stdout.buffer.write(shown.encode())
    n_words, n_left_out = (
        len(reading.work_text().split()),
        sum(len(o.text.split()) for o in reading.omissions),
    )
    typer.echo(
        f"{reading.document.book_id} ({reading.about.source_format}): "
        f"{n_words:,} words kept, {n_left_out:,} left out.",
        err=True,
    )

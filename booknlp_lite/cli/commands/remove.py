import os
from pathlib import Path
from typing import Annotated

import typer

from booknlp_lite.cli import app


@app.command()
def remove(
    out: Annotated[Path, typer.Argument(help="A folder that `run` has written.")],
    book_ids: Annotated[list[str], typer.Argument(metavar="BOOK_ID...", help="As in the `books` table.")],
) -> None:
    """Take books out of the tables. Their own files are not touched."""
    from booknlp_lite import store
    from booknlp_lite.collection.stopping import stopping_cleanly

    with stopping_cleanly():
        paths = store.remove(out, book_ids)
    typer.echo(f"Books removed: {len(set(book_ids)):,}.")
    if any(path and os.path.exists(path) for path in paths.values()):
        typer.echo("A run that finds their files among its inputs adds them again.")

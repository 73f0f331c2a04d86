from pathlib import Path
from typing import Annotated

import typer

from booknlp_lite.cli import app


@app.command()
def compact(out: Annotated[Path, typer.Argument(help="A folder that `run` has written.")]) -> None:
    """Merge a collection's many small files into a few large ones. Safe to stop, and to add to afterwards."""
    from booknlp_lite import store
    from booknlp_lite.collection.startup import set_up_arrow
    from booknlp_lite.collection.stopping import stopping_cleanly

    set_up_arrow()
    with stopping_cleanly():
        done = store.compact(out)
    typer.echo(f"{done.n_books:,} books: {done.n_files_before:,} files are now {done.n_files_after:,}.")

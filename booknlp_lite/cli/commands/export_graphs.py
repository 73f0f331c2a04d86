"""`booknlp-lite export graphml` and `gexf`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from booknlp_lite.cli import export_app
from booknlp_lite.cli.commands.measure import Alluded, Out


@export_app.command("graphml", help="Character networks for Gephi and yEd, a file per book and kind.")
@export_app.command("gexf", help="Character networks for Gephi, a file per book and kind.")
def graphs(
    context: typer.Context,
    out: Out,
    folder: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where the files go.")],
    kinds: Annotated[
        list[str] | None,
        Option("--kind", help="Only conversation, copresence, mentions, address or kinship."),
    ] = None,
    book_ids: Annotated[list[str] | None, Option("--book", metavar="ID", help="Only this book.")] = None,
    min_weight: Annotated[int, Option(help="Leave out weaker ties.")] = 1,
    cut: Annotated[
        str | None,
        Option(metavar="chapter|N", help="Cut by chapter, or into N stretches. GEXF then has a timeline."),
    ] = None,
    alluded: Alluded = False,
) -> None:
    from booknlp_lite.export.graphs import export_graphs

    file_format = str(context.info_name)
    paths = export_graphs(
        out,
        folder,
        file_format,
        kinds=kinds,
        book_ids=book_ids or None,
        min_weight=min_weight,
        cut=cut,
        alluded=alluded,
    )
    typer.echo(f"Wrote {len(paths):,} files to {folder}")

"""`booknlp-lite export brat`, `inception` and `conllu`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from booknlp_lite.cli import export_app
from booknlp_lite.cli.commands.measure import Out
from booknlp_lite.cli.commands.train import Layers, listed


@export_app.command("brat", help="Passages with our predictions, to correct in brat.")
@export_app.command("inception", help="Passages with our predictions, to correct in INCEpTION.")
@export_app.command("conllu", help="Parts of speech, lemmas and parses in CoNLL-U.")
def annotations(
    context: typer.Context,
    out: Out,
    folder: Annotated[Path, Option("--output", "--out", "-o", metavar="DIR", help="Where the files go.")],
    words: Annotated[
        int | None,
        Option(metavar="N", help="Only the passages where the model is least sure, up to N words."),
    ] = None,
    layers: Layers = None,
    types: Annotated[
        str | None, Option(metavar="TYPE,...", help="New entity types for the tool to offer: SHIP,DEITY.")
    ] = None,
    book_ids: Annotated[list[str] | None, Option("--book", metavar="ID", help="Only this book.")] = None,
) -> None:
    from booknlp_lite.annotation import export_annotations

    done = export_annotations(
        out,
        folder,
        str(context.info_name),
        words=words,
        layers=listed(layers),
        new_types=listed(types) or (),
        book_ids=book_ids or None,
    )
    typer.echo(f"Documents written to {folder}: {done.n_documents:,}, with {done.n_words:,} words")

"""`booknlp-lite query`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from booknlp_lite.cli import app
from booknlp_lite.cli.commands.measure import Out


@app.command()
def query(
    out: Out,
    sql: Annotated[str | None, Argument(metavar="[SQL]", help="Without it, list tables and columns.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write every row: .csv, .tsv or .parquet.")
    ] = None,
    parameters: Annotated[
        list[str] | None, Option("--param", metavar="TEXT", help="The value of the next `?` in the SQL.")
    ] = None,
    n_rows: Annotated[int, Option("--rows", min=1, help="Rows to show.")] = 100,
    width: Annotated[int, Option(min=2, help="Characters to show of a cell.")] = 120,
) -> None:
    """Run SQL over the tables with DuckDB, or list their columns."""
    from booknlp_lite.measures import list_columns, save_query, write_table
    from booknlp_lite.measures.display import table_text
    from booknlp_lite.measures.sql import query_head

    if output:
        n = (
            write_table(list_columns(out), output)
            if sql is None
            else save_query(out, sql, output, parameters)
        )
        typer.echo(f"Wrote {n:,} rows to {output}", err=True)
    elif sql is None:
        typer.echo(table_text(list_columns(out), widest=width))
    else:
        rows = query_head(out, sql, n_rows + 1, parameters)
        typer.echo(table_text(rows.slice(0, n_rows), widest=width))
        if len(rows) > n_rows:
            typer.echo(f"The first {n_rows} rows. See more with --rows, or all with -o FILE.csv.", err=True)
        elif not len(rows):
            typer.echo("No rows.", err=True)

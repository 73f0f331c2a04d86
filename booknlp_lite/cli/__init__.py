"""The command line: a thin layer over the public functions, and the only place that prints and exits."""

import pkgutil
import sys
from importlib import import_module

import typer

from booknlp_lite import BookNLPError, __version__
from booknlp_lite.cli import commands

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
export_app = typer.Typer(no_args_is_help=True, help="Write the tables in another tool's format.")
app.add_typer(export_app, name="export")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    """Who is in a novel, what they do, who says what, and what really happens."""


# Each module adds its commands to `app` or `export_app`, and imports slow libraries only when one runs.
for _module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{_module.name}")


def main() -> None:
    try:
        app()
    except BookNLPError as error:
        typer.echo(f"booknlp-lite: {error}", err=True)
        sys.exit(1)

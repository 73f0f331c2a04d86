"""`booknlp-lite train`, `evaluate` and `agreement`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from booknlp_lite.cli import app

if TYPE_CHECKING:
    from booknlp_lite.annotation import Project

Annotations = Annotated[
    Path,
    Argument(metavar="ANNOTATIONS", help="A file or folder: brat, INCEpTION, CoNLL-U, CoNLL-2012 or TSV."),
]
Layers = Annotated[
    str | None,
    Option(
        metavar="LAYER,...", help="Only these: entities, coreference, events, speakers, addressees, syntax."
    ),
]
_SHOWN_ERRORS = 10  # For each layer.
_SHOWN_NAMES = 5


def listed(names: str | None) -> list[str] | None:
    return None if names is None else names.replace(",", " ").split()


def _read(annotations: Path, layers: str | None) -> "Project":
    from booknlp_lite.annotation import read_annotations

    project = read_annotations(annotations, layers=listed(layers))
    for note in project.notes:
        typer.echo(note, err=True)
    for layer in project.layers:
        labelled = [document for document in project.documents if layer in document.layers]
        typer.echo(f"{layer}: {len(labelled):,} documents, {sum(d.n_words for d in labelled):,} words")
    if names := project.unlabelled:
        more = ", …" * (len(names) > _SHOWN_NAMES)
        typer.echo(
            f"Left out, as they have no labels: {len(names):,} ({', '.join(names[:_SHOWN_NAMES])}{more})"
        )
    return project


def _show_agreement(project: "Project") -> bool:
    from booknlp_lite.annotation import agreement
    from booknlp_lite.annotation.scores import scores_text

    if len(table := agreement(project)):
        typer.echo(f"\nAgreement between annotators\n{scores_text(table)}")
    return bool(len(table))


@app.command()
def agreement(annotations: Annotations, layers: Layers = None) -> None:
    """Check annotations for faults, and say how far annotators agree in each layer."""
    if not _show_agreement(_read(annotations, layers)):
        typer.echo("No faults, and no text that two annotators labelled. Give each annotator a folder.")


@app.command()
def train(
    annotations: Annotations,
    folder: Annotated[Path, Option("--output", "--out", "-o", metavar="DIR", help="The new model's folder.")],
    model: Annotated[str, Option(help="The model to start from: fast, best or a folder.")] = "fast",
    layers: Layers = None,
    seed: Annotated[int, Option(help="Chooses the held-out documents and the order of training.")] = 0,
    device: Annotated[str, Option(help="cpu, cuda, or auto for a GPU if there is one.")] = "cpu",
) -> None:
    """Retrain a model on your annotations. Run it again to resume."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    from booknlp_lite.annotation.scores import scores_text
    from booknlp_lite.retrain import train

    project = _read(annotations, layers)
    _show_agreement(project)
    console = Console(stderr=True)
    columns = ("Training", BarColumn(), MofNCompleteColumn(), "steps; at most", TimeRemainingColumn(), "left")
    with Progress(*columns, console=console, transient=True, speed_estimate_period=120) as progress:
        task = progress.add_task("", total=None)

        def show(done: int, most: int) -> None:
            before = progress.tasks[task]
            if before.total is None:
                progress.reset(task, total=most, completed=done)  # Resumed steps say nothing of the speed.
                if done:
                    console.print(f"Resuming from step {done:,}")
            elif done > before.completed:
                progress.update(task, completed=done)
                if not console.is_terminal and done % max(1, most // 20) == 0 and before.time_remaining:
                    console.print(f"Step {done:,} of {most:,}; at most {before.time_remaining:,.0f} s left")

        try:
            report = train(project, folder, model=model, seed=seed, device=device, on_progress=show)
        except KeyboardInterrupt:
            console.print("Interrupted. Run the same command to resume.")
            raise typer.Exit(130) from None
    typer.echo(f"\n{report.held_out_note}\n{scores_text(report.scores)}\n\n{report.verdict}")
    typer.echo(f"It is in {folder}. Use it with: booknlp-lite run BOOKS -o OUT --model {folder}")


@app.command()
def evaluate(
    annotations: Annotations,
    model: Annotated[str, Option(help="fast, best or a model's folder.")] = "fast",
    layers: Layers = None,
    scores: Annotated[
        Path | None,
        Option("--output", "--out", "-o", metavar="FILE", help="Save the scores: .csv or .parquet."),
    ] = None,
    errors: Annotated[Path | None, Option(metavar="FILE", help="Save every error, in context.")] = None,
) -> None:
    """Score a model on annotations, by type and by gender, and list its errors."""
    from booknlp_lite.annotation.scores import scores_text
    from booknlp_lite.files.tables import check_table_path, write_table
    from booknlp_lite.measures.display import table_text
    from booknlp_lite.retrain import evaluate

    for path in filter(None, (scores, errors)):
        check_table_path(path)
    result = evaluate(_read(annotations, layers), model)
    typer.echo(f"\n{scores_text(result.scores)}")
    if len(result.errors):
        shown = result.errors.groupby("layer").head(_SHOWN_ERRORS).sort_values("layer", kind="stable")
        typer.echo(
            f"\nErrors: {len(shown):,} of {len(result.errors):,}. Save them all with --errors FILE.csv"
        )
        typer.echo(table_text(shown.drop(columns="place"), widest=190))
    for saved_at, table in ((scores, result.scores), (errors, result.errors)):
        if saved_at:
            write_table(table, saved_at)

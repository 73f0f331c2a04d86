"""`booknlp-lite run`: its options, progress bar and summary."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from booknlp_lite.cli import app

if TYPE_CHECKING:
    from rich.console import Console

    from booknlp_lite.collection import Progress, RunResult
    from booknlp_lite.collection.summary import BookSummary

_SHOWN = 8  # Characters, books or failures: a summary should fit on a screen.
_LOG_EVERY_S = 60
_SHEET, _MANY = "Metadata sheet", "Many machines"


@app.command()
def run(
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="[INPUT]...", help="Books, and folders of books. With none, the sample story."),
    ] = None,
    out: Annotated[Path, Option("--out", "-o", help="The folder for the tables.")] = Path("out"),
    model: Annotated[
        str | None, Option(help="fast, best, or a trained model's folder. Default: as before, else fast.")
    ] = None,
    workers: Annotated[int | None, Option(help="Processes. Default: one for each core.")] = None,
    threads: Annotated[int | None, Option(help="For each worker. Default: the cores, shared out.")] = None,
    device: Annotated[str, Option(help="cpu, cuda, or auto for a GPU if there is one.")] = "cpu",
    metadata: Annotated[
        list[Path] | None,
        Option(help="A CSV, TSV, xlsx or hathifile; may be repeated.", rich_help_panel=_SHEET),
    ] = None,
    id_column: Annotated[str | None, Option(help="Its column of ids.", rich_help_panel=_SHEET)] = None,
    year_column: Annotated[str | None, Option(help="Its column of years.", rich_help_panel=_SHEET)] = None,
    gender_column: Annotated[str | None, Option(help="Its authors' genders.", rich_help_panel=_SHEET)] = None,
    join_volumes: Annotated[
        bool | None,
        Option(
            "--join-volumes/--no-join-volumes", help="Run a work's volumes as one book. Default: as before."
        ),
    ] = None,
    cast: Annotated[
        list[Path] | None, Option(help="A cast file, to say who is who; may be repeated.")
    ] = None,
    corrections: Annotated[
        list[Path] | None,
        Option(help="Right speakers and mentions, or a judged `check` sheet; may be repeated."),
    ] = None,
    withdraw: Annotated[
        list[Path] | None, Option(help="A file of corrections to take back. See `export corrections`.")
    ] = None,
    forget: Annotated[
        list[str] | None,
        Option(
            metavar="WHAT", help="Have the folder drop its casts, corrections, metadata or missing books."
        ),
    ] = None,
    text_free: Annotated[
        bool, Option("--text-free", help="Write nothing that can rebuild the text.")
    ] = False,
    timeout: Annotated[
        float | None, Option(help="Fail a book that makes no progress for this many seconds. Default: 600.")
    ] = None,
    shard: Annotated[
        str | None,
        Option(metavar="I/N", help="Take the Ith of N shares of the books.", rich_help_panel=_MANY),
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run on a Dask scheduler's workers.", rich_help_panel=_MANY),
    ] = None,
) -> None:
    """Annotate books into a folder of Parquet tables. Run it again to resume, or to add books.

    The folder remembers the model, casts, corrections, sheets, --join-volumes and --text-free.
    """
    from rich.console import Console

    from booknlp_lite import collection
    from booknlp_lite.collection.startup import set_up_arrow, spare_pandas, spare_the_collector
    from booknlp_lite.collection.stopping import stopping_cleanly
    from booknlp_lite.nn.loading import model_folder

    spare_the_collector()
    set_up_arrow()
    spare_pandas()
    # Titles, names and paths are the user's text, so nothing in them may be taken as markup.
    console, log = (Console(stderr=s, markup=False, emoji=False, highlight=False) for s in (False, True))
    if model == "best" and not scheduler:  # Now, or the download's progress bar would fight with ours.
        model_folder(model)
    with stopping_cleanly(), _showing_warnings(log), _progress_bar(log) as on_progress:
        result = collection.run(
            inputs or [],
            out,
            model=model,
            workers=workers,
            threads=threads,
            device=device,
            metadata=metadata or [],
            id_column=id_column,
            year_column=year_column,
            gender_column=gender_column,
            cast=cast,
            corrections=corrections,
            withdraw=withdraw,
            join_volumes=join_volumes,
            text_free=text_free or None,
            forget=forget or (),
            shard=shard,
            scheduler=scheduler,
            timeout_s=timeout,
            on_progress=on_progress,
        )
    _show_result(console, result, out)
    _show_problems(log, result, out)
    if result.failures:
        raise typer.Exit(1)


@contextmanager
def _showing_warnings(log: "Console") -> Iterator[None]:
    class Shown(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            log.print(_printable(record.getMessage()), soft_wrap=True)

    logger, handler = logging.getLogger("booknlp_lite"), Shown()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def _progress_bar(log: "Console") -> Iterator[Callable[["Progress"], None]]:
    """A bar on a terminal; in a batch job's log, a line a minute."""
    from rich import progress

    columns = (progress.BarColumn(), progress.TaskProgressColumn(), progress.TextColumn("{task.description}"))
    bar = progress.Progress(*columns, console=log, transient=True, refresh_per_second=4)
    task = bar.add_task("finding books", total=None)
    started = logged = 0.0

    def show(done: "Progress") -> None:
        nonlocal started, logged
        now = time.monotonic()
        if not started:
            started = logged = now
        line = f"{done.n_done:,} of {_count(done.n_books, 'book')}"
        line += f" ({done.n_failed:,} failed)" if done.n_failed else ""
        if done.n_words and done.share_done and now > started:
            left = timedelta(seconds=round((now - started) * max(1 / done.share_done - 1, 0)))
            line += f", {done.n_words / (now - started):,.0f} words/s, {left} left"
        bar.update(task, description=line, completed=done.share_done, total=1)
        if not log.is_terminal and now - logged > _LOG_EVERY_S:
            log.print(line)
            logged = now

    if log.is_terminal:
        bar.start()
    try:
        yield show
    finally:
        if log.is_terminal:
            bar.stop()


def _show_result(console: "Console", result: "RunResult", out: Path) -> None:
    from booknlp_lite.collection.summary import doubted_casts, summarize, warnings_about
    from booknlp_lite.store import Snapshot
    from booknlp_lite.store.layout import PASSED_OVER

    tables, failed = Snapshot(out), {failure.book_id for failure in result.failures}
    book_ids = [book_id for book_id in result.book_ids if book_id not in failed]
    books = list(summarize(tables, book_ids[:_SHOWN]))
    if len(books) == 1:
        _show_book(console, books[0])
    elif books:
        _show_books(console, books, len(book_ids))

    lines = [f"Annotated {_count(result.n_annotated, 'book')} in {result.elapsed_s:,.1f} s"]
    lines[0] += f" ({result.n_words / result.elapsed_s:,.0f} words/s)." if result.n_words else "."
    if result.n_skipped:
        lines.append(f"Skipped {_count(result.n_skipped, 'book')}, finished before.")
    if result.passed_over:
        lines.append(f"Passed over, as not books: {len(result.passed_over):,} (see {out / PASSED_OVER}).")
    lines += _settings_used(result)
    if n_duplicates := sum(tables.books["is_duplicate"].to_pylist()):
        lines.append(f"Duplicates, which measures leave out: {n_duplicates:,} (see books.is_duplicate).")
    if warned := warnings_about(tables, book_ids):
        lines.append(
            f"Books with warnings, which measures of speech leave out: {len(warned):,} (see books.warnings)."
        )
        lines += (f"  {warning}" for warning in warned[:_SHOWN])
    if doubted := doubted_casts(tables, book_ids):
        lines.append(
            f"The main cast may be wrong in {', '.join(doubted)} (see books.cast_doubt). "
            f"Check their casts: `booknlp-lite export cast {out} -o cast.csv` writes a file to correct."
        )
    lines.append(f"The tables for {_count(len(tables.books), 'book')} are in {out.absolute()}")
    console.print("\n".join(map(_printable, lines)), soft_wrap=True)


def _settings_used(result: "RunResult") -> Iterator[str]:
    """Since some may come from earlier runs."""
    settings = result.settings
    used = [f"--model {settings.model}"] if settings.model not in (None, "", "fast") else []
    used += ["--join-volumes"] if settings.join_volumes else []
    used += dict.fromkeys(f"--cast {Path(file.path).name}" for file in settings.casts)
    used += dict.fromkeys(
        f"--{'withdraw' if file.is_withdrawn else 'corrections'} {Path(file.path).name}"
        for file in settings.corrections
    )
    if used:
        yield f"In force: {', '.join(used)}."
    for path, columns in result.metadata.columns.items():
        yield f"{Path(path).name}: {', '.join(f'{field} from `{name}`' for field, name in columns.items())}."


def _show_book(console: "Console", book: "BookSummary") -> None:
    console.print(_printable(f"{book.title or book.book_id}: {book.n_words:,} words"), style="bold")
    counts = ("n_mentions", "n_spoken_words", "n_events")
    rows = [[c["name"], c["gender"], *(f"{c[name]:,}" for name in counts)] for c in book.characters[:_SHOWN]]
    if rows:
        _show_table(console, ["Main characters", "Gender"], ["Mentions", "Words spoken", "Events"], rows)
    share = book.womens_share
    attention = "no named women or men" if share is None else f"women {share:.0%}, men {1 - share:.0%}"
    console.print(f"Share of characterization: {attention}\nEvents per token: {book.event_ratio:.1%}\n")


def _show_books(console: "Console", books: Sequence["BookSummary"], n_books: int) -> None:
    rows = [
        [
            book.book_id,
            ", ".join(character["name"] for character in book.characters[:3]),
            "-" if book.womens_share is None else f"{book.womens_share:.0%}",
            f"{book.event_ratio:.1%}",
        ]
        for book in books
    ]
    _show_table(
        console,
        ["Book", "Main characters"],
        ["Women’s share of\ncharacterization", "Events\nper token"],
        rows,
    )
    if n_books > len(books):
        console.print(f"... and {n_books - len(books):,} more. `booknlp-lite measure` covers them all.\n")


def _show_table(console: "Console", words: list[str], figures: list[str], rows: list[list[str]]) -> None:
    from rich import box
    from rich.table import Column, Table

    columns = [Column(name, overflow="fold") for name in words]
    table = Table(*columns, *(Column(name, justify="right") for name in figures), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(_printable, row))
    console.print(table)


def _show_problems(log: "Console", result: "RunResult", out: Path) -> None:
    from booknlp_lite.store.layout import UNMATCHED

    lines, match = [], result.metadata
    for what, names, n_names in (
        ("Casts without a book", result.casts_without_book, len(result.casts_without_book)),
        ("Corrections without a book", result.corrections_without_book, len(result.corrections_without_book)),
        ("Books without a row", match.books_without_row, len(match.books_without_row)),
        ("Rows without a book", match.rows_without_book, match.n_rows_without_book),
    ):
        if names:
            lines.append(f"{what}: {n_names:,}: {', '.join(names[:_SHOWN])}{', ...' * (n_names > _SHOWN)}")
    if max(len(match.books_without_row), match.n_rows_without_book) > _SHOWN:
        lines.append(f"These are listed in {out / UNMATCHED}")
    if result.unapplied:
        lines.append(f"Edits that had no effect: {len(result.unapplied):,} (see above, or books.unapplied).")
    if result.failures:
        lines.append(f"{_count(len(result.failures), 'book')} failed; {out / 'failures'} has every cause.")
        lines += (f"  {failure.cause}" for failure in result.failures[:_SHOWN])
    for line in lines:
        log.print(_printable(line), soft_wrap=True)


def _count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def _printable(text: str) -> str:
    """Without control codes for the terminal to obey, or letters that its encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    return "".join(c if c.isprintable() else " " for c in text).encode(encoding, "replace").decode(encoding)

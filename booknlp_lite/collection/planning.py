"""Which books a run has to annotate, and under which ids."""

import logging
import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from booknlp_lite import store
from booknlp_lite.book.cast import BookCast
from booknlp_lite.collection.casts import remembered_casts
from booknlp_lite.collection.corrections import Corrections, add_corrections, remembered_corrections
from booknlp_lite.collection.metadata import SheetMatch, Sheets
from booknlp_lite.collection.naming import keep_ids
from booknlp_lite.collection.settings import GivenFile, Settings
from booknlp_lite.collection.tasks import Job, Task, fingerprint
from booknlp_lite.collection.volumes import join_sets, joined_in_format_1
from booknlp_lite.errors import BadInput
from booknlp_lite.readers import SAMPLE, Source, find_sources
from booknlp_lite.readers.cast_file import read_cast_file
from booknlp_lite.readers.passing import may_be_book
from booknlp_lite.store import Entry
from booknlp_lite.store.entries import damaged
from booknlp_lite.store.recovery import UNKNOWN
from booknlp_lite.store.unfinished import Awaited
from booknlp_lite.store.upkeep import Move

_log = logging.getLogger(__name__)


class Shard(NamedTuple):
    number: int
    n_shards: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"\s*([0-9]+)\s*/\s*([1-9][0-9]*)\s*", text)
        if not found or int(found[1]) > int(found[2]):
            raise BadInput(f"--shard {text}: give I/N, such as 3/20, with I from 1 to N or from 0 to N-1.")
        return cls(int(found[1]), int(found[2]))

    def holds(self, task: Task) -> bool:
        # By id and not by position, so that a file added between two jobs' starts shifts no other book.
        return zlib.crc32(task.sources[0].book_id.encode()) % self.n_shards == self.number % self.n_shards


@dataclass(slots=True, kw_only=True)
class Plan:
    given: Settings  # For `OUT` to remember.
    sheets: Sheets
    paths: dict[str, str]  # Of all the inputs, by id: other shards' books and later volumes too.
    match: SheetMatch
    passed_over: dict[str, str]  # Reasons, by path.
    casts_without_book: list[str]
    new_corrections: dict[GivenFile, Corrections]
    corrections_without_book: list[str]
    is_lone_book: bool
    tasks: list[Task]  # This and the rest are of this shard only.
    book_ids: list[str]
    damaged: set[str]
    awaited: list[Awaited]
    to_do: list[Task] = field(default_factory=list)  # Largest first, so that no core ends on a long book.
    sizes: dict[str, int] = field(default_factory=dict)  # Their bytes, as a rough measure of their time.
    skipped_paths: list[str] = field(default_factory=list)
    moved: dict[str, Move] = field(default_factory=dict)  # Skipped books, by id.


def gather(
    inputs: Sequence[Path],
    out: Path,
    finished: dict[str, Entry],
    before: Settings,
    given: Settings,
    shard: Shard | None,
) -> Plan:
    """The run's books. Writes nothing, and finds every fault in sheets and casts now, not a week later."""
    if not inputs and not given.forget and finished.keys() <= {SAMPLE.stem}:
        inputs = [SAMPLE]
    elif inputs and SAMPLE.stem in finished and SAMPLE not in inputs:
        _log.warning(
            f"The tables hold the sample story too. `booknlp-lite remove {out} {SAMPLE.stem}` takes it out."
        )
    passed_over: dict[str, str] = {}
    tasks = _find_tasks(inputs, out, passed_over)
    finished |= joined_in_format_1(tasks, out, finished)
    tasks = list(keep_ids(tasks, finished, out))
    new_casts = [(file, read_cast_file(file.path)) for file in given.casts]
    broken = damaged(out) if finished and shard is None else set()
    earlier = [file for file in before.then(given).corrections if file not in given.corrections]
    corrections = remembered_corrections(out, earlier)
    new_corrections = add_corrections(corrections, given.corrections)
    corrected = {book_id for rows in new_corrections.values() for book_id in rows}
    if "corrections" in given.forget:
        corrected |= {book_id for book_id, entry in finished.items() if entry.n_corrections}
    if not inputs:
        corrected |= {book_id for _, casts in new_casts for book_id in casts}
        corrected |= {i for i, entry in finished.items() if entry.has_cast and "casts" in given.forget}
    tasks += _recalled(tasks, finished, broken | corrected)

    paths = {task.book_id: task.path for task in tasks}
    sheets = Sheets.of(out, before, given)
    match = sheets.match(paths, finished)
    joined = {book_id for book_id, entry in finished.items() if entry.volumes}
    if before.join_volumes is None and given.join_volumes is None and joined:
        given = replace(given, join_volumes=True)
    now = before.then(given)
    if now.join_volumes:
        tasks = join_sets(tasks, match.values, joined)
    casts = remembered_casts(out, [file for file in now.casts if file not in given.casts])
    book_ids = {task.book_id for task in tasks}
    unused_casts = _without_book(new_casts, book_ids, finished, "a cast")
    unused_corrections = _without_book(
        [(file, rows) for file, rows in new_corrections.items() if not file.is_withdrawn],
        book_ids,
        finished,
        "corrections",
    )
    casts |= {book_id: cast for _, its_casts in new_casts for book_id, cast in its_casts.items()}
    for book_id, rows in corrections.items():
        if rows:
            casts[book_id] = replace(casts.get(book_id, BookCast(())), corrections=tuple(rows))
    tasks = [replace(task, cast=casts[task.book_id]) if task.book_id in casts else task for task in tasks]

    own = [task for task in tasks if shard is None or shard.holds(task)]
    if finished and shard:
        broken = damaged(out, {task.book_id for task in own})
    return Plan(
        given=given,
        sheets=sheets,
        paths=paths,
        match=match,
        passed_over=passed_over,
        casts_without_book=unused_casts,
        new_corrections=new_corrections,
        corrections_without_book=unused_corrections,
        is_lone_book=len(tasks) == 1,
        tasks=own,
        book_ids=sorted(task.book_id for task in own),
        damaged=broken,
        # Other shards' books too, since a job of an array may never start.
        awaited=[Awaited(task.book_id, task.path, None) for task in tasks if task.book_id not in finished],
    )


def choose(plan: Plan, job: Job, finished: Mapping[str, Entry], *, may_drop_casts: bool) -> None:
    """Sort the plan's books into those to do and those to skip, and say what is about to be redone."""
    uncorrected, incomplete, by_model, by_code = [], [], [], []
    for task in plan.tasks:
        entry = finished.get(task.book_id)
        if entry is None:
            plan.to_do.append(task)
            continue
        digest = task.digest()
        is_sound = task.book_id not in plan.damaged and not any(i in finished for i in task.volume_ids[1:])
        if is_sound and entry.fingerprint == task.fingerprint(job, digest):
            plan.skipped_paths.append(task.path)
            if (task.path, volumes := task.volumes()) != (entry.path, entry.joined):
                plan.moved[task.book_id] = Move(task.path, volumes)
        elif not (task.cast and task.cast.rows) and not may_drop_casts and _had_cast(entry, digest, job):
            uncorrected.append(task.book_id)
        elif entry.joined.keys() - plan.paths.keys():
            incomplete.append(task.book_id)
        else:
            plan.to_do.append(task)
            plan.awaited.append(Awaited(task.book_id, task.path, entry.fingerprint))
            if entry.code_hash != job.code_hash:
                by_code.append(task.book_id)
            elif entry.model_hash != job.model_hash:
                by_model.append(task.book_id)
    plan.tasks.clear()
    plan.sizes = {task.book_id: sum(_size(s.path) for s in task.sources) or 1 for task in plan.to_do}
    plan.to_do.sort(key=lambda task: -plan.sizes[task.book_id])

    keeps = "Each keeps its rows until the new ones are complete, so it is safe to stop."
    _note("Finished books to be annotated again, as booknlp-lite's code has changed", by_code, keeps)
    _note(f"Finished books to be annotated again, as the model is now {job.model}", by_model, keeps)
    _note("Books with damaged files, to be annotated again", plan.damaged & plan.sizes.keys(), "")
    _note(
        "Books with damaged files, which this run cannot redo",
        plan.damaged - plan.sizes.keys(),
        "Give their inputs, restore the files, or take them out with `booknlp-lite remove`.",
    )
    _note(
        "Out of date, but left as they are because the tables have no copy of their cast file",
        uncorrected,
        "Pass it to --cast, or redo them uncorrected with --forget casts.",
    )
    _note(
        "Left as they are because one of their volumes is gone",
        incomplete,
        "Put it back, or take the book out with `booknlp-lite remove` and run again.",
    )


def _note(what: str, book_ids: Iterable[str], remedy: str) -> None:
    if ids := sorted(book_ids):
        _log.warning(
            f"{what}: {len(ids):,} ({', '.join(ids[:3])}{', ...' * (len(ids) > 3)}). {remedy}".strip()
        )


def _had_cast(entry: Entry, digest: str, job: Job) -> bool:
    """Format 1 did not record it, but its fingerprint is then not that of a book without one."""
    if entry.has_cast is not None or entry.model == UNKNOWN:
        return bool(entry.has_cast)
    code = entry.code_hash or entry.product_version
    return entry.fingerprint != fingerprint(
        entry.digest or digest, None, entry.model_hash, job.is_text_free, code
    )


def _find_tasks(inputs: Sequence[Path], out: Path, passed_over: dict[str, str]) -> list[Task]:
    tasks = [Task(source.book_id, (source,)) for source in find_sources(inputs, passed_over.__setitem__)]
    root = Path(os.path.abspath(out))
    prefix = os.path.join(root, "")
    if not store.exists(out) and any(root.is_relative_to(os.path.abspath(path)) for path in inputs):
        for task in tasks:
            if task.path.startswith(prefix):
                raise BadInput(
                    f"{out}: it holds books, such as {task.path}. Give the tables their own folder."
                )
    return tasks


def _recalled(tasks: Sequence[Task], finished: Mapping[str, Entry], wanted: set[str]) -> list[Task]:
    """From where they were last read: the `wanted` books, and the other volumes of any joined book."""
    ids, recalled = {task.book_id for task in tasks}, []
    for book_id, entry in finished.items():
        if book_id in wanted or not ids.isdisjoint(entry.joined):
            paths = {i: path for i, (path, _) in entry.joined.items()} or {book_id: entry.path or ""}
            for i, path in paths.items():
                # An imported book was read from BookNLP's files.
                if i not in ids and os.path.exists(path) and may_be_book(os.path.basename(path)):
                    recalled.append(
                        Task(
                            i, (Source(Path(path), i),), first_path=entry.first_path if i == book_id else None
                        )
                    )
    return recalled


def _without_book(
    new: Sequence[tuple[GivenFile, Iterable[str]]],
    book_ids: set[str],
    finished: Mapping[str, Entry],
    what: str,
) -> list[str]:
    """The ids in the new files that name none of the run's books."""
    named = {book_id for _, its_ids in new for book_id in its_ids}
    unused = sorted(named - book_ids)
    if new and len(unused) == len(named):
        remedy = "A book's id is its file's name without the ending."
        if elsewhere := [book_id for book_id in unused if book_id in finished]:
            remedy = (
                f"Give the file of {elsewhere[0]} too. It was last read from {finished[elsewhere[0]].path}."
            )
        raise BadInput(
            f"{new[0][0].path}: it has {what} for none of these books, only for "
            f"{', '.join(unused[:5]) or 'no book'}. {remedy}"
        )
    return unused


def _size(path: Path) -> int:
    try:
        return sum(page.stat().st_size for page in os.scandir(path)) if path.is_dir() else path.stat().st_size
    except OSError:
        return 0  # Reading it will say what is wrong.

"""Gather the volumes of one work into one task, so that they share a cast."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from booknlp_lite.collection.tasks import Task
from booknlp_lite.errors import UnreadableBook
from booknlp_lite.readers import About, read_source
from booknlp_lite.readers.files import naming
from booknlp_lite.readers.scans.records import about_volume
from booknlp_lite.readers.volumes import sidecars
from booknlp_lite.store import Entry
from booknlp_lite.store.sheet_rows import Metadata, stored_rows
from booknlp_lite.store.volumes import Volume, volume_number, volume_sets


def join_sets(tasks: Sequence[Task], sheet: Metadata, joined_ids: Collection[str] = ()) -> list[Task]:
    """A joined book has its first volume's id. A second copy of a volume stays a book of its own."""
    volumes = []
    for task in tasks:
        row = sheet.get(task.book_id, {})
        if task.book_id in joined_ids and "volume" in row and row["volume"] is None:
            row = {**row, "volume": "0"}  # Format 1 blanked it in the row of a book that it had joined.
        volumes.append(_volume(task, row))
    joined = dict(enumerate(tasks))
    for members in volume_sets(volumes):
        by_number: dict[tuple[int, ...], int] = {}
        for member in sorted(members, key=lambda member: tasks[member].book_id):
            if number := volume_number(volumes[member].volume or ""):
                by_number.setdefault(number, member)
        if len(by_number) > 1:
            chosen = [by_number[number] for number in sorted(by_number)]
            sources = tuple(source for member in chosen for source in joined.pop(member).sources)
            volume_ids = tuple(tasks[member].book_id for member in chosen)
            joined[chosen[0]] = replace(tasks[chosen[0]], sources=sources, volume_ids=volume_ids)
    return list(joined.values())


def joined_in_format_1(tasks: Sequence[Task], out: Path, finished: Mapping[str, Entry]) -> dict[str, Entry]:
    """Entries with their `volumes`. That format did not record them, but the digest is that of them all."""
    digests = {i: entry.digest for i, entry in finished.items() if entry.has_cast is None and entry.digest}
    changed = {t.book_id for t in tasks if t.book_id in digests and t.digest() != digests[t.book_id]}
    return {
        task.book_id: finished[task.book_id]._replace(volumes=json.dumps(task.volumes()))
        for task in (join_sets(tasks, stored_rows(out), changed) if changed else ())
        if task.book_id in changed and task.digest() == digests[task.book_id]
    }


def _volume(task: Task, row: Mapping[str, Any]) -> Volume:
    about = About()
    is_all_said = row.get("record_id") and "volume" in row  # As by a hathifile.
    # Reading is slow, and only a sheet or a volume's metadata can say that a book is a volume.
    source = task.sources[0]
    with suppress(UnreadableBook), naming(source.path):  # It will fail in its turn.
        if not is_all_said and sidecars(source.path).keys() & {".json", "_meta.xml"}:
            about = about_volume(source.path)
        elif not is_all_said and row.get("volume"):
            about = read_source(source).about
    return Volume(*(row.get(name) or getattr(about, name) for name in Volume._fields))

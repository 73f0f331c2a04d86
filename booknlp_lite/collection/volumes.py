"""Gather the volumes of one work into one task, so that they share a cast."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from booknlp_lite.collection.tasks import Task
from booknlp_lite.errors import UnreadableBook
from booknlp_lite.readers import About, read_source
from booknlp_lite.readers.files import naming
from booknlp_lite.readers.scans.records import about_volume
from booknlp_lite.readers.volumes import sidecars
from booknlp_lite.store.works import Volume, volume_sets

_NUMERALS = {"i": 1, "v": 5, "x": 10, "l": 50}


def join_sets(tasks: Sequence[Task], sheet: Mapping[str, Mapping[str, Any]]) -> list[Task]:
    """A joined book has its first volume's id. A second copy of a volume stays a book of its own."""
    volumes = [_volume(task, sheet.get(task.book_id, {})) for task in tasks]
    joined = dict(enumerate(tasks))
    for members in volume_sets(volumes):
        by_number: dict[tuple[int, ...], int] = {}
        for member in sorted(members, key=lambda member: tasks[member].book_id):
            if number := volume_number(volumes[member].volume or ""):
                by_number.setdefault(number, member)
        if len(by_number) > 1:
            chosen = [by_number[number] for number in sorted(by_number)]
            sources = tuple(source for member in chosen for source in joined.pop(member).sources)
            joined[chosen[0]] = Task(tasks[chosen[0]].book_id, sources)
    return list(joined.values())


def _volume(task: Task, row: Mapping[str, Any]) -> Volume:
    about = About()
    is_all_said = row.get("record_id") and "volume" in row  # As by a hathifile.
    # Reading is slow, and only a sheet or a volume's JSON can say that a book is a volume.
    source = task.sources[0]
    with suppress(UnreadableBook), naming(source.path):  # It will fail in its turn.
        if not is_all_said and ".json" in sidecars(source.path):
            about = about_volume(source.path)
        elif not is_all_said and row.get("volume"):
            about = read_source(source).about
    return Volume(*(row.get(name) or getattr(about, name) for name in Volume._fields))


def volume_number(label: str) -> tuple[int, ...]:
    """(2,) from "v.2 1886", "Vol. II" or "v.2 c.3" (a third copy); (2, 1) from "v.2 pt.1"."""
    label = re.sub(r"\b(c|cop|copy)\b\.?\s*\d+|\bv(?=\.?\s*(\d|[ivxl]+\b))(?![ivxl])", " ", label.lower())
    return tuple(
        int(number) if number.isdigit() else _roman(number)
        for number in re.findall(r"(?<!\d)(?<!\d{4}[-/])\d{1,3}(?!\d)|\b[ivxl]+\b", label)
    )


def _roman(numeral: str) -> int:
    values = [_NUMERALS[letter] for letter in numeral]
    return sum(
        -value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True)
    )

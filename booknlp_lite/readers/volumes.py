"""How scanned volumes lie on disk: their page files, their ids and the metadata files beside them."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from typing import Any

from booknlp_lite.readers.files import Refusal, decode, read_bytes

MAX_PAGES = 10_000
DJVU_SUFFIXES = ("_djvu.txt", "_djvu.txt.gz")
_LONGEST_USUAL_PAGE_BYTES = 12_000  # Some corpora number their novels just as HathiTrust numbers pages.
_PAGE_NAME = re.compile(r"(?:.*[_-])?(\d{8,})\.txt", re.IGNORECASE)
_CLEANED_ID = re.compile(r"(?:[a-z][a-z0-9]{1,4}\.)?ark\+=.+|[a-z][a-z0-9]{1,4}\.\S*\d\S*")
_OBJECT_ID = re.compile(rb'\bOBJID="([^"]+)"')


def scan_number(name: str) -> int | None:
    found = _PAGE_NAME.fullmatch(name)
    return int(found[1]) if found else None


def are_pages(sizes: Mapping[str, int]) -> bool:
    """Whether text files of these names and sizes are the pages of one volume."""
    numbers = {scan_number(name) for name in sizes}
    if None in numbers or not 0 < len(numbers) == len(sizes) <= MAX_PAGES:
        return False
    return median(sizes.values()) <= _LONGEST_USUAL_PAGE_BYTES


def page_files(folder: Path) -> list[tuple[int, Path]]:
    names = [name for name in os.listdir(folder) if not name.startswith(".")]
    return sorted((number, folder / name) for name in names if (number := scan_number(name)) is not None)


def sidecars(volume: Path) -> dict[str, Path]:
    """The `.json`, `.mets.xml` and `_meta.xml` that go with a volume: beside it, or in its folder."""
    if volume.name.endswith(DJVU_SUFFIXES):
        names = {".json": "metadata.json", "_meta.xml": f"{volume.name.rpartition('_djvu')[0]}_meta.xml"}
        return {kind: path for kind, name in names.items() if (path := volume.with_name(name)).is_file()}
    stem = _stem(volume)
    return {
        suffix: path
        for suffix in (".json", ".mets.xml")
        for path in (volume / f"{stem}{suffix}", volume.parent / f"{stem}{suffix}")
        if os.path.isfile(path)
    }


def read_record(volume: Path) -> dict[str, Any]:
    """The volume's JSON, or nothing if it has none."""
    path = sidecars(volume).get(".json")
    try:
        record = json.loads(decode(read_bytes(path))) if path else {}
    except (ValueError, RecursionError, Refusal) as error:
        raise Refusal(f"its metadata file {path} is damaged ({error}). Mend it or remove it.") from None
    return record if isinstance(record, dict) else {}


def hathitrust_id(volume: Path) -> str:
    """File names mostly omit the namespace, and it cannot be guessed; the id then goes without."""
    stem = _stem(volume)
    folders = volume.absolute().parts
    if "pairtree_root" in folders[2:]:
        namespace = folders[folders.index("pairtree_root") - 1]
        return f"{namespace}.{_uncleaned(stem.removeprefix(f'{namespace}.'))}"
    if stated := _stated_id(volume):
        return stated
    return _uncleaned(stem) if _CLEANED_ID.fullmatch(stem) else stem


def _stated_id(volume: Path) -> str | None:
    """A damaged metadata file must not stop a listing; reading the volume reports it."""
    paths = sidecars(volume)
    try:
        if ".json" in paths and (stated := read_record(volume).get("volumeIdentifier")):
            return str(stated)
        if ".mets.xml" in paths:
            with paths[".mets.xml"].open("rb") as file:
                found = _OBJECT_ID.search(file.read(2**13))
            return found[1].decode() if found else None
    except (Refusal, OSError, UnicodeError):
        pass
    return None


def _stem(volume: Path) -> str:
    return re.sub(r"(?i)\.zip$", "", os.path.basename(os.path.abspath(volume)))


def _uncleaned(name: str) -> str:
    """Undo the pairtree's escapes."""
    name = name.translate(str.maketrans("+=,", ":/."))
    return re.sub(r"\^([0-9a-f]{2})", lambda escape: chr(int(escape[1], 16)), name)

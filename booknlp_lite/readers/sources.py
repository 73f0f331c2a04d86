"""Which files and folders are books, and the id of each."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from booknlp_lite.errors import UnreadableBook
from booknlp_lite.readers import volumes
from booknlp_lite.readers.files import MAX_TEXT_BYTES, files_in, naming
from booknlp_lite.readers.passing import OURS, TABLES_MARKER, is_metadata, is_unpacked_epub, why_not_a_book

_SUFFIXES = re.compile(r"(?<=.)(?:\.[a-z][a-z0-9]{1,4}(?:\.utf-?8)?)?(?:\.(?:gz|bz2|xz))?$", re.IGNORECASE)

OnPass = Callable[[str, str], object]  # Gets a path that is passed over, and the reason.


@dataclass(frozen=True, slots=True)
class Source:
    """One book, not yet read: a file, a folder of scanned pages, or an unpacked EPUB."""

    path: Path
    book_id: str

    def digest(self) -> str:
        """A hash of all that `read_source` would read. It never raises: reading says what is wrong."""
        digest = hashlib.sha256()
        try:
            is_folder = self.path.is_dir()
            files = volumes.page_files(self.path) if is_folder else [(0, self.path)]
            if is_folder and is_unpacked_epub(self.path):
                files = list(enumerate(files_in(self.path).values()))
            for number, path in files:
                digest.update(b"%d:%b" % (number, _file_digest(path)))
            if is_folder or self.path.name.lower().endswith((".zip", "_djvu.txt", "_djvu.txt.gz")):
                for path in volumes.sidecars(self.path).values():
                    digest.update(_file_digest(path))
        except OSError:
            return "unreadable"
        return digest.hexdigest()


def _file_digest(path: Path) -> bytes:
    if not path.is_file():
        raise FileNotFoundError(path)
    with path.open("rb") as file:
        # So large a file is refused, or is a zip of page images, which ends with every member's checksum.
        if os.fstat(file.fileno()).st_size > MAX_TEXT_BYTES:
            file.seek(-MAX_TEXT_BYTES // 8, os.SEEK_END)
        digest = hashlib.sha256()
        while block := file.read(2**16):
            digest.update(block)
        return digest.digest()


def find_sources(inputs: Sequence[str | Path], on_pass: OnPass = lambda *_: None) -> Iterator[Source]:
    """The books in these files and folders, each once, in a fixed order.

    A file that is named is always a source, even a missing one, so that it costs only itself when read.
    """
    found: dict[str, Source] = {}
    seen_folders: set[tuple[int, int]] = set()
    for given in map(Path, inputs):
        books = _books_in(given, seen_folders, on_pass) if given.is_dir() else [(given, False)]
        for path, is_folder in books:
            found.setdefault(os.path.abspath(path), Source(path, name_of(path, is_folder)))
    if inputs and not found:
        raise UnreadableBook(
            f"{', '.join(map(str, inputs[:3]))}: there are no books here. "
            "Pass a folder of text, HTML, EPUB or TEI files, or of HathiTrust volumes."
        )
    return iter(_with_distinct_ids(found))


def name_of(path: Path, is_folder: bool = False) -> str:
    """A book's id, unless another has the same."""
    if is_folder and is_unpacked_epub(path):
        name = re.sub(r"(?i)(?<=.)\.epub$", "", os.path.basename(os.path.abspath(path)))
    elif is_folder or path.name.lower().endswith(".zip"):
        name = volumes.hathitrust_id(path)
    else:
        name = _SUFFIXES.sub("", path.name, count=1)
    return _printable(name)


def _printable(name: str) -> str:
    """A file's name may hold bytes that are not UTF-8, and a table cannot."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _books_in(top: Path, seen_folders: set[tuple[int, int]], on_pass: OnPass) -> Iterator[tuple[Path, bool]]:
    folders = [top]
    while folders:
        folder = folders.pop()
        with naming(folder):
            status = folder.stat()
            identity = status.st_dev, status.st_ino
            if identity in seen_folders:  # A link back up the tree.
                continue
            seen_folders.add(identity)
            try:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            except PermissionError:
                yield folder, True  # Reading it will say so, and the other books go on.
                continue
            if is_unpacked_epub(folder):
                yield folder, True
                continue
            entries = list(_likely(folder, entries, on_pass))
            files = [entry for entry in entries if not entry.is_dir()]
            folders += (folder / entry.name for entry in reversed(entries) if entry.is_dir())
            if _is_page_folder(files):
                yield folder, True
                continue
            for entry in files:
                if is_metadata(entry.path):
                    on_pass(entry.path, "metadata")
                else:
                    yield folder / entry.name, False


def _likely(folder: Path, entries: list[os.DirEntry[str]], on_pass: OnPass) -> Iterator[os.DirEntry[str]]:
    names = {entry.name for entry in entries}
    # A table may have 100,000 files, which would bury whatever else is passed over.
    is_table = any(name.endswith(".parquet") for name in names) and (folder.parent / TABLES_MARKER).exists()
    if is_table:
        on_pass(str(folder / "*.parquet"), OURS)
    for entry in entries:
        if is_table and entry.name.endswith(".parquet"):
            continue
        if reason := why_not_a_book(entry, names):
            on_pass(entry.path, reason)
        else:
            yield entry


def _is_page_folder(files: list[os.DirEntry[str]]) -> bool:
    pages = [entry for entry in files if volumes.scan_number(entry.name) is not None and entry.is_file()]
    n_texts = sum(entry.name.lower().endswith(".txt") for entry in files)
    # A stray file of notes does not turn a volume into hundreds of books.
    return len(pages) > 0.9 * n_texts and volumes.are_pages({e.name: e.stat().st_size for e in pages})


def _with_distinct_ids(found: dict[str, Source]) -> list[Source]:
    """Books that share an id go by as much of their paths as tells them apart: `11.epub`, `b~emma.txt`.

    So no id depends on the order of the inputs, or on where the collection as a whole is kept.
    """
    ids = {path: source.book_id for path, source in found.items()}
    depths: Counter[str] = Counter()
    while True:
        counts = Counter(ids.values())
        clashing = [path for path, book_id in ids.items() if counts[book_id] > 1]
        if not clashing:
            return [Source(found[path].path, book_id) for path, book_id in ids.items()]
        for path in clashing:
            depths[path] += 1
            parts = path.split(os.sep)
            is_spent = depths[path] > len(parts)  # Only where names themselves hold a `~`.
            tail = (
                hashlib.sha256(os.fsencode(path)).hexdigest()
                if is_spent
                else "~".join(parts[-depths[path] :])
            )
            ids[path] = _printable(tail)

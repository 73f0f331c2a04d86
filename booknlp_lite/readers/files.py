"""Bytes from files and archives, within limits, and text from bytes."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from unicodedata import normalize

from booknlp_lite.errors import UnreadableBook

MAX_TEXT_BYTES = 64 * 2**20  # Clarissa, about the longest novel in English, is under 6 MB.
MAX_MEMBERS = 50_000
_MAX_LISTING_BYTES = 8 * 2**20
_UTF8_FLAG = 0x800
_TOO_MANY_MEMBERS = f"this archive is past the limit of {MAX_MEMBERS:,} files. Unpack it and pass the folder."

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
# Given a free choice, chardet can read an English book's one accent as Baltic or Cyrillic.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252", "mac-roman"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# What UTF-8's marks and accents become in cp1252 and Mac Roman.
MISDECODED = re.compile("â€|‚Ä|Ã[\x80-\xbf]|√[©®´†°]")


class Refusal(Exception):
    """A cause and its remedy. `naming` adds the file, so that no reader needs to be told its name."""


@contextmanager
def naming(name: object, error_type: type[Exception] = UnreadableBook) -> Iterator[None]:
    """Turn a refusal, or a failure to get at the bytes, into an error that names the file."""
    try:
        yield
    except Refusal as refusal:
        raise error_type(f"{name}: {refusal}") from None
    except FileNotFoundError:
        raise error_type(f"{name}: there is no such file or folder. Check the path.") from None
    except PermissionError:
        raise error_type(f"{name}: you may not read this. Check its permissions.") from None
    except (OSError, EOFError, UnicodeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise error_type(f"{name}: this is damaged or cannot be read ({error}). Get a fresh copy.") from None


def _open(path: Path) -> io.BufferedReader:
    if not stat.S_ISREG(path.stat().st_mode):  # Opening a pipe would wait for ever.
        raise Refusal("this is not an ordinary file. Save the text in a file and pass that.")
    return path.open("rb")


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, through gzip, bzip2 or xz if it is packed with one of them."""
    with _open(path) as file:
        start = file.peek(8)
        opener = next((o for sign, o in _DECOMPRESSORS.items() if start.startswith(sign)), None)
        yield opener(file) if opener else file


def starts_with(path: Path, sign: bytes) -> bool:
    with _open(path) as file:
        return file.read(len(sign)) == sign


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    with open_unpacked(path) as file:
        check_size(path.stat().st_size, limit)
        content = io.BytesIO()
        while block := file.read(2**16):
            content.write(block)
            check_size(content.tell(), limit)
        return content.getvalue()


def check_size(n_bytes: int, limit: int = MAX_TEXT_BYTES) -> None:
    if n_bytes > limit:
        raise Refusal(f"this holds more text than the limit of {limit // 2**20} MB. Split it into parts.")


class Archive:
    """A zip, read in memory and never unpacked, so that no name in it can reach another file."""

    def __init__(self, packed: zipfile.ZipFile) -> None:
        self._packed = packed
        self._n_bytes_read = 0
        self._members = {_name_of(member): member for member in packed.infolist() if not member.is_dir()}
        self.sizes = {name: member.file_size for name, member in self._members.items()}

    def read(self, name: str) -> bytes:
        member = self._members[_listed(name, self.sizes)]
        if member.flag_bits & 1:
            raise Refusal("this archive is encrypted. Unpack it with its password and pass what it holds.")
        # zipfile bounds what it inflates, but not what it takes out of bzip2 or LZMA.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal("this archive has an unusual compression. Unpack it and pass what it holds.")
        self._n_bytes_read += member.file_size
        check_size(self._n_bytes_read)
        with self._packed.open(member) as file:
            return file.read(member.file_size + 1)


class Folder:
    """An archive that has been unpacked. Only its own files can be read, and no link is followed."""

    def __init__(self, path: Path) -> None:
        self._paths = files_in(path)
        self._n_bytes_read = 0
        self.sizes = {name: file.stat().st_size for name, file in self._paths.items()}

    def read(self, name: str) -> bytes:
        name = _listed(name, self.sizes)
        self._n_bytes_read += self.sizes[name]
        check_size(self._n_bytes_read)
        return self._paths[name].read_bytes()


def files_in(folder: Path) -> dict[str, Path]:
    """At any depth and in order, by the names that an archive would give them."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    own = sorted(path for path in paths if stat.S_ISREG(path.lstat().st_mode))
    return {normalize("NFC", path.relative_to(folder).as_posix()): path for path in own}


def _name_of(member: zipfile.ZipInfo) -> str:
    """EPUB's names are UTF-8, and so are most archives', whether or not the flag for that is set."""
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:
        name = name.encode("cp437", "replace").decode(errors="backslashreplace")
    return normalize("NFC", name)


def _listed(name: str, sizes: Mapping[str, int]) -> str:
    if (name := normalize("NFC", name)) not in sizes:
        raise Refusal(f"this is damaged: its part {name!r} is missing. Get a fresh copy.")
    return name


class _BoundedReader(io.BufferedReader):
    """zipfile loads an archive's whole list of members in one read, before they can be counted."""

    is_listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.is_listing and size is not None and size > _MAX_LISTING_BYTES:
            raise Refusal(_TOO_MANY_MEMBERS)
        return super().read(size)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        with _BoundedReader(io.FileIO(path)) as file, zipfile.ZipFile(file) as packed:
            file.is_listing = False
            if len(packed.infolist()) > MAX_MEMBERS:
                raise Refusal(_TOO_MANY_MEMBERS)
            yield Archive(packed)
    except NotImplementedError as error:
        raise zipfile.BadZipFile(error) from None


def decode(data: bytes) -> str:
    """The text unchanged, line ends and all, but for a byte-order mark."""
    import chardet

    found = chardet.detect(data, max_bytes=max(len(data), 1), include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise Refusal("this is a binary file, not text. Save it as plain text and pass that.")
    text = data.decode(found)
    # Good editions have a few such slips.
    if not found.startswith("utf") and len(MISDECODED.findall(text)) > 3:
        try:
            data.decode()
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise Refusal(
                f"its marks or accents are garbled, because it mixes UTF-8 with another encoding: the byte "
                f"{data[error.start]:#x} in line {line:,} is not UTF-8. Mend that, and save it as UTF-8."
            ) from None
    return text

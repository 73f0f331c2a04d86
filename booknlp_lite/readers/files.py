"""Bytes from files and archives, within limits, and text from bytes."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from booknlp_lite.errors import UnreadableBook

MAX_TEXT_BYTES = 64 * 2**20  # Clarissa, about the longest novel in English, is under 6 MB.
MAX_ARCHIVE_BYTES = 4 * 2**30  # Room for a volume's page images, which are never unpacked.
MAX_MEMBERS = 50_000

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# Given a free choice, chardet can read an English book's one accent as Baltic or Cyrillic.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252", "mac-roman"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)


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


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, through gzip, bzip2 or xz if it is packed with one of them."""
    if path.exists() and not path.is_file():
        raise Refusal("this is not an ordinary file. Save the text in a file and pass that.")
    with path.open("rb") as file:
        start = file.peek(8)
        opener = next((o for sign, o in _DECOMPRESSORS.items() if start.startswith(sign)), None)
        yield opener(file) if opener else file


def read_bytes(path: Path) -> bytes:
    with open_unpacked(path) as file:
        check_size(path.stat().st_size)
        content = BytesIO()
        while block := file.read(2**16):
            content.write(block)
            check_size(content.tell())
        return content.getvalue()


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_TEXT_BYTES:
        raise Refusal(
            f"this holds more than the limit of {MAX_TEXT_BYTES // 2**20} MB of text for one book. "
            "Split it into one file for each book."
        )


def encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=max(len(data), 1), include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise Refusal("this is a binary file, not text. Save it as plain text and pass that.")
    return found


def decode(data: bytes) -> str:
    """The text unchanged, line ends and all, but for a byte-order mark."""
    return data.decode(encoding_of(data))

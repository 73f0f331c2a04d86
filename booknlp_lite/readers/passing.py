"""What a search for books passes over, and why. Anything else is tried, so that no book goes unnoticed."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from booknlp_lite.files.own import DIGESTS, digest_path
from booknlp_lite.readers.sheets.hathifile import is_hathifile
from booknlp_lite.readers.volumes import DJVU_SUFFIXES

OURS = "written by booknlp-lite"
TABLES_MARKER = "booknlp-lite.json"

# A folder's name says little: `James, G.P.R` is not an R script.
_HIDDEN_FOLDER = re.compile(r"\..*|__MACOSX|__pycache__")
_NOT_A_BOOK = re.compile(
    r"(?:[.~].*|Thumbs\.db|desktop\.ini|pairtree_(?:version.*|prefix)|hathi_(?:full|upd|field)_.*"
    r"|(?:read_?me|licen[cs]e|copying|checksums?|volume-rights)(?:[._-](?:txt|md|rst|html|repo|\d+))*"
    r"|.*(?:\.mets|_meta|_files|_marc|_scandata|_djvu)\.xml|nohup\.out|slurm-[\d_]+\.(?:out|err)"
    r"|.*\.(?:csv|tsv|xlsx?|ods|parquet|rdf|opf|ncx|ya?ml|toml|md5|sha1|sha256|log|css|js|py|r|sh|ipynb"
    r"|jpe?g|png|gif|tiff?|jp2|svg|webp|otf|ttf|woff2?|mp3|rng|xsd|dtd|xslt?|bak"
    # The kinds that our own commands write.
    r"|(?:csv|tsv|parquet)\.json|graphml|gexf|conllu|ann|conf|xmi|onnx|safetensors"
    r"|tokens|entities|quotes|supersense|book|book\.html)(?:\.gz)?|TypeSystem\.xml)",
    re.IGNORECASE,
)
_DERIVED = re.compile(r"_(?:c?hocr|abbyy|archive|jp2|page_numbers)[._]|\.djvu$")
# By the file that marks a folder as one that we wrote to. People's books may lie there too.
_OURS_BESIDE = {
    TABLES_MARKER: (
        "_ledger",
        "_work",
        "_set_aside",
        "part-lists",
        "remembered",
        "metadata-unmatched.txt",
        "passed-over.txt",
    ),
    "booknlp-lite-report.json": ("index.html", "pages", "figures"),
    "weights.safetensors": ("tokenizer.json", "senses.npz"),
}


def is_unpacked_epub(folder: Path) -> bool:
    return os.path.isfile(folder / "META-INF" / "container.xml")


def may_be_book(name: str) -> bool:
    """By a file's name alone, or its path inside an archive."""
    *folders, file_name = name.split("/")
    return not (_NOT_A_BOOK.fullmatch(file_name) or any(map(_HIDDEN_FOLDER.fullmatch, folders)))


def why_not_a_book(entry: os.DirEntry[str], neighbours: Collection[str]) -> str | None:
    """Without opening it. `neighbours` are the names of all that its folder holds."""
    name = entry.name
    if any(marker in neighbours and name in (marker, *ours) for marker, ours in _OURS_BESIDE.items()):
        return OURS
    if DIGESTS in neighbours and os.path.isfile(digest_path(Path(entry.path))):
        return OURS
    if entry.is_dir():
        return "a hidden folder" if _HIDDEN_FOLDER.fullmatch(name) else None
    if name.endswith(".txt") and "annotation.conf" in neighbours and f"{name[:-4]}.ann" in neighbours:
        return "a passage of a brat project"
    if _is_another_form(name, neighbours):
        return "another form of an Internet Archive scan"
    return "not a book, by its name" if _NOT_A_BOOK.fullmatch(name) else None


def _is_another_form(name: str, neighbours: Collection[str]) -> bool:
    """An item holds one scan in a dozen forms, each named by its identifier. The `_djvu.txt` is read."""
    if name.endswith(DJVU_SUFFIXES):
        return name.endswith(".gz") and name.removesuffix(".gz") in neighbours
    identifiers = (name[: end.start()] for end in re.finditer(r"[._]", name))
    return any(
        f"{identifier}{suffix}" in neighbours
        and (f"{identifier}_meta.xml" in neighbours or _DERIVED.match(name, len(identifier)))
        for identifier in identifiers
        for suffix in DJVU_SUFFIXES
    )


def is_metadata(path: str) -> bool:
    """Extracted Features are JSON too, but people take them for books and need to hear why they are not."""
    is_json = path.lower().endswith(".json")
    if not ((is_json or path.lower().endswith(".txt")) and os.path.isfile(path)):
        return False
    try:
        with open(path, "rb", buffering=0) as file:
            start = file.read(2**16 if is_json else 2**12)
    except OSError:
        return False
    return b'"features"' not in start if is_json else is_hathifile(start)

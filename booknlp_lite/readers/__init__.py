"""From the files that researchers have to the text of the work, and what its source says about it."""

from pathlib import Path

from booknlp_lite.readers.formats import read_book, read_source, read_string
from booknlp_lite.readers.reading import About, Omission, Reading, join_volumes
from booknlp_lite.readers.sources import Source, find_sources

__all__ = [
    "SAMPLE",
    "About",
    "Omission",
    "Reading",
    "Source",
    "find_sources",
    "join_volumes",
    "read_book",
    "read_source",
    "read_string",
]

SAMPLE = Path(__file__).parent / "sample" / "the_ferry_bell.txt"

"""A folder of tables, `OUT`, in which every book is whole or absent.

    OUT/<table>/<part>.parquet   a part holds one book, or many after compaction
    OUT/part-lists/<part>.jsonl  its books, and how each was made; written last, and all readers go by these
    OUT/remembered/              what runs were given: options, casts, sheets, and books still to do
    OUT/_ledger/                 the lists folded into one file, which can be made again
    OUT/books/books.parquet      the ledger with the metadata sheets joined and duplicates marked
    OUT/_work/                   locks, and parts that are still being written

Any number of processes may `write_book` at once. Our readers see a book as soon as that returns. Other
programs, which list the folders, see the same once `settle` has run.
"""

from booknlp_lite.store.entries import Entry, finished
from booknlp_lite.store.formats import FORMAT_VERSION
from booknlp_lite.store.layout import create, exists
from booknlp_lite.store.reading import Snapshot, connect, read_table, read_text
from booknlp_lite.store.schema import ALL_TABLES, BOOKS, FAILURES, TEXTS
from booknlp_lite.store.unfinished import Failure
from booknlp_lite.store.upkeep import compact, remove, settle
from booknlp_lite.store.writing import write_book

__all__ = [
    "ALL_TABLES",
    "BOOKS",
    "FAILURES",
    "FORMAT_VERSION",
    "TEXTS",
    "Entry",
    "Failure",
    "Snapshot",
    "compact",
    "connect",
    "create",
    "exists",
    "finished",
    "read_table",
    "read_text",
    "remove",
    "settle",
    "write_book",
]

"""A folder of tables, `OUT`, in which every book is whole or absent.

    OUT/<table>/<part>.parquet   a part holds one book, or many after compaction
    OUT/_ledger/                 which part holds each finished book; written last, and all readers go by it
    OUT/books/books.parquet      the ledger with the metadata sheet joined and duplicates marked
    OUT/_work/                   locks, and parts that are still being written

Any number of processes may `write_book` at once. Our readers see a book as soon as that returns. Other
programs, which list the folders, see the same once `settle` has run.
"""

from booknlp_lite.store.formats import FORMAT_VERSION
from booknlp_lite.store.layout import create, exists
from booknlp_lite.store.ledger import Entry, finished
from booknlp_lite.store.reading import Snapshot, connect, read_table, read_text
from booknlp_lite.store.schema import ALL_TABLES, BOOKS, FAILURES, TEXTS
from booknlp_lite.store.upkeep import Failure, compact, settle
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
    "settle",
    "write_book",
]

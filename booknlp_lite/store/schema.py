"""The tables that the store adds to the pipeline's."""

import pyarrow as pa

from booknlp_lite.book.schema import FLAG, FLOAT, INT, TABLES, TEXT
from booknlp_lite.book.table import BOOK_ID, Column, Table
from booknlp_lite.store.formats import for_any_format

# What a file says of itself, and a metadata sheet may overrule.
ABOUT = (
    Column("title", TEXT, "From the metadata sheet, else from the file.", nullable=True),
    Column("author", TEXT, "From the metadata sheet, else from the file.", nullable=True),
    Column("year", INT, "Of publication; the sheet's outranks the file's.", nullable=True),
    Column("author_gender", TEXT, "`woman`, `man` or `other`; never guessed from a name.", nullable=True),
    Column("source_format", TEXT, "The kind of file it was read from.", nullable=True),
    Column("source_id", TEXT, "The source's own id, such as a Gutenberg number.", nullable=True),
    Column("record_id", TEXT, "The catalogue record, shared by a work's volumes.", nullable=True),
    Column("volume", TEXT, "Which volume of its work it is.", nullable=True),
    Column("is_fiction", FLAG, "The source's own label.", nullable=True),
    Column("ocr_quality", FLOAT, "From 0 to 1: how clean the text is.", nullable=True),
)

BOOKS = Table(
    "books",
    "One row per finished book, by `book_id`. The metadata sheet's other columns follow these.",
    (
        BOOK_ID,
        *ABOUT,
        Column("n_tokens", INT, "Words and punctuation marks, without matter left out."),
        Column("n_words", INT, "Tokens with a letter or digit."),
        Column("n_events", INT, "Rows of `events`."),
        Column(
            "point_of_view", TEXT, "How it is told: `first`, `third`, `letters` or `mixed`.", nullable=True
        ),
        Column(
            "cast_doubt", FLOAT, "From 0 to 1: the higher, the likelier a wrong main cast.", nullable=True
        ),
        Column(
            "warnings",
            pa.list_(TEXT),
            "What may have been read wrongly. Measures of speech leave out a book that has any.",
            nullable=True,
        ),
        Column("n_cast_rows", INT, "The characters that a cast file gave it; 0 without one.", nullable=True),
        Column("n_corrections", INT, "The corrections that it was given; 0 without any.", nullable=True),
        Column(
            "unapplied",
            pa.list_(TEXT),
            "What in its cast file and corrections had no effect, each with its line and the reason.",
            nullable=True,
        ),
        Column("work_id", TEXT, "Shared by the volumes and copies of one work: one of their `book_id`s."),
        Column("is_duplicate", FLAG, "Whether other books hold its text. Leave it out to count a work once."),
        Column("is_text_free", FLAG, "Whether its wording was withheld (`--text-free`)."),
        Column("path", TEXT, "Where it was read from.", nullable=True),
        Column("model", TEXT, "The name of the model that annotated it."),
        Column("model_hash", TEXT, "A digest of that model's files."),
        Column("code_hash", TEXT, "A digest of the code and rules that annotated it.", nullable=True),
        Column("product_version", TEXT, "The release of booknlp-lite that annotated it."),
        Column("format_version", INT, "The version of these tables' format."),
        Column("fingerprint", TEXT, "A digest of input, cast file, corrections, model, options and code."),
    ),
)
BOOKS_SCHEMA = for_any_format(BOOKS.name, BOOKS.arrow_schema())

TEXTS = Table(
    "texts",
    "One row per book: the text that every offset indexes, and what was left out of it.",
    (
        BOOK_ID,
        Column(
            "text", TEXT, "A plain-text file decoded and unchanged; for other formats, the extracted text."
        ),
        Column(
            "left_out",
            pa.list_(pa.struct([("start_char", INT), ("end_char", INT)])),
            "The stretches that are not the work, and so have no tokens.",
        ),
        Column(
            "omissions",
            pa.list_(pa.struct([("start_char", INT), ("reason", TEXT), ("text", TEXT)])),
            "All that the reader set aside, such as a licence or a running head: where, why and its wording.",
        ),
    ),
)

FAILURES = Table(
    "failures",
    "One row per input that could not be annotated when it was last tried.",
    (
        BOOK_ID,
        Column("path", TEXT, "The input."),
        Column("cause", TEXT, "What went wrong, and what to do about it."),
    ),
)

PART_TABLES = {**TABLES, TEXTS.name: TEXTS}  # Each part has one file in each of these.
ALL_TABLES = {BOOKS.name: BOOKS, **PART_TABLES, FAILURES.name: FAILURES}

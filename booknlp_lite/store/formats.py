"""What the tables of an earlier format lack. A book's `format_version` says which format it was written in.

Tables and columns are only ever added. In an earlier book, a later table has no rows and a later column is
null. When a release adds to a format that is already released, list that format's columns here first.
"""

import pyarrow as pa

FORMAT_VERSION = 2
IMPORTED_MODEL = "BookNLP"  # How `books.model` begins in an imported book.

_SPAN = "start_char end_char start_token end_token text"
_FORMAT_1 = {
    "books": "title author year author_gender source_format source_id record_id volume is_fiction "
    "ocr_quality n_tokens n_words n_events work_id is_duplicate is_text_free path model model_hash "
    "product_version format_version fingerprint",
    "characters": "character_id name aliases gender is_narrator is_named n_mentions n_agent n_patient "
    "n_poss n_mod n_quotes n_spoken_words n_events",
    "attributes": "character_id role word lemma token_id mention_id is_negated quote_id",
    "mentions": f"mention_id {_SPAN} head_token type form entity_id character_id confidence quote_id",
    "quotes": f"quote_id {_SPAN} n_words speaker_id speaker_mention_id addressee_ids confidence",
    "events": "token_id word lemma agent_id patient_id position confidence quote_id",
    "tokens": "token_id start_char end_char sentence_id paragraph_id chapter_id page word lemma upos xpos "
    "head relation supersense continues_supersense",
    "texts": "text left_out omissions",
    "failures": "path cause",
}


def has(version: int, table: str, column: str = "book_id") -> bool:
    """Whether a book of that format has this table, or this column of it."""
    if version == FORMAT_VERSION:
        return True
    return table in _FORMAT_1 and column in ("book_id", *_FORMAT_1[table].split())


def for_any_format(table: str, schema: pa.Schema) -> pa.Schema:
    """With room for the nulls of earlier books."""
    if table not in _FORMAT_1:
        return schema
    return pa.schema(field if has(1, table, field.name) else field.with_nullable(True) for field in schema)


def filled(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """`rows` with just these columns, of which those that it lacks are null."""
    if rows.schema.equals(schema, check_metadata=True):
        return rows
    present = set(rows.column_names)
    columns = [rows[f.name] if f.name in present else pa.nulls(len(rows), f.type) for f in schema]
    return pa.table(columns, names=schema.names).cast(schema)

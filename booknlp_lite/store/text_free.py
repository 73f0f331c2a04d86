"""For books in copyright: what may be kept so that the text cannot be rebuilt."""

import pyarrow as pa
import pyarrow.compute as pc

from booknlp_lite.store.formats import for_any_format
from booknlp_lite.store.schema import PART_TABLES

WITHHELD_TABLES = ("tokens", "texts")
WITHHELD_COLUMNS = {
    "attributes": ("token_id", "mention_id"),  # These words stay, so their places go.
    "events": ("word", "lemma"),  # These places stay, so their words go.
    "characters": ("occupation_token_id",),
    "relations": ("token_id",),  # It would tell that the word there is "mother".
    "quotes": ("text",),
    "mentions": ("text",),
    "sections": ("title",),
}
SOME_QUOTE = -1  # Tells speech from narration without sorting a character's words into quotes.

# A proper mention can run on ("Miss Harrow, who had missed the coach"), so keep only what is all name.
_NAME_WORD = r"\p{Lu}[\pL.'’-]*"
_NAME = rf"^(the\s+)?{_NAME_WORD}(\s+((of|de|du|la|le|van|von|the)\s+)?{_NAME_WORD}){{0,4}}$"


def stored_schema(name: str, *, is_text_free: bool, has_earlier_books: bool = True) -> pa.Schema:
    """Withheld columns keep their place, and hold nulls."""
    withheld = WITHHELD_COLUMNS.get(name, ()) if is_text_free else ()
    fields = PART_TABLES[name].arrow_schema()
    if has_earlier_books:
        fields = for_any_format(name, fields)
    return pa.schema([field.with_nullable(True) if field.name in withheld else field for field in fields])


def withhold_text(name: str, rows: pa.Table) -> pa.Table:
    """`rows` must be all of one book's rows in that table, or their order would survive between batches."""
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    for column in WITHHELD_COLUMNS.get(name, ()):
        columns[column] = pa.nulls(len(rows), rows[column].type)
    if name == "mentions":
        is_name = pc.and_(pc.equal(rows["form"], "PROP"), pc.match_substring_regex(rows["text"], _NAME))
        columns["text"] = pc.if_else(is_name, rows["text"], columns["text"])
    elif name == "characters":
        label = pc.binary_join_element_wise("unnamed", rows["character_id"].cast(pa.string()), " ")
        columns["name"] = pc.if_else(pc.or_(rows["is_named"], rows["is_narrator"]), rows["name"], label)
        no_aliases = pa.scalar([], rows["aliases"].type)
        columns["aliases"] = pc.if_else(rows["is_named"], rows["aliases"], no_aliases)
    elif name == "places":
        label = pc.binary_join_element_wise("unnamed", rows["entity_id"].cast(pa.string()), " ")
        columns["name"] = pc.if_else(rows["is_named"], rows["name"], label)
    elif name == "attributes":
        columns["quote_id"] = pc.min_element_wise(rows["quote_id"], SOME_QUOTE, skip_nulls=False)
        order = ("character_id", "role", "lemma", "word", "is_negated", "quote_id")
        return pa.table(columns).sort_by([(column, "ascending") for column in order])
    return pa.table(columns)

"""The columns and conventions of BookNLP 1.0.7's files, for the code that writes them and that reads them."""

# fmt: off
COLUMNS = {
    "tokens": (
        "paragraph_ID", "sentence_ID", "token_ID_within_sentence", "token_ID_within_document", "word",
        "lemma", "byte_onset", "byte_offset", "POS_tag", "fine_POS_tag", "dependency_relation",
        "syntactic_head_ID", "event",
    ),
    "entities": ("COREF", "start_token", "end_token", "prop", "cat", "text"),
    "quotes": (
        "quote_start", "quote_end", "mention_start", "mention_end", "mention_phrase", "char_id", "quote",
    ),
    "supersense": ("start_token", "end_token", "supersense_category", "text"),
}
# fmt: on
ROLES = ("agent", "patient", "mod", "poss")  # In the order of a `.book` entry's keys.
MENTION_KEYS = {"PROP": "proper", "NOM": "common", "PRON": "pronoun"}
GENDER_CATEGORIES = (
    ("he", "him", "his"),
    ("she", "her"),
    ("they", "them", "their"),
    ("xe", "xem", "xyr", "xir"),
    ("ze", "zem", "zir", "hir"),
)
NARRATOR_ID = 0
UNRESOLVED_ID = -1

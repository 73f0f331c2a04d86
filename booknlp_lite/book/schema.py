"""The tables that the pipeline fills. The `books` table is the store's."""

import pyarrow as pa

from booknlp_lite.book.table import BOOK_ID, Column, Table

INT, TEXT, FLOAT, FLAG = pa.int32(), pa.string(), pa.float32(), pa.bool_()
ROLES = ("agent", "patient", "poss", "mod")
RELATIONS = ("spouse", "parent", "child", "sibling")

_OFFSETS = (
    Column("start_char", INT, "Where it begins, in code points of the book's text."),
    Column("end_char", INT, "One past its last code point."),
)
_SPAN = (
    *_OFFSETS,
    Column("start_token", INT, "Its first `token_id`."),
    Column("end_token", INT, "One past its last `token_id`."),
    Column("text", TEXT, "The exact slice of the book's text, line breaks and all."),
)
_QUOTE_ID = Column("quote_id", INT, "The quote it stands in; null in narration.", nullable=True)

CHARACTERS = Table(
    "characters",
    "One row per individual: the named, the narrator, and the unnamed who speak or recur. "
    "Most mentioned first.",
    (
        BOOK_ID,
        Column("character_id", INT, "From 0 within the book; also the row's rank by mentions."),
        Column("name", TEXT, "Their most telling name, or a description such as `the stranger`."),
        Column("aliases", pa.list_(TEXT), "The names that the book gives them, most frequent first."),
        Column(
            "gender",
            TEXT,
            "The pronouns that the text uses: `she`, `he`, `they` or `unknown`. A title or a common given "
            "name will do instead; an unfamiliar name that is only dropped in passing is `unknown`.",
        ),
        Column("is_narrator", FLAG, "Whether they tell a good part of the book in the first person."),
        Column("is_named", FLAG, "Whether the book gives them a proper name."),
        Column(
            "is_alluded",
            FLAG,
            "Whether they are only alluded to, as a Shakespeare or a saint is; null in imported books.",
            nullable=True,
        ),
        Column("is_corrected", FLAG, "Whether a cast file or a correction put them there.", nullable=True),
        Column("occupation", TEXT, "The book's word for their work; null if it gives none.", nullable=True),
        Column("occupation_confidence", FLOAT, "The probability that it is right.", nullable=True),
        Column("occupation_token_id", INT, "Its best evidence; null if a correction gave it.", nullable=True),
        Column("n_mentions", INT, "Mentions, pronouns included."),
        *(Column(f"n_{role}", INT, f"Rows of `attributes` with the role `{role}`.") for role in ROLES),
        Column("n_quotes", INT, "Quotes that they speak."),
        Column("n_spoken_words", INT, "Words in those quotes, without punctuation."),
        Column("n_events", INT, "Rows of `events` that have them as agent or patient."),
    ),
)

ATTRIBUTES = Table(
    "attributes",
    "One row per word that characterizes someone, in reading order.",
    (
        BOOK_ID,
        Column("character_id", INT, "Whom it characterizes."),
        Column("role", TEXT, "`agent` (does), `patient` (has done to them), `poss` (has) or `mod` (is)."),
        Column("word", TEXT, "The word as written."),
        Column("lemma", TEXT, "Its dictionary form."),
        Column("token_id", INT, "The word's token."),
        Column("mention_id", INT, "The mention through which it is theirs."),
        Column("is_negated", FLAG, "Whether `not`, `never` or `no` denies it."),
        _QUOTE_ID,
    ),
)

MENTIONS = Table(
    "mentions",
    "One row per phrase that refers to an entity, nested ones too. By start, then longest first.",
    (
        BOOK_ID,
        Column("mention_id", INT, "From 0 within the book."),
        *_SPAN,
        Column("head_token", INT, "The `token_id` of its syntactic head."),
        Column("type", TEXT, "`PER`, `FAC`, `GPE`, `LOC`, `VEH`, `ORG`, or a retrained model's own."),
        Column("form", TEXT, "`PROP` (name), `NOM` (common noun phrase) or `PRON` (pronoun)."),
        Column("entity_id", INT, "Its coreference chain. A character's chain has their `character_id`."),
        Column("character_id", INT, "Who it is; null for places, groups and passers-by.", nullable=True),
        Column("confidence", FLOAT, "The probability that `character_id` is right.", nullable=True),
        Column("is_corrected", FLAG, "Whether a correction says who it is, or is not.", nullable=True),
        _QUOTE_ID,
    ),
)

QUOTES = Table(
    "quotes",
    "One row per run of direct speech, marks included, in reading order. No two overlap. "
    "A speech gives a row for each paragraph, and two if `she said` interrupts it. "
    "Paragraphs that the text marks as one speech, by leaving each but the last unclosed, share a speaker. "
    "In a tale, which is such a speech of 1,000 tokens or more, the speeches within it have rows "
    "and speakers of their own, "
    "and the teller's rows are what lies between them.",
    (
        BOOK_ID,
        Column("quote_id", INT, "From 0 within the book."),
        *_SPAN,
        Column("n_words", INT, "Its words, without punctuation."),
        Column("speaker_id", INT, "The speaker's `character_id`; null if unknown.", nullable=True),
        Column("speaker_mention_id", INT, "The speech tag's mention, else the nearest one.", nullable=True),
        Column("addressee_ids", pa.list_(INT), "Those spoken to, likeliest first; empty if unknown."),
        Column("confidence", FLOAT, "The probability that `speaker_id` is right.", nullable=True),
        Column("is_corrected", FLAG, "Whether a correction gives its speaker or addressees.", nullable=True),
    ),
)

EVENTS = Table(
    "events",
    "One row per realis event: a word for something that the book presents as really happening.",
    (
        BOOK_ID,
        Column("token_id", INT, "The word's token."),
        Column("word", TEXT, "The word as written."),
        Column("lemma", TEXT, "Its dictionary form."),
        Column("agent_id", INT, "The first character who does it.", nullable=True),
        Column("patient_id", INT, "The first character to whom it is done.", nullable=True),
        Column("position", FLOAT, "How far into the book it is: `token_id` over `n_tokens`."),
        Column("confidence", FLOAT, "The tagger's score for its being an event, from 0.5 to 1."),
        _QUOTE_ID,
    ),
)

PLACES = Table(
    "places",
    "One row per place that is named, or described and mentioned again. Most mentioned first. "
    "A description such as `the kitchen` is one place all through a story, though there may be two kitchens. "
    "A vague one such as `the room` is a new place in each scene.",
    (
        BOOK_ID,
        Column("entity_id", INT, "Its chain in `mentions`."),
        Column("name", TEXT, "Its usual name, or a description such as `the library` or `Ann’s home`."),
        Column("aliases", pa.list_(TEXT), "The names that the book gives it, most frequent first."),
        Column("type", TEXT, "`FAC` (built), `GPE` (a settlement or state) or `LOC` (any other)."),
        Column("is_named", FLAG, "Whether the book gives it a proper name."),
        Column(
            "is_building",
            FLAG,
            "Whether it is a building or a room: `FAC`, but no street, garden or the like.",
        ),
        Column("n_mentions", INT, "Mentions, `here` and `there` included."),
        Column("token_id", INT, "The head of the first mention that calls it by `name`."),
        Column("confidence", FLOAT, "The probability that one of its mentions, drawn at random, means it."),
    ),
)

WHEREABOUTS = Table(
    "whereabouts",
    "One row per character whom a clause puts at one of `places`, in reading order. "
    "What is denied, asked, bidden, intended or supposed has no row.",
    (
        BOOK_ID,
        Column("character_id", INT, "Who is placed."),
        Column("entity_id", INT, "The place."),
        Column(
            "relation",
            TEXT,
            "They are `in` it, `near` it, going `to` it, coming `from` it or passing `through`.",
        ),
        Column("token_id", INT, "The head of the place's mention."),
        Column("mention_id", INT, "That mention."),
        Column(
            "confidence",
            FLOAT,
            "The probability that the character, the place and the relation are all right.",
        ),
        _QUOTE_ID,
    ),
)

TIES = Table(
    "relations",
    "One row per tie of kin, each way round, by `character_id` and then `other_id`. A tie may hold at any "
    "time in the story, so someone can have two spouses. Half-siblings are siblings. What is only wished, "
    "denied or supposed gives no row, and no two rows contradict each other.",
    (
        BOOK_ID,
        Column("character_id", INT, "Who is the other's spouse, parent, child or sibling."),
        Column("relation", TEXT, "`spouse`, `parent`, `child` or `sibling`."),
        Column("other_id", INT, "Whose they are."),
        Column("confidence", FLOAT, "The probability that it is right."),
        Column(
            "token_id",
            INT,
            "Its best evidence: a word of kinship, a shared surname, or that of a tie which it follows from. "
            "Null if corrections gave it.",
            nullable=True,
        ),
        Column("is_corrected", FLAG, "Whether corrections gave it."),
    ),
)

SECTIONS = Table(
    "sections",
    "One row per chapter, and per letter or diary within one whose heading names its writer.",
    (
        BOOK_ID,
        Column("section_id", INT, "From 0 within the book."),
        Column("chapter_id", INT, "As in `tokens`."),
        Column("title", TEXT, "Its heading, on one line; null if it has none.", nullable=True),
        *_SPAN[:-1],
        Column("narrator_id", INT, "Who tells most of it as `I`; null in the third person.", nullable=True),
        Column("story_id", INT, "From 0; it rises at each story of a collection."),
    ),
)

TOKENS = Table(
    "tokens",
    "One row per word or punctuation mark. Whitespace, `_` marks of italics and matter left out have none.",
    (
        BOOK_ID,
        Column("token_id", INT, "From 0 within the book, without gaps."),
        *_OFFSETS,
        Column("sentence_id", INT, "From 0 within the book."),
        Column("paragraph_id", INT, "From 0 within the book."),
        Column("chapter_id", INT, "From 0 within the book; rises at each heading."),
        Column("page", INT, "The scanned page it stands on; null for other sources.", nullable=True),
        Column(
            "word", TEXT, "The token as written, without invisible characters, and with `-` for any hyphen."
        ),
        Column("lemma", TEXT, "Its dictionary form."),
        Column("upos", TEXT, "Universal part of speech: `NOUN`, `VERB`, ..."),
        Column("xpos", TEXT, "Penn Treebank part of speech: `NN`, `VBD`, ..."),
        Column("head", INT, "The `token_id` of its syntactic head; a sentence's root has its own."),
        Column("relation", TEXT, "Universal Dependencies v2 relation to the head."),
        Column("supersense", TEXT, "WordNet class of a noun or verb, such as `verb.motion`.", nullable=True),
        Column("continues_supersense", FLAG, "Whether it is a later word of one expression (`give up`)."),
    ),
)

TABLES = {
    table.name: table
    for table in (
        CHARACTERS,
        ATTRIBUTES,
        MENTIONS,
        QUOTES,
        EVENTS,
        PLACES,
        WHEREABOUTS,
        TIES,
        SECTIONS,
        TOKENS,
    )
}

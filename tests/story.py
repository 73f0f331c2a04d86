"""A short story with known annotations, for tests that must not depend on a model's accuracy."""

import pytest

from booknlp_lite import api, store
from booknlp_lite.book.findings import with_findings
from booknlp_lite.book.schema import TABLES
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.readers import read_string

TEXT = (
    "Miss Harrow was tired and cold. She was met by her father in the yard.\r\n\r\n"
    "“I missed the\r\ncoach,” she said.\r\n\r\n"
    "“You did not _run_,” said Mr. Vane. He gave up.\r\n\r\n"
    '"None <b>"\r\n'
)
# word/lemma/upos/xpos/head within the sentence, from 1/relation
PARSE = """
Miss/Miss/PROPN/NNP/4/nsubj Harrow/Harrow/PROPN/NNP/1/flat was/be/AUX/VBD/4/cop tired/tired/ADJ/JJ/0/root
 and/and/CCONJ/CC/6/cc cold/cold/ADJ/JJ/4/conj ././PUNCT/./4/punct
She/she/PRON/PRP/3/nsubj:pass was/be/AUX/VBD/3/aux:pass met/meet/VERB/VBN/0/root by/by/ADP/IN/6/case
 her/her/PRON/PRP$/6/nmod:poss father/father/NOUN/NN/3/obl:agent in/in/ADP/IN/9/case the/the/DET/DT/9/det
 yard/yard/NOUN/NN/3/obl ././PUNCT/./3/punct
“/"/PUNCT/``/3/punct I/I/PRON/PRP/3/nsubj missed/miss/VERB/VBD/9/ccomp the/the/DET/DT/5/det
 coach/coach/NOUN/NN/3/obj ,/,/PUNCT/,/3/punct ”/"/PUNCT/''/3/punct she/she/PRON/PRP/9/nsubj
 said/say/VERB/VBD/0/root ././PUNCT/./9/punct
“/"/PUNCT/``/5/punct You/you/PRON/PRP/5/nsubj did/do/AUX/VBD/5/aux not/not/PART/RB/5/advmod
 run/run/VERB/VB/8/ccomp ,/,/PUNCT/,/5/punct ”/"/PUNCT/''/5/punct said/say/VERB/VBD/0/root
 Mr./Mr./PROPN/NNP/8/nsubj Vane/Vane/PROPN/NNP/9/flat ././PUNCT/./8/punct
He/he/PRON/PRP/2/nsubj gave/give/VERB/VBD/0/root up/up/ADP/RP/2/compound:prt ././PUNCT/./2/punct
"/"/PUNCT/``/2/punct None/none/NOUN/NN/0/root <b>/<b>/X/XX/2/dep "/"/PUNCT/''/2/punct
"""
# start token, end token, head, type, form, entity, quote
MENTIONS = [
    (0, 2, 0, "PER", "PROP", 0, None),
    (7, 8, 7, "PER", "PRON", 0, None),
    (11, 13, 12, "PER", "NOM", 1, None),
    (11, 12, 11, "PER", "PRON", 0, None),
    (14, 16, 15, "FAC", "NOM", 2, None),
    (18, 19, 18, "PER", "PRON", 0, 0),
    (20, 22, 21, "VEH", "NOM", 3, 0),
    (24, 25, 24, "PER", "PRON", 0, None),
    (28, 29, 28, "PER", "PRON", 0, 1),
    (35, 37, 35, "PER", "PROP", 1, None),
    (38, 39, 38, "PER", "PRON", 1, None),
]
# start token, end token, words, speaker, speaker's mention, addressees
QUOTES = [(17, 24, 4, 0, 7, [1]), (27, 34, 4, 1, 9, [0]), (42, 46, 2, None, None, [])]
EVENTS = [(9, 1, 0, None), (19, 0, None, 0), (25, 0, None, None), (34, 1, None, None), (39, 1, None, None)]
ATTRIBUTES = [(0, "mod", 3, 0), (0, "patient", 9, 1), (1, "agent", 9, 2), (0, "poss", 12, 3)]
SUPERSENSES = {9: "verb.social", 12: "noun.person", 39: "verb.change", 40: "verb.change"}


def table(name, book_id, rows):
    columns = [column.name for column in TABLES[name].columns[1:]]
    return TABLES[name].rows(book_id, {column: [row.get(column) for row in rows] for column in columns})


def parse_rows(parse):
    """Rows of `tokens`, without their places in a text."""
    rows = []
    for sentence_id, sentence in enumerate(parse.strip().replace("\n ", " ").split("\n")):
        first = len(rows)
        for fields in sentence.split():
            word, lemma, upos, xpos, head, relation = fields.split("/")
            head = first + int(head) - 1 if int(head) else len(rows)
            rows.append(
                {"word": word, "lemma": lemma, "upos": upos, "xpos": xpos, "head": head, "relation": relation}
                | {"token_id": len(rows), "sentence_id": sentence_id}
            )
    return rows


def story_tables(document, narrator=None):
    text, book_id = document.text, document.book_id
    tokens, done = parse_rows(PARSE), text.index("Miss Harrow")
    for token in tokens:
        start = text.index(token["word"], done)
        done = start + len(token["word"])
        token |= {"start_char": start, "end_char": done, "chapter_id": 0}
        token["paragraph_id"] = [0, 0, 1, 2, 2, 3][token["sentence_id"]]
        token["supersense"] = SUPERSENSES.get(token["token_id"])
        token["continues_supersense"] = token["token_id"] == 40

    def span(start, end):
        chars = tokens[start]["start_char"], tokens[end - 1]["end_char"]
        where = {"start_token": start, "end_token": end, "start_char": chars[0], "end_char": chars[1]}
        return where | {"text": text[slice(*chars)]}

    totals = dict.fromkeys(("n_agent", "n_patient", "n_poss", "n_mod", "n_quotes", "n_events"), 1)
    rows = {
        "tokens": tokens,
        "characters": [
            {"character_id": i, "name": name, "aliases": [name], "gender": gender, "n_mentions": n}
            | {"is_narrator": i == narrator, "is_named": True, "is_alluded": False}
            | {"n_spoken_words": 4, **totals}
            for i, (name, gender, n) in enumerate([("Miss Harrow", "she", 6), ("Mr. Vane", "he", 3)])
        ],
        "mentions": [
            span(start, end)
            | {"mention_id": i, "head_token": head, "type": kind, "form": form, "entity_id": entity}
            | {"character_id": entity if entity < 2 else None, "quote_id": quote}
            for i, (start, end, head, kind, form, entity, quote) in enumerate(MENTIONS)
        ],
        "quotes": [
            span(start, end)
            | {"quote_id": i, "n_words": n, "speaker_id": who, "speaker_mention_id": tag, "addressee_ids": to}
            for i, (start, end, n, who, tag, to) in enumerate(QUOTES)
        ],
        "events": [
            tokens[token]
            | {"agent_id": agent, "patient_id": patient, "quote_id": quote}
            | {"position": token / len(tokens), "confidence": 0.75}
            for token, agent, patient, quote in EVENTS
        ],
        "attributes": [
            tokens[token] | {"character_id": who, "role": role, "mention_id": mention, "is_negated": False}
            for who, role, token, mention in ATTRIBUTES
        ],
        "places": [],
        "whereabouts": [],
        "relations": [
            {"character_id": who, "relation": relation, "other_id": 1 - who}
            | {"confidence": 0.75, "token_id": 12, "is_corrected": False}
            for who, relation in enumerate(("child", "parent"))
        ],
        "sections": [
            span(0, len(tokens)) | {"section_id": 0, "chapter_id": 0, "narrator_id": narrator, "story_id": 0}
        ],
    }
    tables = {name: table(name, book_id, made) for name, made in rows.items()}
    about = {"point_of_view": "third" if narrator is None else "first", "cast_doubt": 0.123}
    return tables | {"characters": with_findings(tables["characters"], about)}


class StoryPipeline:
    """Knows the one story, wherever it stands in a text."""

    model_name, model_hash = "story", "0"
    tables = Pipeline.tables

    def __init__(self):
        self.narrator, self.casts = None, []

    def stream(self, document, cast=None, on_progress=None, segments=None):
        self.casts.append(cast)
        tables = story_tables(document, self.narrator)
        tokens = tables.pop("tokens")
        yield from [("tokens", tokens[:10]), ("tokens", tokens[10:]), *tables.items()]


@pytest.fixture
def story():
    return TEXT


@pytest.fixture
def pipeline(monkeypatch):
    """Stands in for the model wherever one is loaded by name."""
    pipeline = StoryPipeline()
    monkeypatch.setattr(api.annotating, "_load_pipeline", lambda *settings: pipeline)
    return pipeline


@pytest.fixture
def book(pipeline):
    return api.annotate(TEXT)


@pytest.fixture
def story_file(tmp_path):
    path = tmp_path / "the coach é.txt"
    path.write_bytes(TEXT.encode())
    return path


@pytest.fixture
def write_out(tmp_path, pipeline):
    """Put the story into a folder of tables, under each of some ids."""

    def write(*book_ids, path=None):
        for book_id in book_ids:
            reading = read_string(TEXT, book_id)
            batches = pipeline.stream(reading.document)
            store.write_book(
                tmp_path / "out", reading, batches, model="m", model_hash="h", fingerprint="f", path=path
            )
        return tmp_path / "out"

    return write

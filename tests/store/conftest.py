import random

import pytest

from booknlp_lite import store
from booknlp_lite.book.document import Document
from booknlp_lite.readers import About, Reading
from tests.collection.stand_in import StandIn


@pytest.fixture
def out(tmp_path):
    # Brackets are a pattern to DuckDB, `a=b` is a partition, and the apostrophe ends an SQL string.
    return tmp_path / "Zoë's [draft] a=b"


@pytest.fixture
def write(out):
    def write(book_id, text="Anna walked. Tom waited.", *, batches=None, fingerprint="1", **about):
        document = Document(book_id=book_id, text=text)
        reading = Reading(document=document, about=About(**about))
        batches = batches or StandIn().stream(document)
        return store.write_book(out, reading, batches, model="m", model_hash="h", fingerprint=fingerprint)

    return write


@pytest.fixture
def prose():
    def prose(seed, n_words=3_000):
        draw = random.Random(seed)
        return " ".join("".join(draw.choices("etaoinshrdlu", k=draw.randint(2, 7))) for _ in range(n_words))

    return prose

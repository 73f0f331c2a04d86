"""A measure says what it could not count, and does not pool what different code has annotated."""

import pytest

from booknlp_lite import store
from booknlp_lite.book.document import Document
from booknlp_lite.errors import BadInput
from booknlp_lite.measures import measure_events
from booknlp_lite.readers import Reading
from booknlp_lite.store.unfinished import Awaited, await_books
from tests.collection.stand_in import StandIn, story


def write(out, book_id, code_hash):
    document = Document(book_id=book_id, text=story(book_id))
    made_by = {"model": "m", "model_hash": "h", "fingerprint": "1", "code_hash": code_hash}
    store.write_book(out, Reading(document=document), StandIn().stream(document), **made_by)


def test_missing_books_are_counted_in_the_notes_and_the_provenance(tmp_path):
    store.create(tmp_path)
    await_books(tmp_path, [Awaited(name, str(tmp_path / name), None) for name in "abc"])
    write(tmp_path, "a", "new")
    result = measure_events(tmp_path, n_draws=10)
    assert result.provenance["n_books_missing"] == 2
    assert any("missing from the tables" in note and "2 (b, c)" in note for note in result.notes)


@pytest.mark.parametrize("earlier", ["old", None])
def test_books_of_different_code_are_pooled_only_if_asked(tmp_path, earlier):
    write(tmp_path, "a", earlier)
    write(tmp_path, "b", "new")
    for by in ((), "model"):
        with pytest.raises(BadInput, match="different versions"):
            measure_events(tmp_path, by=by)
    assert set(measure_events(tmp_path, by="code_hash", n_draws=10).table["n_books"]) == {1}
    pooled = measure_events(tmp_path, pool_models=True, n_draws=10)
    assert pooled.provenance["code_hashes"] == ["new", earlier or "unrecorded"]

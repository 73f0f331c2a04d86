import pyarrow.parquet as pq
import pytest

from booknlp_lite import store
from booknlp_lite.errors import BadOutput
from tests.collection.stand_in import rows

TEXT = '"Look at the marmalade," Anna whispered. Anna bowed. Anna answered.'


@pytest.fixture(autouse=True)
def text_free(out):
    store.create(out, is_text_free=True)


def test_no_file_holds_the_wording_or_the_order_of_words(out, write):
    write("a", TEXT)
    store.compact(out)
    everything = str([pq.ParquetFile(path).read().to_pylist() for path in out.rglob("*.parquet")])
    assert "whispered" in everything and "marmalade" not in everything
    tables = store.Snapshot(out)
    attributes, events = tables.table("attributes").to_pydict(), tables.table("events").to_pydict()
    assert attributes["word"] == ["answered", "bowed", "whispered"]
    assert (
        attributes["token_id"] == attributes["mention_id"] == events["word"] == events["lemma"] == [None] * 3
    )
    assert events["token_id"] == [8, 11, 14]
    counts = (
        "SELECT n_tokens, b.n_events, sum(n_agent) FROM books b JOIN characters USING (book_id) GROUP BY ALL"
    )
    assert tables.connect().sql(counts).fetchall() == [(16, 3, 3)]


def test_only_names_are_kept_of_mentions_and_characters(out, write):
    mentions = {
        "Mr. John de Vere": "PROP",
        "Miss Harrow, who had missed the coach": "PROP",
        "the old curate": "NOM",
        "She": "PRON",
    }
    cast = {"name": ["Anna", "the old curate"], "aliases": [["Anna"], ["the curate"]]}
    batches = [
        rows("mentions", "a", 4, text=mentions, form=mentions.values()),
        rows("characters", "a", 2, character_id=[0, 1], is_named=[True, False], **cast),
        rows("attributes", "a", 2, word=["a", "b"], quote_id=[7, None]),
    ]
    write("a", batches=batches)
    tables = store.Snapshot(out)
    assert tables.table("mentions")["text"].to_pylist() == ["Mr. John de Vere", None, None, None]
    kept = tables.table("characters", columns=list(cast)).to_pydict()
    assert kept == {"name": ["Anna", "unnamed 1"], "aliases": [["Anna"], []]}
    assert tables.table("attributes")["quote_id"].to_pylist() == [-1, None]


def test_asking_for_the_text_says_why_there_is_none(out, write):
    write("a", TEXT)
    with pytest.raises(BadOutput, match="text-free"):
        store.read_text(out, "a")
    with pytest.raises(BadOutput, match="text-free"):
        store.read_table(out, "tokens")


def test_sections_keep_their_places_and_narrators_but_not_their_titles(out, write):
    write("a", batches=[rows("sections", "a", 1, title=["The Marmalade"], end_token=[9], narrator_id=[2])])
    kept = store.Snapshot(out).table("sections", columns=["title", "end_token", "narrator_id"])
    assert kept.to_pylist() == [{"title": None, "end_token": 9, "narrator_id": 2}]

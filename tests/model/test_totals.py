"""What the shipped model writes for the sample story."""

from importlib.resources import files

import duckdb
import pytest

from booknlp_lite.book.document import Document
from booknlp_lite.book.schema import ROLES

# Several people share these verbs, and one is both agent and patient.
TOGETHER = "Tom and Mary laughed. Mr. Vane kissed Mary and Alice. Tom hurt himself. Alice and Tom wept."
ROWS_BEHIND = {
    "n_mentions": "count(*) FROM mentions r WHERE r.character_id = c.character_id",
    "n_quotes": "count(*) FROM quotes WHERE speaker_id = character_id",
    "n_spoken_words": "coalesce(sum(n_words), 0) FROM quotes WHERE speaker_id = character_id",
    "n_events": "count(*) FROM events WHERE character_id IN (agent_id, patient_id)",
    **{
        f"n_{role}": f"count(*) FROM attributes r WHERE r.character_id = c.character_id AND role = '{role}'"
        for role in ROLES
    },
}


def test_every_total_equals_the_rows_behind_it(pipeline):
    story = (files("booknlp_lite.readers") / "sample/the_ferry_bell.txt").read_text("utf-8")
    tables = pipeline.tables(Document(book_id="story", text=f"{story}\n\n{TOGETHER}"))
    assert {name for name in tables["characters"].column_names if name.startswith("n_")} == set(ROWS_BEHIND)
    with duckdb.connect() as sql:
        for name, rows in tables.items():
            sql.register(name, rows)
        for total, rows in ROWS_BEHIND.items():
            found = sql.sql(f"SELECT {total} AS stated, (SELECT {rows}) AS counted FROM characters c").df()
            assert found["stated"].any() and found["stated"].tolist() == found["counted"].tolist(), total


@pytest.mark.parametrize(
    ("sentence", "lemmas"),
    [
        ("He stared, drew a chair and dined; nobody cared.", ["stare", "draw", "dine", "care"]),
        ("She wore black, and she lay on the bed and wept.", ["wear", "lie", "weep"]),
    ],
)
def test_the_commonest_verbs_of_fiction_get_their_lemmas(pipeline, sentence, lemmas):
    tokens = pipeline.tables(Document(book_id="line", text=sentence))["tokens"].to_pandas()
    assert tokens["lemma"][tokens["upos"] == "VERB"].tolist() == lemmas

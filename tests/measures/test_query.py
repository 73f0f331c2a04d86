import csv
import re
from pathlib import Path

import pandas as pd
import pytest

from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.measures import list_columns, query, save_query

COOKBOOK = (Path(__file__).parents[2] / "docs" / "cookbook.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^## ([^\n]+)\n.*?```sql\n(.*?)```", COOKBOOK, re.S | re.M))
STORY = (
    "“Ben is in Bath,” Ada cried.",
    "“Oh,” Cora cried.",
    "CHAPTER 2",
    "Ben died. Ada sighed.",
)
N_WORDS = 15
ANSWERS = {
    "main characters": (None, [["a", "Ada", "she", 2], ["a", "Ben", "he", 2], ["a", "Cora", "she", 1]]),
    "talks most": (None, [["a", "Ada", 4 / 5]]),
    "one character say": (["Cora"], [["a", "“Oh,”", pytest.approx(0.95)]]),
    "women do": (None, [["he", "die", 1, 1], ["she", "cried", 2, 1], ["she", "sighed", 1, 1]]),
    "married": (None, [["a", "Ada", "Ben"]]),
    "daughters": (None, [["he", "miller", 1]]),
    "speaks to whom": (None, [["a", "Ada", "Cora", 1], ["a", "Cora", "Ada", 1]]),
    "mentioning a man": (None, [["a", 1], ["b", 0]]),
    "decade by decade": (None, [[1850, 5 / N_WORDS], [1900, 0]]),
    "chapters": (None, [["a", "Ada", 0, 1], ["a", "Ada", 1, 1], ["a", "Ben", 1, 1], ["a", "Cora", 0, 1]]),
    "places": (None, [["Bath", 1]]),
    "share a place": (None, [["a", "Bath", "Ben", "Cora", 1]]),
    "sentences": (["sighed"], [["a", None, "Ada sighed ."]]),
}
TITLE = '=HYPERLINK("x"); \x1b[2J[bold]O\'Hara'


def amend(rows):
    rows["places"] = [{"entity_id": 9, "name": "Bath", "aliases": ["Bath"], "is_named": True}]
    rows["whereabouts"] = [
        {"character_id": who, "entity_id": 9, "relation": relation, "token_id": token, "confidence": 0.6}
        for who, relation, token in ((1, "in", 4), (2, "in", 12), (0, "from", 12), (0, "in", 20))
    ]
    rows["characters"][1]["occupation"] = "miller"
    for one, relation, other in [(0, "spouse", 1), (1, "spouse", 0), (1, "parent", 2), (2, "child", 1)]:
        rows["relations"].append(
            {"character_id": one, "relation": relation, "other_id": other, "confidence": 1}
        )
    rows["quotes"][1]["text"] = "“Oh,”"
    rows["quotes"][0]["addressee_ids"], rows["quotes"][1]["addressee_ids"] = [2, 1], [0]
    rows["mentions"].append({"text": "Bath", "type": "GPE", "form": "PROP"})
    for row in rows["events"] + rows["attributes"]:
        if row["word"] == "died":
            row |= {"lemma": "die", "position": row["token_id"] / len(rows["tokens"])}


@pytest.fixture(scope="module")
def out(module_shelf):
    module_shelf.story("a", *STORY, cast={"Ada": "she", "Ben": "he", "Cora": "she"}, amend=amend, year=1857)
    module_shelf.story("b", "Rain fell.", cast={}, year=1900, title=TITLE)
    return module_shelf.out


@pytest.mark.parametrize("question", RECIPES)
def test_cookbook(out, question):
    ((parameters, expected),) = (answer for words, answer in ANSWERS.items() if words in question)
    rows = query(out, RECIPES[question], parameters).astype(object)
    assert rows.where(rows.notna(), None).values.tolist() == expected


def test_every_answer_has_its_recipe():
    assert len(RECIPES) == len(ANSWERS)


def test_tables_and_columns_are_listed(out, cli):
    assert {"books", "characters", "tokens"} < set(list_columns(out).table)
    assert re.search(r"quotes +speaker_id +INTEGER +The speaker's", cli("query", out).stdout)


def test_text_stays_text_in_sql_terminals_and_spreadsheets(out, cli, tmp_path):
    words = [
        "query",
        out,
        "SELECT title, -1 AS \"-n\", ['a'] AS list FROM books WHERE title = ?",
        "--param",
        TITLE,
    ]
    assert "\ufffd[2J[bold]O'Hara" in cli(*words).stdout
    cli(*words, "-o", tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        assert list(csv.reader(file)) == [["title", "'-n", "list"], [f"'{TITLE}", "-1", '["a"]']]
    cli(*words, "-o", tmp_path / "t.parquet")
    assert pd.read_parquet(tmp_path / "t.parquet").title[0] == TITLE


def test_a_long_answer_is_cut_on_screen_and_whole_in_a_file(out, cli, tmp_path):
    sql = "SELECT token_id FROM tokens WHERE book_id = 'a' ORDER BY 1 DESC;"
    shown = cli("query", out, sql, "--rows", 2)
    assert shown.stdout.split()[2:] == ["24", "23"] and "first 2 rows" in shown.stderr
    assert save_query(out, sql, tmp_path / "t.tsv") == len(pd.read_csv(tmp_path / "t.tsv")) == 25


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT colour FROM books", "colour"),
        ("FROM novels", "lists the tables"),
        ("SELEKT 1", "syntax error"),
        ("", "no table"),
        ("SELECT if(range < 900000, '1', 'x')::INT FROM range(1000000)", "Conversion"),
    ],
)
def test_a_failed_query_is_explained_and_spares_the_old_file(out, tmp_path, sql, message):
    save_query(out, "SELECT 'old'", path := tmp_path / "t.parquet")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    with pytest.raises(BadInput, match=message):
        save_query(out, sql, path)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before


def test_only_an_unedited_result_is_replaced(out, tmp_path):
    for number in (1, 2):
        save_query(out, f"SELECT {number} AS n", tmp_path / "ours.csv")
    assert (tmp_path / "ours.csv").read_text().split() == ["n", "2"]
    for name in ("ours.csv", "sheet.csv", "released.csv"):
        (tmp_path / name).write_text("my notes")
    (tmp_path / "released.csv.json").write_text('{"product_version": "0.1.0"}')
    save_query(out, "SELECT 3", tmp_path / "released.csv")
    for name in ("ours.csv", "sheet.csv"):
        with pytest.raises(BadOutput, match="not as booknlp-lite wrote it"):
            save_query(out, "SELECT 3", tmp_path / name)
        assert (tmp_path / name).read_text() == "my notes"


def test_a_file_that_cannot_be_written(out, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BadOutput, match="cannot be written"):
        save_query(out, "SELECT 1", tmp_path / "file" / "t.csv")

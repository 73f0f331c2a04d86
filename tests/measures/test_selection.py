import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from booknlp_lite import __version__, store
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.measures import Scope, measure_events, measure_gender, query
from booknlp_lite.measures.selection import ScopeOptions
from booknlp_lite.readers import SAMPLE


def woman_and_man(hers, his):
    return {"gender": "she", "n_agent": hers}, {"gender": "he", "n_agent": his}


def attention(out, **scope):
    return measure_gender(out, **scope).table.query("measure == 'attention'").reset_index(drop=True)


@pytest.fixture(scope="module")
def out(module_shelf):
    shelf, story = module_shelf, SAMPLE.read_text(encoding="utf-8")
    shelf.counts("first", *woman_and_man(1, 3), text=story, n_tokens=9, year=1849, author="A")
    shelf.counts("reprint", *woman_and_man(2, 2), text=story, n_tokens=9, year=1900, author_gender="woman")
    shelf.counts("v1", *woman_and_man(4, 0), record_id="7", volume="1", year=1859, author_gender="man")
    shelf.counts("v2", *woman_and_man(0, 12), record_id="7", volume="2", year=1860)
    shelf.counts("undated", *woman_and_man(5, 5))
    groups = {"first": "=1+1", "v1": "x'y", "v2": "x'y", "undated": "x'y"}
    store.settle(shelf.out, metadata={i: {"group": g, "My Shelf": 1, "low": 1} for i, g in groups.items()})
    return shelf.out


def test_a_work_counts_once_at_its_earliest_date(out):
    table = attention(out, by="decade,author_gender")
    assert table.astype(object).fillna("?")[
        ["decade", "author_gender", "value", "n_books"]
    ].values.tolist() == [
        [1840, "woman", 1 / 4, 1],
        [1850, "man", 4 / 16, 1],
        ["?", "?", 1 / 2, 1],
    ]
    assert attention(out, by="period", period=50).period.dropna().tolist() == [1800, 1850]


def test_a_copy_stands_in_when_the_filter_drops_the_original(out):
    assert attention(out, where="book_id = 'reprint'").value[0] == 2 / 4
    assert attention(out, book_ids=["reprint", "first"]).value[0] == 1 / 4


def test_the_users_own_columns_group_and_filter(out):
    table = attention(out, by=["GROUP", "my shelf"], where=""""group" = 'x''y'""")
    assert table[["group", "My Shelf", "value", "n_books"]].values.tolist() == [["x'y", 1, 9 / 26, 2]]


def test_resampling_authors_keeps_their_works_together(shelf):
    for i in range(20):  # Each author's two books are alike, so they are worth one.
        author = [f"Ames{i // 2}, A.", f"ames{i // 2} a"][i % 2]
        shelf.counts(f"b{i}", *woman_and_man(5 + i // 2, 15 - i // 2), author=author)
    works, authors = attention(shelf.out).iloc[0], attention(shelf.out, resample="authors").iloc[0]
    shares = np.arange(5, 15) / 20
    for row, sample in ((works, np.repeat(shares, 2)), (authors, shares)):
        expected = tuple(stats.ttest_1samp(sample, 0).confidence_interval())
        assert (row.low, row.high, row.n_books) == pytest.approx((*expected, 20), abs=0.01)


def test_the_keyword_arguments_are_the_fields_of_a_scope():
    assert ScopeOptions.__annotations__ == Scope.__annotations__


def test_a_column_with_a_hyphen_gets_a_hint_about_quotes(shelf):
    shelf.counts("a", n_tokens=1, year=1850)
    store.settle(shelf.out, metadata={"a": {"time-slot": "time-slot", "year-born": 1800, "born": 1}})
    for where in ("time-slot = 'T1'", "year-born > 0"):  # The second would run, as a subtraction.
        with pytest.raises(BadInput, match=f'double quotes, "{where.split()[0]}"'):
            measure_events(shelf.out, where=where)
    with pytest.raises(BadInput, match='double quotes, "time-slot"'):
        query(shelf.out, "FROM books WHERE time-slot = 'T1'")
    assert len(measure_events(shelf.out, where=""""time-slot" = 'time-slot'""").books) == 1


def test_models_are_pooled_only_on_request(shelf):
    shelf.counts("a", *woman_and_man(1, 0), model="fast", year=1850)
    shelf.counts("b", *woman_and_man(0, 3), model="best", year=1950)
    for by in ("", "decade"):
        with pytest.raises(BadInput, match=r"different models: fast .* best"):
            measure_gender(shelf.out, by=by)
    assert attention(shelf.out, by="model").value.tolist() == [0, 1]
    assert attention(shelf.out, where="model = 'fast'").value[0] == 1
    assert attention(shelf.out, pool_models=True).value[0] == 1 / 4


@pytest.mark.parametrize(
    ("scope", "message"),
    [
        ({"by": "genre"}, "no column `genre`. They have: book_id, title"),
        ({"by": "title"}, "`title` is empty for every one"),
        ({"by": "low"}, "Rename it"),
        ({"where": "year > 3000"}, "no book matches `year > 3000`"),
        ({"where": "author_gender = woman"}, "single quotes"),
        ({"where": "year >"}, "Cannot filter"),
        ({"book_ids": []}, "no book matches"),
        ({"resample": "books"}, "works or authors"),
        ({"n_draws": 0}, "draws"),
    ],
)
def test_a_mistake_is_named(out, scope, message):
    with pytest.raises(BadInput, match=message):
        measure_events(out, **scope)


def test_a_folder_that_is_not_ours_or_is_empty(tmp_path):
    with pytest.raises(BadOutput, match="not a folder of booknlp-lite tables"):
        measure_gender(tmp_path)
    store.create(tmp_path)
    with pytest.raises(BadOutput, match="no book is finished"):
        measure_gender(tmp_path)


def test_the_command_writes_the_tidy_table_and_its_provenance(out, cli, tmp_path):
    tidy, books = tmp_path / "new" / "g.csv", tmp_path / "books.parquet"
    shown = cli("measure", "gender", out, "--by", "group", "--seed", 3, "-o", tidy, "--per-book", books)
    assert "attention" in shown.stdout and "copies of other books: 1 of 5" in shown.stderr
    table = pd.read_csv(tidy)
    assert list(table) == ["group", "measure", "value", "low", "high", "n_books"]
    assert table.group.tolist() == ["'=1+1"] * 6 + ["x'y"] * 6
    assert pd.read_parquet(books).group.tolist() == ["=1+1", "x'y", "x'y", "x'y"]
    record = json.loads(tidy.with_name("g.csv.json").read_text())
    assert record["models"] == [
        {"model": "toy", "model_hash": "toy", "product_version": __version__, "n_books": 4}
    ]
    assert (record["settings"]["seed"], record["settings"]["narrator"], record["n_works"]) == (3, False, 3)


def test_repeated_options_add_up(out, cli, tmp_path):
    path = tmp_path / "g.csv"
    words = [
        "--where",
        "year < 1855 OR year IS NULL",
        "--where",
        "year > 0",
        "--by",
        "year",
        "--by",
        "author",
    ]
    cli("measure", "gender", out, *words, "-o", path)
    assert pd.read_csv(path)[["year", "author"]].drop_duplicates().values.tolist() == [[1849, "A"]]


def test_bad_output_names_are_refused_before_the_work(out, cli, tmp_path):
    with pytest.raises(BadInput, match=r"\.csv, \.tsv or \.parquet"):
        cli("measure", "gender", "nowhere", "-o", tmp_path / "g.xls")
    with pytest.raises(BadInput, match="same name"):
        cli("measure", "gender", out, "-o", tmp_path / "g.csv", "--words", tmp_path / "g.csv")


def test_a_filter_may_read_a_table_that_the_measure_does_not(out):
    hers = "book_id IN (SELECT book_id FROM Characters WHERE n_agent = 5)"
    assert measure_events(out, where=hers).books["book_id"].tolist() == ["undated"]

import math

import pytest

from scripts.write_scores import PAGES, ROOT, with_scores
from training.scoring.given import example_cast
from training.scoring.record import read_scores, record


@pytest.mark.parametrize("name", PAGES)
def test_the_page_shows_the_recorded_scores(name):
    page = (ROOT / name).read_text(encoding="utf-8")
    assert with_scores(page, read_scores()) == page, "Run python -m scripts.write_scores"
    assert with_scores(page, {}) != page


def test_a_run_replaces_only_what_it_scored(tmp_path):
    path = tmp_path / "scores.json"
    record(path, "fast", "old", "test", "ud", {"EWT UPOS": 91.0, "EWT LAS": 81.0})
    record(path, "fast", "old", "test", "litbank", {"mentions": 1.0, "events": 2.0})
    record(path, "fast", "new", "test", "litbank", {"mentions": 87.26, "events": math.nan})
    record(path, "fast", "new", "dev", "ud", {"EWT UPOS": 3.0})
    scores = read_scores(path)
    assert [entry["model_hash"] for entry in scores["fast"]["test"].values()] == ["old", "new"]
    card = with_scores('<!-- scores: card("fast") -->\nstale\n<!-- /scores -->', scores)
    assert "| 91.0; 81.0 |" in card and "| 87.3; – |" in card and "stale" not in card


def test_the_worked_example_has_twenty_rows_that_can_be_read():
    cast = example_cast()
    assert sum(len(row.lines) for row in cast.rows) + len(cast.corrections) == 20

"""The whole loop, on a few sentences and a few steps."""

import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file
from typer.testing import CliRunner

from booknlp_lite import Pipeline, annotate, retrain, store
from booknlp_lite.annotation import BadAnnotations, export_annotations
from booknlp_lite.annotation.scores import Score
from booknlp_lite.cli import app
from booknlp_lite.errors import BadOutput
from booknlp_lite.nn.loading import model_folder
from booknlp_lite.nn.model import WEIGHTS
from booknlp_lite.readers import read_string
from booknlp_lite.retrain import evaluate, train
from booknlp_lite.retrain.recipe import Recipe
from booknlp_lite.retrain.report import before_and_after

TINY = Recipe(rounds=2, round_steps=6, head_rate=2e-3)


@pytest.fixture(scope="module")
def trained(corrected, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "ships"
    return folder, train(corrected, folder, layers=["entities", "coreference", "speakers"], recipe=TINY)


def test_a_new_type_reaches_the_tables(trained):
    folder, report = trained
    ships = report.scores.query("layer == 'entities' and group == 'SHIP'").iloc[0]
    assert (report.new_types, ships.before, ships.after) == (["SHIP"], 0, 100)
    mentions = annotate(text="Mara boarded the Petrel at dawn.", model=folder).tables["mentions"].to_pydict()
    assert list(zip(mentions["text"], mentions["type"], strict=True)) == [
        ("Mara", "PER"),
        ("the Petrel", "SHIP"),
    ]
    assert report.verdict in (folder / "README.md").read_text(encoding="utf-8")


def test_heads_that_were_not_retrained_are_as_they_were(trained):
    old, new = (load_file(folder / WEIGHTS) for folder in (model_folder("fast"), trained[0]))
    changed = {key for key in old if old[key].shape != new[key].shape or not np.allclose(old[key], new[key])}
    assert {key.split(".")[1] for key in changed if key.startswith("tagger.")} == {"entities"}


def test_the_model_is_used_and_scored_without_torch(trained, corrected):
    code = (
        "import sys; from booknlp_lite.retrain import evaluate;"
        'scores = evaluate(sys.argv[1], sys.argv[2]).scores.query(\'group == "SHIP" and measure == "F1"\');'
        "print(scores.score.item(), 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, corrected, trained[0]], capture_output=True, text=True)
    assert done.stdout.split() == ["100.0", "False"], done.stderr


def test_an_interrupted_run_resumes_and_ends_with_the_same_model(trained, corrected, tmp_path):
    def interrupt(done, most):
        if done == TINY.round_steps + 1:
            raise KeyboardInterrupt

    again = partial(train, corrected, tmp_path / "ships", layers=["entities", "coreference", "speakers"])
    with pytest.raises(KeyboardInterrupt):
        again(recipe=TINY, on_progress=interrupt)
    steps = []
    again(recipe=TINY, on_progress=lambda done, most: steps.append(done))
    assert steps[0] == TINY.round_steps
    assert Pipeline(tmp_path / "ships").model_hash == Pipeline(trained[0]).model_hash
    assert not (tmp_path / "ships" / "_training").exists()


def test_from_tables_to_a_model_that_is_no_better(logs, pipeline, tmp_path, monkeypatch):
    """Uncorrected predictions and a rate of zero teach nothing: it stops early, says so and still writes."""
    for document in logs[:4]:
        reading = read_string(document.text, document.name)
        batches = pipeline.stream(reading.document)
        store.write_book(tmp_path / "out", reading, batches, model="", model_hash="", fingerprint="")
    for tool in ("inception", "conllu"):
        export_annotations(tmp_path / "out", tmp_path / "passages", tool)
    idle = Recipe(rounds=9, round_steps=1, patience=1, rate=0, head_rate=0)
    reports = []
    monkeypatch.setattr(
        retrain, "train", lambda *a, **k: reports.append(train(*a, **k, recipe=idle)) or reports[0]
    )
    result = CliRunner().invoke(app, ["train", str(tmp_path / "passages"), "-o", str(tmp_path / "same")])
    assert result.exit_code == 0 and "The new model is no better than fast" in result.output
    assert len(reports[0].round_scores) == 2
    assert {"entities", "events", "syntax"} <= set(reports[0].scores.layer)
    assert Pipeline(tmp_path / "same").model_name == "same"


@pytest.mark.parametrize(
    ("gains", "is_better"), [((1, 0), True), ((0, 0), False), ((1, -1), False), ((-1, 0), False)]
)
def test_better_means_a_clear_gain_and_no_clear_loss(trained, gains, is_better):
    noise = np.linspace(0.5, -0.5, 50)
    before = [Score(layer, "F1", "all", 9, np.full(50, 70.0)) for layer in ("entities", "events")]
    after = [s._replace(draws=s.draws + gain + noise) for s, gain in zip(before, gains, strict=True)]
    report = replace(trained[1], scores=before_and_after(before, after))
    assert (report.is_better, "no better" not in report.verdict) == (is_better, is_better)


def test_faults_and_a_used_folder_stop_training_before_it_starts(trained, corrected, tmp_path):
    with pytest.raises(BadOutput, match="not empty"):
        train(corrected, trained[0])
    (tmp_path / "a.txt").write_text("Ida")
    (tmp_path / "a.ann").write_text("T1\tPER 1 4\tIda\n")
    with pytest.raises(BadAnnotations, match=r"a\.ann:1: wrong offset"):
        train(tmp_path, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_evaluate_saves_scores_and_errors(corrected, tmp_path):
    files = [str(tmp_path / name) for name in ("scores.csv", "errors.csv")]
    result = CliRunner().invoke(app, ["evaluate", str(corrected), "-o", files[0], "--errors", files[1]])
    scores, errors = map(pd.read_csv, files)
    assert result.exit_code == 0 and "[[the Heron]]" in result.output
    assert list(scores.score) == pytest.approx(list(evaluate(corrected).scores.score))
    assert {"SHIP", "she"} <= set(scores.group)
    assert scores.low[0] <= scores.score[0] <= scores.high[0] and (scores.low < scores.high).any()
    assert (errors.expected == "SHIP").sum() == 24

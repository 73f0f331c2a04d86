import json
from types import SimpleNamespace

import numpy as np
import pytest

from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.ranker import SHIPPED_RANKERS, Questions, load_ranker, shipped_rankers
from training.books import NodeLabels
from training.digest import DIGEST, digest_of
from training.fitting import Fit, fit_ranker, lessons_of
from training.lessons import LabelledBook

REFIT = "A book stage's features have changed. Refit the rankers: see docs/training.md."


def test_the_features_mean_what_they_did_when_the_rankers_were_fitted():
    stored, now = (
        json.loads((SHIPPED_RANKERS / DIGEST).read_text(encoding="utf-8")),
        digest_of(shipped_rankers()),
    )
    assert now.keys() == stored.keys() == shipped_rankers().keys(), REFIT
    for name, ranker in shipped_rankers().items():
        assert now[name]["sha256"] == stored[name]["sha256"], REFIT
        assert set(ranker.features) == now[name]["features"].keys(), REFIT
        assert now[name]["features"] == pytest.approx(stored[name]["features"], rel=0.003, abs=2e-4), REFIT


def test_a_fitted_ranker_picks_its_features_by_name(tmp_path):
    random = np.random.default_rng(0)
    near, noise = random.random((2, 600, 3))
    questions = Questions(np.arange(600), np.zeros((600, 3), int), {"near": near, "noise": noise})
    lessons = lessons_of(questions, near == near.max(1, keepdims=True), np.ones(600))
    ranker = fit_ranker([lessons], Fit(width=8, epochs=30, decay=0, blur=0, n_members=2))
    (tmp_path / "ranker").write_bytes(ranker.to_bytes())
    reordered = questions._replace(features={"new": 1 - near, "noise": noise, "near": near})
    chances = load_ranker(tmp_path / "ranker").choice(reordered)
    assert np.array_equal(chances, ranker.choice(questions))
    assert (chances.argmax(1) == near.argmax(1)).mean() > 0.9


def test_rankers_are_not_blamed_for_a_split_or_a_merge():
    """Person 0 is split into characters 0 and 1; people 1 and 2 are merged into character 2."""
    counts = [20, 5, 20, 4]
    entity, anchor = np.repeat([0, 0, 1, 2], counts), np.repeat([0, 1, 2, 2], counts)
    book = SimpleNamespace(anchor=anchor, is_naming=anchor >= 0, who=Beliefs.none(len(anchor)), cast=range(3))
    labels = NodeLabels(entity=entity, addressees=None, weight=np.ones(len(entity)), n_listed=3, genders={})
    assert LabelledBook(book, labels).fitness().tolist() == [[2, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 0]]

"""Release 0.1.0 wrote `released/`: a tiny untrained model, and the cast of `store/format1/loose`."""

from pathlib import Path

import pytest

from booknlp_lite import Pipeline, annotate
from booknlp_lite.nn.model import read_manifest
from booknlp_lite.readers.cast_file import read_cast_file
from booknlp_lite.retrain import train
from booknlp_lite.retrain.recipe import Recipe
from booknlp_lite.stages.ranking import LearnedStage
from booknlp_lite.stages.state.ranker import shipped_rankers

MODEL, CAST = Path(__file__).parent / "released/model", Path(__file__).parent / "released/cast.csv"
BOOKS = Path(__file__).parents[1] / "store/format1/books"
TEXT = "“You have missed the coach,” said Miss Harrow. Mr. Vane bowed to Miss Harrow."
# What that release made of the text with this model.
UPOS = "X AUX X PRON CCONJ ADV DET X PRON VERB INTJ INTJ INTJ AUX DET VERB INTJ INTJ INTJ"


def test_its_model_tags_as_it_did_and_gets_today_s_rankers():
    assert "rankers.safetensors" in read_manifest(MODEL)[1]
    pipeline = Pipeline(MODEL, threads=1)
    rankers = {id(stage.ranker) for stage in pipeline.stages if isinstance(stage, LearnedStage)}
    assert rankers == set(map(id, shipped_rankers().values()))
    book = annotate(text=TEXT, model=pipeline)
    assert book.tables["tokens"]["upos"].to_pylist() == UPOS.split()
    book = annotate(BOOKS / "ferry.txt", model=pipeline, cast=CAST)
    assert "Dr. Hale" in [mention.text for mention in book.character("Hale").mentions]


def test_its_model_can_be_retrained(corrected, tmp_path):
    recipe = Recipe(rounds=1, round_steps=2, rehearsed=1)
    report = train(corrected, tmp_path / "new", model=MODEL, recipe=recipe)
    assert (report.start[0], report.new_types) == ("tiny", ["SHIP"])
    config, files = read_manifest(tmp_path / "new")
    assert "SHIP" in config.labels.entity and "rankers.safetensors" not in files
    assert annotate(text=TEXT, model=tmp_path / "new").tables["tokens"].num_rows == len(UPOS.split())


@pytest.mark.parametrize("book_id", ["emma", "ferry", "kim"])
def test_its_cast_file_still_names_the_cast(pipeline, book_id):
    book = annotate(BOOKS / f"{book_id}.txt", model=pipeline, cast=CAST)
    rows = read_cast_file(CAST)[book_id].rows
    assert len(rows) >= 3
    for row in rows:
        character = book.character(row.name)
        assert character.name == row.name and set(row.aliases) <= set(character.aliases)

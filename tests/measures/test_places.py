from pathlib import Path

import pandas as pd
import pytest

from booknlp_lite import store
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.measures import measure_places, sample_attributions

STORY = "Ada sat in Hall. Ada sat in Hall. Ada ran in Wood. "
STORY += "Cora sat in Hall. Ben ran in Wood. Ben ran to Hall. Dan sat."
PLACES = {"Hall": 10, "Wood": 11}


def with_places(rows):
    rows["places"] = [
        {"entity_id": i, "name": name, "aliases": [name], "is_named": True, "is_building": name == "Hall"}
        | {"token_id": next(token["token_id"] for token in rows["tokens"] if token["word"] == name)}
        for name, i in PLACES.items()
    ]
    for person in list(rows["mentions"]):
        for link, place in [rows["tokens"][person["start_token"] :][2:4]] * (person["text"] != "Dan"):
            row = place | {"entity_id": PLACES[place["word"]], "mention_id": len(rows["mentions"])}
            rows["mentions"].append(row | {"head_token": place["token_id"]})
            confidence = 0.7 if place["word"] == "Hall" else 0.3
            rows["whereabouts"].append(
                row
                | {"character_id": person["character_id"], "relation": link["word"], "confidence": confidence}
            )


@pytest.fixture(scope="module")
def out(module_shelf):
    module_shelf.story("a", STORY, amend=with_places)
    module_shelf.story("nowhere", "Ada sat. Ben sat.")
    return module_shelf.out


def test_a_place_counts_once_for_each_character(out, values):
    assert values(measure_places(out)) == pytest.approx(
        {"places_women": 3 / 2, "places_men": 1, "places_gap": 1 / 2}
        | {"buildings_women": 2 / 3, "buildings_men": 0, "buildings_gap": 2 / 3}
        | {"places_per_1000_mentions_women": 3000 / 5, "places_per_1000_mentions_men": 1000 / 4}
        | {"places_per_1000_mentions_gap": (3000 / 4 - 1000 / 3 + 0) / 2}
    )
    assert values(measure_places(out, relations=["in", "to"]))["buildings_men"] == 1 / 2
    sure = values(measure_places(out, min_confidence=0.7))
    assert sure["buildings_women"] == 1 and pd.isna(sure["places_men"])


def test_the_command_writes_characters_a_figure_and_methods(out, cli, tmp_path):
    files = {"--characters": "c.csv", "--figure": "f.svg", "--methods": "m.txt"}
    cli(
        "measure",
        "places",
        out,
        *(word for option, name in files.items() for word in (option, tmp_path / name)),
    )
    rows = pd.read_csv(tmp_path / "c.csv")[["name", "n_places", "n_buildings"]]
    assert rows.values.tolist() == [["Ada", 2, 1], ["Ben", 1, 0], ["Cora", 1, 1]]
    assert "Soni, Sandeep" in (tmp_path / "m.txt").read_text(encoding="utf-8")
    assert (tmp_path / "f.svg").stat().st_size


def test_text_free_tables_give_the_same_and_keep_only_proper_names(shelf, out):
    def with_a_description(rows):
        with_places(rows)
        rows["places"][0] |= {"name": "Ada’s boudoir", "aliases": [], "is_named": False}

    store.create(shelf.out, is_text_free=True)
    shelf.story("a", STORY, amend=with_a_description)
    assert store.read_table(shelf.out, "places")["name"].tolist() == ["unnamed 10", "Wood"]
    assert measure_places(shelf.out).table.equals(measure_places(out, book_ids=["a"]).table)


def test_books_in_which_places_were_never_sought_are_no_zeros(shelf, out, values):
    with pytest.raises(BadOutput, match="Annotate them again"):
        measure_places(Path(__file__).parents[1] / "store/format1/loose")
    shelf.story("imported", "Eve sat. Eve sat. Finn sat.", model="BookNLP")
    with pytest.raises(BadInput, match="imported from BookNLP"):
        measure_places(shelf.out)
    shelf.story("a", STORY, amend=with_places)
    result = measure_places(shelf.out, pool_models=True)
    assert values(result) == values(measure_places(out, book_ids=["a"]))
    assert "imported from BookNLP" in result.methods


@pytest.mark.parametrize("options", [{"relations": ["under"]}, {"relations": []}, {"min_confidence": 70}])
def test_refusals(out, options):
    with pytest.raises(BadInput):
        measure_places(out, **options)


def test_both_tables_can_be_sampled(out):
    sheet = sample_attributions(out, "whereabouts")
    assert len(sheet) == 6
    [passage] = sheet["passage"][sheet["claim"] == "Ben is going to Hall"]
    assert "Ben ran to [[Hall]]" in passage
    claims = sample_attributions(out, "places")["claim"].value_counts().to_dict()
    assert claims == {"is the place Hall": 4, "is the place Wood": 2}

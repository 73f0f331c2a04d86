import networkx as nx
import pandas as pd
import pytest

from booknlp_lite import measures
from booknlp_lite.errors import BadOutput
from booknlp_lite.export.graphs import export_graphs
from booknlp_lite.readers.corrections_file import read_corrections_file

STORY = ("Ada met her father, Ben the vicar.", "CHAPTER 2", "Ada met Cora.")
CAST = {"Ada": "she", "Ben": "he", "Cora": "she"}


def amend(rows):
    ids = {character["name"]: character["character_id"] for character in rows["characters"]}
    rows["characters"][ids["Ben"]] |= {"occupation": "vicar", "occupation_token_id": 7}
    rows["characters"][ids["Cora"]] |= {"occupation": "Cook"}
    for one, relation, other in [("Ada", "child", "Ben"), ("Ben", "parent", "Ada")]:
        tie = {"character_id": ids[one], "relation": relation, "other_id": ids[other]}
        rows["relations"].append(tie | {"token_id": 3, "confidence": 0.9})


@pytest.fixture(scope="module")
def out(module_shelf):
    module_shelf.story("a", *STORY, cast=CAST, amend=amend)
    module_shelf.story("b", "Rain fell.", cast={})
    return module_shelf.out


def ties(graph):
    return {(graph.nodes[a]["name"], r, graph.nodes[b]["name"]) for a, b, r in graph.edges(data="relation")}


def test_the_kinship_network_says_what_each_is_to_the_other(out, tmp_path):
    expected = {("Ada", "child", "Ben"), ("Ben", "parent", "Ada")}
    assert ties(measures.book_graph(out, "a", "kinship")) == expected
    assert [ties(g) for g in measures.book_graphs(out, "a", "kinship").values()] == [expected, set()]
    for file_format, read in (("gexf", nx.read_gexf), ("graphml", nx.read_graphml)):
        paths = export_graphs(out, tmp_path, file_format, kinds=["kinship"])
        assert [ties(read(path)) for path in paths] == [expected, set()]
    assert measures.measure_networks(out, kind="kinship").books["n_ties"].tolist() == [1, 0]


def test_gender_gives_the_occupations_of_each(out, cli, tmp_path):
    cli("measure", "gender", out, "--occupations", tmp_path / "work.csv")
    assert pd.read_csv(tmp_path / "work.csv").to_numpy().tolist() == [
        ["she", "cook", "cook", 1, 1, 0.5],
        ["he", "clergyman", "vicar", 1, 1, 1.0],
    ]


@pytest.mark.parametrize(
    ("kind", "claim", "word", "correction"),
    [
        ("relations", "Ben is the parent of Ada", "father", ("unrelated", "Ben", "Ada")),
        ("occupations", "Ben works as: vicar", "vicar", ("occupation", "Ben", "none")),
    ],
)
def test_a_sample_shows_the_evidence_and_a_wrong_row_is_a_correction(
    out, tmp_path, kind, claim, word, correction
):
    sample = measures.sample_attributions(out, kind)
    assert sample["claim"].tolist() == [claim] and f"[[{word}]]" in sample["passage"][0]
    measures.save_sample(pd.concat([sample.assign(verdict=v) for v in ("y", "n", "")]), tmp_path / "s.csv")
    assert measures.score_verdicts(tmp_path / "s.csv")["value"].tolist() == [0.5]
    [read] = read_corrections_file(tmp_path / "s.csv")["a"]
    assert (read.kind, read.name, read.value) == correction


def test_an_imported_book_is_not_taken_to_have_no_families(shelf, tmp_path):
    shelf.story("a", *STORY, cast=CAST, model="BookNLP")
    for ask in (
        lambda: measures.measure_networks(shelf.out, kind="kinship"),
        lambda: measures.measure_gender(shelf.out, occupations=True),
    ):
        with pytest.raises(BadOutput, match="a has no `relations`"):
            ask()
    assert not [path for path in export_graphs(shelf.out, tmp_path / "graphs") if "kinship" in path.name]

import networkx as nx
import pandas as pd
import pytest
from lxml import etree

from booknlp_lite import store
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.export.graphs import export_graphs
from booknlp_lite.measures import book_graph, book_graphs, graph_measures, measure_networks, node_measures

STORY = (
    "Finn slept. Cora came in.",  # Only the sentence just before a conversation belongs to it.
    "“Where is Eve,” said Ada. Rain fell. Wind blew.",
    "“Eve is with Dan,” said Ben. Rain fell. Wind blew. Dan waited.",  # Three sentences end it; two belong.
    "Night came.",
    "“Good night, Ben,” said Ada to Ben.",
)


def ties(graph):
    names = dict(graph.nodes(data="name"))
    return {names[a] + names[b]: weight for a, b, weight in graph.edges(data="weight")}


def address_ben(rows):
    rows["quotes"][2]["addressee_ids"] = [1, 2]


@pytest.fixture(scope="module")
def out(module_shelf):
    module_shelf.story("talk", *STORY, amend=address_ben)
    module_shelf.story("silence", "Rain fell.")
    return module_shelf.out


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("conversation", {"AdaBen": 2, "AdaCora": 1, "BenCora": 1}),
        ("copresence", {"CoraFinn": 1, "BenDan": 1, "AdaBen": 1}),
        ("mentions", {"AdaEve": 1, "AdaBen": 1, "BenEve": 1, "BenDan": 1}),
        ("address", {"AdaBen": 1}),
    ],
)
def test_each_kind_of_tie(out, kind, expected):
    graph = book_graph(out, "talk", kind)
    assert ties(graph) == expected
    assert graph.is_directed() == (kind in ("mentions", "address"))


def test_weak_ties_can_be_left_out(out):
    assert ties(book_graph(out, "talk", min_weight=2)) == {"AdaBen": 2}


def test_two_triangles_that_share_a_corner():
    graph = nx.Graph([(0, 1), (0, 2), (1, 2), (0, 3), (0, 4), (3, 4)])
    nodes = node_measures(graph)
    hub = {"degree": 4, "betweenness": 4 / 6, "closeness": 1, "neighbour_degree": 2, "triangles": 2}
    hub |= {"effective_size": 3, "efficiency": 3 / 4, "clustering": 2 / 6, "constraint": 4 * (3 / 8) ** 2}
    assert nodes.loc[0, list(hub)].to_dict() == pytest.approx(hub)
    whole = {"n_characters": 5, "n_ties": 6, "density": 0.6, "mean_degree": 2.4, "centralization": 8 / 12}
    whole |= {"clustering": (4 + 1 / 3) / 5, "path_length": (6 + 2 * 4) / 10}
    found = graph_measures(graph, nodes)
    assert {name: found[name] for name in whole} == pytest.approx(whole)


def test_measures_agree_with_networkx_and_a_ring_is_slower_than_chance():
    graph = nx.connected_watts_strogatz_graph(40, 6, 0.05, seed=1)
    nodes = node_measures(graph)
    for column, reference in {
        "effective_size": nx.effective_size,
        "constraint": nx.constraint,
        "triangles": nx.triangles,
        "clustering": nx.clustering,
        "neighbour_degree": nx.average_neighbor_degree,
    }.items():
        assert nodes[column].to_dict() == pytest.approx(reference(graph))
    found = graph_measures(graph, nodes)
    assert found["path_length"] == pytest.approx(nx.average_shortest_path_length(graph))
    chance = [nx.gnm_random_graph(40, 120, seed=seed) for seed in range(20)]
    expected = pd.Series(map(nx.average_shortest_path_length, filter(nx.is_connected, chance))).mean()
    assert found["random_path_length"] == pytest.approx(expected, rel=0.02)
    assert found["random_clustering"] == pytest.approx(nx.density(graph), abs=0.02)


@pytest.mark.parametrize(("n", "n_ties"), [(2, 1), (9, 8), (70, 75), (130, 200), (40, 500)])
@pytest.mark.parametrize("is_directed", [False, True])
def test_centralities_and_communities_agree_with_networkx(n, n_ties, is_directed):
    graph = nx.gnm_random_graph(n, n_ties, seed=n, directed=is_directed)
    graph.remove_nodes_from(list(nx.isolates(graph)))
    nx.set_edge_attributes(graph, {(a, b): 1 + (a + b) % 4 for a, b in graph.edges}, "weight")
    nodes, plain = node_measures(graph), nx.Graph(graph)
    assert nodes.betweenness.to_dict() == pytest.approx(nx.betweenness_centrality(plain))
    assert nodes.closeness.to_dict() == pytest.approx(nx.closeness_centrality(plain))
    assert nodes.pagerank.to_dict() == pytest.approx(nx.pagerank(graph, tol=1e-12, max_iter=1000))
    steps = [d for _, lengths in nx.shortest_path_length(plain) for d in lengths.values() if d]
    found = graph_measures(graph, nodes)
    assert found["path_length"] == pytest.approx(sum(steps) / len(steps))
    if not is_directed:
        ours = [set(members) for members in nodes.groupby("community").groups.values()]
        assert found["modularity"] == pytest.approx(nx.community.modularity(plain, ours))
        theirs = nx.community.modularity(plain, nx.community.louvain_communities(plain, seed=0))
        assert found["modularity"] == pytest.approx(theirs, abs=0.015)


def test_two_cliques_are_two_communities():
    graph = nx.barbell_graph(4, 0)
    nodes = node_measures(graph)
    assert nodes.community.tolist() == [0] * 4 + [1] * 4
    assert graph_measures(graph, nodes)["modularity"] == pytest.approx(2 * (6 / 13 - 1 / 4))


def test_both_directions_add_to_strength():
    nodes = node_measures(nx.DiGraph([(0, 1, {"weight": 2}), (1, 0, {"weight": 3}), (0, 2, {"weight": 1})]))
    assert nodes.loc[0, ["degree", "in_degree", "out_degree", "strength"]].tolist() == [2, 1, 2, 6]


def test_a_book_without_ties_does_not_pull_the_shape_towards_zero(out, cli, tmp_path):
    table = measure_networks(out).table.set_index("measure")[["value", "n_books"]]
    assert table.loc[["n_ties", "clustering"]].values.tolist() == [[1.5, 2], [1, 1]]
    degrees, people = tmp_path / "degrees.csv", tmp_path / "people.csv"
    cli("measure", "networks", out, "--kind", "copresence", "--degrees", degrees, "--characters", people)
    assert pd.read_csv(degrees).values.tolist() == [[1, 4, 0.8], [2, 1, 0.2]]
    assert pd.read_csv(people).set_index("name").degree.idxmax() == "Ben"
    assert measure_networks(out, book_ids=["silence"]).details["degrees"].empty


def test_refusals(out, shelf):
    with pytest.raises(BadInput, match="Choose from: conversation"):
        measure_networks(out, kind="gossip")
    store.create(shelf.out, is_text_free=True)
    shelf.story("talk", *STORY)
    with pytest.raises(BadOutput, match="text-free"):
        measure_networks(shelf.out)


@pytest.mark.parametrize(("file_format", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_an_exported_graph_reads_back_whatever_its_names(shelf, cli, tmp_path, file_format, read):
    def rename(rows):
        rows["characters"][0]["name"] = '<b>"Adé"</b> & \x01]]>'

    shelf.story("../uc2.ark:/13960/t1", *STORY, amend=rename)
    cli("export", file_format, shelf.out, "-o", tmp_path / "graphs")
    stem = "_.=uc2.ark+=13960=t1"
    graphs = {path.name: read(path) for path in (tmp_path / "graphs").glob("[!.]*")}
    assert len(graphs) == 5
    graph = graphs[f"{stem}.conversation.{file_format}"]
    assert graph.nodes["0"]["label"] == '<b>"Adé"</b> & ]]>'
    assert (graph.nodes["1"]["gender"], graph.nodes["1"]["degree"], graph["0"]["1"]["weight"]) == ("he", 2, 2)
    assert graphs[f"{stem}.mentions.{file_format}"].is_directed()
    assert not graphs[f"{stem}.address.{file_format}"]


def test_graphml_carries_labels_for_yed(out, tmp_path):
    (path,) = export_graphs(out, tmp_path, kinds=["conversation"], book_ids=["talk"])
    labels = etree.parse(path).iter("{http://www.yworks.com/xml/graphml}NodeLabel")
    assert [label.text for label in labels] == ["Ada", "Ben", "Cora"]


def test_an_export_replaces_its_own_file_but_not_one_that_gephi_saved(out, tmp_path):
    for _ in range(2):
        first, second = export_graphs(out, tmp_path, "gexf", kinds=["address", "mentions"], book_ids=["talk"])
    first.unlink()
    second.write_text("<gexf>laid out by hand</gexf>")
    with pytest.raises(BadOutput, match=r"talk\.mentions\.gexf: this file exists"):
        export_graphs(out, tmp_path, "gexf", kinds=["address", "mentions"], book_ids=["talk"])
    assert "by hand" in second.read_text() and not first.exists()


@pytest.fixture
def chaptered(shelf):
    """One run of dialogue, across three chapters."""
    talks = (["Ada", "Ben"], ["Ben", "Cora"], ["Ada", "Ben"])
    shelf.story("b", *(p for pair in talks for p in ("CHAPTER.", *(f"“Yes,” said {who}." for who in pair))))
    return shelf.out


def test_a_part_has_only_the_ties_made_in_it(chaptered, cli, tmp_path):
    expected = {0: {"AdaBen": 1}, 1: {"BenCora": 1}, 2: {"AdaBen": 1}}
    for cut in ("chapter", 3):
        assert {i: ties(graph) for i, graph in book_graphs(chaptered, "b", cut=cut).items()} == expected
    assert ties(book_graphs(chaptered, "b", cut=1)[0]) == ties(book_graph(chaptered, "b"))
    assert len(book_graphs(chaptered, "b", "address", cut=50)) == 50
    cli("measure", "networks", chaptered, "--timeline", tmp_path / "t.csv")
    rows = pd.read_csv(tmp_path / "t.csv")[["chapter_id", "start_token", "end_token", "n_ties"]]
    assert rows.values.tolist() == [[0, 0, 16, 1], [1, 16, 32, 1], [2, 32, 48, 1]]
    paths = export_graphs(chaptered, tmp_path, kinds=["conversation"], cut=2)
    assert [path.name for path in paths] == [f"b.conversation.stretch-{i}.graphml" for i in (0, 1)]
    assert [len(nx.read_graphml(path)) for path in paths] == [2, 3]  # The second opens with Cora.


@pytest.mark.parametrize("cut", ["page", "0", -1, "2.5", 10**6])
def test_a_cut_that_is_neither_chapters_nor_a_number_is_refused(chaptered, cut):
    with pytest.raises(BadInput, match="Cannot cut"):
        measure_networks(chaptered, cut=cut)


def test_a_cut_gexf_has_spells_and_a_weight_that_changes(chaptered, cli, tmp_path):
    cli("export", "gexf", chaptered, "-o", tmp_path, "--kind", "conversation", "--cut", "chapter")
    path = tmp_path / "b.conversation.by-chapter.gexf"
    graph = etree.parse(path).find("{*}graph")
    assert (graph.get("mode"), graph.get("timeformat")) == ("dynamic", "double")
    assert [etree.QName(child).localname for child in graph] == ["attributes"] * 2 + ["nodes", "edges"]
    [weight] = graph.find("{*}attributes[@class='edge'][@mode='dynamic']")
    assert weight.attrib == {"id": "weight", "title": "weight", "type": "double"}
    read = nx.read_gexf(path)
    assert read.nodes["2"]["spells"] == [(1, 1.99)]
    assert read.nodes["0"]["spells"] == read["0"]["1"]["spells"] == [(0, 0.99), (2, 2.99)]
    weights = graph.find("{*}edges/{*}edge[@source='0'][@target='1']/{*}attvalues")
    assert [value.values() for value in weights] == [
        ["weight", "1", "0.0", "0.99"],
        ["weight", "1", "2.0", "2.99"],
    ]
    assert not read.has_edge("0", "2")

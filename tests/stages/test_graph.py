from types import SimpleNamespace

import numpy as np
import pytest

from booknlp_lite.nn.nodes import PERSON, QUOTE
from booknlp_lite.stages.state.graph import REACH
from booknlp_lite.stages.state.pairs import PairTable
from booknlp_lite.stages.state.paths import anchored, carried_back, follow_pointers


def discourse_of(graph, she=()):
    is_she = np.isin(np.arange(len(graph)), she)
    return SimpleNamespace(
        graph=graph, is_person=graph.kind == PERSON, is_pronoun=lambda p: is_she & (p == "she")
    )


@pytest.mark.parametrize("seed", range(4))
def test_pointers_are_summed_over_all_paths(random_graph, seed):
    graph, random = random_graph(120, seed), np.random.default_rng(seed)
    anchor = np.where(random.random(120) < 0.3, random.integers(3, size=120), -1)
    exact = (anchor[:, None] == np.arange(3)).astype(float)
    for node in np.flatnonzero(anchor < 0):
        exact[node] = (graph.pointer[node] * (graph.pointer_offset[node] != 0)) @ exact[
            graph.pointer_node[node]
        ]
    found = follow_pointers(discourse_of(graph), anchor).of(np.arange(120), np.tile(np.arange(3), (120, 1)))
    assert abs(found - exact).mean() < 0.01 and abs(found - exact).max() < 0.1


def test_she_takes_the_weaker_path_to_a_woman(random_graph):
    graph = random_graph(4, 0)
    graph.pointer_offset[2:], graph.pointer[2:] = (
        [(-1, -2, 0, 0), (-1, 0, 0, 0)],
        [(0.7, 0.3, 0, 0), (1, 0, 0, 0)],
    )
    anchor, is_she = np.array([0, 1, -1, -1]), np.array([0.99, 0.01, 0.5])
    assert follow_pointers(discourse_of(graph), anchor, is_she).best.tolist() == [0, 1, 1, 1]
    assert follow_pointers(discourse_of(graph, she=[2]), anchor, is_she).best.tolist() == [0, 1, 0, 0]


def test_a_later_name_claims_the_chain_that_it_points_at(random_graph):
    graph = random_graph(3, 0)
    graph.pointer_offset[:], graph.pointer[:] = [(0, 0, 0, 0), (-1, 0, 0, 0), (-1, 0, 0, 0)], (1, 0, 0, 0)
    anchor = np.array([-1, -1, 5])
    assert carried_back(discourse_of(graph), anchored(anchor), anchor < 0).best.tolist() == [5, 5, 5]


@pytest.mark.parametrize("seed", range(4))
def test_a_rebuilt_graph_keeps_the_scores_between_the_nodes_that_stay(random_graph, seed):
    graph, random = random_graph(400, seed, quotes=0.2), np.random.default_rng(seed)
    kept = np.flatnonzero((graph.kind == QUOTE) | (random.random(400) > 0.01))
    source = np.insert(kept, np.sort(random.integers(len(kept), size=3)), -1)
    new_node = np.zeros(400, int)
    new_node[kept] = np.flatnonzero(source >= 0)
    spans = np.column_stack([graph.start_token, graph.end_token, graph.kind])[source] * (source >= 0)[:, None]
    rebuilt = graph.rebuilt(spans, source, new_node)

    def scores(of, ids, band, rows):
        others = rows[:, None] + np.arange(band.shape[1]) - REACH
        return {
            (ids[rows[i]], ids[others[i, j]]): band[i, j]
            for i, j in np.argwhere((band > 0) & (others >= 0) & (others < len(of)))
        }

    for name, rows in (
        ("same", lambda g: np.arange(len(g))),
        ("addressee", lambda g: np.flatnonzero(g.kind == QUOTE)),
    ):
        before = scores(graph, np.arange(400), getattr(graph, name), rows(graph))
        after = scores(rebuilt, source, getattr(rebuilt, name), rows(rebuilt))
        assert after.items() <= before.items() and len(after) > 0.9 * len(before)
    is_kept = np.isin(graph.pointer_node[kept], kept)
    assert np.array_equal(
        source[rebuilt.pointer_node[source >= 0]][is_kept], graph.pointer_node[kept][is_kept]
    )


@pytest.mark.parametrize("seed", range(4))
def test_pairs_add_up_as_a_matrix_would_when_characters_join(seed):
    random = np.random.default_rng(seed)
    (one, other), weight, group = (
        random.integers(-1, 9, (2, 80)),
        random.random(80),
        random.integers(4, size=9),
    )
    table = PairTable.summed({"met": (one, other, weight), "half": (one, other, weight / 2)}).renumbered(
        group
    )
    wanted, real = np.zeros((4, 4)), (one >= 0) & (other >= 0)
    np.add.at(wanted, (group[one[real]], group[other[real]]), weight[real])
    found = table.of(np.arange(4)[:, None], np.arange(4))
    assert np.allclose(found["met"], wanted * (1 - np.eye(4))) and np.allclose(
        found["half"], found["met"] / 2
    )

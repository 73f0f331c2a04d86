from itertools import product

import numpy as np
import pytest

from booknlp_lite.nn import decode
from booknlp_lite.nn.lemmas import lemma_of, script_of


def test_viterbi_finds_the_best_well_formed_tags():
    random = np.random.default_rng(0)
    emissions, lengths = random.normal(size=(30, 4, 5)), random.integers(1, 5, 30)
    transitions, first, last = random.normal(size=(5, 5)), *random.normal(size=(2, 5))

    def score(row, tags):
        if any(
            tag in (2, 4) and before not in (tag, tag - 1)
            for before, tag in zip((0, *tags), tags, strict=False)
        ):
            return -np.inf
        steps = transitions[tags[:-1], tags[1:]].sum() if len(tags) > 1 else 0
        return first[tags[0]] + emissions[row, range(len(tags)), tags].sum() + steps + last[tags[-1]]

    found = decode.viterbi(emissions, lengths, transitions, first, last)
    for row, n in enumerate(lengths):
        best = max(product(range(5), repeat=n), key=lambda tags: score(row, tags))
        assert found[row].tolist() == [*best, *[0] * (4 - n)]


def is_tree(heads):
    def root_of(token):
        for _ in heads:
            token = heads[token]
        return token

    roots = [token for token, head in enumerate(heads) if head == token]
    return len(roots) == 1 and all(root_of(token) == roots[0] for token in range(len(heads)))


@pytest.mark.parametrize("n", range(1, 7))
def test_best_tree_is_the_best_of_all_trees_with_one_root(n):
    random = np.random.default_rng(n)
    trees = np.array([heads for heads in product(range(n), repeat=n) if is_tree(heads)])
    for trial in range(150):
        # From no token that wants to be the root to all of them; rounding makes ties.
        scores = (random.normal(size=(n, n)) + random.normal(0, 3) * np.eye(n)).round(trial % 3)
        heads = decode.best_tree(scores)
        assert is_tree(heads)
        assert scores[range(n), heads].sum() == pytest.approx(scores[range(n), trees].sum(1).max())


def test_broken_sentences_are_exactly_those_that_are_no_tree():
    for heads in product(range(4), repeat=4):
        broken = decode.broken_sentences(np.array([0, *np.add(heads, 1)]), np.array([0, 1, 1, 1, 1]))
        assert broken.tolist() == ([] if is_tree(heads) else [1])


def test_layers_give_nested_spans_but_none_that_cross_or_repeat():
    layers = np.array([[1, 0, 0, 0, 0], [1, 2, 0, 3, 4], [0, 1, 2, 0, 0], [3, 4, 0, 0, 0]])
    assert decode.nested_spans(layers).tolist() == [[0, 2, 0], [0, 1, 0], [3, 5, 1]]


@pytest.mark.parametrize(
    ("form", "lemma"),
    [("Ladies", "lady"), ("went", "go"), ("LONDON", "London"), ("me", "I"), ("McKay", "McKay")],
)
def test_a_script_gives_back_its_lemma(form, lemma):
    assert lemma_of(form, [script_of(form, lemma)]) == lemma


def test_a_script_that_does_not_fit_is_passed_over():
    assert lemma_of("walked", [script_of("went", "go"), script_of("talked", "talk")]) == "walk"


def test_a_lemma_that_is_a_word_beats_one_that_is_not():
    scripts = [script_of("talked", "talk"), script_of("red", "red"), script_of("tried", "try")]
    assert lemma_of("cried", scripts, {"cried", "cry"}) == "cry"
    assert lemma_of("walked", scripts, {"walked"}) == "walk"
    assert lemma_of("snubbed", scripts, {"snub"}) == "snub"
    assert lemma_of("obliged", scripts, {"oblige"}) == "oblige"


def test_only_an_ending_with_a_vowel_can_have_taken_an_e():
    assert lemma_of("cops", [script_of("cats", "cat")], {"cope"}) == "cop"
    assert lemma_of("chortled", [script_of("talked", "talk")], {"chortled"}) == "chortle"
    assert lemma_of("gawked", [script_of("talked", "talk")], {"gawked"}) == "gawk"

import random
from collections import defaultdict
from dataclasses import replace

import pytest
from scorch import scores as scorch

from booknlp_lite.annotation import agreement, read_annotations
from booknlp_lite.annotation.comparison import Comparison
from booknlp_lite.annotation.formats.brat import write_brat
from booknlp_lite.annotation.formats.inception import write_inception
from booknlp_lite.annotation.record import Event, Mention, annotated
from booknlp_lite.annotation.scores import score_table, scores_of
from booknlp_lite.errors import BadInput


def scores(key, response):
    return {s[:3]: s.value for s in scores_of([Comparison(key, response)])}


def test_scores_by_type_and_gender_with_errors_in_context(scene):
    argo, *people, _he = scene.mentions
    response = replace(scene, mentions=(replace(argo, type="PER"), *people), events=scene.events[:1])
    found = scores(scene, response)
    assert found["entities", "F1", "all"] == pytest.approx(100 * 8 / 11)
    assert (found["entities", "F1", "SHIP"], found["entities", "F1", "PER"]) == (0, pytest.approx(80))
    assert (found["entities", "recall", "she"], found["entities", "recall", "he"]) == (100, 50)
    assert (found["events", "F1", "all"], found["speakers", "accuracy", "all"]) == (50, 100)
    first = Comparison(scene, response).mistakes[0]
    assert first[1:5] == ("entities", "wrong type", "SHIP", "PER")
    assert first.context.startswith("“Board [[the Argo]] 🚀,” said")


def test_giving_everything_to_one_person_does_not_get_every_speaker_right(scene):
    mentions = tuple(replace(mention, entity="one") for mention in scene.mentions)
    response = replace(
        scene, mentions=mentions, quotes=tuple(replace(q, speaker="one") for q in scene.quotes)
    )
    found = scores(scene, response)
    assert (found["speakers", "accuracy", "she"], found["speakers", "accuracy", "he"]) == (100, 0)
    errors = [m[2:5] for m in Comparison(scene, response).mistakes if m.layer == "coreference"]
    assert errors[0] == ("wrong link", "(no antecedent)", "the Argo")


def test_an_addressee_is_right_if_the_first_named_is_any_of_the_key_s(scene):
    def heard(*hearers):
        quotes = tuple(replace(q, addressees=who) for q, who in zip(scene.quotes, hearers, strict=True))
        return replace(scene, quotes=quotes)

    response = heard(("argo",), ("pilot", "captain"))
    found = scores(scene, response)
    assert (found["speakers", "accuracy", "all"], found["addressees", "accuracy", "all"]) == (100, 50)
    assert [
        m[1:5] for side in (response, heard((), ("captain",))) for m in Comparison(scene, side).mistakes
    ] == [
        ("addressees", "wrong addressee", "Captain Oyelaran", "Her pilot"),
        ("addressees", "no addressee", "Her pilot; the Argo", ""),
    ]


def test_someone_who_is_only_named_and_never_speaks_can_be_the_right_addressee(scene):
    order = replace(scene.quotes[0], speaker="Oyelaran", addressees=("a pilot",))
    assert scores(annotated("named", scene.text, [order]), scene)["addressees", "accuracy", "all"] == 100


def test_addressees_from_one_file_join_the_chains_of_another(scene, write, meaning):
    unheard = tuple(replace(quote, addressees=()) for quote in scene.quotes)
    write(write_brat(replace(scene, quotes=unheard)), "chains")
    only = tuple(replace(quote, speaker=None) for quote in scene.quotes)
    root = write(write_inception(replace(scene, quotes=only, events=())), "hearers")
    assert meaning(read_annotations(root).documents[0]) == meaning(scene)


def test_what_nobody_was_marking_is_not_held_against_a_model(scene):
    key = annotated("ships", scene.text, scene.mentions[:1])
    assert {name[0]: value for name, value in scores(key, scene).items()} == {"entities": 100}


def test_chains_without_types_have_no_scores_by_type(scene):
    untyped = [replace(m, type=None) for m in scene.mentions[:-1]]
    key = annotated("chains", scene.text, untyped)
    assert {group for *_, group in scores(key, scene)} == {"all", "she"}


@pytest.mark.parametrize("seed", range(10))
def test_coreference_scores_are_the_reference_scorers(seed):
    coin, sides, clusters = random.Random(seed), [], []
    for _ in range(2):
        chain_at = {2 * i: str(coin.randrange(5)) for i in range(30) if coin.random() < 0.8} | {60: "alone"}
        marks = [Mention(start_char=at, end_char=at + 1, entity=chain) for at, chain in chain_at.items()]
        sides.append(annotated("a", "a " * 31, marks))
        chains = defaultdict(set)
        for at, chain in chain_at.items():
            chains[chain].add(at)
        clusters.append(list(chains.values()))
    found = scores(*sides)
    assert found["coreference", "CoNLL F1", "all"] == pytest.approx(100 * scorch.conll2012(*clusters))
    assert found["coreference", "MUC F1", "all"] == pytest.approx(100 * scorch.muc(*clusters)[2])


def test_intervals_narrow_with_more_documents_and_need_two_stretches():
    def row(n_documents):
        key = annotated("a", "a b", [Event(start_char=0, end_char=1)])
        comparisons = [Comparison(key, key if i % 2 else replace(key, events=())) for i in range(n_documents)]
        return score_table(scores_of(comparisons)).query("measure == 'recall'").iloc[0]

    assert row(10).low < row(100).low < 50 < row(100).high < row(10).high
    assert (row(100).low, row(100).high) == pytest.approx((40, 60), abs=1.5)
    assert row(1)[["low", "high"]].isna().all()


def test_two_annotators_in_two_tools(scene, write):
    write(write_brat(scene), "one")
    root = write(write_inception(replace(scene, events=scene.events[:1], quotes=())), "two")
    table = agreement(root)
    assert dict(zip(table.layer, table.score, strict=True)) == {
        "entities": 100,
        "coreference": 100,
        "events": 50,
    }
    assert len(read_annotations(root).documents) == 1


def test_layers_can_be_left_out_and_are_never_made_up(scene, write):
    root = write(write_brat(replace(scene, events=())) | {"blank.txt": "Nothing yet.", "blank.ann": ""})
    project = read_annotations(root, layers=["events", "speakers"])
    assert (project.layers, project.unlabelled) == (["speakers"], ["blank"])
    with pytest.raises(BadInput, match="no document here has a label in any of these layers: events"):
        read_annotations(root, layers=["events"])
    with pytest.raises(BadInput, match="no layer 'coref'"):
        read_annotations(root, layers=["coref"])

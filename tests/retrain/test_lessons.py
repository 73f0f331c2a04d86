from dataclasses import replace

import numpy as np
import pytest

from booknlp_lite.annotation.record import Mention, Quote, Word, annotated
from booknlp_lite.errors import BadInput
from booknlp_lite.nn.learning.distil import labelled_by
from booknlp_lite.nn.learning.examples import Example
from booknlp_lite.nn.nodes import ADDRESSEE, POINTER, SAME, nodes_of
from booknlp_lite.retrain.alignment import aligned
from booknlp_lite.retrain.lessons import lessons
from booknlp_lite.retrain.rehearsal import rehearsal
from booknlp_lite.retrain.split import split


@pytest.fixture
def taught(pipeline):
    """The example for a document, and what the model alone would have made of it."""
    teacher = pipeline.predictor
    labels = replace(teacher.config.labels, entity=[*teacher.config.labels.entity, "SHIP"])

    def taught(document):
        [lesson] = lessons(pipeline, aligned(document), labels)
        return lesson.example, labelled_by(teacher, Example(passage=lesson.example.passage))

    return taught


def wordings(example):
    return [
        (" ".join(example.passage.forms[start:end]), kind) for start, end, kind in example.mentions.tolist()
    ]


def test_layers_that_were_not_labelled_keep_the_models_own_answers(taught, logs):
    example, own = taught(replace(logs[0], layers=frozenset({"events"})))
    assert [example.passage.forms[i] for i in np.flatnonzero(example.event)] == ["boarded", "said", "nodded"]
    for layer in ("mentions", "teacher_links", "is_speech", "upos", "head", "relation", "supersense"):
        assert np.array_equal(getattr(example, layer), getattr(own, layer))


def test_marking_only_ships_does_not_teach_that_there_are_no_people(taught, logs):
    example, own = taught(annotated("ships", logs[0].text, [m for m in logs[0].mentions if m.type == "SHIP"]))
    assert [kind for wording, kind in wordings(example) if "Heron" in wording] == [6, 6]
    assert ("She", 0) in wordings(example)
    assert np.array_equal(example.event, own.event)


def test_a_mention_that_the_annotator_deleted_is_gone(taught, logs):
    kept = [mention for mention in logs[0].mentions if logs[0].wording(mention) != "She"]
    example, own = taught(annotated("a", logs[0].text, kept))
    assert ("She", 0) in wordings(own) and ("She", 0) not in wordings(example)


def test_links_follow_the_annotator_even_against_the_model(taught, logs):
    document = replace(logs[0], quotes=(replace(logs[0].quotes[0], speaker="boy"),))
    example, _ = taught(document)
    names = [*(wording for wording, _ in wordings(example)), "quote"]
    names = [names[row] for row in nodes_of(example.passage, example.mentions).source]
    points_at = dict(zip(names, (names[i] for i in example.teacher_links[POINTER].argmax(1)), strict=True))
    assert (points_at["quote"], points_at["She"], points_at["The boy"]) == ("The boy", "Ida Voss", "The boy")
    same = example.teacher_links[SAME][names.index("quote")]
    assert [name for name, logit in zip(names, same, strict=True) if logit > 0] == ["quote", "The boy"]


def links_of(example, kind):
    """For each quote, the logit of each mention, with its words."""
    source = nodes_of(example.passage, example.mentions).source
    names = [wording for wording, _ in wordings(example)]
    by_source = example.teacher_links[kind][np.ix_(*[np.argsort(source)] * 2)]
    return [list(zip(row[: len(names)].tolist(), names, strict=True)) for row in by_source[len(names) :]]


def test_addressees_follow_the_annotator_and_only_where_they_were_labelled(taught, logs):
    document = replace(logs[0], quotes=(replace(logs[0].quotes[0], addressees=("ship",)),))
    [heard] = links_of(taught(replace(document, layers=document.layers | {"addressees"}))[0], ADDRESSEE)
    assert [name for logit, name in heard if logit > 0] == ["the Heron", "the Heron"]
    assert links_of(taught(document)[0], ADDRESSEE) == links_of(taught(logs[0])[0], ADDRESSEE) != [heard]


def test_speakers_who_are_only_named_are_tied_to_the_model_s_characters(taught):
    lines = ["“Cast off,” said Ida.", "“Aye,” said Tom.", "“Now,” said Ida.", "“Aye,” said Tom.", "“Go.”"]
    text = "\n\n".join(lines)
    edges = zip(*([at for at, char in enumerate(text) if char == mark] for mark in "“”"), strict=True)
    quotes = [
        Quote(start_char=start, end_char=end + 1, speaker=who)
        for (start, end), who in zip(edges, "ABABB", strict=True)
    ]
    example, own = taught(annotated("named", text, quotes))
    assert [max(links_of(side, POINTER)[-1])[1] for side in (own, example)] == ["Ida", "Tom"]
    assert [name for logit, name in links_of(example, SAME)[-1] if logit > 0] == ["Tom", "Tom"]


def test_a_speaker_who_is_in_no_chain_is_not_taught_to_be_nobody(taught, logs):
    stranger = replace(logs[0], quotes=(replace(logs[0].quotes[0], speaker="named elsewhere"),))
    unlabelled = replace(logs[0], layers=logs[0].layers - {"speakers"})
    assert np.array_equal(taught(stranger)[0].teacher_links, taught(unlabelled)[0].teacher_links)


def test_a_partial_parse_changes_only_what_it_labels(taught, pipeline):
    words = [
        Word(start_char=0, end_char=4, starts_sentence=True, head_char=11, relation="obl:tmod", upos="X"),
        Word(start_char=5, end_char=10, xpos="no such tag"),
        Word(start_char=11, end_char=15),
    ]
    example, own = taught(annotated("a", "Dogs often bark", words))
    labels = pipeline.predictor.config.labels
    assert (example.head[0], labels.relation[example.relation[0]], labels.upos[example.upos[0]]) == (
        2,
        "obl",
        "X",
    )
    assert np.array_equal(example.head[1:], own.head[1:]) and np.array_equal(example.xpos, own.xpos)


def test_marks_are_put_onto_whole_tokens():
    marks = [Mention(start_char=start, end_char=end, type="PER") for start, end in ((0, 6), (9, 16))]
    key = aligned(annotated("a", "_Argo_ a Martian-born", marks)).key
    assert [key.wording(mention) for mention in key.mentions] == ["Argo", "Martian-born"]


def test_a_quote_runs_over_the_lines_of_a_tokenized_text():
    segments = aligned(annotated("a", "“ Go .\nIt 's late , ” he said .", [])).segments
    assert (segments.tokens.word(4), segments.quotes.tolist()) == ("'s", [[0, 8]])


@pytest.mark.parametrize(("opening", "closing"), ["“”", '""', "''"])
def test_turns_of_a_tokenized_text_are_paragraphs_whatever_their_marks(opening, closing):
    text = "He came in .\n< Who ? >\nshe asked .\n< Tom .\nMy son . >\nShe left ."
    tokens = aligned(annotated("a", text.replace("<", opening).replace(">", closing), [])).segments.tokens
    assert np.flatnonzero(tokens.starts_paragraph).tolist() == [0, 4, 11, 18]


@pytest.mark.parametrize(
    ("retrained", "rehearsed"),
    [
        (["coreference"], {"entities", "events", "syntax", "links"}),
        (["entities", "speakers"], {"events", "syntax", "links"}),
        (["events", "syntax", "coreference", "speakers"], {"entities"}),
    ],
)
def test_only_layers_that_were_not_labelled_are_rehearsed(pipeline, retrained, rehearsed):
    one, other = rehearsal(pipeline.predictor, retrained, 2, seed=0)
    teaches = {"events": one.event, "syntax": one.head, "links": one.teacher_links}
    teaches["entities"] = one.has_every_mention or None
    assert {layer for layer, labels in teaches.items() if labels is not None} == rehearsed
    assert len(one.passage.quotes) > 5 and one.passage.forms != other.passage.forms


def test_a_book_stays_on_one_side_and_the_seed_decides_which(logs):
    documents = [replace(d, name=f"book-{i // 2}__{i}") for i, d in enumerate(logs)]
    parts = split(documents, seed=0)
    sides = [{d.book for d in side} for side in (parts.training, parts.stopping, parts.held_out)]
    assert parts.unit == "book" and all(sides) and sum(map(len, sides)) == 6
    assert split(documents, seed=0) == parts
    assert len({split(documents, seed).held_out[0].book for seed in range(6)}) > 1


def test_every_layer_is_on_every_side(logs):
    documents = [
        replace(d, layers=frozenset({"events" if i < 3 else "entities"})) for i, d in enumerate(logs)
    ]
    parts = split(documents, seed=0)
    for side in (parts.training, parts.stopping, parts.held_out):
        assert {layer for document in side for layer in document.layers} == {"events", "entities"}


def test_one_document_is_cut_into_parts_and_one_sentence_is_refused(logs):
    parts = split(logs[:1], seed=0)
    pieces = [*parts.training, *parts.stopping, *parts.held_out]
    assert parts.unit == "part of a document"
    found = sorted(piece.wording(m) for piece in pieces for m in piece.mentions)
    assert found == sorted(map(logs[0].wording, logs[0].mentions))
    with pytest.raises(BadInput, match="too little text"):
        split([logs[0].section("a", 0, 35)], seed=0)

from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from booknlp_lite.annotation import BadAnnotations, read_annotations
from booknlp_lite.annotation.formats.brat import write_brat
from booknlp_lite.annotation.formats.inception import write_inception
from booknlp_lite.annotation.record import Event, Mention, annotated

QUICK = settings(max_examples=30, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


def test_every_layer_comes_back(scene, read, meaning):
    back = read(write_brat(scene))
    assert meaning(back) == meaning(scene)
    assert back.layers == {"entities", "coreference", "events", "speakers", "addressees"}


@pytest.mark.parametrize("writer", [write_brat, write_inception])
@QUICK
@given(data=st.data())
def test_any_text_and_chains_come_back(writer, read, meaning, data):
    words = data.draw(st.lists(st.text("aé<&\"'😀;", min_size=1, max_size=3), min_size=2, max_size=9))
    text, marks = "Then", [Event(start_char=0, end_char=4)]
    for word in words:
        text += data.draw(st.sampled_from([" ", "\n", "\r\n", "\t"])) + word
        start = data.draw(st.sampled_from([0, len(text) - len(word)]))
        kind, entity = (
            data.draw(st.sampled_from(["PER", "DEITY", "EVENT"])),
            data.draw(st.sampled_from("xyz")),
        )
        marks.append(Mention(start_char=start, end_char=len(text), type=kind, form="NOM", entity=entity))
    document = annotated("any", text, marks)
    assert meaning(read(writer(document))) == meaning(document)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_again_on_windows_mean_the_same(scene, read, meaning, encoding):
    files = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in write_brat(scene).items()}
    assert meaning(read(files)) == meaning(scene)


def test_offsets_that_count_a_byte_order_mark(read):
    document = read({"a.txt": "\ufeffIda flew.", "a.ann": "T1\tPER 1 4\tIda\n"})
    assert document.wording(document.mentions[0]) == "Ida"


def test_litbank_names_each_chain_with_a_second_span(read):
    rows = [
        "T1\tPROP_PER 0 3\tIda",
        "T2\tNOM_PER 8 15\ta pilot",
        "T3\tPRON_PER 18 21\tShe",
        "T4\tIda-0 0 3\tIda",
        "T5\tIda-0 18 21\tShe",
        "R1\tcop Arg1:T2 Arg2:T1\t",
        "#1\tAnnotatorNotes T1\tcheck this",
    ]
    document = read({"a.txt": "Ida was a pilot .\nShe flew .", "a.ann": "\n".join(rows)})
    ida, pilot, she = document.mentions
    assert [(m.type, m.form) for m in document.mentions] == [("PER", f) for f in ("PROP", "NOM", "PRON")]
    assert ida.entity == she.entity == "Ida-0" != pilot.entity


def test_brats_own_events_and_a_stray_space(read):
    rows = "T1\tPerson 0 4\tIda \nT2\tMotion 4 8\tflew\nE1\tMotion:T2 Agent:T1\nA1\tSure E1\n"
    document = read({"a.txt": "Ida flew.", "a.ann": rows})
    assert [(m.span, m.type) for m in document.mentions] == [((0, 3), "PER")]
    assert [event.span for event in document.events] == [(4, 8)]


def test_every_fault_is_reported_at_once_with_its_line(problems):
    rows = [
        "T1\tPER 0 11\tThe old man",
        "T2\tPER 8 15\tman saw",
        "T3\tPER 17 20\tIda",
        "R1\tCoref Arg1:T1 Arg2:T9",
        "R2\tLoves Arg1:T1 Arg2:T2",
        "R3\tCoref Arg1:T1 Arg2:T3",
        "nonsense",
        "T4\tSHIP 0 11\tThe old man",
    ]
    found = problems({"a.txt": "The old man saw Ida.", "a.ann": "\n".join(rows), "b.ann": ""})
    wanted = [
        "a.ann:2: 'man saw' crosses 'The old man'",
        "a.ann:2: 'man saw' crosses 'The old man'",
        "a.ann:3: wrong offset: the text there is 'da.', not 'Ida'",
        "a.ann:4: this link leads to T9",
        "a.ann:5: unknown link 'Loves'",
        "a.ann:7: 'nonsense' is no brat annotation",
        "a.ann:8: 'The old man' is both SHIP and PER",
        "b.ann: its text, b.txt, is missing",
    ]
    assert [problem[: len(start)] for problem, start in zip(found, wanted, strict=True)] == wanted


def test_a_coordination_that_shares_a_word_is_noted_and_left_out(write):
    rows = "T1\tPER 0 7\tMy aunt\nT2\tPER 3 17\taunt and uncle\n"
    project = read_annotations(write({"a.txt": "My aunt and uncle came.", "a.ann": rows}))
    assert [mention.span for mention in project.documents[0].mentions] == [(0, 7)]
    assert "a.ann:2: 'aunt and uncle' crosses" in project.notes[0]


@pytest.mark.parametrize("writer", [write_brat, write_inception])
@QUICK
@given(data=st.data())
def test_a_damaged_file_is_read_or_reported(writer, scene, write, data):
    *_, (name, text) = (files := writer(scene)).items()
    start = data.draw(st.integers(0, len(text)))
    files[name] = text[:start] + data.draw(st.text("09 \tT;-\n", max_size=2)) + text[start + 2 :]
    with suppress(BadAnnotations):
        [document] = read_annotations(write(files)).documents
        assert all(0 <= mark.start_char < mark.end_char <= len(document.text) for mark in document.marks)

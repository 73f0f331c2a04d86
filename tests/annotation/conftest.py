from collections import defaultdict
from dataclasses import replace

import pytest

from booknlp_lite.annotation import BadAnnotations, read_annotations
from booknlp_lite.annotation.record import Event, Mention, Quote, annotated

TEXT = "“Board the Argo 🚀,” said Captain Oyelaran.\n\nHer pilot saluted her. “Aye,\nsir.” He ran."


def at(wording, after=""):
    start = TEXT.index(wording, TEXT.index(after))
    return {"start_char": start, "end_char": start + len(wording)}


@pytest.fixture
def scene():
    marks = [
        Mention(**at("the Argo"), type="SHIP", form="PROP", entity="argo"),
        Mention(**at("Captain Oyelaran"), type="PER", form="PROP", entity="captain"),
        Mention(**at("Her pilot"), type="PER", form="NOM", entity="pilot"),
        Mention(**at("Her"), type="PER", form="PRON", entity="captain"),
        Mention(**at("her"), type="PER", form="PRON", entity="captain"),
        Mention(**at("He", after="sir"), type="PER", form="PRON", entity="pilot"),
        *(Event(**at(word)) for word in ("said", "saluted", "ran")),
        Quote(**at("“Board the Argo 🚀,”"), speaker="captain", addressees=("pilot", "argo")),
        Quote(**at("“Aye,\nsir.”"), speaker="pilot", addressees=("captain",)),
    ]
    return annotated("scene", TEXT, marks)


@pytest.fixture
def meaning():
    """All that a document says, without the ids of its chains, which are arbitrary."""

    def meaning(document):
        chains = defaultdict(list)
        for mention in document.mentions:
            chains[mention.entity].append(mention.span)
        return {
            "text": document.text,
            "mentions": [(replace(m, entity=None), chains[m.entity]) for m in document.mentions],
            "events": document.events,
            "quotes": [(q.span, chains[q.speaker] if q.speaker else None) for q in document.quotes],
            "addressees": [[chains[who] for who in q.addressees] for q in document.quotes],
        }

    return meaning


@pytest.fixture
def write(tmp_path):
    def write(files, folder=""):
        for name, text in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path

    return write


@pytest.fixture
def read(write):
    def read(files):
        [document] = read_annotations(write(files)).documents
        return document

    return read


@pytest.fixture
def problems(write, tmp_path):
    def problems(files):
        with pytest.raises(BadAnnotations) as raised:
            read_annotations(write(files))
        return sorted(problem.removeprefix(str(tmp_path))[1:] for problem in raised.value.problems)

    return problems

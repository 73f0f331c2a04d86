import re
from itertools import product

import pytest

from booknlp_lite import Pipeline
from booknlp_lite.annotation.formats.brat import write_brat
from booknlp_lite.annotation.record import Event, Mention, Quote, annotated


def log(name, ship, captain):
    """Two paragraphs with every span layer, and a type that the shipped model does not have."""
    text = (
        f"{captain} boarded {ship} at dawn. She liked {ship}.\n\n“We sail tonight,” she said. The boy nodded."
    )
    marks = []
    for wording, kind, form, entity in (
        (ship, "SHIP", "PROP", "ship"),
        (captain, "PER", "PROP", "captain"),
        ("[Ss]he", "PER", "PRON", "captain"),
        ("We", "PER", "PRON", "crew"),
        ("The boy", "PER", "NOM", "boy"),
    ):
        for found in re.finditer(rf"\b{wording}\b", text):
            marks.append(
                Mention(start_char=found.start(), end_char=found.end(), type=kind, form=form, entity=entity)
            )
    marks += [Event(start_char=m.start(), end_char=m.end()) for m in re.finditer("boarded|said|nodded", text)]
    marks.append(Quote(start_char=text.index("“"), end_char=text.index("”") + 1, speaker="captain"))
    return annotated(name, text, marks)


@pytest.fixture(scope="session")
def logs():
    ships, captains = ("the Heron", "the Nomad", "the Vesta", "the Comet"), ("Ida Voss", "Miss Okoro", "Mara")
    return [log(f"log-{i}", *pair) for i, pair in enumerate(product(ships, captains))]


@pytest.fixture(scope="session")
def corrected(logs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrected")
    for document in logs:
        for name, text in write_brat(document).items():
            (folder / name).write_bytes(text.encode())
    return folder


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline(threads=1, device="cpu")

"""A habit that no novel has: whoever is looked at speaks next, to the one who looked."""

import random

import pytest

from booknlp_lite import Pipeline, annotate, store
from booknlp_lite.annotation import export_annotations, read_annotations
from booknlp_lite.nn.nodes import Trait
from booknlp_lite.readers import read_string
from booknlp_lite.retrain import train
from booknlp_lite.retrain.recipe import Recipe
from booknlp_lite.stages.segment.chunks import segment

CREW = ["Ida", "Mara", "Tom", "Peter", "Ruth", "Simon", "Alice", "Henry"]
LINES = ["We sail tonight.", "The tide has turned.", "It is too late.", "Nobody came.", "The rope is cut."]


def scene(crew, seed):
    """The text, and each quote's speaker and addressee."""
    coin = random.Random(seed)
    crew = coin.sample(crew, 3)
    turns = [coin.sample(crew, 2) for _ in range(4)]
    paragraphs = [f"{hearer} looked at {speaker}. “{coin.choice(LINES)}”" for speaker, hearer in turns]
    return "\n\n".join(paragraphs), turns


def correct(path):
    """As in brat: the old links go, and each quote is linked to the two names before it."""
    text = path.with_suffix(".txt").read_text(encoding="utf-8")
    rows = [row for row in path.read_text(encoding="utf-8").splitlines() if not row.startswith("R")]
    for row in [row.split() for row in rows if row.split()[1] == "Quote"]:
        quote, start = row[0], text.rfind("\n", 0, int(row[2])) + 1
        hearer, _, _, speaker = text[start : int(row[2]) - 2].split()
        for role, name in (("Speaker", speaker), ("Addressee", hearer)):
            at, key = text.index(name, start), 100 + len(rows)
            rows += [
                f"T{key}\tMention {at} {at + len(name)}\t{name}",
                f"R{key}\t{role} Arg1:{quote} Arg2:T{key}",
            ]
    path.write_text("\n".join(rows), encoding="utf-8")


@pytest.fixture(scope="module")
def trained(pipeline, tmp_path_factory):
    root = tmp_path_factory.mktemp("speakers")
    for seed in range(10):
        reading = read_string(scene(CREW, seed)[0], f"scene-{seed}")
        batches = pipeline.stream(reading.document)
        store.write_book(root / "out", reading, batches, model="", model_hash="", fingerprint="")
    export_annotations(root / "out", root / "passages", "brat", layers=["speakers", "addressees"])
    for path in (root / "passages").glob("*.ann"):
        correct(path)
    assert read_annotations(root / "passages").layers == ["speakers", "addressees"]
    recipe = Recipe(rounds=1, round_steps=30, rehearsed=0, rate=2e-4, head_rate=1e-3)
    report = train(root / "passages", root / "model", recipe=recipe)
    return Pipeline(root / "model", threads=1), report


@pytest.fixture(scope="module")
def unseen():
    """32 quotes, among other people."""
    return [scene(["Lucy", "Edward", "Martha"], seed) for seed in range(50, 58)]


def test_the_report_scores_both_before_and_after(trained):
    report = trained[1]
    scores = report.scores.query("group == 'all'").set_index("layer")
    assert list(scores.index) == ["speakers", "addressees"]
    assert scores.before.speakers < 35 and scores.after.speakers > 80
    assert report.verdict.startswith("The new model is better than fast at speakers")


def test_the_habit_reaches_the_tables_of_other_books(trained, pipeline, unseen):
    def n_right(model):
        speakers = hearers = 0
        for text, turns in unseen:
            for quote, (speaker, hearer) in zip(annotate(text=text, model=model).quotes, turns, strict=True):
                speakers += quote.speaker is not None and quote.speaker.name == speaker
                hearers += [who.name for who in quote.addressees[:1]] == [hearer]
        return speakers, hearers

    before, after = n_right(pipeline), n_right(trained[0])
    # The ranker of addressees is not retrained, and still favours whoever spoke last.
    assert max(before) < 8 and after[0] > 26 and after[1] > 14


def test_the_linker_itself_learns_who_is_addressed(trained, pipeline, unseen):
    def n_right(predictor):
        right = 0
        for text, turns in unseen:
            segments = segment(read_string(text, "unseen").document)
            passage = segments.passage(0, len(segments.tokens))
            vectors = predictor.encode(passage)
            links = predictor.link(passage, vectors, predictor.tag(passage, vectors)[1])
            is_quote = links.nodes.traits[:, Trait.KIND] == 1
            heads = links.nodes.tokens[~is_quote, 1][links.addressee[is_quote][:, ~is_quote].argmax(1)]
            right += sum(
                passage.forms[head] == hearer for head, (_, hearer) in zip(heads, turns, strict=True)
            )
        return right

    assert n_right(pipeline.predictor) < 14 and n_right(trained[0].predictor) > 24

import json
import shutil
from collections import defaultdict
from dataclasses import replace
from threading import get_ident

import numpy as np
import pyarrow as pa
import pytest

from booknlp_lite import Pipeline
from booknlp_lite.book.document import Document
from booknlp_lite.book.schema import ROLES, TABLES
from booknlp_lite.errors import BadInput, BadModel
from booknlp_lite.nn.loading import model_folder
from booknlp_lite.nn.model import MANIFEST, WEIGHTS
from booknlp_lite.readers import SAMPLE
from booknlp_lite.stages import ranking
from booknlp_lite.stages.resolve.evidence import Evidence
from booknlp_lite.stages.stage import BookStage, ChunkStage, Layer
from booknlp_lite.stages.state import hearers, paths
from booknlp_lite.stages.tagging.network import Encode, Link
from scripts.write_table_reference import PAGE, table_reference

STORY = SAMPLE.read_text(encoding="utf-8")
LONG = "\n\n".join([STORY] * 4)  # Several chunks.


def tables_of(pipeline, text, **options):
    batches = defaultdict(list)
    for name, rows in pipeline.stream(Document(book_id="test", text=text), **options):
        batches[name].append(rows)
    return {name: pa.concat_tables(rows) for name, rows in batches.items()}


@pytest.fixture(scope="module")
def tables(pipeline):
    return tables_of(pipeline, LONG)


def test_threads_do_not_change_the_tables_and_progress_adds_up(tables):
    done = []
    assert tables_of(Pipeline(threads=3, device="cpu"), LONG, on_progress=done.append) == tables
    assert sum(done) == len(LONG)


def test_questions_asked_on_several_threads_get_the_same_answers(pipeline, monkeypatch):
    monkeypatch.setattr(ranking, "_AT_ONCE", 32)
    threads, gather = set(), Evidence.gather
    monkeypatch.setattr(Evidence, "gather", lambda *given: threads.add(get_ident()) or gather(*given))
    assert tables_of(Pipeline(threads=3), STORY) == tables_of(pipeline, STORY)
    assert threads - {get_ident()}


def test_votes_counted_in_parts_give_the_same_tables(pipeline, tables, monkeypatch):
    monkeypatch.setattr(paths, "_AT_ONCE", 50)
    monkeypatch.setattr(hearers, "_AT_ONCE", 50)
    assert tables_of(pipeline, LONG) == tables


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n")),
        lambda text: text.replace("'", "’").replace("--", "—").replace(" not ", " _not_ "),
    ],
    ids=["crlf", "unwrapped", "typeset"],
)
def test_typography_does_not_change_the_cast(pipeline, change):
    assert tables_of(pipeline, change(STORY))["characters"] == tables_of(pipeline, STORY)["characters"]


def test_the_tables_agree_with_the_text_and_each_other(tables):
    rows = {name: table.to_pandas() for name, table in tables.items()}
    tokens, mentions, quotes = rows["tokens"], rows["mentions"], rows["quotes"]
    for spans in (mentions, quotes):
        assert [LONG[a:b] for a, b in zip(spans.start_char, spans.end_char, strict=True)] == list(spans.text)
        assert list(tokens.start_char[spans.start_token]) == list(spans.start_char)
    assert list(tokens.token_id) == list(range(len(tokens)))
    assert list(tokens.sentence_id[tokens["head"]]) == list(tokens.sentence_id)
    assert ((tokens["head"] == tokens.token_id) == (tokens.relation == "root")).all()
    assert (tokens.relation == "root").groupby(tokens.sentence_id).sum().eq(1).all()
    assert rows["characters"].n_mentions.is_monotonic_decreasing
    for c in rows["characters"].itertuples():
        own, spoken = (
            rows["attributes"].query("character_id == @c.character_id"),
            quotes.speaker_id == c.character_id,
        )
        assert (
            c.n_mentions
            == (mentions.character_id == c.character_id).sum()
            == (mentions.entity_id == c.character_id).sum()
        )
        assert (c.n_quotes, c.n_spoken_words) == (spoken.sum(), quotes.n_words[spoken].sum())
        assert [getattr(c, f"n_{role}") for role in ROLES] == [(own.role == role).sum() for role in ROLES]
    assert not any(q.speaker_id in q.addressee_ids for q in quotes.itertuples())
    assert (quotes.confidence.isna() == quotes.speaker_id.isna()).all()


@pytest.mark.parametrize("text", ["", "?", "The rain fell all night, and by morning the thaw had begun."])
def test_a_book_without_people_gives_empty_tables_with_the_right_columns(pipeline, text):
    tables = tables_of(pipeline, text)
    assert {name: table.schema for name, table in tables.items()} == {
        n: t.arrow_schema() for n, t in TABLES.items()
    }
    assert [len(tables[name]) for name in ("characters", "attributes", "quotes")] == [0, 0, 0]


@pytest.mark.parametrize(
    "text",
    [
        "“Yes.”",
        "I",
        "He said “no” to Ann",
        "“" + " ".join(STORY.replace('"', "").split() * 3),
        "“Ann!” " * 900,
    ],
    ids=["one quote", "one pronoun", "no stop", "one unclosed quote over several chunks", "all dialogue"],
)
def test_odd_shapes_get_through(pipeline, text):
    tables = tables_of(pipeline, text)
    assert tables["tokens"]["end_char"][-1].as_py() == len(text.rstrip())
    edges = np.column_stack([tables["quotes"]["start_token"], tables["quotes"]["end_token"]])
    assert (np.diff(edges.ravel()) >= 0).all()


def test_stages_can_be_left_out_or_added():
    class NoEvents(BookStage):
        requires = frozenset({Layer.TAGS})

        def run(self, book):
            return replace(book, event=book.event * 0)

    def edit(stages):
        return [s for s in stages if isinstance(s, ChunkStage) and not isinstance(s, Link)] + [NoEvents()]

    tables = tables_of(Pipeline(device="cpu", edit_stages=edit), STORY)
    assert len(tables["tokens"]) > 1000
    assert len(tables["events"]) == len(tables["characters"]) == 0


def test_every_unmet_requirement_is_reported():
    with pytest.raises(BadInput, match=r"Tag requires token vectors.*Link requires token vectors"):
        Pipeline(device="cpu", edit_stages=lambda stages: [s for s in stages if not isinstance(s, Encode)])


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        (WEIGHTS, lambda data: data[:-1] + bytes([data[-1] ^ 1]), "weights.safetensors.*damaged.*Install"),
        ("linker.onnx", lambda data: data[:100], "linker.onnx.*damaged"),
        (MANIFEST, lambda data: data[:100], "model.json.*damaged"),
        (
            MANIFEST,
            lambda data: json.dumps(json.loads(data) | {"format_version": 99}).encode(),
            "later release",
        ),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, name, damage, message):
    path = shutil.copytree(model_folder("fast"), tmp_path / "model") / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(BadModel, match=message):
        Pipeline(path.parent, device="cpu")


def test_the_table_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == table_reference()

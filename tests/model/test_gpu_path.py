"""What a GPU would run, on the CPU: the torch modules, behind batching and the workers' connection."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import booknlp_lite
from booknlp_lite.book.document import Document
from booknlp_lite.collection.gpu import serving
from booknlp_lite.nn.batching import BatchingRuntime
from booknlp_lite.nn.loading import load_predictor, model_folder
from booknlp_lite.nn.model import WEIGHTS, checked_config
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.torch_runtime import TorchRuntime
from booknlp_lite.readers import SAMPLE
from booknlp_lite.stages.segment.chunks import segment
from booknlp_lite.store import connect

FOLDER = model_folder("fast")
TEXT = SAMPLE.read_text(encoding="utf-8")
SEGMENTS = segment(Document(book_id="test", text=TEXT))
PASSAGES = [SEGMENTS.passage(*cut) for cut in SEGMENTS.cuts(300)][:4]


@pytest.fixture
def network():
    return Network(checked_config(FOLDER)).load(FOLDER / WEIGHTS)


def read(predictor, passage):
    tags, mentions = predictor.tag(passage, vectors := predictor.encode(passage))
    return [*tags, mentions, *predictor.link(passage, vectors, mentions)[1:]]


def assert_same(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(one, other, atol=2e-3)


def test_requests_that_wait_together_share_a_batch_and_get_their_own_answers(network):
    alone = [read(load_predictor("fast", TorchRuntime(network)), passage) for passage in PASSAGES]
    sizes, everyone = [], threading.Barrier(len(PASSAGES))

    class Slow(TorchRuntime):
        def link(self, vectors, traits):
            sizes.append(len(traits))
            time.sleep(0.3)
            return super().link(vectors, traits)

    class Together(BatchingRuntime):
        def link(self, vectors, traits):
            everyone.wait()
            return super().link(vectors, traits)

    predictor = load_predictor("fast", Together(Slow(network)))
    with ThreadPoolExecutor(len(PASSAGES)) as pool:
        together = list(pool.map(read, [predictor] * len(PASSAGES), PASSAGES))
    assert max(sizes) > 1
    for ours, theirs in zip(together, alone, strict=True):
        assert_same(ours, theirs)


def test_a_batch_too_large_for_memory_is_run_in_parts(network):
    passage = SEGMENTS.passage(0, 900)
    wanted, refused = read(load_predictor("fast", TorchRuntime(network)), passage), []

    def limit(_, inputs):
        if len(inputs[0]) > 2:
            refused.append(len(inputs[0]))
            raise torch.OutOfMemoryError

    network.encoder.register_forward_pre_hook(limit)
    predictor = load_predictor("fast", TorchRuntime(network))
    for _ in range(2):
        assert_same(read(predictor, passage), wanted)
    assert len(refused) == 1


def test_workers_that_feed_one_network_write_the_tables_of_the_cpu_path(network, tmp_path):
    paragraphs = TEXT.split("\n\n")
    for name, text in {"whole": TEXT, "half": "\n\n".join(paragraphs[: len(paragraphs) // 2])}.items():
        (tmp_path / f"{name}.txt").write_text(text, encoding="utf-8")
    books = sorted(tmp_path.glob("*.txt"))
    with serving("fast", BatchingRuntime(TorchRuntime(network))) as loader:
        assert not booknlp_lite.run(books, tmp_path / "fed", model=loader, workers=2).failures
    booknlp_lite.run(books, tmp_path / "cpu", workers=1)
    speakers = "SELECT name FROM quotes q LEFT JOIN characters c ON (q.book_id, speaker_id) = "
    speakers += "(c.book_id, character_id) ORDER BY q.book_id, start_char"
    # One doubtful turn can swap a few after it, and these stories have under a hundred.
    for sql, least in (
        ("SELECT upos, lemma, head FROM tokens ORDER BY book_id, token_id", 0.99),
        (speakers, 0.9),
    ):
        fed, cpu = (np.array(connect(tmp_path / out).sql(sql).fetchall()) for out in ("fed", "cpu"))
        assert (fed == cpu).mean() >= least

"""The int8 export on ONNX Runtime, against the torch definition."""

import numpy as np
import pytest

from booknlp_lite.book.document import Document
from booknlp_lite.nn.decode import softmax, spans_of
from booknlp_lite.nn.loading import model_folder
from booknlp_lite.nn.model import TOKENIZER, WEIGHTS
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.nn.torch_runtime import TorchRuntime
from booknlp_lite.readers import SAMPLE
from booknlp_lite.stages.segment.chunks import segment

# The least F1 between the runtimes' answers. Losing half of a layer's answers would give 0.67.
BOUNDS = {
    **dict.fromkeys(["upos", "xpos", "lemma", "head", "relation"], 0.99),
    **dict.fromkeys(["supersenses", "events", "mentions", "same", "form", "gender", "is_speech"], 0.97),
}


def answers_of(predictor, passage, mentions):
    """Rare layers hold only what was found, so that silence is no agreement."""
    vectors = predictor.encode(passage)
    tags, found = predictor.tag(passage, vectors)
    links = predictor.link(passage, vectors, mentions)
    is_quote = links.nodes.source >= len(mentions)
    rows = {
        **{name: enumerate(getattr(tags, name)) for name in ("upos", "xpos", "head", "relation")},
        **{name: enumerate(getattr(links, name).argmax(1)) for name in ("form", "gender")},
        "lemma": enumerate(tags.lemma[:, 0]),
        "supersenses": spans_of(tags.supersense),
        "events": np.argwhere(tags.event > 0.5),
        "mentions": found,
        "same": np.argwhere(links.same > 0),
        "is_speech": np.argwhere(links.is_speech[is_quote] > 0),
    }
    chances = {"pointer": softmax(links.pointer), "addressee": softmax(links.addressee[is_quote])}
    return {layer: set(map(tuple, answers)) for layer, answers in rows.items()} | chances


@pytest.fixture(scope="module")
def answers(pipeline):
    folder, config = model_folder("fast"), pipeline.predictor.config
    segments = segment(Document(book_id="test", text=SAMPLE.read_text(encoding="utf-8")))
    passage = segments.passage(0, len(segments.tokens))
    runtime = TorchRuntime(Network(config).load(folder / WEIGHTS))
    in_torch = Predictor(config, (folder / TOKENIZER).read_text(encoding="utf-8"), runtime)
    _, mentions = in_torch.tag(passage, in_torch.encode(passage))
    return [answers_of(predictor, passage, mentions) for predictor in (pipeline.predictor, in_torch)]


@pytest.mark.parametrize("layer", BOUNDS)
def test_the_two_runtimes_agree(answers, layer):
    in_onnx, in_torch = (of_runtime[layer] for of_runtime in answers)
    assert len(in_torch) >= 30
    f1 = 2 * len(in_onnx & in_torch) / (len(in_onnx) + len(in_torch))
    assert f1 >= BOUNDS[layer]


@pytest.mark.parametrize("layer", ["pointer", "addressee"])
def test_the_two_runtimes_share_out_links_alike(answers, layer):
    """Several mentions of the right person can be almost level, so the likeliest alone says little."""
    in_onnx, in_torch = (of_runtime[layer] for of_runtime in answers)
    assert len(in_torch) >= 30
    assert np.minimum(in_onnx, in_torch).sum(1).mean() >= 0.95

"""A passage goes through the network, on either runtime, and comes out decoded."""

from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn import decode
from booknlp_lite.nn.config import Config
from booknlp_lite.nn.nodes import Nodes, nodes_of
from booknlp_lite.nn.parallel import InParallel
from booknlp_lite.nn.passage import ROW_TOKENS, Passage, PieceCutter, Rows, Windows, rows_of
from booknlp_lite.nn.senses import Senses


class Runtime(Protocol):
    """The three parts of the network; see `modules/` for their shapes. Safe to call from many threads."""

    crf: tuple[Floats, Floats, Floats]  # Transitions, and the scores of a first and of a last tag.

    def encode(self, windows: Windows) -> Floats: ...

    def tag(self, vectors: Floats, sentences: Ints) -> list[NDArray[Any]]: ...

    def link(self, vectors: Floats, traits: Floats) -> list[NDArray[Any]]: ...


class Tags(NamedTuple):
    """One entry per token, as indices into the model's label sets."""

    upos: Ints
    xpos: Ints
    lemma: Ints  # (n_tokens, 3) edit scripts, likeliest first.
    supersense: Ints
    event: Floats  # A probability.
    head: Ints  # From the start of the passage.
    relation: Ints


class Links(NamedTuple):
    """Logits, as the linker gives them, over `nodes`."""

    nodes: Nodes
    pointer: Floats
    same: Floats
    addressee: Floats
    form: Floats
    gender: Floats
    is_speech: Floats


class Predictor:
    def __init__(
        self, config: Config, tokenizer_json: str, runtime: Runtime, senses: Senses | None = None
    ) -> None:
        self.config, self.senses = config, senses
        self._cutter = PieceCutter(tokenizer_json, pools_pieces=config.pools_pieces)
        self._runtime = runtime

    def encode(self, passage: Passage, in_parallel: InParallel | None = None) -> Floats:
        """(n_tokens, width). With `in_parallel`, each window is a job of its own."""
        windows = self._cutter.windows(passage, self.config.window_slots)
        if in_parallel is None:
            states = self._runtime.encode(windows)
        else:
            jobs = (partial(self._runtime.encode, windows.only(i)) for i in range(len(windows.lengths)))
            states = np.concatenate(list(in_parallel(jobs)))
        return states.reshape(-1, states.shape[-1])[windows.token_slots]

    def tag(self, passage: Passage, vectors: Floats) -> tuple[Tags, Ints]:
        """The tokens' tags, and the mentions as (n_mentions, 3): start token, end token and type."""
        rows = rows_of(passage)
        *outputs, entities = self._runtime.tag(vectors[rows.tokens], rows.sentences)
        upos, xpos, lemma, supersense, event, arcs, relations = (
            output.reshape(-1, *output.shape[2:])[rows.token_cells] for output in outputs
        )
        head = _trees(arcs, rows, passage.sentence_id)
        root = self.config.labels.relation.index("root")
        relation = np.where(relations[:, 0] == root, relations[:, 1], relations[:, 0])
        relation[head == np.arange(len(head))] = root
        tags = Tags(upos, xpos, lemma, supersense, decode.sigmoid(event), head, relation)
        return tags, self._mentions(entities, rows)

    def _mentions(self, emissions: Floats, rows: Rows) -> Ints:
        n_layers = emissions.shape[2]
        by_layer = emissions.transpose(2, 0, 1, 3).reshape(-1, ROW_TOKENS, emissions.shape[3])
        tags = decode.viterbi(by_layer, np.tile((rows.sentences >= 0).sum(1), n_layers), *self._runtime.crf)
        return decode.nested_spans(tags.reshape(n_layers, -1)[:, rows.token_cells])

    def link(self, passage: Passage, vectors: Floats, mentions: Ints) -> Links:
        nodes = nodes_of(passage, mentions)
        n = len(nodes.source)
        if not n:
            return Links(nodes, *np.zeros((3, 0, 0)), *np.zeros((2, 0, 3)), np.zeros(0))  # type: ignore[call-arg]
        outputs = self._runtime.link(vectors[nodes.tokens].reshape(1, n, -1), nodes.traits[None])
        return Links(nodes, *(output[0] for output in outputs))


def _trees(arcs: Floats, rows: Rows, sentence_id: Ints) -> Ints:
    """Each token's likeliest head, except in the few sentences where those make no tree."""
    column = rows.token_cells % ROW_TOKENS
    heads = np.arange(len(arcs)) - column + arcs.argmax(1)
    for sentence in decode.broken_sentences(heads, sentence_id):
        start, end = np.searchsorted(sentence_id, [sentence, sentence + 1])
        heads[start:end] = start + decode.best_tree(arcs[start:end, column[start] : column[end - 1] + 1])
    return heads

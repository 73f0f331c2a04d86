"""Training networks on a corpus, and scoring the chapters that each has not seen."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from booknlp_lite.cores import usable_cores
from booknlp_lite.explore.vectors import WINDOW_WORDS, WITH_VECTORS, learn_vectors
from booknlp_lite.explore.voice.corpus import Corpus
from booknlp_lite.explore.voice.network import RATE, WIDTH, WordGRU, chances, train
from booknlp_lite.explore.voice.reading import MARKS
from booknlp_lite.explore.voice.trigram import trigram_chances

_SPEECH_EPOCHS, _SPEECH_RATE = 2, 1e-3  # More, and a few thousand words are learned by heart.
_VECTOR_LENGTH = 0.5
_MOST_THREADS = 4  # The products are too small to share among more.


def learn(
    corpus: Corpus, *, epochs: int, folds: int, seed: int, on_progress: Callable[[float], None]
) -> tuple[WordGRU, dict[str, pd.DataFrame]]:
    """The network that writes, its `perplexity`, and with any folds, the `surprise` of each chapter."""
    units, held_out = corpus.voice["unit"].unique(), corpus.held_out()
    # Chapters are dealt to the folds in turn, so that each model sees all of the plot.
    unseen = [units[fold::folds] for fold in range(min(folds, len(units)))]
    lessons = [(corpus.books, epochs, RATE)]
    if corpus.speaker is not None:
        lessons.append((corpus.voice, _SPEECH_EPOCHS, _SPEECH_RATE))
    n_read = 0
    n_to_read = sum(n * len(_split(text, out)[0]) for text, n, _ in lessons for out in (held_out, *unseen))

    def advance(n_tokens: int) -> None:
        nonlocal n_read
        n_read += n_tokens
        on_progress(n_read / n_to_read)

    def fit(left_out: np.ndarray) -> WordGRU:
        network = _new_network(corpus, corpus.books[~corpus.books["unit"].isin(left_out)], seed)
        for text, n_epochs, rate in lessons:
            train(network, _split(text, left_out)[0], n_epochs, rate, advance)
        return network

    with _seeded(seed):
        network = fit(held_out)
        tables = {"perplexity": _perplexity(corpus, network, held_out)}
        if unseen:
            scored = [_surprise(corpus, fit(out), out).assign(fold=fold) for fold, out in enumerate(unseen)]
            tables["surprise"] = pd.concat(scored).sort_index().reset_index(drop=True)
    on_progress(1.0)
    return network, tables


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """The caller's own random state and threads are left as they were."""
    n_threads = torch.get_num_threads()
    torch.set_num_threads(min(n_threads, usable_cores(), _MOST_THREADS))
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(n_threads)


def _split(text: pd.DataFrame, left_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ids outside these units, and those within them."""
    ids, is_out = text["id"].to_numpy(), text["unit"].isin(left_out).to_numpy()
    return ids[~is_out], ids[is_out]


@torch.no_grad()
def _new_network(corpus: Corpus, seen: pd.DataFrame, seed: int) -> WordGRU:
    """Each word starts at its frequency, and near its lemma's vector as `neighbours` would learn it."""
    n_ids = len(corpus.vocabulary.keys)
    network = WordGRU(n_ids, WIDTH)
    network.bias[:] = torch.from_numpy(np.log((np.bincount(seen["id"], minlength=n_ids) + 0.5) / len(seen)))
    words = seen[~seen["key"].isin(MARKS)].reset_index(drop=True)
    is_word = words["key"].isin(corpus.vocabulary.keys) & words["role"].isna()
    words = words[is_word & words["upos"].isin(WITH_VECTORS)]
    codes, lemmas = words["lemma"].str.lower().factorize()
    if len(lemmas) > 1:
        counts = sparse.csr_array((np.ones(len(codes)), (words.index // WINDOW_WORDS, codes)))
        usual = pd.DataFrame({"id": words["id"], "lemma": codes}).value_counts().reset_index()
        usual = usual.drop_duplicates("id")
        vectors = torch.from_numpy(learn_vectors(counts, seed)[usual["lemma"]]).float()
        network.vectors[usual["id"].tolist(), : vectors.shape[1]] += _VECTOR_LENGTH * vectors
    return network


def _bits(corpus: Corpus, ids: np.ndarray, chance: np.ndarray) -> np.ndarray:
    return corpus.vocabulary.rare_bits()[ids] - np.log2(chance)


def _perplexity(corpus: Corpus, network: WordGRU, held_out: np.ndarray) -> pd.DataFrame:
    n_ids = len(corpus.vocabulary.keys)
    seen, ids = _split(corpus.voice, held_out)
    trigram = trigram_chances(seen, ids, n_ids)
    if corpus.speaker is not None:
        # The network has read the books too. Choosing the mixture on the test itself favours the baseline.
        of_books = trigram_chances(_split(corpus.books, held_out)[0], ids, n_ids)
        mixtures = (share * trigram + (1 - share) * of_books for share in np.linspace(0, 1, 21))
        trigram = max(mixtures, key=lambda mixture: np.log(mixture).sum())
    models = {"gru": chances(network, ids), "trigram": trigram}
    table = pd.DataFrame(
        [(name, 2 ** _bits(corpus, ids, chance).mean()) for name, chance in models.items()],
        columns=["model", "perplexity"],
    )
    return table.assign(n_chapters=len(held_out), n_tokens=len(ids), vocabulary=n_ids)


def _surprise(corpus: Corpus, network: WordGRU, unseen: np.ndarray) -> pd.DataFrame:
    text = corpus.voice[corpus.voice["unit"].isin(unseen)]
    ids = _split(corpus.voice, unseen)[1]
    chapters = text.assign(bits=_bits(corpus, ids, chances(network, ids))).groupby("unit")
    return chapters.agg(
        book_id=("book_id", "first"),
        chapter_id=("chapter_id", "first"),
        start_token=("token_id", "first"),
        n_tokens=("bits", "size"),
        bits=("bits", "mean"),
    )

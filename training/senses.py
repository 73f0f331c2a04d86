"""Fit a finished model's choice of supersenses, and add it to its folder. The network does not change.

python -m training.senses DATA MODEL
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.decode import spans_of
from booknlp_lite.nn.loading import load_predictor
from booknlp_lite.nn.model import SENSES, write_manifest
from booknlp_lite.nn.phrasebook import UNLISTED, Phrasebook
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.nn.senses import N_SHAPES, PRIOR_STEPS, Candidates, Senses, Tagged, candidates_of
from booknlp_lite.pipeline.token_rows import TokenRows
from booknlp_lite.stages.tagging.network import chunks_of
from training.corpora import semcor, wordnet
from training.sense_counts import N_EVIDENCE, SenseCounts, entries_of

N_HIDDEN = 48  # More gain a tenth of a point on dev, and take longer.
N_EPOCHS, BATCH_SIZE, DROPOUT = 3, 512, 0.25


class SensedChunk(NamedTuple):
    file: int
    tagged: Tagged
    vectors: Floats  # In half precision.
    gold: Ints  # (n_spans, 3) start, end and label.


class Uses(NamedTuple):
    """Candidates to learn from, with their positions counted through all the chunks."""

    candidates: Candidates
    file: Ints
    sense: Ints


def add_senses(data: Path, model: Path) -> None:
    """Writing a network into the folder removes them again, since they read that network's vectors."""
    predictor = load_predictor(model, "cpu")
    chunks = list(sensed_chunks(predictor, data))
    fit_senses(chunks, predictor.config.labels, data).save(model / SENSES)
    write_manifest(model, predictor.config)


def sensed_chunks(predictor: Predictor, data: Path) -> Iterator[SensedChunk]:
    for file, text in enumerate(semcor.texts(data, "train")):
        rows = TokenRows(text.document, text.segments, predictor.config.labels)
        for chunk in chunks_of(text.segments):
            vectors = predictor.encode(chunk.passage)
            rows.add(chunk := replace(chunk, tags=predictor.tag(chunk.passage, vectors)[0]))
            gold = spans_of(text.tags[chunk.start_token : chunk.end_token])
            yield SensedChunk(file, rows.tagged(chunk), vectors.astype(np.float16), gold)


def fit_senses(chunks: Sequence[SensedChunk], labels: Labels, data: Path) -> Senses:
    listed = wordnet.senses(data)
    attested = (" ".join(c.tagged.lemmas[start:end]).lower() for c in chunks for start, end, _ in c.gold)
    entries = entries_of(listed, attested)
    uses = _uses(chunks, labels, Phrasebook.of(entries))
    counts = SenseCounts(
        entries, listed, labels.supersense, file=uses.file, entry=uses.candidates.entry, sense=uses.sense
    )
    scorer = _trained(uses, counts, np.concatenate([chunk.vectors for chunk in chunks]))
    weights = {name: value.detach().numpy() for name, value in scorer.named_parameters()}
    rows, priors = _priors(entries, counts, weights.pop("trust"))
    return Senses(lexicon=Phrasebook.of(rows), priors=priors, licence=wordnet.licence(data), **weights)


def _uses(chunks: Sequence[SensedChunk], labels: Labels, lexicon: Phrasebook) -> Uses:
    """A word within a phrase teaches nothing, since a word is asked about only if no phrase has taken it."""
    parts, offset = [], 0
    for chunk in chunks:
        found = candidates_of(chunk.tagged, labels, lexicon)
        gold = {(start, end): label + 1 for start, end, label in chunk.gold.tolist()}
        sense = np.array([gold.get(span, 0) for span in zip(found.start, found.end, strict=True)], int)
        within = [token for start, end in gold if end - start > 1 for token in range(start, end)]
        is_asked = (found.end - found.start > 1) | ~np.isin(found.start, within)
        found = found._replace(start=found.start + offset, end=found.end + offset)
        parts.append(np.array([*found, np.full(len(sense), chunk.file), sense])[:, is_asked])
        offset += len(chunk.vectors)
    *columns, file, sense = np.concatenate(parts, 1)
    return Uses(Candidates(*columns), file, sense)


class Scorer(nn.Module):
    """As `Senses`, but for `trust`: the weight of each kind of evidence, for words and for phrases."""

    def __init__(self, width: int, n_senses: int) -> None:
        super().__init__()
        self.from_last, self.from_first = (_random(width, N_HIDDEN) for _ in range(2))
        self.from_tagged_sense = nn.Parameter(torch.zeros(n_senses, N_HIDDEN))
        self.from_shape = nn.Parameter(torch.zeros(N_SHAPES, N_HIDDEN))
        self.output, self.output_bias = _random(N_HIDDEN, n_senses), nn.Parameter(torch.zeros(n_senses))
        self.trust = nn.Parameter(torch.zeros(2, N_EVIDENCE))

    def forward(self, vectors: Tensor, batch: Tensor, evidence: Tensor) -> Tensor:
        """Logits, with dropout.

        vectors:  half  (n_tokens, width)
        batch:    int   (5, n) the columns of `Candidates`
        evidence: float (n, n_senses, N_EVIDENCE)
        """
        start, end, _, tagged_sense, shape = batch
        is_phrase = end - start > 1
        # Drawing a mask for every row would take longer than the rest of the step.
        masks = (torch.rand(16, vectors.shape[1]) > DROPOUT) / (1 - DROPOUT)
        mask = masks[torch.arange(len(start)) % len(masks)]
        hidden = (vectors[end - 1] * mask) @ self.from_last
        hidden = hidden + self.from_tagged_sense[tagged_sense] + self.from_shape[shape]
        hidden[is_phrase] += (vectors[start[is_phrase]] * mask[is_phrase]) @ self.from_first
        priors = (evidence @ self.trust[is_phrase.long(), :, None])[..., 0]
        return hidden.relu() @ self.output + self.output_bias + priors


def _random(n_in: int, n_out: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(n_in, n_out) / (3 * n_in) ** 0.5)


def _trained(uses: Uses, counts: SenseCounts, vectors: Floats) -> Scorer:
    torch.manual_seed(0)
    found, (evidence, row, is_listed) = uses.candidates, counts.of_uses()
    # A phrase that only its own file lists would not have been found in it.
    is_found = is_listed | (found.end - found.start == 1) | (found.tagged_sense > 0)
    columns, sense, kept = torch.tensor(np.array(found)), torch.tensor(uses.sense), np.flatnonzero(is_found)
    scorer = Scorer(vectors.shape[1], evidence.shape[1])
    network = [value for name, value in scorer.named_parameters() if name != "trust"]
    optimizer = torch.optim.AdamW(network, lr=3e-3, weight_decay=0.05)
    optimizer.add_param_group({"params": [scorer.trust], "lr": 0.02, "weight_decay": 0})
    order = np.concatenate([np.random.default_rng(epoch).permutation(kept) for epoch in range(N_EPOCHS)])
    batches = np.array_split(order, -(-len(order) // BATCH_SIZE))
    rates = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda i: min(1, i / 20, 2 - 2 * i / len(batches)))
    for batch in batches:
        scores = scorer(torch.from_numpy(vectors), columns[:, batch], torch.from_numpy(evidence[row[batch]]))
        optimizer.zero_grad()
        nn.functional.cross_entropy(scores, sense[batch]).backward()
        optimizer.step()
        rates.step()
    return scorer


def _priors(entries: Mapping[str, int], counts: SenseCounts, trust: Floats) -> tuple[dict[str, int], Ints]:
    """Entries with the same priors share a row, as most rare words do."""
    numbers, is_phrase = np.array([*entries.values()]), np.array([" " in phrase for phrase in entries], int)
    logits = (counts.of_entries(numbers) @ trust[is_phrase, :, None])[..., 0]
    levels = (logits * PRIOR_STEPS).round().clip(-127, 127).astype(np.int8)
    rows = {bytes(levels.shape[1]): UNLISTED}
    shared = {p: rows.setdefault(row.tobytes(), len(rows)) for p, row in zip(entries, levels, strict=True)}
    return shared, np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the corpora, laid out as annotations/sources.md says")
    parser.add_argument("model", type=Path, help="a whole model's folder")
    options = parser.parse_args()
    add_senses(options.data, options.model)


if __name__ == "__main__":
    main()

"""Which hub encoder, and which of its layers, should `best` read? A linear probe on each tells in minutes.

python -m training.trial WORK FacebookAI/roberta-base google-bert/bert-base-cased
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from booknlp_lite.nn.learning.batches import entity_tags
from booknlp_lite.nn.learning.examples import Example, Pack

_N_PASSAGES, _TOKENS_EACH = 36, 300
_N_FOLDS = 4
_RIDGE = 0.15
# Each corpus's layers: the label of each token, with 0 for none where most have none.
_LAYERS: dict[str, dict[str, Callable[[Example], object]]] = {
    "litbank": {"events": lambda e: e.event, "entities": lambda e: entity_tags(e)[:, 1]},
    "semcor": {"supersenses": lambda e: e.supersense},
    "ud": {"relations": lambda e: np.asarray(e.relation) + 1},
}


@torch.inference_mode()
def probe(repository: str, pack: Path) -> None:
    tokenizer, encoder = AutoTokenizer.from_pretrained(repository), AutoModel.from_pretrained(repository)
    for corpus, layers in _LAYERS.items():
        examples = Pack(pack / f"{corpus}.arrow")
        sample = [examples[i * len(examples) // _N_PASSAGES] for i in range(_N_PASSAGES)]
        states = []
        for example in sample:
            forms = example.passage.forms[:_TOKENS_EACH]
            pieces = tokenizer([f" {form}" for form in forms], is_split_into_words=True, return_tensors="pt")
            firsts = [pieces.word_ids().index(token) for token in range(len(forms))]
            states.append(torch.cat(encoder(**pieces, output_hidden_states=True).hidden_states)[:, firsts])
        for name, labels_of in layers.items():
            labels = np.concatenate([np.asarray(labels_of(e))[:_TOKENS_EACH] for e in sample])
            scores = [_f1(layer, torch.from_numpy(labels).long()) for layer in torch.cat(states, 1)[2::2]]
            print(repository, name, "by every second layer:", *(f"{s:.1f}" for s in scores), flush=True)


def _f1(vectors: Tensor, labels: Tensor) -> float:
    """Cross-validated ridge regression. It labels as many tokens as have labels, so needs no threshold."""
    vectors, labels = (vectors - vectors.mean(0)) / vectors.std(0), labels.clamp(min=0)
    targets = torch.nn.functional.one_hot(labels).float()[:, 1:]
    gram = vectors.T @ vectors + _RIDGE * len(vectors) * torch.eye(vectors.shape[1])
    scores = torch.cat(
        [
            x @ torch.linalg.solve(gram - x.T @ x, vectors.T @ targets - x.T @ y) + targets.mean(0)
            for x, y in zip(vectors.chunk(_N_FOLDS), targets.chunk(_N_FOLDS), strict=True)
        ]
    )
    surest = scores.amax(1).topk(int((labels > 0).sum())).indices
    return 100 * float((scores.argmax(1)[surest] + 1 == labels[surest]).float().mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("repositories", nargs="+")
    options = parser.parse_args()
    for name in options.repositories:
        probe(name, options.work / "pack")

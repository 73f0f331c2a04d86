"""Training in short rounds. Each ends with a check and a save, so a run can stop early or resume."""

import copy
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from booknlp_lite.annotation.scores import main_scores, scores_of
from booknlp_lite.files.atomic import replacing
from booknlp_lite.nn.config import Config
from booknlp_lite.nn.learning.batches import Batch, Batches
from booknlp_lite.nn.learning.disguises import Disguised
from booknlp_lite.nn.learning.examples import Example
from booknlp_lite.nn.learning.halves import has_halves
from booknlp_lite.nn.learning.loop import Schedule, fit
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.predictor import Predictor
from booknlp_lite.nn.torch_runtime import TorchRuntime
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.pipeline.plan import default_stages
from booknlp_lite.retrain.alignment import Aligned
from booknlp_lite.retrain.evaluation import compared
from booknlp_lite.retrain.lessons import EXAMPLE_TOKENS
from booknlp_lite.retrain.names import made_up_names
from booknlp_lite.retrain.recipe import Recipe

_LAST, _BEST = "last/", "best/"


class _SeededBatches(Batches):
    """Disguised. Each step seeds that and its dropout, so that a resumed run ends with the same weights."""

    def __init__(
        self, config: Config, tokenizer_json: str, mix: Sequence[tuple[Sequence[Example], float]], seed: int
    ) -> None:
        self._random = np.random.default_rng(seed)
        if not config.is_frozen:  # A frozen encoder's vectors are stored, and would not show a disguise.
            mix = [(Disguised(examples, made_up_names(), self._random), n) for examples, n in mix]
        super().__init__(config, tokenizer_json, mix, seed)

    def __getitem__(self, step: int) -> Batch:
        self._random.bit_generator.state = np.random.default_rng([step, self._seed, 1]).bit_generator.state
        torch.manual_seed(int(self._random.integers(2**62)))
        return super().__getitem__(step)


class Rounds:
    """Trains `network` in place, and leaves it with the weights of its best round."""

    def __init__(self, network: Network, tokenizer_json: str, recipe: Recipe, work: Path) -> None:
        self._network, self._tokenizer, self._recipe = network, tokenizer_json, recipe
        self._state = work / "rounds.safetensors"
        self.scores: list[float] = []  # After each round, on the stopping documents.
        self._best: dict[str, torch.Tensor] = {}
        if self._state.exists():
            with safe_open(self._state, "pt") as file:
                self.scores = json.loads(file.metadata()["scores"])
            saved = load_file(self._state)
            last, self._best = (
                {key.removeprefix(kind): value for key, value in saved.items() if key.startswith(kind)}
                for kind in (_LAST, _BEST)
            )
            network.load_state_dict(last, strict=False)

    def _is_over(self) -> bool:
        since_gain = len(self.scores) - 1 - int(np.argmax(self.scores)) if self.scores else 0
        return len(self.scores) >= self._recipe.rounds or since_gain >= self._recipe.patience

    def run(
        self,
        examples: Sequence[Example],
        rehearsed: Sequence[Example],
        check: Callable[[Predictor], float],
        seed: int,
        on_step: Callable[[int, int], None],
    ) -> None:
        """`on_step` gets the steps done and the most that there can be."""
        recipe, network = self._recipe, self._network
        n_tokens = sum(len(example.passage) for example in examples)
        per_step = float(np.clip(EXAMPLE_TOKENS * len(examples) // n_tokens, 1, len(examples)))
        n_steps = max(recipe.round_steps, int(len(examples) / per_step))
        if in_halves := has_halves() and next(network.parameters()).is_cpu:
            network.encoder.bert.config._attn_implementation = "eager"  # The fused kernel is slower in those.
        while not self._is_over():
            number = len(self.scores)
            on_step(number * n_steps, recipe.rounds * n_steps)
            mix = [(examples, per_step), (rehearsed, recipe.rehearsed)]
            batches = _SeededBatches(network.config, self._tokenizer, mix, seed * recipe.rounds + number)
            cooling = recipe.cooling**number
            schedule = Schedule(
                steps=n_steps,
                rate=recipe.rate * cooling,
                head_rate=recipe.head_rate * cooling,
                tames_outliers=True,
                with_chains=True,
                in_halves=in_halves,
            )
            for step in fit(network, batches, schedule, self._state.with_name(f"round-{number}.checkpoint")):
                on_step(number * n_steps + step.number, recipe.rounds * n_steps)
            self._record(check(Predictor(network.config, self._tokenizer, TorchRuntime(network))))
        network.load_state_dict(self._best, strict=False)

    def _record(self, score: float) -> None:
        last = {
            key: p.detach().contiguous() for key, p in self._network.named_parameters() if p.requires_grad
        }
        self.scores.append(score)
        if score == max(self.scores):  # In a tie the later round wins: it has learned what the check lacks.
            self._best = {key: value.clone() for key, value in last.items()}
        saved = {
            kind + key: v for kind, part in ((_LAST, last), (_BEST, self._best)) for key, v in part.items()
        }
        with replacing(self._state) as draft:
            save_file(saved, draft, {"scores": json.dumps(self.scores)})


def checker(start: Pipeline, documents: Sequence[Aligned]) -> Callable[[Predictor], float]:
    """The mean of the layers' main scores, through the whole pipeline."""

    def check(predictor: Predictor) -> float:
        pipeline = copy.copy(start)
        pipeline.predictor, pipeline.stages = predictor, default_stages(predictor)
        scores = main_scores(scores_of(compared(pipeline, documents), n_draws=0))
        return sum(score.value for score in scores.values()) / max(1, len(scores))

    return check
